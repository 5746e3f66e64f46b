//! Write your own source, flow, sink or junction, on the core that this crate's operators use.
//!
//! A [`Transform`] answers each element inside upstream's signal. A [`Stage`] waits or buffers: it is
//! a struct with one method, `step`, which reads from the [`Inlet`]s that it owns, asks its
//! [`Alarm`]s, and emits through its [`Context`]. A [`Junction`] is a stage with several outputs.
//!
//! The engine sees to demand, threads, panics and the end of the stream, so a careless operator
//! cannot break a rule for its neighbours.
//!
//! ```
//! use rs_impl::{prelude::*, stage::*};
//!
//! struct Countdown(u32);
//!
//! impl Stage for Countdown {
//!     type Item = u32;
//!
//!     fn step(&mut self, cx: &mut Context<'_, impl Subscriber<u32>>) -> Result<Step, Error> {
//!         while self.0 > 0 && cx.emit_held(&mut Some(self.0)) {
//!             self.0 -= 1;
//!         }
//!         Ok(if self.0 == 0 { Step::Complete } else { Step::Wait })
//!     }
//! }
//!
//! # #[tokio::main] async fn main() -> Result<(), Error> {
//! assert_eq!(Source::from_stage(|| Countdown(3)).run_collect::<Vec<_>>().await?, [3, 2, 1]);
//! # Ok(()) }
//! ```
//!
//! | to make a | use |
//! |---|---|
//! | source | [`Source::from_stage`](crate::Source::from_stage) |
//! | flow that never waits | [`Flow::from_transform`](crate::Flow::from_transform) |
//! | flow that waits or buffers | [`Flow::from_stage`](crate::Flow::from_stage) |
//! | sink | [`Sink::from_stage`](crate::Sink::from_stage) |
//! | stage with any number of ports | a [`Junction`], and [`Graph::junction`](crate::Graph::junction) |

mod alarm;
mod callback;
mod custom;
mod transform;

pub use alarm::Alarm;
pub(crate) use alarm::after;

pub use crate::{
    engine::{
        Arbiter, Context, Home, Inlet, Junction, Length, Outlet, Stage, Step, Transform, Verdict,
        WindDown,
    },
    graph::JunctionPorts,
};
