//! Where a burst of deliveries runs.

use std::thread;

use tokio::runtime::Handle;

#[derive(Clone, Copy, PartialEq)]
pub enum RunsOn {
    /// In the call that made the work.
    Inline,
    /// On a new thread, which hands on to another after this many steps.
    Threads(u64),
    /// In a new Tokio task.
    Tasks,
}

pub struct Executor {
    runs_on: RunsOn,
    /// Captured early, because later calls may come from threads outside the runtime.
    runtime: Handle,
}

impl Executor {
    pub fn new(runs_on: RunsOn) -> Self {
        Self { runs_on, runtime: Handle::current() }
    }

    /// How many steps a job takes before it hands on to a new one.
    pub fn budget(&self) -> u64 {
        match self.runs_on {
            RunsOn::Inline => u64::MAX,
            RunsOn::Threads(turns) => turns,
            RunsOn::Tasks => 128,
        }
    }

    pub fn run(&self, job: impl FnOnce() + Send + 'static) {
        match self.runs_on {
            RunsOn::Inline => job(),
            RunsOn::Threads(_) => drop(thread::spawn(job)),
            RunsOn::Tasks => drop(self.runtime.spawn(async { job() })),
        }
    }
}
