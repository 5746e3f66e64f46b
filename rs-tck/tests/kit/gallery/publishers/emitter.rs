//! Signals one subscriber, an element or a batch at a time.
//!
//! Whoever owns the emitter does the delivering. So signals cannot overlap, and a subscriber's panic
//! drops the subscriber and the source, which is all that a cancel does (2.13).

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Condvar, Mutex, MutexGuard},
};

use rs_api::{BoxSubscriber, Error, ErrorKind, Subscriber, Subscription};
use rs_tck::Element;

use super::{Design, LayerFault, Quirk, batch, source::Source, wrapper};
use crate::gallery::{
    Items,
    demand::{Claim, Demand},
    end::End,
    lock,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// An empty input takes a short cut to `on_complete`, past `on_subscribe`.
    EmptySkipsOnSubscribe,
    /// An input that fails at once takes a short cut to `on_error`, past `on_subscribe`.
    RefusalSkipsOnSubscribe,
    /// An input that fails at once is unwrapped in `subscribe`.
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
    /// The loop ends with the input, and nothing calls `on_complete`.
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

/// What an emitter shares with its subscription.
pub struct Shared {
    demand: Mutex<Demand>,
    pub changed: Condvar,
    /// What a fault has failed to let go of.
    kept: Mutex<Option<Box<dyn Send>>>,
}

impl Shared {
    pub fn demand(&self) -> MutexGuard<'_, Demand> {
        lock(&self.demand)
    }

    /// Blocks until there is demand or an end. Only a worker's subscription gives the wake-up.
    pub fn wait(&self) {
        drop(self.changed.wait_while(self.demand(), |demand| !demand.ready()));
    }

    fn keep(&self, thing: impl Send + 'static) {
        *lock(&self.kept) = Some(Box::new(thing));
    }
}

pub enum Read {
    Element(Element),
    Wait,
    End(End),
}

/// The source, limited by the demand.
pub struct LimitedSource {
    pub design: Design,
    pub shared: Arc<Shared>,
    source: Source,
}

impl LimitedSource {
    pub fn step(&mut self) -> Read {
        let claim = self.shared.demand().claim();
        match claim {
            Claim::Granted => self.read(),
            Claim::End(end) => Read::End(end),
            Claim::Wait if self.design.quirk == Some(Quirk::EndsEagerly) => {
                self.source.end().map_or(Read::Wait, Read::End)
            }
            Claim::Wait => Read::Wait,
        }
    }

    /// Reads without checking the demand.
    pub fn read(&mut self) -> Read {
        self.source.next().map_or_else(Read::End, Read::Element)
    }
}

pub enum Progress {
    Delivered,
    Wait,
    End(End),
}

pub struct Emitter {
    pub input: LimitedSource,
    subscriber: BoxSubscriber<Element>,
    /// Only for [`Fault::ResubscribesLater`]: a correct emitter keeps no handle.
    subscription: Option<Arc<dyn Subscription>>,
    fault: Option<Fault>,
}

impl Emitter {
    pub fn new(design: Design, items: Items, mut subscriber: BoxSubscriber<Element>) -> Self {
        let (mut in_source, mut in_demand, mut fault) = (None, None, None);
        match design.layer_fault {
            Some(LayerFault::Source(layer_fault)) => in_source = Some(layer_fault),
            Some(LayerFault::Demand(layer_fault)) => in_demand = Some(layer_fault),
            Some(LayerFault::Emitter(layer_fault)) => fault = Some(layer_fault),
            _ => {}
        }
        let linger = if design.quirk == Some(Quirk::Lingers) { 8 } else { 0 };
        let demand = Mutex::new(Demand::new(in_demand, linger));
        let shared = Arc::new(Shared { demand, changed: Condvar::new(), kept: Mutex::new(None) });
        if let Some(LayerFault::Wrapper(layer_fault)) = design.layer_fault {
            subscriber = wrapper::wrap(subscriber, shared.clone(), layer_fault);
        }
        let input =
            LimitedSource { design, shared, source: Source::new(items, design.page, in_source) };
        Self { input, subscriber, subscription: None, fault }
    }

