//! The subscriber suite. A [`SubscriberDriver`] puts a subscriber between the kit's publisher and
//! its owner.

pub mod checks;
mod driver;
mod tck;

use std::sync::Arc;

use rs_api::{BoxSubscriber, Subscriber};

pub use driver::SubscriberDriver;
pub use tck::SubscriberTck;

use crate::{
    Element, Owner,
    harness::{Harness, ScriptResult},
    mapped::Mapped,
};

/// A subscriber as the checks see it. A processor whose output is drained is one too.
pub trait Subject: Send + Sync + 'static {
    fn open(&self, harness: &Harness) -> ScriptResult<(BoxSubscriber<Element>, Arc<dyn Owner>)>;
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
