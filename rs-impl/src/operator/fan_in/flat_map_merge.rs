use rs_api::{Error, Publisher, Subscriber};

use crate::engine::{Context, Inlet, InletSet, Logic, Scope, Step};

#[derive(Clone)]
pub struct FlatMapMerge<F> {
    breadth: usize,
    f: F,
    reads_ahead: bool,
    /// From the operator's scope to that of its streams.
    scope_of_streams: fn(&Scope) -> Scope,
}

impl<F> FlatMapMerge<F> {
    /// The streams stand for elements that were accepted, so a graceful shutdown lets them finish.
    pub fn of_elements(breadth: usize, f: F) -> Self {
        Self { breadth, f, reads_ahead: true, scope_of_streams: Scope::inner }
    }

    /// A graceful shutdown completes the streams.
    pub fn of_sources(f: F) -> Self {
        Self { breadth: usize::MAX, f, reads_ahead: true, scope_of_streams: Scope::clone }
    }

    /// Asks for an element only when its stream can start.
    pub fn on_demand(self) -> Self {
        Self { reads_ahead: false, ..self }
    }
}

impl<T: Send + 'static, F: FnMut(T) -> P + Send + 'static, P: Publisher> Logic<T>
    for FlatMapMerge<F>
{
    type Item = P::Item;
    type State = (InletSet<P::Item>, Option<Scope>);

    fn step(
        &mut self,
        (streams, scope): &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<P::Item>>,
    ) -> Result<Step, Error> {
        let room = self.breadth - streams.len();
        match self.reads_ahead {
            true => input.pull_at_least(cx, room),
            false => input.pull_up_to(cx, room),
        }
        for _ in 0..room {
            let Some(publisher) = input.next_with(cx.scope(), &mut self.f) else { break };
            let scope = scope.get_or_insert_with(|| (self.scope_of_streams)(cx.scope()));
            streams.subscribe(scope, cx, publisher);
            if streams.failure().is_some() {
                break;
            }
        }

        let running = streams.len();
        streams.emit(cx);
        if let Some(error) = streams.failure() {
            input.fail(cx.scope().blame(error.clone()));
        }
        Ok(match streams.len() {
            now if now < running => Step::Again,
            0 => input.outcome(),
            _ => input.wait(),
        })
    }
}
