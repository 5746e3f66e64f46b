//! What the operators that make substreams have in common.

use std::{sync::Arc, thread};

use rs_api::{Error, ErrorKind, Publisher, Subscriber, Subscription};

use crate::{
    Source,
    blueprint::Plan,
    engine::{
        Alarm, Context, Emitter, Emitting, Feeder, Inlet, Junction, Operator, Outlet, Port, Ports,
        Scope, Scoped,
    },
};

/// A part of a stream, as a source that runs once. It holds [up to 64](crate::Materializer::buffer)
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
pub type Substream<T> = Source<T, Plan<(Emitter<T>, Unread), Emitting<T>>>;

/// A way to make substreams. `Self` is part of a blueprint, and is cloned with it.
pub trait Divide<T>: Send + 'static {
    type Item: Send + 'static;

    /// The junction must fail when a substream does, and complete when all its outputs are closed.
    fn junction(self, input: Inlet<T>, output: Outlet<Self::Item>) -> impl Junction;
}

/// A [`Divide`] as an operator.
#[derive(Clone)]
pub struct Parent<D>(pub D);

impl<T: Send + 'static, D: Divide<T>> Operator<T> for Scoped<Parent<D>> {
    type Item = D::Item;
    type Input<S: Subscriber<D::Item>> = Feeder<T>;

    fn wrap<S: Subscriber<D::Item>>(self, downstream: S) -> Feeder<T> {
        let Self(Parent(divide), scope) = self;
        let mut sockets = Ports { has_further_outlets: true, ..Ports::default() };
        let ((feeder, input), (output, emitter)) = (sockets.inlet(), sockets.outlet());
        emitter.within(&scope).subscribe(downstream);
        sockets.start(Box::new(divide.junction(input, output)), scope);
        feeder
    }
}

/// A substream, and the outlet that feeds it. To drop it unread fails `parent`.
pub fn substream<T: Send + 'static>(
    scope: &Scope,
    parent: Option<&Arc<Port>>,
) -> (Outlet<T>, Substream<T>) {
    let (outlet, emitter) = Outlet::new();
    let parts = (emitter.buffered(scope.buffer()), Unread(parent.cloned()));
    let plan =
        Plan::new("substream", parts, |(emitter, mut unread): (Emitter<T>, Unread), scope| {
            unread.0 = None;
            (emitter.within(scope), ())
        });
    (outlet, Source::from_def(plan))
}

pub struct Unread(Option<Arc<Port>>);

impl Drop for Unread {
    fn drop(&mut self) {
        if let Some(parent) = self.0.take().filter(|_| !thread::panicking()) {
            let message = "a substream was dropped unread; to discard one, `take(0)` of it";
            parent.cancel_with(Error::with_kind(ErrorKind::Abandoned, message));
        }
    }
}

/// Times how long a substream that nothing reads has held up the stream.
#[derive(Default)]
pub struct UnreadTimeout(Alarm);

impl UnreadTimeout {
    /// Call when an element has moved.
    pub fn renew(&mut self) {
        self.0.clear();
    }

    /// Call when an element waits for room in `substream`.
    pub fn wait_for<T: Send + 'static>(
        &mut self,
        substream: &Outlet<T>,
        operator: &str,
        cx: &mut Context<'_>,
    ) -> Result<(), Error> {
        let scope = cx.scope();
        let (size, limit) = (scope.buffer(), scope.substream_timeout());
        if substream.port().is_claimed()
            || scope.runtime().is_none()
            || !self.0.has_waited(cx, limit)
        {
            return Ok(());
        }
        let message = format!(
            "nothing has read a substream of `{operator}` in {limit:?}, the `substream_timeout`, \
             and its buffer of {size} is full; `merge_substreams` reads them all at once"
        );
        Err(Error::with_kind(ErrorKind::TimedOut, message))
    }
}
