//! What must cross from one half of a processor to the other.

use std::sync::Arc;

use rs_api::Error;

use super::halves::{Halves, expect_input_over};
use crate::{
    Action::*,
    Moment::*,
    Rule::*,
    Step::{self, *},
    Verdict,
    element::LeakCounter,
    harness::{Check, Extent, Harness, Phase, Runner, ScriptResult, over_the_limit},
    oracle::{Breach, End, Oracle, Place, Scenario},
    publisher::{self, CancelCause, PublisherDriver},
    subscriber,
    upstream::{Style, Terminal, Upstream},
};

const MAX: u64 = u64::MAX;

pub fn all(halves: Halves) -> Vec<Check> {
    let halves = Arc::new(halves);
    let measured = |name, run: fn(&Runner, Arc<Halves>) -> Result<Option<String>, Verdict>| {
        let halves = halves.clone();
        Check::new(name, &[BothSides], move |runner| run(runner, halves.clone()))
    };
    let own = [
        Check::script("through::cancel_travels_up", &[BothSides], &halves, cancel_travels_up),
        Check::script(
            "through::failure_travels_down",
            &[PassesFailure],
            &halves,
            |harness, halves| end_travels_down(harness, halves, Terminal::failure()),
        ),
        Check::script(
            "through::completion_travels_down",
            &[BothSides],
            &halves,
            |harness, halves| end_travels_down(harness, halves, Terminal::Complete),
        ),
        Check::script(
            "through::a_silent_drop_travels_down",
            &[NoSilentDrop],
            &halves,
            |harness, halves| end_travels_down(harness, halves, Terminal::Drop),
        ),
        Check::script(
            "through::a_batch_is_read_with_no_lock",
            &[Batches],
            &halves,
            no_lock_in_batch,
        ),
        measured("through::cause_travels_up", cause_travels_up),
        measured("through::read_ahead_is_bounded", prefetch).in_phase(Phase::Search),
        Check::script(
            "through::recovery_leaves_upstream_alone",
            &[PassesFailure],
            &halves,
            // With its buffer empty, and full.
            |harness, halves| [0, 3_000].into_iter().try_for_each(|n| recovery(harness, halves, n)),
        ),
    ];
    let output = publisher::checks::all(halves.clone());
    let input = subscriber::checks::of_an_input(halves);
    output.into_iter().chain(input).chain(own).collect()
}

/// A processor between an upstream that has no end yet and a subscriber.
struct Pipeline<'a> {
    harness: &'a Harness,
    input: Arc<Upstream>,
    output: PublisherDriver<'a>,
    leaks: LeakCounter,
}

impl<'a> Pipeline<'a> {
    /// `prepare` sets the upstream up before anything is connected.
    fn connect(
        harness: &'a Harness,
        halves: &Halves,
        steps: &[Step],
        prepare: impl FnOnce(&Arc<Upstream>),
    ) -> ScriptResult<Self> {
        let (subscriber, subscribe_fn) = halves.split(harness)?;
        let style = Style {
            batched: steps.contains(&BatchedInput),
            lingers: steps.contains(&LingeringInput),
            ..Style::default()
        };
        let (input, leaks) = Upstream::new(harness, "input", style);
        prepare(&input);
        let connect =
            || PublisherDriver::connect(harness, "output", Scenario::UNKNOWN, subscribe_fn, steps);
        let output = if steps.contains(&OutputFirst) {
            let output = connect();
            harness.quiet()?;
            input.subscribe(subscriber);
            output
        } else {
            input.subscribe(subscriber);
            harness.quiet()?;
            connect()
        };
        output.until_subscribed()?;
        output.take(steps)?;
        Ok(Self { harness, input, output, leaks })
    }

    fn until_output_ends(&self, breach: Breach) -> ScriptResult {
        let log = &self.output.controller.log;
        self.harness.until(|| log.oracle().end.is_some(), move || breach.clone())
    }

    fn finish(self) -> ScriptResult {
        self.output.finish()?;
        expect_input_over(self.harness, &self.input, &self.output.controller.log.oracle())?;
        self.output.expect_no_leak(self.leaks)?;
        self.harness.end_round()
    }
}

