//! What a user tells the kit about a stream.

use std::{fmt, ops::RangeBounds, pin::Pin, sync::Arc};

use super::{
    View, debug_by_name,
    reading::{Reading, counts},
    suite_methods,
};
use crate::{
    Element, Elements, Feed, Pollable, TryFeed,
    polling::{
        LENGTHS,
        channel::{self, Calls, Seed, ToSeed},
        items::{elements, equal_to},
        pollable::{Fallible, Fused},
        read::{Kind, Shape},
    },
    settings::Settings,
};

/// Checks a futures `Stream`, a stream adaptor or the receiver of a channel.
///
/// ```
/// use futures::{StreamExt, stream};
/// use rs_tck::StreamTck;
///
/// StreamTck::new(|n| stream::iter(0..n)).run().assert_conformant();
/// StreamTck::adaptor(|input| input.peekable()).identity().run().assert_conformant();
/// ```
///
/// The closures are called many times, from several threads, inside a Tokio runtime. The stream
/// need not be `Send` or `Unpin`.
#[must_use = "nothing is checked until `run` is called"]
pub struct StreamTck<S: Pollable> {
    reading: Reading<S>,
    channel: Option<Arc<dyn Fn() -> (Seed, S) + Send + Sync>>,
    /// Its items are the kit's own elements, and so have not been through an encoding.
    has_elements: bool,
    settings: Settings,
}

impl<S, T, E: fmt::Debug> StreamTck<Fallible<S>>
where
    S: Pollable<Item = Result<T, E>>,
{
    /// As [`adaptor`](Self::adaptor), for a stream of `Result`s. Its input fails when a check needs
    /// it to, and so do [`Element::attempt`] and [`Element::try_later`], which are for its closures.
    /// The claims are about the items that are `Ok`.
    ///
    /// ```
    /// use futures::TryStreamExt;
    /// use rs_tck::{Element, StreamTck};
    ///
    /// let tck = StreamTck::try_adaptor(|input| input.and_then(Element::try_later));
    /// tck.identity().run().assert_conformant();
    /// ```
    pub fn try_adaptor(adapt: impl Fn(TryFeed) -> S + Send + Sync + 'static) -> Self {
        Self::of(Reading::fallible(Shape::Stream, Kind::Adaptor, move |inputs| {
            adapt(inputs.feed().fallible())
        }))
    }

    /// As [`fan_in`](Self::fan_in), with inputs that can fail.
    pub fn try_fan_in(join: impl Fn(Vec<TryFeed>) -> S + Send + Sync + 'static) -> Self {
        Self::of(Reading::fallible(Shape::Stream, Kind::FanIn, move |inputs| {
            join(inputs.feeds().into_iter().map(Feed::fallible).collect())
        }))
    }

    /// Says that it may end well after its input has failed.
    pub fn may_recover(mut self) -> Self {
        self.reading.claims.may_recover = true;
        self
    }
}

impl<S: Pollable> StreamTck<S> {
    /// `make(n)` gives a stream of exactly `n` elements. The kit cannot make it `Pending`, so prefer
    /// [`adaptor`](Self::adaptor) or [`channel`](Self::channel) where one fits.
    pub fn new(make: impl Fn(u64) -> S + Send + Sync + 'static) -> Self {
        Self::counting(move |elements| make(elements.length()))
    }

    /// As [`new`](Self::new), from an iterator whose elements the kit counts, to find leaks. With
    /// [`Element::later`], each is a future that the kit can make `Pending`.
    pub fn counting(make: impl Fn(Elements) -> S + Send + Sync + 'static) -> Self {
        let reading =
            Reading::new(Shape::Stream, Kind::Source, move |it| make(it.elements.clone()));
        Self::of(reading).outputs(|n| n)
    }

    /// `adapt` makes a stream of the kit's input. Without claims, it may transform, drop and
    /// multiply elements. It must end when its input has.
    pub fn adaptor(adapt: impl Fn(Feed) -> S + Send + Sync + 'static) -> Self {
        Self::of(Reading::new(Shape::Stream, Kind::Adaptor, move |inputs| adapt(inputs.feed())))
    }

    /// `join` makes a stream of any number of inputs, from none to 130. The elements are numbered
    /// through all of them, and `n` in the claims is their total.
    ///
    /// ```
    /// let tck = rs_tck::StreamTck::fan_in(futures::stream::select_all);
    /// tck.any_order().run().assert_conformant();
    /// ```
    pub fn fan_in(join: impl Fn(Vec<Feed>) -> S + Send + Sync + 'static) -> Self {
        Self::of(Reading::new(Shape::Stream, Kind::FanIn, move |inputs| join(inputs.feeds())))
    }

