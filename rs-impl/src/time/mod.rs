//! Operators that depend on Tokio's clock.

mod alarm;
mod grouped_within;

pub use grouped_within::GroupedWithin;