/// The input is idle, so the processor cannot wait for an element to notice.
fn cancel_travels_up(harness: &Harness, halves: &Halves) -> ScriptResult {
    let cases: [(u64, &[Step]); 7] = [
        (0, &[]),
        (2, &[LingeringInput, Do(Request(9)), Quiet]),
        (0, &[OutputFirst, Inside(Subscribe, Cancel)]),
        (0, &[OutputFirst, Do(Request(3))]),
        (2, &[Do(Request(MAX)), Quiet]),
        (3_000, &[Do(Request(1)), Quiet, Do(CancelWith)]),
        (2, &[Do(Request(1)), Quiet, Do(Request(0))]),
    ];
    cases.into_iter().try_for_each(|(length, steps)| {
        Pipeline::connect(harness, halves, steps, |input| input.extend_to(length))?.finish()
    })
}

fn cause_travels_up(runner: &Runner, halves: Arc<Halves>) -> Result<Option<String>, Verdict> {
    let lost = runner.attempt(move |harness| {
        let pipeline = Pipeline::connect(harness, &halves, &[Do(Request(1)), Quiet], |_| ())?;
        let (input, was_on) = (pipeline.input.clone(), !pipeline.input.log.oracle().cancelled);
        pipeline.output.take(&[Do(CancelWith)])?;
        pipeline.finish()?;
        Ok(was_on
            && input.cause().is_none_or(|cause| cause.downcast_ref::<CancelCause>().is_none()))
    })?;
    let advice = "the cause given to `cancel_with` did not reach upstream; pass it on";
    if lost { Err(Verdict::Advice(advice.to_owned())) } else { Ok(None) }
}

/// The input ends before the output is connected, with elements held, and with demand waiting.
fn end_travels_down(harness: &Harness, halves: &Halves, terminal: Terminal) -> ScriptResult {
    let (rule, ending) = match terminal {
        Terminal::Complete => (SignalsCompletion, "completed"),
        Terminal::Fail(_) => (PassesFailure, "failed"),
        Terminal::Drop => (NoSilentDrop, "was dropped with no terminal signal"),
    };
    let cases: [(u64, bool, &[Step]); 6] = [
        (0, true, &[]),
        (0, true, &[OutputFirst]),
        (3, true, &[]),
        (0, false, &[Do(Request(MAX))]),
        (3, false, &[Do(Request(1)), Quiet]),
        (3, false, &[OutputFirst, Do(Request(MAX)), Quiet]),
    ];
    for (length, at_once, steps) in cases {
        // One that completes in spite of a failure may do so for a lost input too.
        let must_fail =
            matches!(terminal, Terminal::Drop) && !completes_anyway(harness, halves, length)?;
        let pipeline = Pipeline::connect(harness, halves, steps, |input| {
            input.extend_to(length);
            at_once.then(|| input.end_with(terminal.clone()));
        })?;
        pipeline.input.end_with(terminal.clone());
        pipeline.output.take(&[Do(Request(MAX))])?;
        pipeline.until_output_ends(Breach::new(
            rule,
            format!("its input {ending}, and its output went on waiting"),
        ))?;

        let (input, output) =
            (pipeline.input.log.oracle(), pipeline.output.controller.log.oracle());
        let vanished = input.end == Some(End::Dropped) && !input.cancelled_before_end;
        halves.claims.expect_no_recovery(harness, &pipeline.input, &output)?;
        if must_fail && vanished && output.end == Some(End::Completed) {
            let message = format!("its input {ending}, and its output completed");
            return harness.fail("the truncated stream looks complete", Breach::new(rule, message));
        }
        pipeline.finish()?;
    }
    Ok(())
}

/// Whether it recovers from the error that stands for a lost input, or has ended by itself by then.
fn completes_anyway(harness: &Harness, halves: &Halves, length: u64) -> ScriptResult<bool> {
    let pipeline =
        Pipeline::connect(harness, halves, &[Do(Request(MAX))], |input| input.extend_to(length))?;
    pipeline.input.end_with(Terminal::Fail(Error::abandoned()));
    pipeline.until_output_ends(Breach::new(
        PassesFailure,
        "its input failed, and its output went on waiting",
    ))?;
    let completed = pipeline.output.controller.log.oracle().end == Some(End::Completed);
    pipeline.finish().map(|()| completed)
}

