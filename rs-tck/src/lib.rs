//! The conformance kit.

#![forbid(unsafe_code)]

mod element;
mod fixture;
mod harness;
mod mapped;
mod oracle;
mod owner;
mod publisher;
mod report;
mod rule;
mod settings;

pub use async_trait::async_trait;
pub use element::{Element, Elements};
pub use fixture::Fixture;
pub use oracle::{Action, Breach};
pub use owner::{Hook, Outcome, Owner};
pub use publisher::{Moment, PublisherTck, Step};
pub use report::{CheckResult, Failure, Report, Status, Verdict};
pub use rule::{Method, Rule};
pub use settings::Runtime;