    /// `make` gives a sender and the stream of what it sends, which ends once the sender is dropped.
    /// The sender is checked too. For several senders or receivers, see
    /// [`ChannelTck`](crate::ChannelTck).
    ///
    /// ```
    /// use futures::{SinkExt, channel::mpsc};
    ///
    /// let tck = rs_tck::StreamTck::channel(|| mpsc::channel(4), async |sender, element| {
    ///     _ = sender.send(element).await;
    /// });
    /// tck.identity().fused().run().assert_conformant();
    /// ```
    pub fn channel<Tx: Send + 'static>(
        make: impl Fn() -> (Tx, S) + Send + Sync + 'static,
        send: impl AsyncFn(&mut Tx, Element) + Send + Sync + 'static,
    ) -> Self {
        Self::of_channel(make, Calls::new(send), Calls::movable)
    }

    /// As [`channel`](Self::channel), for a sender that is not `Send`. It has no races.
    pub fn local_channel<Tx: 'static>(
        make: impl Fn() -> (Tx, S) + Send + Sync + 'static,
        send: impl AsyncFn(&mut Tx, Element) + Send + Sync + 'static,
    ) -> Self {
        Self::of_channel(make, Calls::new(send), Calls::local)
    }

    fn of_channel<Tx: 'static>(
        make: impl Fn() -> (Tx, S) + Send + Sync + 'static,
        calls: Calls<Tx>,
        seed: ToSeed<Tx>,
    ) -> Self {
        let make = Arc::new(move || {
            let (sender, receiver) = make();
            (seed(&calls, sender), receiver)
        });
        Self { channel: Some(make.clone()), ..Self::of(Reading::channel(move || make())) }
    }

    fn of(reading: Reading<S>) -> Self {
        Self { reading, channel: None, has_elements: false, settings: Settings::new("the stream") }
    }

    /// Says how many elements come out when `n` go in.
    pub fn outputs(self, count: impl Fn(u64) -> u64 + Send + Sync + 'static) -> Self {
        Self { reading: self.reading.with_outputs(count), ..self }
    }

    /// Says what the element at each index, from 0, must be.
    pub fn expecting(self, element: impl Fn(u64) -> S::Item + Send + Sync + 'static) -> Self
    where
        S::Item: PartialEq + fmt::Debug,
    {
        Self { reading: self.reading.identified_by(equal_to(element)), ..self }
    }

    /// Says that the kit's elements all come out, unchanged and in order.
    pub fn identity(self) -> Self
    where
        S: Pollable<Item = Element>,
    {
        Self { reading: self.reading.identified_by(elements()), has_elements: true, ..self }
            .outputs(|n| n)
    }

    /// Says that each of the kit's elements comes out once, in any order.
    pub fn any_order(mut self) -> Self
    where
        S: Pollable<Item = Element>,
    {
        self.reading.claims.is_unordered = true;
        self.identity()
    }

    /// Says how many inputs a [fan-in](Self::fan_in) can take, such as `1..` or `2..=2`.
    ///
    /// # Panics
    ///
    /// If the range is empty.
    #[track_caller]
    pub fn inputs(mut self, range: impl RangeBounds<usize>) -> Self {
        self.reading.claims.inputs = counts(range);
        self
    }

    /// Checks `is_terminated` too. The stream must be a `FusedStream`.
    pub fn fused(mut self) -> Self
    where
        S: Fused,
    {
        self.reading.is_terminated = S::has_ended;
        self.reading.claims.is_fused = true;
        self
    }

    /// Says that what has gone in comes out even if the input then stays `Pending`, as it does of a
    /// batcher with a time limit. Without [`outputs`](Self::outputs), one item is due.
    pub fn emits_while_silent(mut self) -> Self {
        self.reading.claims.emits_while_silent = true;
        self
    }

    /// Gives a method of the stream's own, which the kit calls between polls. It must not poll, and
    /// must leave the claims true. For inserts and removals, see [`CollectionTck`](crate::CollectionTck).
    pub fn between_polls(mut self, call: impl Fn(Pin<&mut S>) + Send + Sync + 'static) -> Self {
        self.reading.operation = Some(Arc::new(call));
        self.reading.claims.has_operation = true;
        self
    }

    /// Says that the streams never end. The kit drops each after `n` elements.
    pub fn endless(mut self) -> Self {
        self.reading.claims.is_endless = true;
        self
    }

    /// Never asks for, or puts in, more than `length` elements.
    pub fn max_len(mut self, length: u64) -> Self {
        self.reading.claims.lengths = 0..=length;
        self
    }

    /// Says how many elements an adaptor may hold. The default is 70,000.
    pub fn max_read_ahead(mut self, elements: u64) -> Self {
        self.reading.claims.max_read_ahead = elements;
        self
    }

    suite_methods!("stream");

    fn views(self) -> Vec<View> {
        let (claims, typing) = (&self.reading.claims, self.reading.typing(0));
        let max_len = *claims.lengths.end();
        let keeps_count = |count: &Arc<dyn Fn(u64) -> u64 + Send + Sync>| {
            LENGTHS.iter().all(|&length| length > max_len || count(length) == length)
        };
        let is_plain = !claims.is_endless && claims.outputs.as_ref().is_some_and(keeps_count);
        let channel = self.channel.filter(|_| is_plain).map(|make| {
            let make = move || {
                let (sender, receiver) = make();
                (sender, typing.erase(receiver))
            };
            let (is_unordered, is_atomic) = (claims.is_unordered, self.has_elements);
            let claims = channel::Claims {
                max_len,
                is_unordered,
                is_atomic,
                is_lenient: true,
                ..Default::default()
            };
            View::Channel(channel::Subject::pair(make, claims))
        });
        [View::Read(self.reading.subject())].into_iter().chain(channel).collect()
    }
}

debug_by_name!(StreamTck<S: Pollable>);