/// A request may race with the failure, so only a late request in three streams of three fails.
fn recovery(harness: &Harness, halves: &Halves, length: u64) -> ScriptResult {
    const TIMES: u32 = 3;
    for time in 1..=TIMES {
        let pipeline =
            Pipeline::connect(harness, halves, &[Quiet], |input| input.extend_to(length))?;
        pipeline.input.cut(Terminal::failure());
        harness.quiet()?;
        let output = &pipeline.output.controller.log;
        // Once the output has ended, its subscription may be upstream's own.
        for n in [1, 1, MAX].into_iter().take_while(|_| output.oracle().end.is_none()) {
            pipeline.output.take(&[Do(Request(n)), Quiet])?;
        }
        let recovered = output.oracle().end != Some(End::Failed);
        let requested = recovered && pipeline.input.log.oracle().requests_after_end > 0;
        if requested && time == TIMES {
            let breach =
                Breach::new(PassesFailure, "it recovered, and requested from its failed input");
            return harness
                .fail(&format!("and so in {TIMES} streams of {TIMES}"), breach.also(EndCancels));
        }
        pipeline.finish()?;
        if !requested {
            break;
        }
    }
    Ok(())
}

/// A cancel from downstream takes whatever lock the halves share.
fn no_lock_in_batch(harness: &Harness, halves: &Halves) -> ScriptResult {
    let pipeline =
        Pipeline::connect(harness, halves, &[BatchedInput, Do(Request(5)), Quiet], |_| ())?;
    let controller = pipeline.output.controller.clone();
    pipeline
        .input
        .extend_with_concurrent_call(3, move || controller.act(Cancel, Place::OtherThread));

    pipeline.finish()
}

fn prefetch(runner: &Runner, halves: Arc<Halves>) -> Result<Option<String>, Verdict> {
    let (read, held) = runner.measure_prefetch(move |harness, extent| {
        let with_no_demand = held_after(harness, &halves, 0, BatchedInput)?;
        // Some prefetch a little more with each request, and some start only at the first.
        let limit = halves.claims.max_read_ahead;
        let requests = match extent {
            Extent::Whole => limit.saturating_add(limit / 4).clamp(5_000, 1 << 20),
            Extent::Timers => 10,
        };
        held_after(harness, &halves, requests, Repeat(requests, Request(1)))?;
        Ok(with_no_demand)
    })?;
    Ok(Some(format!("with no demand, it prefetched {read} elements, and held {held}")))
}

/// How many elements it has read, and how many it holds, once `step` has made its `requests`.
///
/// Reading on is legal if the elements are dropped or merged. So only those count as held that
/// are still to come out.
fn held_after(
    harness: &Harness,
    halves: &Halves,
    requests: u64,
    step: Step,
) -> ScriptResult<(u64, u64)> {
    let limit = halves.claims.max_read_ahead;
    let plenty = limit.saturating_mul(2).max(1_000).saturating_add(requests);
    let pipeline = Pipeline::connect(harness, halves, &[step], |input| input.extend_to(plenty))?;
    let (input, output) = (&pipeline.input.log, &pipeline.output.controller.log);
    harness.until_at_rest(|| {
        let Oracle { delivered, end, .. } = input.oracle();
        Ok((end.is_none() && delivered < plenty).then_some(delivered))
    })?;
    let (read, asked) = (input.oracle().delivered, output.oracle().requested);
    pipeline.input.cut(Terminal::Complete);
    pipeline.output.take(&[Do(Request(MAX))])?;
    let waiting = "its input completed, and its output went on waiting";
    pipeline.until_output_ends(Breach::new(SignalsCompletion, waiting))?;
    let held = output.oracle().delivered.saturating_sub(asked);
    if held.min(read.saturating_sub(asked)) > limit {
        let message = format!("it held {held} elements that nobody had requested");
        return harness.fail(&format!("the limit is {limit}"), over_the_limit(BothSides, message));
    }
    pipeline.finish().map(|()| (read, held))
}
