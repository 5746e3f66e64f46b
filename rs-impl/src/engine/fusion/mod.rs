//! Runs a stream that is at hand as one iterator, with no subscription, lock or allocation.
//!
//! The operators are the same [`Transform`](super::Transform)s. A step may have no element, so
//! whoever reads can count the work, and yield. They read with `find_map`, in which the loop is the
//! source's, and each operator adds to its body. The closures for that are made in functions that
//! know no upstream, or the name of a long chain's type would grow with its square. To force them
//! in line would speed up some chains by half, and make long ones take minutes to compile.
//!
//! Fusion happens only in the default scope: nothing supervises the
//! stream, names it or stops it.

mod arbiter;
mod inline;
mod iterate;
mod lap;

use std::{convert::Infallible, iter, marker::PhantomData};

pub use arbiter::FusedArbiter;
pub use inline::FusedInline;
pub use iterate::Iterate;
pub use lap::Lap;
use rs_api::{Error, ErrorKind};

use super::guarded;

/// An element, none yet, or the failure.
pub type Stepped<T> = Result<Option<T>, Error>;

/// What [`Publisher::into_steps`](rs_api::Publisher::into_steps) gives.
pub trait Steps<T>: Iterator<Item = Stepped<T>> + Send + 'static {}

impl<T, S: Iterator<Item = Stepped<T>> + Send + 'static> Steps<T> for S {}

/// The steps of what has none. An `Option` of it takes no room, and no time to look at.
pub struct NoSteps<T>(Infallible, PhantomData<fn() -> T>);

impl<T: Send + 'static> NoSteps<T> {
    /// For a part that is not at hand.
    pub fn unreachable() -> impl Steps<T> {
        iter::once(Err(Error::with_kind(ErrorKind::Protocol, "the stream is not at hand")))
    }
}

impl<T> Iterator for NoSteps<T> {
    type Item = Stepped<T>;

    fn next(&mut self) -> Option<Stepped<T>> {
        match self.0 {}
    }
}

/// Drops a stream. If that has completed, a panic here is its failure.
#[inline(always)]
pub fn discard<S>(steps: S) -> Result<(), Error> {
    guarded(|| drop(steps))
}
