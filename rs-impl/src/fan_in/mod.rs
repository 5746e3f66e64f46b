//! Operators that join several streams into one.

mod flat_map_merge;

pub use flat_map_merge::FlatMapMerge;
