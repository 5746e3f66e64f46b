//! An HTTP body that cuts the data frames of another into small ones.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use rs_tck::BodyFeed;

use super::super::{Rules, Specimen};
use super::Wraps;
use Fault::*;

const FRAME: usize = 100;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    DropsTrailers,
    ErrorIsEnd,
    HintOmitsRest,
    EndStreamIgnoresRest,
    /// Takes the end of the data for the end of the body.
    EndStreamBeforeTrailers,
}

#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    /// Gives an empty frame for each one that it reads.
    EmptyFrames,
}

pub struct Cutter {
    fault: Option<Fault>,
    quirk: Option<Quirk>,
    input: BodyFeed,
    /// What is left of the input's last frame.
    rest: Bytes,
}

impl Body for Cutter {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        while self.rest.is_empty() {
            let frame = match ready!(Pin::new(&mut self.input).poll_frame(cx)) {
                Some(Ok(frame)) => frame,
                Some(Err(_)) if self.fault == Some(ErrorIsEnd) => return Poll::Ready(None),
                end => return Poll::Ready(end),
            };
            match frame.into_data() {
                Ok(data) => self.rest = data,
                Err(_) if self.fault == Some(DropsTrailers) => {}
                Err(trailers) => return Poll::Ready(Some(Ok(trailers))),
            }
            if self.quirk == Some(Quirk::EmptyFrames) {
                return Poll::Ready(Some(Ok(Frame::data(Bytes::new()))));
            }
        }
        let count = self.rest.len().min(FRAME);
        Poll::Ready(Some(Ok(Frame::data(self.rest.split_to(count)))))
    }

    fn is_end_stream(&self) -> bool {
        match self.fault {
            Some(EndStreamIgnoresRest) => self.input.is_end_stream(),
            Some(EndStreamBeforeTrailers) => self.size_hint().exact() == Some(0),
            _ => self.rest.is_empty() && self.input.is_end_stream(),
        }
    }

    fn size_hint(&self) -> SizeHint {
        let rest = if self.fault == Some(HintOmitsRest) { 0 } else { self.rest.len() as u64 };
        let (input, mut hint) = (self.input.size_hint(), SizeHint::new());
        hint.set_lower(input.lower() + rest);
        if let Some(upper) = input.upper() {
            hint.set_upper(upper + rest);
        }
        hint
    }
}

pub fn bodies() -> Vec<Wraps<BodyFeed, Cutter>> {
    let specimen = |name, rules: Rules, fault, quirk| -> Wraps<_, _> {
        let make = Arc::new(move |input| Cutter { fault, quirk, input, rest: Bytes::new() });
        Specimen { name, rules, racy: false, make }
    };
    let faulty = |name, rules: Rules, fault| specimen(name, rules, Some(fault), None);
    vec![
        specimen("plain_body", &[], None, None),
        specimen("body_gives_empty_frames", &[], None, Some(Quirk::EmptyFrames)),
        faulty("body_drops_its_trailers", &["R4"], DropsTrailers),
        faulty("body_takes_an_error_for_the_end", &["4.2"], ErrorIsEnd),
        faulty("body_hint_omits_what_it_holds", &["P6"], HintOmitsRest),
        faulty("body_is_at_its_end_with_data_left", &["P7"], EndStreamIgnoresRest),
        faulty("body_is_at_its_end_before_its_trailers", &["P7"], EndStreamBeforeTrailers),
    ]
}
