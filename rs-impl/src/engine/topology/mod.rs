//! What needs a view of many stages at once: a graceful stop, a stall, and the end of a loop.

pub mod feedback;
pub mod peer;
pub mod stall;
pub mod stop;
