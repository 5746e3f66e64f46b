//! What a user tells the kit about a whole channel.

use std::{iter, sync::Arc};

use super::{View, debug_by_name, reading::Reading, suite_methods};
use crate::{
    ByNext, Element,
    polling::{
        channel::{Calls, Claims, Subject},
        items::{Typing, elements, unknown},
    },
    settings::Settings,
};

type Subscribe<Rx> = Arc<dyn Fn(&Rx) -> Rx + Send + Sync>;

/// Checks a whole channel: its senders, its receivers, and their races. For ends that are not
/// `Send`, or that change their elements, see [`StreamTck`](crate::StreamTck::local_channel).
///
/// ```
/// use rs_tck::ChannelTck;
/// use tokio::sync::mpsc;
///
/// let tck = ChannelTck::new(
///     || mpsc::channel(4),
///     async |sender, element| sender.send(element).await,
///     async |receiver| receiver.recv().await,
/// );
/// tck.many_senders().run().assert_conformant();
/// ```
///
/// Each element that is sent must arrive once, and those of one sender in order. One whose send is
/// dropped may arrive or not. The channel must end once its senders are dropped, and must neither
/// wait nor keep what is sent once its receivers are.
#[must_use = "nothing is checked until `run` is called"]
pub struct ChannelTck<Tx, Rx> {
    make: Arc<dyn Fn() -> (Tx, Rx) + Send + Sync>,
    calls: Calls<Tx>,
    receive: Arc<dyn Fn(Rx) -> ByNext<Element> + Send + Sync>,
    another_sender: Option<fn(&Tx) -> Tx>,
    another_receiver: Option<Subscribe<Rx>>,
    claims: Claims,
    settings: Settings,
}

impl<Tx: Send + 'static, Rx: 'static> ChannelTck<Option<Tx>, Rx> {
    /// Checks a future that waits for a signal, such as that of a one-shot channel, a notification
    /// or a lock. `signal` is called once, before, during or after a `wait`. A `wait` must finish
    /// then and not earlier, even if the one before it was dropped.
    ///
    /// ```
    /// use rs_tck::ChannelTck;
    /// use tokio::sync::oneshot;
    ///
    /// let tck = ChannelTck::signal(oneshot::channel, |it| it.send(()), async |it| it.await);
    /// tck.run().assert_conformant();
    /// ```
    pub fn signal<A, B>(
        make: impl Fn() -> (Tx, Rx) + Send + Sync + 'static,
        signal: impl Fn(Tx) -> A + Send + Sync + 'static,
        wait: impl AsyncFn(&mut Rx) -> B + Send + Sync + 'static,
    ) -> Self {
        let make = move || {
            let (signaller, waiter) = make();
            (Some(signaller), waiter)
        };
        let signal = move |signaller: &mut Option<Tx>| signaller.take().map(&signal);
        Self::repeated_signal(make, signal, wait).max_len(1)
    }
}

impl<Tx: Send + 'static, Rx: 'static> ChannelTck<Tx, Rx> {
    /// `make` gives a sender and a receiver. What `send` returns is ignored. `receive` gives the
    /// next element, or `None` at the end.
    pub fn new<A>(
        make: impl Fn() -> (Tx, Rx) + Send + Sync + 'static,
        send: impl AsyncFn(&mut Tx, Element) -> A + Send + Sync + 'static,
        receive: impl AsyncFn(&mut Rx) -> Option<Element> + Send + Sync + 'static,
    ) -> Self {
        let receive = Arc::new(receive);
        let receive = Arc::new(move |receiver| {
            let receive = receive.clone();
            ByNext::new(receiver, async move |receiver| receive(receiver).await)
        });
        Self {
            make: Arc::new(make),
            calls: Calls::new(send),
            receive,
            another_sender: None,
            another_receiver: None,
            claims: Claims::default(),
            settings: Settings::new("the channel"),
        }
    }

