//! Signals one subscriber, a turn at a time.
//!
//! Whoever owns the pump does the delivering. So signals cannot overlap, and a subscriber's panic
//! drops the subscriber and the source, which is all that a cancel does (2.13).

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Condvar, Mutex, MutexGuard},
};

use rs_api::{BoxSubscriber, Error, ErrorKind, Subscriber, Subscription};
use rs_tck::Element;

use super::{Design, Flaw, Quirk, batch, source::Source, wrapper};
use crate::gallery::{
    Feed,
    end::End,
    ledger::{Claim, Ledger},
    lock,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// An empty feed takes a short cut to `on_complete`, past `on_subscribe`.
    EmptySkipsOnSubscribe,
    /// A feed that fails at once takes a short cut to `on_error`, past `on_subscribe`.
    RefusalSkipsOnSubscribe,
    /// A feed that fails at once is unwrapped in `subscribe`.
    RefusalPanics,
    /// The first element goes out before `on_subscribe`.
    ElementFirst,
    /// Two layers each call `on_subscribe`.
    SubscribesTwice,
    /// A reconnection after 100 elements calls `on_subscribe` again.
    ResubscribesLater,
    /// Completion is never signalled.
    NeverCompletes,
    /// The end is only looked for after an element, so an empty stream never finds it.
    EmptyNeverEnds,
    /// The end is known by a short page, so a stream of whole pages never finds it.
    WholePagesNeverEnd,
    /// A failure is logged, not signalled.
    FailureOnlyLogged,
    /// A failure leaves the loop through `?`, which drops the subscriber.
    FailureDropsSubscriber,
    /// The loop ends with the feed, and nothing calls `on_complete`.
    CompletionDropsSubscriber,
    /// The handle keeps the source after completion.
    KeepsSourceAfterCompletion,
    /// The handle keeps the source after a failure.
    KeepsSourceAfterFailure,
    /// The handle keeps the source, and its page, after a cancel.
    KeepsSourceAfterCancel,
    /// The handle keeps the subscriber after a cancel.
    KeepsSubscriber,
    /// A subscriber's panic is caught, and the stream goes on.
    PanicIgnored,
}

/// What a pump shares with its subscription.
pub struct Shared {
    ledger: Mutex<Ledger>,
    pub changed: Condvar,
    /// What a fault has failed to let go of.
    kept: Mutex<Option<Box<dyn Send>>>,
}

impl Shared {
    pub fn ledger(&self) -> MutexGuard<'_, Ledger> {
        lock(&self.ledger)
    }

    /// Blocks until the ledger has news. Only a worker's subscription gives the wake-up.
    pub fn wait(&self) {
        drop(self.changed.wait_while(self.ledger(), |ledger| !ledger.ready()));
    }

    fn keep(&self, thing: impl Send + 'static) {
        *lock(&self.kept) = Some(Box::new(thing));
    }
}

pub enum Step {
    Element(Element),
    Wait,
    End(End),
}

/// The source, rationed by the ledger.
pub struct Tap {
    pub design: Design,
    pub shared: Arc<Shared>,
    source: Source,
}

impl Tap {
    pub fn step(&mut self) -> Step {
        let claim = self.shared.ledger().claim();
        match claim {
            Claim::Granted => self.read(),
            Claim::End(end) => Step::End(end),
            Claim::Wait if self.design.quirk == Some(Quirk::EndsEagerly) => {
                self.source.end().map_or(Step::Wait, Step::End)
            }
            Claim::Wait => Step::Wait,
        }
    }

    /// Reads without asking the ledger.
    pub fn read(&mut self) -> Step {
        self.source.next().map_or_else(Step::End, Step::Element)
    }
}

pub enum Turn {
    Delivered,
    Wait,
    End(End),
}

pub struct Pump {
    pub tap: Tap,
    subscriber: BoxSubscriber<Element>,
    /// Only for [`Fault::ResubscribesLater`]: a correct pump keeps no handle.
    subscription: Option<Arc<dyn Subscription>>,
    fault: Option<Fault>,
}

impl Pump {
    pub fn new(design: Design, feed: Feed, mut subscriber: BoxSubscriber<Element>) -> Self {
        let (mut in_source, mut in_ledger, mut fault) = (None, None, None);
        match design.flaw {
            Some(Flaw::Source(flaw)) => in_source = Some(flaw),
            Some(Flaw::Ledger(flaw)) => in_ledger = Some(flaw),
            Some(Flaw::Pump(flaw)) => fault = Some(flaw),
            _ => {}
        }
        let linger = if design.quirk == Some(Quirk::Lingers) { 8 } else { 0 };
        let ledger = Mutex::new(Ledger::new(in_ledger, linger));
        let shared = Arc::new(Shared { ledger, changed: Condvar::new(), kept: Mutex::new(None) });
        if let Some(Flaw::Wrapper(flaw)) = design.flaw {
            subscriber = wrapper::wrap(subscriber, shared.clone(), flaw);
        }
        let tap = Tap { design, shared, source: Source::new(feed, design.page, in_source) };
        Self { tap, subscriber, subscription: None, fault }
    }

