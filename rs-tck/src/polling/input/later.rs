//! The futures and the calls that the kit gives to a subject's closures.

use std::{
    fmt, io,
    pin::Pin,
    task::{Context, Poll, ready},
};

use futures_core::FusedFuture;

use super::Gate;
use crate::{Element, Rule};

impl Element {
    /// A future of this element, for a subject that is polled. The kit decides when it is ready.
    ///
    /// ```
    /// use futures::StreamExt;
    /// use rs_tck::{Element, StreamTck};
    ///
    /// let tck = StreamTck::adaptor(|input| input.map(Element::later).buffered(4));
    /// tck.identity().run().assert_conformant();
    /// ```
    pub fn later(self) -> Later {
        Later { gate: self.gates().as_ref().map(Gate::new), element: Some(self) }
    }

    /// As [`later`](Self::later), and it fails when a check needs it to.
    pub fn try_later(self) -> TryLater {
        self.later().fallible()
    }

    /// Gives the element back, or fails when a check needs it to.
    pub fn attempt(self) -> io::Result<Self> {
        self.gates().map_or(Ok(()), |gates| gates.attempt()).map(|()| self)
    }
}

/// The future of [`Element::later`].
#[must_use = "futures do nothing unless they are polled"]
pub struct Later {
    element: Option<Element>,
    gate: Option<Gate>,
}

impl Later {
    pub(crate) fn fallible(self) -> TryLater {
        TryLater(self)
    }
}

impl Future for Later {
    type Output = Element;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Element> {
        let Self { element, gate } = self.get_mut();
        if let Some(gate) = gate {
            if element.is_none() {
                let message = "it polled a future again after that was ready";
                gate.gates.fail("the future is polled", Rule::EndCancels, message);
            }
            ready!(gate.poll_pass(cx));
        }
        element.take().map_or(Poll::Pending, Poll::Ready)
    }
}

impl FusedFuture for Later {
    fn is_terminated(&self) -> bool {
        self.element.is_none()
    }
}

impl fmt::Debug for Later {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Later").field(&self.element).finish()
    }
}

/// The future of [`Element::try_later`].
#[derive(Debug)]
#[must_use = "futures do nothing unless they are polled"]
pub struct TryLater(Later);

impl Future for TryLater {
    type Output = io::Result<Element>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.0).poll(cx).map(Element::attempt)
    }
}

impl FusedFuture for TryLater {
    fn is_terminated(&self) -> bool {
        self.0.is_terminated()
    }
}
