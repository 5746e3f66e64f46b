//! Operators that answer each element at once.

mod filter;
mod map;
mod take;

pub use {filter::Filter, map::Map, take::Take};
