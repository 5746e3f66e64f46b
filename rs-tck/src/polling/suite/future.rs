//! What a user tells the kit about a future.

use std::{fmt, ops::RangeBounds, sync::Arc};

use super::{
    View, debug_by_name,
    reading::{Reading, counts},
    suite_methods,
};
use crate::{
    ByNext, Element, Feed, Later, Pollable, TryFeed, TryLater,
    polling::{
        items::{elements, equal_to},
        pollable::{Fallible, Fused, Once},
        read::{Inputs, Kind, Shape},
    },
    settings::Settings,
};

/// Checks a `Future`. For one that waits for a signal from another task, see
/// [`ChannelTck::signal`](crate::ChannelTck::signal).
///
/// ```
/// use futures::{FutureExt, StreamExt, future::join_all};
/// use rs_tck::{Element, FutureTck};
///
/// FutureTck::adaptor(|input| input.fuse()).fused().run().assert_conformant();
/// FutureTck::consumer(|input| input.count()).expecting(|n| n as usize).run().assert_conformant();
///
/// let all = |n| (0..n).map(Element::new).collect();
/// FutureTck::fan_in(join_all).expecting(all).run().assert_conformant();
/// ```
#[must_use = "nothing is checked until `run` is called"]
pub struct FutureTck<S: Pollable> {
    reading: Reading<S>,
    settings: Settings,
}

fn later(inputs: &Inputs<'_>) -> Later {
    inputs.elements.get(0).later()
}

impl<F: Future + 'static> FutureTck<Once<F>> {
    /// `make` gives a future that finishes by itself. The kit cannot make it `Pending`, so prefer
    /// another constructor where one fits.
    pub fn new(make: impl Fn() -> F + Send + Sync + 'static) -> Self {
        Self::once(Kind::Source, move |_| make()).inputs(0..=0)
    }

    /// `adapt` makes a future of the kit's.
    pub fn adaptor(adapt: impl Fn(Later) -> F + Send + Sync + 'static) -> Self {
        Self::once(Kind::Adaptor, move |inputs| adapt(later(inputs))).inputs(1..=1)
    }

    /// `join` makes a future of any number of the kit's, from none to 1,100.
    pub fn fan_in(join: impl Fn(Vec<Later>) -> F + Send + Sync + 'static) -> Self {
        Self::once(Kind::Adaptor, move |it| join(it.elements.clone().map(Element::later).collect()))
    }

    /// `consume` makes a future of the kit's stream.
    pub fn consumer(consume: impl Fn(Feed) -> F + Send + Sync + 'static) -> Self {
        Self::once(Kind::Adaptor, move |inputs| consume(inputs.feed()))
    }

    fn once(kind: Kind, make: impl Fn(&Inputs<'_>) -> F + Send + Sync + 'static) -> Self {
        Self::of(
            Reading::new(Shape::Future, kind, move |it| Once::new(make(it))).with_outputs(|_| 1),
        )
    }
}

impl<T, E: fmt::Debug, F: Future<Output = Result<T, E>> + 'static> FutureTck<Fallible<Once<F>>> {
    /// As [`adaptor`](Self::adaptor), with an input that fails when a check needs it to. The claims
    /// are about the output that is `Ok`.
    pub fn try_adaptor(adapt: impl Fn(TryLater) -> F + Send + Sync + 'static) -> Self {
        Self::fallible(move |inputs| adapt(later(inputs).fallible())).inputs(1..=1)
    }

    /// As [`fan_in`](Self::fan_in), with inputs that can fail.
    pub fn try_fan_in(join: impl Fn(Vec<TryLater>) -> F + Send + Sync + 'static) -> Self {
        Self::fallible(move |inputs| {
            join(inputs.elements.clone().map(Element::try_later).collect())
        })
    }

    /// As [`consumer`](Self::consumer), with a stream that can fail.
    pub fn try_consumer(consume: impl Fn(TryFeed) -> F + Send + Sync + 'static) -> Self {
        Self::fallible(move |inputs| consume(inputs.feed().fallible()))
    }

    /// Says that it may succeed after an input has failed.
    pub fn may_recover(mut self) -> Self {
        self.reading.claims.may_recover = true;
        self
    }

    fn fallible(make: impl Fn(&Inputs<'_>) -> F + Send + Sync + 'static) -> Self {
        let reading =
            Reading::fallible(Shape::Future, Kind::Adaptor, move |it| Once::new(make(it)));
        Self::of(reading.with_outputs(|_| 1))
    }
}

impl FutureTck<ByNext<Element>> {
    /// Checks that a method is cancel safe. `make` builds its owner on the kit's stream, and each
    /// `call` gives the next of that stream's elements. The kit drops some of the calls' futures, as
    /// `select!` would, and no element may be lost.
    ///
    /// ```
    /// use futures::StreamExt;
    /// use rs_tck::{FutureTck, Rule};
    ///
    /// let tck = FutureTck::cancel_safe(|input| input, async |input| input.next().await);
    /// tck.run().assert_conformant();
    ///
    /// // This future holds its element across an `await`.
    /// let tck = FutureTck::cancel_safe(|it| it, async |it| Some(it.next().await?.later().await));
    /// assert!(tck.run().broken_rules().contains(&Rule::CancelSafety));
    /// ```
    pub fn cancel_safe<R: 'static>(
        make: impl Fn(Feed) -> R + Send + Sync + 'static,
        call: impl AsyncFn(&mut R) -> Option<Element> + Send + Sync + 'static,
    ) -> Self {
        let call = Arc::new(call);
        let reading = Reading::new(Shape::Stream, Kind::Adaptor, move |inputs| {
            let call = call.clone();
            ByNext::new(make(inputs.feed()), async move |owner| call(owner).await)
        });
        Self::of(reading.with_outputs(|n| n).identified_by(elements()))
    }
}

impl<S: Pollable> FutureTck<S> {
    fn of(reading: Reading<S>) -> Self {
        Self { reading, settings: Settings::new("the future") }
    }

    /// Says what its output must be when it is given `n` futures or elements.
    pub fn expecting(mut self, output: impl Fn(u64) -> S::Item + Send + Sync + 'static) -> Self
    where
        S::Item: PartialEq + fmt::Debug,
    {
        let output = Arc::new(output);
        self.reading.identify = Box::new(move |length| {
            let output = output.clone();
            equal_to(move |_| output(length))
        });
        self
    }

    /// Says how many futures or elements it can be given, such as `1..` or `2..=2`.
    ///
    /// # Panics
    ///
    /// If the range is empty.
    #[track_caller]
    pub fn inputs(mut self, range: impl RangeBounds<usize>) -> Self {
        let (least, most) = counts(range).into_inner();
        self.reading.claims.lengths = least as u64..=most as u64;
        self
    }

    /// Checks `is_terminated` too. The future must be a `FusedFuture`.
    pub fn fused(mut self) -> Self
    where
        S: Fused,
    {
        self.reading.is_terminated = S::has_ended;
        self.reading.claims.is_fused = true;
        self
    }

    suite_methods!("future");

    fn views(self) -> Vec<View> {
        vec![View::Read(self.reading.subject())]
    }
}

debug_by_name!(FutureTck<S: Pollable>);
