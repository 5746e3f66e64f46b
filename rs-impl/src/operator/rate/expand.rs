use rs_api::{Error, Subscriber};

use crate::engine::{Context, Inlet, Stage, Step};

pub struct Expand<T, F, It: Iterator> {
    input: Inlet<T>,
    f: F,
    /// The first of the current iterator.
    first: Option<It::Item>,
    rest: Option<It>,
}

impl<T, F, It: Iterator> Expand<T, F, It> {
    pub fn new(f: F, input: Inlet<T>) -> Self {
        Self { input, f, first: None, rest: None }
    }
}

impl<T: Send + 'static, C, F> Stage for Expand<T, F, C::IntoIter>
where
    F: FnMut(T) -> C + Send + 'static,
    C: IntoIterator<Item: Send + 'static, IntoIter: Send + 'static>,
{
    type Item = C::Item;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<C::Item>>) -> Result<Step, Error> {
        let Self { input, f, first, rest } = self;
        input.pull_up_to(cx, 1);
        if first.is_some() {
            cx.emit_held(first);
            return Ok(Step::Wait);
        }
        let expand = |item| {
            let mut items = f(item).into_iter();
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
