//! Stopping a stream, and how quickly the calls return.

use std::time::{Duration, Instant};

use super::prelude::*;
use crate::{
    Action, Rule, Verdict,
    harness::{Harness, ScriptResult, starts_a_thread_within},
    oracle::{Breach, Place},
    publisher::{Subject, run_case_with},
};

pub fn checks(builder: &Builder) -> Vec<Check> {
    let while_it_waits = builder.script("cancel::while_it_waits", &[CancelReleases], 0..=3, |n| {
        let waiting = [0, n].map(|n| Case::new(n, [Stalling, Do(Request(MAX)), Quiet]));
        let stops = |case: Case| [Cancel, Request(0)].map(|stop| case.clone().with([Do(stop)]));
        waiting.into_iter().flat_map(stops).collect()
    });
    let while_it_waits = builder.if_it_can_stall(while_it_waits);
    let mut checks = vec![
        builder.script("cancel::at_once", &[CancelStops, CancelReleases], 0..=10, |n| {
            cases![n;
                [Do(Cancel)],
                [Do(CancelWith)],
                [Quiet, Do(Cancel)],
                [Do(Request(2)), Do(Cancel)],
                [Do(Request(2)), Settle, Quiet, Do(CancelWith)],
            ]
        }),
        builder.script("cancel::an_unbounded_demand", &[SignalsStop, CancelStops], 1..=LONG, |n| {
            cases![n;
                [Do(Request(MAX)), Beside(Next(3), Cancel)],
                [Do(Request(n)), Beside(Next(1_500), CancelWith)],
                [Do(Request(LATE)), Settle, Do(Cancel)],
            ]
        }),
        builder.script("cancel::then_request", &[RequestAfterCancel], 0..=20, |n| {
            let requests = [Do(Request(1)), Quiet, Do(Request(2)), Do(Request(MAX)), Do(Request(0))];
            let cancels = cases![n; [Do(Cancel)], [Do(Request(1)), Settle, Do(Cancel)]];
            let mut cases: Vec<_> = cancels.into_iter().map(|case| case.with(requests)).collect();
            cases.extend(cases![n;
                [Do(Request(1)), Inside(Next(1), Cancel), Inside(EveryNext, Request(1))],
                [Inside(Subscribe, Cancel), Inside(Subscribe, Request(1)), Inside(EveryNext, Request(1))],
            ]);
            cases
        }),
        builder.script("cancel::twice", &[CancelAfterCancel, CancelReturns], 0..=10, |n| {
            cases![n;
                [Repeat(300, Cancel)],
                [Do(Request(1)), Settle, Do(CancelWith), Settle, Quiet, Do(Cancel), Do(CancelWith)],
                [Do(Request(3)), Inside(Next(1), Cancel), Inside(Next(1), Cancel), Settle, Do(Cancel)],
            ]
        }),
        builder.script("cancel::during_a_signal", &[PromptCancel], 0..=10, |n| {
            cases![n; [Beside(Subscribe, Cancel)], [Do(Request(5)), Beside(Next(1), Cancel)]]
        }),
        builder.script("cancel::outside_the_runtime", &[CancelReturns, RequestReturns], 0..=10, |n| {
            cases![n;
                [OffRuntime(Request(2)), Settle, OffRuntime(Cancel)],
                [OffRuntime(Request(MAX))],
            ]
        }),
        builder.script("cancel::in_mid_batch", &[Batches, ExactlyOnce], 0..=2_000, |n| {
            cases![n;
                [StopReading, Do(Request(MAX)), Inside(Next(1), Cancel)],
                [StopReading, Quiet, Do(Request(10)), Inside(Next(5), Cancel)],
                [StopReading, Do(Request(n + 1)), Inside(Next(n), Cancel)],
            ]
        }),
        timed(builder, "cancel::returns_promptly", &[PromptCancel], Cancel),
        timed(builder, "demand::returns_promptly", &[PromptRequest], Request(1)),
        builder.script("cancel::from_the_subscribers_drop", &[PromptCancel], 0..=10, |n| {
            cases![n;
                [Inside(Release, Cancel), Do(Request(1)), Settle],
                [Inside(Release, CancelWith), Do(Request(1)), Settle, Do(CancelWith)],
                [Inside(Release, Cancel), Do(Request(2)), Inside(Next(1), Cancel)],
            ]
        }),
    ];
    // The kit feeds a processor itself, and keeps it waiting in other checks.
    checks.extend((!builder.profile().is_processor).then_some(while_it_waits));
    checks
}

/// Takes the best of several tries, so that a busy machine is not blamed on the subject.
fn timed(builder: &Builder, name: &'static str, rules: &'static [Rule], action: Action) -> Check {
    let subject = builder.0.clone();
    Check::new(name, rules, move |runner| {
        let (subject, limit) = (subject.clone(), runner.settings.millis(100));
        let best = runner.attempt(move |harness| best_time(harness, &*subject, action, limit))?;
        match action {
            Cancel => Ok(None),
            _ if best > limit => Err(Verdict::Advice(format!("{action} took {best:.0?} at best"))),
            _ => Ok(Some(format!("{action} took {best:.0?}"))),
        }
    })
}

fn best_time(
    harness: &Harness,
    subject: &dyn Subject,
    action: Action,
    limit: Duration,
) -> ScriptResult<Duration> {
    const TRIES: u32 = 5;
    let (case, mut best) = (Case::new(10, [Do(Request(1)), Settle]), Duration::MAX);
    let mut tries = 0;
    while best > limit && tries < TRIES {
        run_case_with(harness, subject, &case, |driver| {
            let start = Instant::now();
            driver.controller.act(action, Place::Outside);
            best = best.min(start.elapsed());
            // A slow try counts only if the machine is not slow too.
            tries += u32::from(best > limit && starts_a_thread_within(limit / 2));
            if action == Cancel && tries == TRIES {
                let message = format!("cancel() took {best:.0?} in the best of {TRIES} tries");
                return harness.fail("it blocked", Breach::new(PromptCancel, message));
            }
            Ok(())
        })?;
    }
    Ok(best)
}
