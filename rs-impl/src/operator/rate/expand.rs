use rs_api::{Error, Subscriber};

use crate::engine::{Context, Inlet, Logic, Step};

#[derive(Clone)]
pub struct Expand<F>(pub F);

impl<T: Send + 'static, C, F> Logic<T> for Expand<F>
where
    F: FnMut(T) -> C + Send + 'static,
    C: IntoIterator<Item: Send + 'static, IntoIter: Send + 'static>,
{
    type Item = C::Item;
    /// The first of the current iterator, and the rest.
    type State = (Option<C::Item>, Option<C::IntoIter>);

    fn step(
        &mut self,
        (first, rest): &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<C::Item>>,
    ) -> Result<Step, Error> {
        input.pull_up_to(cx, 1);
        if first.is_some() {
            cx.emit_held(first);
            return Ok(Step::Wait);
        }
        let expand = |item| {
            let mut items = self.0(item).into_iter();
            items.next().map(|first| (first, items))
        };
        if let Some(expanded) = input.next_with(cx.scope(), expand) {
            (*first, *rest) = expanded.unzip();
            return Ok(Step::Again);
        }
        if !input.is_drained() {
            rest.take_if(|rest| cx.emit(rest));
        }
        Ok(input.outcome())
    }
}
