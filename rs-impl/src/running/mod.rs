//! Where a stream runs, and how it is watched and stopped from outside.

mod attributes;
mod completion;
mod kill_switch;
mod materializer;
mod pre_materialize;
mod relocation;
mod watch_termination;

pub use attributes::{Attributes, Relocated, Within};
pub use completion::{Completion, Promise, cancelled};
pub use kill_switch::{KillSwitch, Switched};
pub use materializer::Materializer;
pub use watch_termination::OnEnd;
