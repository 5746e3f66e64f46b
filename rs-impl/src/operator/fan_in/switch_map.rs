use rs_api::{Error, Publisher, Subscriber};

use crate::engine::{Context, Inlet, Stage, Step};

pub struct SwitchMap<T, F, U> {
    pub input: Inlet<T>,
    pub f: F,
    pub latest: Option<Inlet<U>>,
}

impl<T: Send + 'static, F: FnMut(T) -> P + Send + 'static, P: Publisher> Stage
    for SwitchMap<T, F, P::Item>
{
    type Item = P::Item;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<P::Item>>) -> Result<Step, Error> {
        let Self { input, f, latest } = self;
        input.pull(cx);
        if let Some(stream) = latest {
            stream.relay(cx);
            if let Some(Err(error)) = stream.end() {
                return Err(error.clone());
            }
        }
        if let Some(publisher) = input.next_with(cx.scope(), f) {
            *latest = None;
            *latest = Some(Inlet::open(&cx.scope().inner(), cx, publisher));
            return Ok(Step::Again);
        }
        Ok(match (latest, input.end()) {
            (Some(stream), None | Some(Ok(()))) if !stream.is_drained() => input.wait(),
            _ => input.outcome(),
        })
    }
}
