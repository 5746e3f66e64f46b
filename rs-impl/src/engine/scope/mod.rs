//! What reaches a stream from outside: settings, handlers and shutdown.

pub mod handler;
pub mod nesting;
pub mod settings;
pub mod switch;
