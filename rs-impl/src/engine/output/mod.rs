//! The outputs of a junction.

pub mod junction;
pub mod outlet;
pub mod port;
