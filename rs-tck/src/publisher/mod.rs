//! The publisher suite. A check is a list of [`Step`]s. A [`Spy`] takes those inside signals, and
//! a [`PublisherDriver`] the others.

mod at_hand;
pub mod checks;
mod controller;
mod driver;
mod expectation;
mod spy;
mod stack;
mod step;
mod subject;
mod tck;

pub use controller::{CancelCause, Controller};
pub use driver::{PublisherDriver, fitted, run_case, run_case_with};
pub use expectation::{Expectation, expectation, subscribe_fn};
pub use spy::{Mismatch, Spy};
pub use step::{Case, Moment, Step};
pub use subject::{Ending, Profile, Sharing, Stream, Subject, Subscribe};
pub use tck::PublisherTck;