    /// Calls `on_subscribe`, and returns the emitter unless the stream is over.
    pub fn call_on_subscribe(
        mut self: Box<Self>,
        subscription: Arc<dyn Subscription>,
    ) -> Option<Box<Self>> {
        if let Some(end) = self.short_cut() {
            self.finish(end);
            return None;
        }
        match self.fault {
            Some(Fault::ElementFirst) => {
                if let Read::Element(element) = self.input.read() {
                    self.subscriber.on_next(element);
                }
            }
            Some(Fault::SubscribesTwice) => self.subscriber.on_subscribe(subscription.clone()),
            Some(Fault::ResubscribesLater) => self.subscription = Some(subscription.clone()),
            _ => {}
        }
        self.subscriber.on_subscribe(subscription);
        if self.input.design.quirk == Some(Quirk::EmptyBatches) {
            self.subscriber.on_next_batch(std::iter::empty());
        }
        Some(self)
    }

    fn short_cut(&mut self) -> Option<End> {
        let source = &mut self.input.source;
        match self.fault? {
            Fault::EmptySkipsOnSubscribe => source.end().filter(|e| matches!(e, End::Completed)),
            Fault::RefusalSkipsOnSubscribe => source.end().filter(|e| matches!(e, End::Failed(_))),
            Fault::RefusalPanics if matches!(source.end(), Some(End::Failed(_))) => {
                panic!("could not open the input")
            }
            _ => None,
        }
    }

    /// Delivers one element or one batch, if it may.
    pub fn emit(&mut self) -> Progress {
        let end = match self.input.step() {
            Read::Element(element) => self.deliver_guarded(element),
            Read::Wait => return Progress::Wait,
            Read::End(end) => Some(end),
        };
        match end {
            None => Progress::Delivered,
            Some(end) if self.overlooks(&end) => {
                self.input.shared.demand().stall();
                Progress::Wait
            }
            Some(end) => Progress::End(end),
        }
    }

    fn deliver_guarded(&mut self, element: Element) -> Option<End> {
        let quirk = self.input.design.quirk;
        let catches = matches!(quirk, Some(Quirk::CatchesPanics | Quirk::SignalsPanics))
            || self.fault == Some(Fault::PanicIgnored);
        if !catches {
            return self.deliver(element);
        }
        catch_unwind(AssertUnwindSafe(|| self.deliver(element))).unwrap_or_else(|panic| {
            let error = Error::from_panic(panic);
            match self.fault {
                Some(Fault::PanicIgnored) => {
                    self.input.shared.demand().limit_runaway();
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
        if let Some(again) = self.subscription.take_if(|_| self.input.source.position() > 100) {
            self.subscriber.on_subscribe(again);
        }
        if let Some(size) = self.input.design.batch {
            return batch::deliver(element, size, &mut self.input, &mut self.subscriber);
        }
        self.subscriber.on_next(element);
        None
    }

    fn overlooks(&self, end: &End) -> bool {
        let sent = self.input.source.position();
        match (self.fault, end) {
            (Some(Fault::NeverCompletes), End::Completed) => true,
            (Some(Fault::EmptyNeverEnds), End::Completed) => sent == 0,
            (Some(Fault::WholePagesNeverEnd), End::Completed) => {
                sent > 0 && sent.is_multiple_of(self.input.design.page as u64)
            }
            (Some(Fault::FailureOnlyLogged), End::Failed(error)) => {
                error.kind() != ErrorKind::InvalidDemand
            }
            _ => false,
        }
    }

    pub fn finish(self, end: End) {
        let Self { input: LimitedSource { design, shared, source }, subscriber, fault, .. } = self;
        if matches!(end, End::Completed | End::Failed(_)) {
            shared.demand().finish();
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
