//! What an inline operator is written as.

use std::sync::Arc;

use rs_api::Error;

use crate::engine::{Arbiter, Directive, Ending, NoSteps, Progress, Schedulable, Scope, Steps};

/// An operator that works inside upstream's signals, with no queue and no task.
/// [`Flow::from_transform`](crate::Flow::from_transform) has an example.
///
/// Only [`apply`](Self::apply) is required. The calls never overlap, and none may block. An error or
/// a panic is [supervised](crate::Attributes::supervised), and by default fails the stream there.
pub trait Transform<I>: Send + 'static {
    /// The type of the elements that it emits.
    type Item: Send + 'static;

    /// Whether it can go on after a call has failed. If not, supervision is not asked.
    const SUPERVISED: bool = true;

    /// Whether [`more`](Self::more) may give long runs of outputs, which are then always passed on in
    /// batches. That is faster, and takes longer to compile.
    const EXPANDS: bool = false;

    /// Whether it may complete before upstream does.
    #[doc(hidden)]
    const CUTS: bool = false;

    /// Whether a timer may end its stream.
    #[doc(hidden)]
    const HAS_DEADLINE: bool = false;

    /// Whether it never waits, and gives each of its streams by [`at_hand`](Self::at_hand) too.
    #[doc(hidden)]
    const IS_AT_HAND: bool = false;

    /// Takes an element. It is called only when an output is wanted.
    fn apply(&mut self, item: I) -> Result<Verdict<Self::Item>, Error>;

    /// How many elements to request when `outputs` are wanted: so many that there is room for all
    /// that they give. One at a time is always right. If each gives at most one, return `outputs`,
    /// which is faster. It must do nothing but calculate.
    ///
    /// `outputs` is at least 1. A result of 0 asks [`swap`](Self::swap) first, and then counts as 1.
    #[inline]
    fn demand(&self, _outputs: u64) -> u64 {
        1
    }

    /// An output that needs no further element. It is asked until it has none: at the start, after
    /// each element, and at upstream's end. If it fails and is resumed, it is asked again.
    #[inline]
    fn more(&mut self) -> Result<Option<Self::Item>, Error> {
        Ok(None)
    }

    /// May have `arbiter` emit another stream. It is asked when [`more`](Self::more) has nothing:
    /// before the first element, after a [`Verdict::Swap`], and after the end of upstream and of each
    /// such stream. It may be asked at other times too.
    fn swap(&mut self, _arbiter: impl Arbiter<Self::Item>) -> Result<(), Error> {
        Ok(())
    }

    /// The stream that [`swap`](Self::swap) would emit now. `end` is the arbiter's.
    #[doc(hidden)]
    #[inline]
    fn at_hand(
        &mut self,
        _end: Option<&mut Result<(), Error>>,
        _has_emitted: bool,
    ) -> Option<impl Steps<Self::Item> + use<Self, I>> {
        None::<NoSteps<_>>
    }

    /// The last output, once upstream has ended and all else is out. It may change how the stream
    /// ends, but for an abort. It is not called if the transform has ended the stream itself.
    fn finish(&mut self, _end: &mut Result<(), Error>) -> Option<Self::Item> {
        None
    }

    /// Called after a call has failed, with what is to happen now. What it gives is emitted:
    /// in place of the element that was lost, or before the failure.
    fn failed(&mut self, _: Directive) -> Option<Self::Item> {
        None
    }

    /// Called when the stream starts.
    #[doc(hidden)]
    fn start(&mut self, _: &Scope) {}

    /// Called before the stream starts, with what a timer can wake.
    #[doc(hidden)]
    fn attach(&mut self, _: &Scope, _: Arc<dyn Schedulable>) -> Result<(), Error> {
        Ok(())
    }

    /// Called between signals, under the arbiter's lock. An answer ends the stream at once.
    #[doc(hidden)]
    #[inline]
    fn watch(&mut self, _: Progress) -> Option<Result<(), Error>> {
        None
    }

    /// Called before the drop.
    #[doc(hidden)]
    fn ended(&mut self, _: &Ending) {}

    /// The most elements that it will ever emit. Upstream is not asked for more.
    #[doc(hidden)]
    fn limit(&self) -> Option<u64> {
        None
    }
}

/// What a [`Transform`] does with an element.
#[derive(Debug)]
pub enum Verdict<T> {
    /// Emit this.
    Emit(T),
    /// Emit nothing for now.
    Skip,
    /// Emit nothing, and call [`swap`](Transform::swap) before the next element.
    Swap,
    /// Emit this, then cancel upstream and complete.
    Last(T),
    /// Cancel upstream, and end with this result. A failure is not supervised.
    End(Result<(), Error>),
}
