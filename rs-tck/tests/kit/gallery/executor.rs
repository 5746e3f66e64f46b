//! Where a burst of deliveries runs.

use std::thread;

use tokio::runtime::Handle;

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// In the call that made the work.
    Inline,
    /// On a new thread, which hands on to another after this many turns.
    Threads(u64),
    /// In a new Tokio task.
    Tasks,
}

pub struct Executor {
    place: Place,
    /// Captured early, because later calls may come from threads outside the runtime.
    runtime: Handle,
}

impl Executor {
    pub fn new(place: Place) -> Self {
        Self { place, runtime: Handle::current() }
    }

    /// How many turns a job takes before it hands on to a new one.
    pub fn budget(&self) -> u64 {
        match self.place {
            Place::Inline => u64::MAX,
            Place::Threads(turns) => turns,
            Place::Tasks => 128,
        }
    }

    pub fn run(&self, job: impl FnOnce() + Send + 'static) {
        match self.place {
            Place::Inline => job(),
            Place::Threads(_) => drop(thread::spawn(job)),
            Place::Tasks => drop(self.runtime.spawn(async { job() })),
        }
    }
}