    /// Calls `on_subscribe`, and returns the pump unless the stream is over.
    pub fn greet(mut self: Box<Self>, subscription: Arc<dyn Subscription>) -> Option<Box<Self>> {
        if let Some(end) = self.short_cut() {
            self.finish(end);
            return None;
        }
        match self.fault {
            Some(Fault::ElementFirst) => {
                if let Step::Element(element) = self.tap.read() {
                    self.subscriber.on_next(element);
                }
            }
            Some(Fault::SubscribesTwice) => self.subscriber.on_subscribe(subscription.clone()),
            Some(Fault::ResubscribesLater) => self.subscription = Some(subscription.clone()),
            _ => {}
        }
        self.subscriber.on_subscribe(subscription);
        if self.tap.design.quirk == Some(Quirk::EmptyBatches) {
            self.subscriber.on_next_batch(std::iter::empty());
        }
        Some(self)
    }

    fn short_cut(&mut self) -> Option<End> {
        let source = &mut self.tap.source;
        match self.fault? {
            Fault::EmptySkipsOnSubscribe => source.end().filter(|e| matches!(e, End::Completed)),
            Fault::RefusalSkipsOnSubscribe => source.end().filter(|e| matches!(e, End::Failed(_))),
            Fault::RefusalPanics if matches!(source.end(), Some(End::Failed(_))) => {
                panic!("could not open the feed")
            }
            _ => None,
        }
    }

    /// Delivers one element or one batch, if it may.
    pub fn turn(&mut self) -> Turn {
        let end = match self.tap.step() {
            Step::Element(element) => self.deliver_guarded(element),
            Step::Wait => return Turn::Wait,
            Step::End(end) => Some(end),
        };
        match end {
            None => Turn::Delivered,
            Some(end) if self.overlooks(&end) => {
                self.tap.shared.ledger().stall();
                Turn::Wait
            }
            Some(end) => Turn::End(end),
        }
    }

    fn deliver_guarded(&mut self, element: Element) -> Option<End> {
        let quirk = self.tap.design.quirk;
        let catches = matches!(quirk, Some(Quirk::CatchesPanics | Quirk::SignalsPanics))
            || self.fault == Some(Fault::PanicIgnored);
        if !catches {
            return self.deliver(element);
        }
        catch_unwind(AssertUnwindSafe(|| self.deliver(element))).unwrap_or_else(|panic| {
            let error = Error::from_panic(panic);
            match self.fault {
                Some(Fault::PanicIgnored) => {
                    self.tap.shared.ledger().light_fuse();
                    None
                }
                _ if quirk == Some(Quirk::SignalsPanics) => Some(End::Failed(error)),
                _ => {
                    eprintln!("a subscriber {error}");
                    Some(End::Cancelled)
                }
            }
        })
    }

    /// Returns the end, if a batch came upon it.
    fn deliver(&mut self, element: Element) -> Option<End> {
        if let Some(again) = self.subscription.take_if(|_| self.tap.source.position() > 100) {
            self.subscriber.on_subscribe(again);
        }
        if let Some(size) = self.tap.design.batch {
            return batch::deliver(element, size, &mut self.tap, &mut self.subscriber);
        }
        self.subscriber.on_next(element);
        None
    }

    fn overlooks(&self, end: &End) -> bool {
        let sent = self.tap.source.position();
        match (self.fault, end) {
            (Some(Fault::NeverCompletes), End::Completed) => true,
            (Some(Fault::EmptyNeverEnds), End::Completed) => sent == 0,
            (Some(Fault::WholePagesNeverEnd), End::Completed) => {
                sent > 0 && sent.is_multiple_of(self.tap.design.page as u64)
            }
            (Some(Fault::FailureOnlyLogged), End::Failed(error)) => {
                error.kind() != ErrorKind::InvalidDemand
            }
            _ => false,
        }
    }

    pub fn finish(self, end: End) {
        let Self { tap: Tap { design, shared, source }, subscriber, fault, .. } = self;
        if matches!(end, End::Completed | End::Failed(_)) {
            shared.ledger().finish();
        }
        match (fault, &end) {
            (Some(Fault::KeepsSourceAfterCompletion), End::Completed)
            | (Some(Fault::KeepsSourceAfterFailure), End::Failed(_))
            | (Some(Fault::KeepsSourceAfterCancel), End::Cancelled) => shared.keep(source),
            _ => drop(source),
        }
        match (fault, end) {
            (Some(Fault::FailureDropsSubscriber), End::Failed(error))
                if error.kind() != ErrorKind::InvalidDemand => {}
            (Some(Fault::CompletionDropsSubscriber), End::Completed) => {}
            (Some(Fault::KeepsSubscriber), End::Cancelled) => shared.keep(subscriber),
            (_, End::Cancelled) if design.quirk == Some(Quirk::FailsAfterCancel) => {
                subscriber.on_error(Error::with_kind(ErrorKind::Cancelled, "cancelled"));
            }
            (_, end) => end.tell(subscriber),
        }
    }
}
