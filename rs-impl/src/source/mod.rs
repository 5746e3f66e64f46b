//! Where streams begin.

mod ended;
mod from_iter;
