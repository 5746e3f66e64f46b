//! The parts of a stream that is built and has not started, and the ways to join them.

mod boxed;
mod chain;
mod section;
mod sink;

pub use boxed::{BoxOperator, BoxPart, BoxScopedPublisher, BoxSinkPart, Starter};
pub use chain::{Chain, Halves, Identity, Start};
pub use section::{Change, Section};
pub use sink::{Deferred, Exit, SinkPart, Unscoped};
