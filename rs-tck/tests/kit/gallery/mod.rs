//! Specimens for the kit to judge: faulty ones with one fault each, and legal ones that are odd.
//!
//! Most were written from the rules alone, without sight of the checks. Each engine is correct
//! until it is given one variant of its `Fault` enum, so to study a fault, search for its variant.
//!
//! A real runaway would take the test process with it, so floods and unbounded buffers stop after
//! [`RUNAWAY_LIMIT`] elements, and a recursion panics short of the end of the stack.

mod demand;
mod end;
mod executor;
mod hoarding;
pub mod polled;
mod processors;
mod publishers;
mod race;
mod subscribers;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rs_api::{BoxProcessor, BoxPublisher, BoxSubscriber, Error};
use rs_tck::{Element, Owner};

pub use hoarding::{Hoarding, Sleeper};
pub use processors::{faulty_processors, hoarding_processor, legal_processors};
pub use publishers::{faulty_publishers, legal_publishers, publisher_on_a_shared_thread};
pub use race::races_are_narrow;
pub use subscribers::{faulty_subscribers, legal_subscribers};

/// What a publisher must publish: `Ok` is an element, `Err` a failure and `None` completion.
pub type Items = Box<dyn Iterator<Item = Result<Element, Error>> + Send>;

/// An implementation, and the verdict that it should get.
pub struct Specimen<F> {
    /// Says the fault or the oddity. Unique in the gallery.
    pub name: &'static str,
    /// The rules under which the fault may be reported, likeliest first. Empty if it is legal.
    pub rules: &'static [&'static str],
    /// The fault shows only when two threads race.
    pub racy: bool,
    /// Makes a fresh instance. Call it inside a Tokio runtime.
    pub make: F,
}

pub type PublisherSpecimen = Specimen<Arc<dyn Fn(Items) -> BoxPublisher<Element> + Send + Sync>>;
pub type SubscriberSpecimen =
    Specimen<Arc<dyn Fn() -> (BoxSubscriber<Element>, Box<dyn Owner>) + Send + Sync>>;
pub type ProcessorSpecimen = Specimen<ProcessorMaker>;

pub struct ProcessorMaker {
    pub build: Arc<dyn Fn() -> BoxProcessor<Element, Element> + Send + Sync>,
    /// It is meant to pass every element on, unchanged and in order.
    pub identity: bool,
}

type Rules = &'static [&'static str];

/// How many elements a runaway gets through before it is stopped.
const RUNAWAY_LIMIT: u64 = 1 << 20;

impl<F> Specimen<F> {
    fn racy(self) -> Self {
        Self { racy: true, ..self }
    }
}

/// Ignores poison, so that a specimen's one panic does not become a second fault.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