    /// As [`signal`](Self::signal), for a signal that can be given again. Each must finish one
    /// `wait`, and the next is given only after that.
    ///
    /// ```
    /// use std::sync::Arc;
    ///
    /// use rs_tck::ChannelTck;
    /// use tokio::sync::Notify;
    ///
    /// let ends = || {
    ///     let notify = Arc::new(Notify::new());
    ///     (notify.clone(), notify)
    /// };
    /// let tck = ChannelTck::repeated_signal(ends, |it| it.notify_one(), async |it| it.notified().await);
    /// tck.many_receivers().run().assert_conformant();
    /// ```
    pub fn repeated_signal<A, B>(
        make: impl Fn() -> (Tx, Rx) + Send + Sync + 'static,
        signal: impl Fn(&mut Tx) -> A + Send + Sync + 'static,
        wait: impl AsyncFn(&mut Rx) -> B + Send + Sync + 'static,
    ) -> Self {
        let receive = async move |waiter: &mut Rx| {
            wait(waiter).await;
            Some(Element::new(0))
        };
        let tck = Self::new(make, async move |signaller, _| signal(signaller), receive);
        Self { claims: Claims { is_signal: true, ..tck.claims }, ..tck }.name("the future")
    }

    /// Uses clones of the sender too.
    pub fn many_senders(mut self) -> Self
    where
        Tx: Clone,
    {
        self.another_sender = Some(Tx::clone);
        self.claims.senders = Claims::MANY;
        self
    }

    /// Uses clones of the receiver too. Each element must arrive at one of them.
    pub fn many_receivers(mut self) -> Self
    where
        Rx: Clone,
    {
        self.another_receiver = Some(Arc::new(Rx::clone));
        self.claims.receivers = Claims::MANY;
        self
    }

    /// Uses more receivers, which `subscribe` makes of the first before anything is sent. Each
    /// element must arrive at all of them. If a receiver can lag, set [`max_len`](Self::max_len) to
    /// the capacity.
    pub fn broadcast(mut self, subscribe: impl Fn(&Rx) -> Rx + Send + Sync + 'static) -> Self {
        self.another_receiver = Some(Arc::new(subscribe));
        self.claims.receivers = Claims::MANY;
        self.claims.is_broadcast = true;
        self
    }

    /// Gives the call with which one sender ends the channel for all. What has been sent must still
    /// arrive.
    pub fn closed_by<A>(mut self, close: impl Fn(&mut Tx) -> A + Send + Sync + 'static) -> Self {
        self.calls.close = Some(Arc::new(move |sender| drop(close(sender))));
        self.claims.can_close = true;
        self
    }

    /// Never sends more than `length` elements into one channel.
    pub fn max_len(mut self, length: u64) -> Self {
        self.claims.max_len = length;
        self
    }

    suite_methods!("channel");

    fn views(self) -> Vec<View> {
        let Self { make, calls, receive, another_sender, another_receiver, claims, .. } = self;
        let (max_len, is_signal) = (claims.max_len, claims.is_signal);
        let ends = Arc::new(move |senders: usize, receivers: usize| {
            let (sender, receiver) = make();
            let senders = several(sender, senders, another_sender);
            let receivers = several(receiver, receivers, another_receiver.as_deref());
            let senders: Vec<_> = senders.map(|sender| calls.movable(sender)).collect();
            (senders, receivers.map(&*receive).collect::<Vec<_>>())
        });
        let pair = ends.clone();
        let typing = Typing::new(if is_signal { unknown() } else { elements() });
        let mut reading = Reading::channel(move || {
            let (mut senders, mut receivers) = pair(1, 1);
            (senders.remove(0), receivers.remove(0))
        });
        reading.claims.lengths = 0..=max_len;
        let make = Box::new(move |senders, receivers| {
            let (senders, receivers) = ends(senders, receivers);
            (senders, receivers.into_iter().map(|it| typing.erase(it)).collect())
        });
        let read = (!is_signal).then(|| View::Read(reading.identified_by(elements()).subject()));
        read.into_iter().chain([View::Channel(Subject { make, claims })]).collect()
    }
}

fn several<T>(
    first: T,
    count: usize,
    another: Option<impl Fn(&T) -> T>,
) -> impl Iterator<Item = T> {
    let others: Vec<_> = (1..count).filter_map(|_| Some(another.as_ref()?(&first))).collect();
    iter::once(first).chain(others)
}

debug_by_name!(ChannelTck<Tx, Rx>);
