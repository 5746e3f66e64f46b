//! Publishers. Most are a [`Design`]: a stack of layers, of which at most one has a fault.
//!
//! A [`source`] reads the input, `demand` counts requests, an [`emitter`] signals, singly
//! or in a [`batch`], and a [`drain`] or a [`worker`] drives the emitter. A [`wrapper`] may go round
//! the whole. The [`atomic`] engine stands alone.

mod atomic;
mod batch;
mod drain;
mod emitter;
mod faulty;
mod legal;
mod source;
mod worker;
mod wrapper;

use std::sync::Arc;

use rs_api::{BoxPublisher, BoxSubscriber, Publisher, Subscriber};
use rs_tck::Element;
use tokio::runtime::Handle;

use super::{
    Items, PublisherSpecimen, Rules, Specimen, demand,
    executor::{Executor, RunsOn, SharedThread},
};
use emitter::Emitter;

pub use faulty::faulty_publishers;
pub use legal::legal_publishers;

/// It is in no list, because one whose thread has died cannot be tried again.
pub fn publisher_on_a_shared_thread(catches_panics: bool) -> PublisherSpecimen {
    let design =
        Design::new(Driver::DrainLoop(RunsOn::Shared(SharedThread::spawn(catches_panics))));
    match catches_panics {
        true => design.specimen("shared_thread_survives_a_panic", &[]),
        false => design.specimen("panic_kills_shared_thread", &["2.13"]),
    }
}

/// The layer that is at fault, and how.
#[derive(Clone, Copy, PartialEq)]
enum LayerFault {
    Source(source::Fault),
    Demand(demand::Fault),
    Emitter(emitter::Fault),
    Batch(batch::Fault),
    DrainLoop(drain::Fault),
    Worker(worker::Fault),
    Wrapper(wrapper::Fault),
    Atomic(atomic::Fault),
}

#[derive(Clone, Copy)]
enum Driver {
    DrainLoop(RunsOn),
    Thread,
    Task,
    Atomic,
}

/// Legal habits that a subscriber may not expect.
#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    /// Ends as soon as the input does, without waiting for demand.
    EndsEagerly,
    /// Takes a moment before `on_subscribe`.
    SubscribesLate,
    /// Delivers up to 8 requested elements after a cancel.
    Lingers,
    /// Answers a cancel with `on_error`.
    FailsAfterCancel,
    /// Catches a subscriber's panic, reports it and counts it as a cancel.
    CatchesPanics,
    /// Catches a subscriber's panic, and ends its stream with `on_error`.
    SignalsPanics,
    /// Sends an empty batch at the start, and before every other.
    EmptyBatches,
    /// Gives the most that a batch could hold as its exact size.
    WrongSizeHint,
}

#[derive(Clone, Copy)]
struct Design {
    driver: Driver,
    /// How many elements are read from the input at a time.
    page: usize,
    /// The most elements in a batch, if it sends batches.
    batch: Option<u64>,
    quirk: Option<Quirk>,
    layer_fault: Option<LayerFault>,
}

const SYNC: Design = Design::new(Driver::DrainLoop(RunsOn::Inline));
const SPAWNING: Design = Design::new(Driver::DrainLoop(RunsOn::Tasks));
const THREAD: Design = Design::new(Driver::Thread);
const TASK: Design = Design::new(Driver::Task);
const ATOMIC: Design = Design::new(Driver::Atomic);

impl Design {
    const fn new(driver: Driver) -> Self {
        Self { driver, page: 1, batch: None, quirk: None, layer_fault: None }
    }

    fn paged(self, page: usize) -> Self {
        Self { page, ..self }
    }

    fn batched(self, size: u64) -> Self {
        Self { batch: Some(size), ..self }
    }

    fn with(self, quirk: Quirk) -> Self {
        Self { quirk: Some(quirk), ..self }
    }

    fn specimen(self, name: &'static str, rules: Rules) -> PublisherSpecimen {
        Specimen { name, rules, racy: false, make: Arc::new(move |items| self.build(items)) }
    }

    fn build(self, items: Items) -> BoxPublisher<Element> {
        match self.driver {
            Driver::DrainLoop(runs_on) => {
                let executor = Executor::new(runs_on);
                self.publisher(items, move |emitter| drain::start(emitter, executor))
            }
            Driver::Thread => self.publisher(items, worker::start_thread),
            Driver::Task => {
                let runtime = Handle::current();
                self.publisher(items, move |emitter| worker::start_task(emitter, &runtime))
            }
            Driver::Atomic => BoxPublisher::new(OnSubscribe(move |subscriber| {
                atomic::start(items, subscriber, self.layer_fault);
            })),
        }
    }

    fn publisher(
        self,
        items: Items,
        drive: impl FnOnce(Box<Emitter>) + Send + 'static,
    ) -> BoxPublisher<Element> {
        BoxPublisher::new(OnSubscribe(move |subscriber| {
            drive(Box::new(Emitter::new(self, items, subscriber)));
        }))
    }
}

/// A publisher made of its `subscribe` method.
struct OnSubscribe<F>(F);

impl<F: FnOnce(BoxSubscriber<Element>)> Publisher for OnSubscribe<F> {
    type Item = Element;

    fn subscribe<S: Subscriber<Element>>(self, subscriber: S) {
        (self.0)(BoxSubscriber::new(subscriber));
    }
}
