//! A fallible adaptor, which puts each element through a future that can fail too.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures::{FutureExt, Stream, StreamExt};
use rs_tck::{Element, TryFeed, TryLater};

use super::super::{Rules, Specimen};
use super::Wraps;
use Fault::*;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    SkipsInputError,
    EndsOnCallError,
    /// As if `?` had returned before the future was cleared.
    KeepsFailedFuture,
    PanicsAfterError,
}

#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    EndsAfterError,
}

pub struct AndThen {
    fault: Option<Fault>,
    quirk: Option<Quirk>,
    input: TryFeed,
    call: Option<TryLater>,
    failed: bool,
}

impl Stream for AndThen {
    type Item = io::Result<Element>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let fault = self.fault;
        assert!(!(self.failed && fault == Some(PanicsAfterError)), "polled after an error");
        if self.failed && self.quirk == Some(Quirk::EndsAfterError) {
            return Poll::Ready(None);
        }
        let result = loop {
            if let Some(call) = &mut self.call {
                let result = ready!(call.poll_unpin(cx));
                if result.is_ok() || fault != Some(KeepsFailedFuture) {
                    self.call = None;
                }
                if result.is_err() && fault == Some(EndsOnCallError) {
                    return Poll::Ready(None);
                }
                break result;
            }
            match ready!(self.input.poll_next_unpin(cx)) {
                Some(Ok(element)) => self.call = Some(element.try_later()),
                Some(Err(_)) if fault == Some(SkipsInputError) => {}
                Some(Err(error)) => break Err(error),
                None => return Poll::Ready(None),
            }
        };
        self.failed |= result.is_err();
        Poll::Ready(Some(result))
    }
}

pub fn and_thens() -> Vec<Wraps<TryFeed, AndThen>> {
    let specimen = |name, rules: Rules, fault, quirk| -> Wraps<_, _> {
        let make = move |input| AndThen { fault, quirk, input, call: None, failed: false };
        Specimen { name, rules, racy: false, make: Arc::new(make) }
    };
    let faulty = |name, rules: Rules, fault| specimen(name, rules, Some(fault), None);
    vec![
        specimen("plain_and_then", &[], None, None),
        specimen("and_then_ends_after_an_error", &[], None, Some(Quirk::EndsAfterError)),
        faulty("and_then_skips_an_error_of_its_input", &["4.2"], SkipsInputError),
        faulty("and_then_takes_a_failed_call_for_the_end", &["4.2"], EndsOnCallError),
        faulty("and_then_polls_a_failed_future", &["2.4", "P9"], KeepsFailedFuture),
        faulty("and_then_panics_after_an_error", &["P9"], PanicsAfterError),
    ]
}
