//! The inputs of a stage.

pub mod feeder;
pub mod inlet;
pub mod inlet_set;
pub mod mailbox;
pub mod queue;
pub mod relay;
pub mod upstream;
