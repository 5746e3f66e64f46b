use rs_api::{Error, Subscriber};

use super::pump;
use crate::engine::{Context, Home, Inlet, Scope, Stage, Staged, Step};

pub type Boundary<T> = Staged<T, (usize, Option<Scope>), AsyncBoundary<T>>;

/// `upstream` says where upstream runs, if that is another section.
pub fn boundary<T>(buffer: usize, upstream: Option<Scope>) -> Boundary<T> {
    Staged((buffer, upstream), |(buffer, upstream), input| AsyncBoundary {
        input,
        buffer,
        upstream,
    })
}

pub struct AsyncBoundary<T> {
    input: Inlet<T>,
    buffer: usize,
    upstream: Option<Scope>,
}

impl<T: Send + 'static> Stage for AsyncBoundary<T> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        let Self { input, buffer, upstream } = self;
        let scope = upstream.as_ref().unwrap_or(cx.scope());
        input.pump_through(|mailbox| pump::start(mailbox, *buffer, scope.clone()));
        input.pull_up_to(cx, *buffer);
        cx.share_buffer(*buffer, input.len().min(cx.demand()));
        input.pass_on(cx);
        Ok(input.outcome())
    }

    fn home(&self) -> Home {
        // Of the sections, only this one can lack a runtime.
        Home::Task(if self.upstream.is_some() { "on_blocking_pool" } else { "async_boundary" })
    }
}
