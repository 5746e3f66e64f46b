use rs_api::{Error, Publisher, Subscriber};

use crate::engine::{Context, Inlet, Logic, Step};

#[derive(Clone)]
pub struct SwitchMap<F>(pub F);

impl<T: Send + 'static, F: FnMut(T) -> P + Send + 'static, P: Publisher> Logic<T> for SwitchMap<F> {
    type Item = P::Item;
    type State = Option<Inlet<P::Item>>;

    fn step(
        &mut self,
        latest: &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<P::Item>>,
    ) -> Result<Step, Error> {
        input.pull(cx);
        if let Some(stream) = latest {
            stream.relay(cx);
            if let Some(Err(error)) = stream.end() {
                return Err(error.clone());
            }
        }
        if let Some(publisher) = input.next_with(cx.scope(), &mut self.0) {
            *latest = None;
            *latest = Some(Inlet::open_in(&cx.scope().inner(), cx, publisher));
            return Ok(Step::Again);
        }
        Ok(match (latest, input.end()) {
            (Some(stream), None | Some(Ok(()))) if !stream.is_drained() => input.wait(),
            _ => input.outcome(),
        })
    }
}
