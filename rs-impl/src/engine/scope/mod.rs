//! What reaches a stream from outside: settings and shutdown.

pub mod settings;
pub mod switch;
