//! Operators that wrap the downstream subscriber.

pub mod arbiter;
pub mod direct;
pub mod termination;
pub mod transform;
