//! The conformance kit.

#![forbid(unsafe_code)]

mod element;
mod owner;

pub use async_trait::async_trait;
pub use element::Element;
pub use owner::{Hook, Outcome, Owner};
