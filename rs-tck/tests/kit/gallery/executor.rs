//! Where a burst of deliveries runs.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc,
    thread,
};

use tokio::runtime::Handle;

#[derive(Clone, Copy)]
pub enum RunsOn {
    /// In the call that made the work.
    Inline,
    /// On a new thread, which hands on to another after this many steps.
    Threads(u64),
    /// In a new Tokio task.
    Tasks,
    /// On one thread for all streams.
    Shared(&'static SharedThread),
}

pub struct SharedThread(mpsc::Sender<Box<dyn FnOnce() + Send>>);

impl SharedThread {
    /// Unless it `catches_panics`, the first job that panics is its last.
    pub fn spawn(catches_panics: bool) -> &'static Self {
        let (sender, jobs) = mpsc::channel::<Box<dyn FnOnce() + Send>>();
        thread::spawn(move || {
            for job in jobs {
                if !catches_panics {
                    job();
                } else if catch_unwind(AssertUnwindSafe(job)).is_err() {
                    eprintln!("a subscriber panicked");
                }
            }
        });
        Box::leak(Box::new(Self(sender)))
    }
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
            RunsOn::Tasks | RunsOn::Shared(_) => 128,
        }
    }

    pub fn run(&self, job: impl FnOnce() + Send + 'static) {
        match self.runs_on {
            RunsOn::Inline => job(),
            RunsOn::Threads(_) => drop(thread::spawn(job)),
            RunsOn::Tasks => drop(self.runtime.spawn(async { job() })),
            RunsOn::Shared(thread) => drop(thread.0.send(Box::new(job))),
        }
    }
}
