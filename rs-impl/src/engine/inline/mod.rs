//! Operators that wrap the downstream subscriber.

pub mod termination;
pub mod transform;
