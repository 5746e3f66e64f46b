//! Random graphs under random cancels, failures, panics and shutdowns.
//!
//! Every edge is recorded and has a `Checker`. After the run, each operator's output is compared
//! with its input, and every element, closure and task must be gone. A second soak, in [`stop`],
//! stops services gracefully.
//!
//! ```sh
//! SOAK_RUNS=1000000 SOAK_SEED=0 cargo test --release -p rs-impl --test operators soak
//! ```
//!
//! A seed fixes the graph and its faults, and not the order of its threads. So a race may take
//! many tries, which `SOAK_STEP=0` gives to one seed.

mod case;
mod edge;
mod hub;
mod link;
mod run;
mod stop;
mod upset;
mod verdict;
mod wiring;

use std::{
    env, panic,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc,
    },
    thread,
    time::Instant,
};

use proptest::strategy::Strategy;
use rs_impl::prelude::*;

use self::{
    case::{case, case_of},
    verdict::Verdict,
};
use crate::support::{PATIENCE, scaled};

/// More than there are cores, so that the waits for timers overlap and threads are preempted.
const WORKERS: usize = 8;

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().expect(name))
}

#[test]
fn random_graphs_survive_random_faults() {
    soak(case, run::run);
}

#[test]
fn a_stop_at_a_random_moment_loses_nothing() {
    soak(stop::case, stop::run);
}

fn soak<S: Strategy + 'static>(case: fn() -> S, run: fn(&S::Value) -> Verdict) {
    let fail = |seed, fault: &str| {
        let case = case_of(seed, &case());
        panic!("{case:?}\n\n{fault}\n\nreplay it with SOAK_SEED={seed} SOAK_STEP=0");
    };
    let (runs, first, step) = (
        setting("SOAK_RUNS", scaled(4_000).into()),
        setting("SOAK_SEED", 0),
        setting("SOAK_STEP", 1),
    );
    let (started, (reports, inbox)) = (Arc::new(AtomicU64::new(0)), mpsc::channel());
    for worker in 0..WORKERS {
        let (started, reports) = (started.clone(), reports.clone());
        // Not joined, because one that is stuck never returns.
        thread::spawn(move || {
            let cases = case();
            let numbers = std::iter::repeat_with(|| started.fetch_add(1, Relaxed));
            for seed in
                numbers.take_while(|&number| number < runs).map(|number| first + number * step)
            {
                let case = case_of(seed, &cases);
                reports.send((worker, seed, None))?;
                let verdict = panic::catch_unwind(panic::AssertUnwindSafe(|| run(&case)))
                    .unwrap_or_else(|panic| Err(Error::from_panic(panic).to_string()));
                reports.send((worker, seed, Some(verdict)))?;
            }
            Ok::<_, mpsc::SendError<_>>(())
        });
    }

    // A run finds a stream that waits for ever. This finds a thread that does.
    let (mut running, mut passed) = ([None; WORKERS], 0);
    while passed < runs {
        match inbox.recv_timeout(PATIENCE) {
            Ok((worker, seed, None)) => running[worker] = Some((Instant::now(), seed)),
            Ok((worker, _, Some(Ok(())))) => (running[worker], passed) = (None, passed + 1),
            Ok((_, seed, Some(Err(fault)))) => fail(seed, &fault),
            Err(_) => assert!(running.iter().any(Option::is_some), "the workers are gone"),
        }
        if let Some((since, seed)) = running.iter().flatten().min()
            && since.elapsed() >= PATIENCE
        {
            fail(*seed, "a thread is stuck");
        }
    }
}
