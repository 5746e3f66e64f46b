//! The conformance kit.

#![forbid(unsafe_code)]

mod checker;
mod element;
mod fixture;
mod harness;
mod macros;
mod mapped;
mod oracle;
mod owner;
mod probe;
mod processor;
mod publisher;
mod report;
mod rule;
mod settings;
mod subscriber;
mod supply;

pub use async_trait::async_trait;
pub use checker::{Checked, Checker};
pub use element::{Element, Elements};
pub use fixture::Fixture;
pub use oracle::{Action, Breach};
pub use owner::{Hook, Outcome, Owner};
pub use probe::{TestPublisher, TestSubscriber};
pub use processor::ProcessorTck;
pub use publisher::{Moment, PublisherTck, Step};
pub use report::{CheckResult, Failure, Report, Status, Verdict};
pub use rule::{Method, Rule};
pub use settings::Runtime;
pub use subscriber::SubscriberTck;
