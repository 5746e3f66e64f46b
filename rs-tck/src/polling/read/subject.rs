//! What the kit knows of a subject that is read.

use std::{
    io,
    ops::RangeInclusive,
    sync::Arc,
    task::{Context, Poll},
};

use crate::{
    Elements, Feed,
    PollStep::{self, *},
    fixture::LocalFuture,
    harness::ANY_BUFFER,
    oracle::Breach,
    polling::{
        Gates, LENGTHS,
        bytes::transfer_cases,
        case::{Case, setting},
    },
};

/// A subject, without its types. It compares what comes with what is due.
pub trait Reader {
    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Output>;

    /// How many elements or bytes have come.
    fn taken(&self) -> u64;

    /// How many of those that are due have come.
    fn delivered(&self) -> u64 {
        self.taken()
    }

    /// How many are due, if that is known.
    fn due(&self) -> Option<u64>;

    /// Drops the future of the next element.
    fn abandon(&mut self) {}

    /// Calls the user's own operation.
    fn operate(&mut self) {}

    fn hint(&self) -> Option<(usize, Option<usize>)> {
        None
    }

    fn is_terminated(&self) -> bool {
        false
    }
}

pub enum Output {
    Some,
    /// Something that was not due.
    Wrong(Breach),
    Failure(String),
    End,
}

impl From<io::Error> for Output {
    fn from(error: io::Error) -> Self {
        Self::Failure(error.to_string())
    }
}

/// What a subject is made of.
pub struct Inputs<'a> {
    pub case: &'a Case,
    pub claims: &'a Claims,
    pub elements: Elements,
    pub gates: &'a Arc<Gates>,
    /// Sends the input into a channel.
    pub sending: Option<LocalFuture<()>>,
}

impl Inputs<'_> {
    pub fn feed(&self) -> Feed {
        Feed::new(self.elements.clone(), self.gates)
    }

    /// They share the elements in order, the later ones taking more.
    pub fn feeds(&self) -> Vec<Feed> {
        let count = self.claims.inputs_in(self.case) as u64;
        let start = |input: u64| self.elements.length() * input / count * input / count;
        let feed =
            |input| Feed::new(self.elements.part(start(input)..start(input + 1)), self.gates);
        (0..count).map(feed).collect()
    }
}

pub type Make<S> = Box<dyn Fn(&mut Inputs<'_>) -> S + Send + Sync>;

pub struct Subject {
    pub make: Make<Box<dyn Reader>>,
    pub claims: Claims,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Stream,
    Future,
    Bytes,
    Body,
}

impl Shape {
    /// The method that is polled, and its lines in a trace: `Pending`, an output, and the end.
    pub fn words(self) -> [&'static str; 4] {
        match self {
            Self::Stream => {
                ["poll_next", "-> poll_next: Pending", "-> poll_next: Some", "-> poll_next: None"]
            }
            Self::Future => ["poll", "-> poll: Pending", "-> poll: Ready", "   (it is done)"],
            Self::Bytes => ["a read", "-> read: Pending", "-> read: Ready", "-> read: the end"],
            Self::Body => [
                "poll_frame",
                "-> poll_frame: Pending",
                "-> poll_frame: Some",
                "-> poll_frame: None",
            ],
        }
    }

    pub fn has_bytes(self) -> bool {
        matches!(self, Self::Bytes | Self::Body)
    }

    pub fn unit(self) -> &'static str {
        if self.has_bytes() { "bytes" } else { "elements" }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Source,
    Adaptor,
    FanIn,
    Channel,
}

#[derive(Clone)]
pub struct Claims {
    pub shape: Shape,
    pub kind: Kind,
    /// How many elements come out when so many go in.
    pub outputs: Option<Arc<dyn Fn(u64) -> u64 + Send + Sync>>,
    pub lengths: RangeInclusive<u64>,
    pub inputs: RangeInclusive<usize>,
    pub max_read_ahead: u64,
    pub is_endless: bool,
    pub is_fused: bool,
    pub is_unordered: bool,
    /// The kit can tell its errors from its outputs.
    pub is_fallible: bool,
    pub may_recover: bool,
    pub emits_while_silent: bool,
    pub has_operation: bool,
}

impl Claims {
    pub fn new(shape: Shape, kind: Kind) -> Self {
        Self {
            shape,
            kind,
            outputs: None,
            lengths: 0..=u64::MAX,
            inputs: if kind == Kind::FanIn { 0..=usize::MAX } else { 1..=1 },
            max_read_ahead: if shape.has_bytes() { u64::MAX } else { ANY_BUFFER },
            is_endless: false,
            is_fused: shape == Shape::Body,
            is_unordered: false,
            is_fallible: shape.has_bytes(),
            may_recover: false,
            emits_while_silent: shape.has_bytes(),
            has_operation: false,
        }
    }

    pub fn inputs_in(&self, case: &Case) -> usize {
        setting!(case, Inputs).unwrap_or(1).clamp(*self.inputs.start(), *self.inputs.end())
    }

    pub fn length_in(&self, case: &Case) -> u64 {
        let length = if self.shape.has_bytes() { case.bytes() } else { case.length };
        let length = length.clamp(*self.lengths.start(), *self.lengths.end());
        if self.inputs_in(case) == 0 { 0 } else { length }
    }

    /// A case with these steps for each size that the checks try.
    pub fn cases(&self, steps: &[PollStep]) -> Vec<Case> {
        match self.shape {
            Shape::Bytes => return transfer_cases(steps),
            Shape::Body => {
                return [steps, &[steps, &[Trailers]].concat()].map(transfer_cases).concat();
            }
            Shape::Stream | Shape::Future => {}
        }
        let case = |length, inputs| Case::new(length, [steps, &[Inputs(inputs)]].concat());
        let each_length = |inputs| LENGTHS.map(|length| case(length, inputs));
        let mut cases: Vec<_> = [0, 1, 2, 3, 13, 130].into_iter().flat_map(each_length).collect();
        let size = |case: &Case| (self.inputs_in(case), self.length_in(case));
        cases.sort_by_key(size);
        cases.dedup_by_key(|case| size(case));
        cases
    }
}
