//! The stream that the kit gives to an adaptor.

use std::{
    fmt, io,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use futures_core::{FusedStream, Stream};

use super::{Gate, Gates};
use crate::{Element, Elements, Rule};

/// The input of an [adaptor](crate::StreamTck::adaptor): a stream of [`Element`]s that is `Pending`
/// when a check needs it to be. Its `size_hint` is exact.
pub struct Feed {
    elements: Elements,
    gate: Gate,
    has_ended: bool,
}

impl Feed {
    pub(crate) fn new(elements: Elements, gates: &Arc<Gates>) -> Self {
        Self { elements, gate: Gate::new(gates), has_ended: false }
    }

    pub(crate) fn fallible(self) -> TryFeed {
        TryFeed(self)
    }
}

impl Stream for Feed {
    type Item = Element;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Element>> {
        if self.has_ended {
            let message = "it polled its input again after `None`";
            self.gate.gates.fail("the input is polled", Rule::EndCancels, message);
            return Poll::Ready(None);
        }
        if self.elements.size_hint().0 == 0 {
            ready!(self.gate.poll_end(cx));
            self.has_ended = true;
            return Poll::Ready(None);
        }
        ready!(self.gate.poll_pass(cx));
        self.gate.gates.count_pulled(1);
        Poll::Ready(self.elements.next())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let (least, most) = self.elements.size_hint();
        (least, most.filter(|_| !self.gate.gates.goes_silent))
    }
}

impl FusedStream for Feed {
    fn is_terminated(&self) -> bool {
        self.has_ended
    }
}

impl fmt::Debug for Feed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Feed").field(&self.elements).finish()
    }
}

/// A [`Feed`] that gives an error in place of an element when a check needs one. It goes on after its error.
#[derive(Debug)]
pub struct TryFeed(Feed);

impl Stream for TryFeed {
    type Item = io::Result<Element>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        Pin::new(&mut self.0).poll_next(cx).map(|element| element.map(Element::attempt))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl FusedStream for TryFeed {
    fn is_terminated(&self) -> bool {
        self.0.has_ended
    }
}
