//! What the operators that make substreams have in common.

use std::{sync::Arc, thread};

use rs_api::{Error, ErrorKind, Publisher, Subscriber};

use super::backlog::Backlog;
use crate::{
    Source,
    blueprint::Plan,
    engine::{
        Context, Emitter, Feeder, Inlet, Junction, Operator, Outlet, Port, Ports, Scope,
        ScopedPublisher, Suspect, subscribe_in_its_scope,
    },
    stage::Alarm,
};

/// A part of a stream, as a source that runs once. It holds [up to 64](crate::Attributes::prefetch)
/// elements.
///
/// It must be read, or its stream fails:
///
/// - with [`ErrorKind::TimedOut`], if it is full and nothing has subscribed to it after
///   [5 seconds](crate::Attributes::substream_timeout). That takes Tokio's clock; outside a runtime
///   the stream waits.
/// - with [`ErrorKind::Abandoned`], if it is dropped while the stream of substreams runs. To discard
///   one, run it into [`Sink::cancelled`](crate::Sink::cancelled), or `take(0)` of it.
#[doc(alias("SubFlow", "SubSource", "GroupedFlux"))]
pub type Substream<T> = Source<T, Plan<(Part<T>, Unread), Part<T>>>;

/// An operator that makes substreams: its name, its arguments, and the function that makes its junction for
/// each run. That must fail when a substream does, and complete when all its outputs are closed.
pub struct Parent<T, A, O>(
    pub &'static str,
    pub A,
    pub fn(A, Inlet<T>, Outlet<O>) -> Box<dyn Junction>,
);

impl<T, A: Clone, O> Clone for Parent<T, A, O> {
    fn clone(&self) -> Self {
        Self(self.0, self.1.clone(), self.2)
    }
}

impl<T: Send + 'static, A: Send + 'static, O: Send + 'static> Operator<T> for Parent<T, A, O> {
    type Item = O;
    type Input<S: Subscriber<O>> = Feeder<T>;

    fn wrap<S: Subscriber<O>>(self, downstream: S, scope: &Scope) -> Feeder<T> {
        let advice = Some("Read the substreams all at once, as `merge_substreams` does");
        let suspect = Some(Suspect { name: format!("`{}`", self.0), advice, may_starve: false });
        let mut ports = Ports { has_further_outlets: true, suspect, ..Ports::default() };
        let ((feeder, input), (output, emitter)) = (ports.inlet(), ports.outlet());
        output.port().mark_as_leading();
        emitter.subscribe_in(downstream, scope);
        ports.start(self.2(self.1, input, output), scope);
        feeder
    }
}

/// A substream, and the outlet that feeds it. To drop it unread fails `parent`.
pub fn substream<T: Send + 'static>(
    scope: &Scope,
    parent: Option<(&Arc<Port>, &Backlog)>,
) -> (Outlet<T>, Substream<T>) {
    let ((outlet, emitter), (port, backlog)) = (Outlet::new(), parent.unzip());
    port.inspect(|parent| outlet.port().report_like(parent));
    let parts = (Part(emitter.buffered(scope.buffer()), backlog.cloned()), Unread(port.cloned()));
    let plan = Plan::new("substream", parts, |(part, mut unread): (Part<T>, Unread)| {
        unread.0 = None;
        (part, ())
    });
    (outlet, Source::from_def(plan))
}

pub struct Part<T>(Emitter<T>, Option<Backlog>);

impl<T: Send + 'static> ScopedPublisher for Part<T> {
    fn subscribe_in<S: Subscriber<T>>(self, subscriber: S, scope: &Scope) {
        if let Some((guards, backlog)) = scope.get().guards.as_ref().zip(self.1) {
            guards.lock().push(Box::new(backlog.enter()));
        }
        self.0.subscribe_in(subscriber, scope);
    }
}

impl<T: Send + 'static> Publisher for Part<T> {
    subscribe_in_its_scope!(T);
}

pub struct Unread(Option<Arc<Port>>);

impl Drop for Unread {
    fn drop(&mut self) {
        if let Some(parent) = self.0.take().filter(|_| !thread::panicking()) {
            let message = "a substream was dropped unread; to discard one, `take(0)` of it";
            parent.fail(Error::with_kind(ErrorKind::Abandoned, message));
        }
    }
}

/// What has no room for an element.
pub enum Full {
    Substream,
    /// The queue of substreams that downstream has not requested.
    Parent,
}

/// Times how long a substream that nothing reads has held up the stream.
#[derive(Default)]
pub struct UnreadTimeout(Alarm);

impl UnreadTimeout {
    /// Call when an element has moved.
    pub fn renew(&mut self) {
        self.0.clear();
    }

    /// Call when an element waits until `substream` is read.
    pub fn wait_for(
        &mut self,
        substream: &Port,
        operator: &str,
        full: Full,
        cx: &mut Context<'_>,
    ) -> Result<(), Error> {
        let scope = cx.scope();
        let limit = scope.get().substream_timeout;
        if substream.is_claimed() || scope.runtime().is_none() || !self.0.has_waited(cx, limit) {
            return Ok(());
        }
        let reason = match full {
            Full::Substream => format!("its buffer of {} is full", scope.buffer()),
            Full::Parent => format!("{} of them wait, the `prefetch`", scope.prefetch()),
        };
        let message = format!(
            "nothing has read a substream of `{operator}` in {limit:?}, the `substream_timeout`, \
             and {reason}; `merge_substreams` reads them all at once"
        );
        Err(Error::with_kind(ErrorKind::TimedOut, message))
    }
}
