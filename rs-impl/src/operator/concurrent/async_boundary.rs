use rs_api::{Error, Subscriber};

use crate::engine::{Context, Home, Inlet, Logic, Scope, Step};

#[derive(Clone)]
pub struct AsyncBoundary {
    /// The method that made it.
    pub name: &'static str,
    pub buffer: usize,
    /// Where upstream runs, if that is another section.
    pub upstream: Option<Scope>,
}

impl<T: Send + 'static> Logic<T> for AsyncBoundary {
    type Item = T;
    type State = ();

    fn step(
        &mut self,
        (): &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<T>>,
    ) -> Result<Step, Error> {
        input.pull_up_to(cx, self.buffer);
        cx.share_window(self.buffer, input.len().min(cx.appetite()));
        input.pass_on(cx);
        Ok(input.outcome())
    }

    fn home(&self) -> Home {
        Home::Task(self.name)
    }

    fn start(&mut self, input: &mut Inlet<T>, scope: &Scope) {
        input.pump_in(self.buffer, self.upstream.take().unwrap_or_else(|| scope.clone()));
    }
}
