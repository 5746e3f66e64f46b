//! The operators, by family. Each family's `mod.rs` has its documented methods.

pub mod bytes;
pub mod concurrent;
pub mod failure;
pub mod fan_in;
pub mod fan_out;
pub mod group;
pub mod hub;
mod junctions;
pub mod nested;
pub mod rate;
pub mod select;
pub mod substream;
pub mod time;
pub mod transform;
