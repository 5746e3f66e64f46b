//! What the kit knows of a subject that is written to.

use std::{
    sync::Arc,
    task::{Context, Poll},
};

use crate::{
    Elements,
    PollStep::{self, *},
    polling::{
        Gates, LENGTHS,
        bytes::transfer_cases,
        case::Case,
        read::{Output, Reader},
    },
};

/// A sink or a writer, without its types. An `Err` is a failure, or an answer that is wrong.
pub trait Writer {
    /// A write is a `poll_ready` and a `start_send`, or offers at most `size` bytes.
    fn poll(&mut self, call: Call, size: usize, cx: &mut Context<'_>) -> Poll<Result<(), Output>>;

    /// How many elements or bytes it has accepted.
    fn sent(&self) -> u64;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Call {
    Write,
    Flush,
    Close,
}

/// What a subject is made of.
pub struct Outputs<'a> {
    pub case: &'a Case,
    pub elements: Elements,
    pub gates: &'a Arc<Gates>,
}

/// A subject, and what arrives at its far end.
pub type Ends = (Box<dyn Writer>, Box<dyn Reader>);

pub struct Subject {
    pub make: Box<dyn Fn(Outputs<'_>) -> Ends + Send + Sync>,
    pub is_adaptor: bool,
    pub has_bytes: bool,
    pub max_len: u64,
    pub max_read_ahead: u64,
}

impl Subject {
    pub fn unit(&self) -> &'static str {
        if self.has_bytes { "bytes" } else { "elements" }
    }

    pub fn length_in(&self, case: &Case) -> u64 {
        self.max_len.min(if self.has_bytes { case.bytes() } else { case.length })
    }

    /// The name of a call, and its lines in a trace.
    pub fn words(&self, call: Call) -> [&'static str; 3] {
        match call {
            Call::Write if self.has_bytes => ["a write", "-> write: Pending", "-> write: Ready"],
            Call::Write => ["poll_ready or start_send", "-> poll_ready: Pending", "<- start_send"],
            Call::Flush => ["poll_flush", "-> poll_flush: Pending", "-> poll_flush: Ready"],
            Call::Close if self.has_bytes => ["the close", "-> close: Pending", "-> close: Ready"],
            Call::Close => ["poll_close", "-> poll_close: Pending", "-> poll_close: Ready"],
        }
    }

    /// A case with these steps for each size that the checks try.
    pub fn cases(&self, steps: &[PollStep]) -> Vec<Case> {
        if self.has_bytes {
            return transfer_cases(steps);
        }
        // An inner sink that takes a whole buffer at once leads down other paths than a narrow one.
        let capacities = if self.is_adaptor { &[4, 300][..] } else { &[4] };
        let case = |length, capacity| Case::new(length, [steps, &[Chunks(capacity)]].concat());
        capacities.iter().flat_map(|&it| LENGTHS.map(|length| case(length, it))).collect()
    }
}
