//! What runs a stage: its run state, time budget, task and context.

pub mod batch;
pub mod context;
pub mod control;
pub mod lifo_slot;
pub mod links;
pub mod ready_set;
pub mod reentry;
pub mod run;
pub mod run_state;
pub mod stage;
pub mod task;
pub mod time_budget;
#[cfg(test)]
pub mod timing;
