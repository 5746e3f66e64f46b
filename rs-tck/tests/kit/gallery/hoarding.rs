//! The ways in which a specimen prefetches without bound, with pauses that look like rest.

use std::{thread, time::Duration};

use super::RUNAWAY_LIMIT;

/// Makes room for `burst` more elements after each `pause`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hoarding {
    pub sleeper: Sleeper,
    pub pause: Duration,
    pub burst: u64,
}

/// Who waits during a pause.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sleeper {
    Task,
    BlockingPool,
    Thread,
    NamedThread,
}

impl Hoarding {
    pub const fn new(sleeper: Sleeper, millis: u64, burst: u64) -> Self {
        Self { sleeper, pause: Duration::from_millis(millis), burst }
    }

    /// Calls `grow` with each burst, until it returns `None`.
    pub(super) fn start(self, grow: impl Fn(u64) -> Option<()> + Send + 'static) {
        let Self { sleeper, pause, burst } = self;
        let bursts = 0..RUNAWAY_LIMIT / burst;
        if sleeper == Sleeper::Task {
            return drop(tokio::spawn(async move {
                for _ in bursts {
                    tokio::time::sleep(pause).await;
                    grow(burst)?;
                }
                Some(())
            }));
        }
        let run = move || {
            bursts.into_iter().try_for_each(|_| {
                thread::sleep(pause);
                grow(burst)
            })
        };
        match sleeper {
            Sleeper::Thread => drop(thread::spawn(run)),
            Sleeper::NamedThread => drop(thread::Builder::new().name("hoarder".into()).spawn(run)),
            _ => drop(tokio::task::spawn_blocking(run)),
        }
    }
}
