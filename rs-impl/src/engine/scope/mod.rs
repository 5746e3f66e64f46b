//! What reaches a stream from outside: settings and shutdown.

pub mod nesting;
pub mod settings;
pub mod switch;
