//! The subscriber suite. A [`Feeding`] puts a subscriber between a supply and its owner.

pub mod checks;
mod feeding;
mod tck;

use std::sync::Arc;

use rs_api::{BoxSubscriber, Subscriber};

pub use feeding::Feeding;
pub use tck::SubscriberTck;

use crate::{
    Element, Owner,
    harness::{Played, Stage},
    mapped::Mapped,
};

/// A subscriber as the checks see it. A processor whose output is drained is one too.
pub trait Subject: Send + Sync + 'static {
    fn open(&self, stage: &Stage) -> Played<(BoxSubscriber<Element>, Arc<dyn Owner>)>;
}

/// Turns the kit's elements into the subject's.
pub type MakeElement<T> = Arc<dyn Fn(Element) -> T + Send + Sync>;

pub fn erased<T: 'static>(
    subscriber: impl Subscriber<T>,
    make: &MakeElement<T>,
) -> BoxSubscriber<Element> {
    let make = make.clone();
    BoxSubscriber::new(Mapped::new(subscriber, move |element| make(element)))
}
