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
    element::Census,
    harness::{Check, Played, Runner, Stage, Wave},
    oracle::{Breach, End, Place, Plot},
    publisher::{self, CancelCause, Player},
    subscriber,
    supply::{Finale, Style, Supply},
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
            |stage, halves| end_travels_down(stage, halves, Finale::failure()),
        ),
        Check::script(
            "through::completion_travels_down",
            &[BothSides],
            &halves,
            |stage, halves| end_travels_down(stage, halves, Finale::Complete),
        ),
        Check::script(
            "through::a_silent_drop_travels_down",
            &[NoSilentDrop],
            &halves,
            |stage, halves| end_travels_down(stage, halves, Finale::Vanish),
        ),
        Check::script(
            "through::a_batch_is_read_with_no_lock",
            &[Batches],
            &halves,
            no_lock_in_batch,
        ),
        measured("through::cause_travels_up", cause_travels_up),
        measured("through::read_ahead_is_bounded", read_ahead).in_wave(Wave::Search),
        Check::script(
            "through::recovery_leaves_upstream_alone",
            &[PassesFailure],
            &halves,
            // With its buffer empty, and full.
            |stage, halves| [0, 3_000].into_iter().try_for_each(|n| recovery(stage, halves, n)),
        ),
    ];
    let output = publisher::checks::all(halves.clone());
    let input = subscriber::checks::of_an_input(halves);
    output.into_iter().chain(input).chain(own).collect()
}

/// A processor between a supply that has no end yet and a subscriber.
struct Line<'a> {
    stage: &'a Stage,
    input: Arc<Supply>,
    output: Player<'a>,
    census: Census,
}

impl<'a> Line<'a> {
    /// `prepare` sets the supply up before anything is connected.
    fn connect(
        stage: &'a Stage,
        halves: &Halves,
        steps: &[Step],
        prepare: impl FnOnce(&Arc<Supply>),
    ) -> Played<Self> {
        let (subscriber, way_in) = halves.split(stage)?;
        let style = Style {
            batched: steps.contains(&BatchedInput),
            lingers: steps.contains(&LingeringInput),
            ..Style::default()
        };
        let (input, census) = Supply::new(stage, "input", style);
        prepare(&input);
        let connect = || Player::connect(stage, "output", Plot::UNKNOWN, way_in, steps);
        let output = if steps.contains(&OutputFirst) {
            let output = connect();
            stage.quiet()?;
            input.serve(subscriber);
            output
        } else {
            input.serve(subscriber);
            stage.quiet()?;
            connect()
        };
        output.until_subscribed()?;
        output.take(steps)?;
        Ok(Self { stage, input, output, census })
    }

    /// Waits until the input has stood still for a moment.
    fn until_calm(&self) -> Played<u64> {
        let mut before = None;
        loop {
            self.stage.quiet()?;
            let delivered = self.input.at_rest().map(|input| input.delivered);
            match std::mem::replace(&mut before, delivered) {
                Some(before) if Some(before) == delivered => return Ok(before),
                _ => {}
            }
        }
    }

    fn until_output_ends(&self, breach: Breach) -> Played {
        let link = &self.output.tap.link;
        self.stage.until(|| link.oracle().end.is_some(), move || breach.clone())
    }

    fn finish(self) -> Played {
        self.output.finish()?;
        expect_input_over(self.stage, &self.input, &self.output.tap.link.oracle())?;
        self.output.expect_no_leak(self.census)?;
        self.stage.end_round()
    }
}

/// The input is idle, so the processor cannot wait for an element to notice.
fn cancel_travels_up(stage: &Stage, halves: &Halves) -> Played {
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
        Line::connect(stage, halves, steps, |input| input.extend_to(length))?.finish()
    })
}

fn cause_travels_up(runner: &Runner, halves: Arc<Halves>) -> Result<Option<String>, Verdict> {
    let lost = runner.attempt(move |stage| {
        let line = Line::connect(stage, &halves, &[Do(Request(1)), Quiet], |_| ())?;
        let (input, was_on) = (line.input.clone(), !line.input.link.oracle().cancelled);
        line.output.take(&[Do(CancelWith)])?;
        line.finish()?;
        Ok(was_on
            && input.cause().is_none_or(|cause| cause.downcast_ref::<CancelCause>().is_none()))
    })?;
    let advice = "the cause given to `cancel_with` did not reach upstream; pass it on";
    if lost { Err(Verdict::Advice(advice.to_owned())) } else { Ok(None) }
}

/// The input ends before the output is connected, with elements held, and with demand waiting.
fn end_travels_down(stage: &Stage, halves: &Halves, finale: Finale) -> Played {
    let (rule, ending) = match finale {
        Finale::Complete => (SignalsCompletion, "completed"),
        Finale::Fail(_) => (PassesFailure, "failed"),
        Finale::Vanish => (NoSilentDrop, "was dropped with no terminal signal"),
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
            matches!(finale, Finale::Vanish) && !completes_anyway(stage, halves, length)?;
        let line = Line::connect(stage, halves, steps, |input| {
            input.extend_to(length);
            at_once.then(|| input.end_with(finale.clone()));
        })?;
        line.input.end_with(finale.clone());
        line.output.take(&[Do(Request(MAX))])?;
        line.until_output_ends(Breach::new(
            rule,
            format!("its input {ending}, and its output went on waiting"),
        ))?;

        let (input, output) = (line.input.link.oracle(), line.output.tap.link.oracle());
        let vanished = input.end == Some(End::Dropped) && !input.cancelled_before_end;
        halves.claims.expect_no_recovery(stage, &line.input, &output)?;
        if must_fail && vanished && output.end == Some(End::Completed) {
            let message = format!("its input {ending}, and its output completed");
            return stage.fail("the stream passes for whole", Breach::new(rule, message));
        }
        line.finish()?;
    }
    Ok(())
}

/// Whether it recovers from the error that stands for a lost input, or has ended by itself by then.
fn completes_anyway(stage: &Stage, halves: &Halves, length: u64) -> Played<bool> {
    let line = Line::connect(stage, halves, &[Do(Request(MAX))], |input| input.extend_to(length))?;
    line.input.end_with(Finale::Fail(Error::abandoned()));
    line.until_output_ends(Breach::new(
        PassesFailure,
        "its input failed, and its output went on waiting",
    ))?;
    let completed = line.output.tap.link.oracle().end == Some(End::Completed);
    line.finish().map(|()| completed)
}

/// One request may be under way when the failure comes. One in each of three streams is a habit.
fn recovery(stage: &Stage, halves: &Halves, length: u64) -> Played {
    const TIMES: u32 = 3;
    for time in 1..=TIMES {
        let line = Line::connect(stage, halves, &[Quiet], |input| input.extend_to(length))?;
        line.input.cut(Finale::failure());
        stage.quiet()?;
        let output = &line.output.tap.link;
        // Once the output has ended, its subscription may be upstream's own.
        for n in [1, 1, MAX].into_iter().take_while(|_| output.oracle().end.is_none()) {
            line.output.take(&[Do(Request(n)), Quiet])?;
        }
        let recovered = output.oracle().end != Some(End::Failed);
        let requested = recovered && line.input.link.oracle().requests_after_end > 0;
        if requested && time == TIMES {
            let breach =
                Breach::new(PassesFailure, "it recovered, and requested from its failed input");
            return stage
                .fail(&format!("and so in {TIMES} streams of {TIMES}"), breach.also(EndCancels));
        }
        line.finish()?;
        if !requested {
            break;
        }
    }
    Ok(())
}

/// A cancel from downstream takes whatever lock the halves share.
fn no_lock_in_batch(stage: &Stage, halves: &Halves) -> Played {
    let line = Line::connect(stage, halves, &[BatchedInput, Do(Request(5)), Quiet], |_| ())?;
    let tap = line.output.tap.clone();
    line.input.extend_and_meddle(3, move || tap.act(Cancel, Place::OtherThread));

    line.finish()
}

/// Reading on is no fault if the elements are dropped or merged. So this counts those that are
/// still to come out after downstream has stopped asking.
fn read_ahead(runner: &Runner, halves: Arc<Halves>) -> Result<Option<String>, Verdict> {
    let limit = halves.claims.max_read_ahead;
    let measure = |requests: u64, steps: Vec<Step>| {
        let halves = halves.clone();
        runner.attempt(move |stage| {
            let plenty = limit.saturating_mul(2).max(1_000).saturating_add(requests);
            let line = Line::connect(stage, &halves, &steps, |input| input.extend_to(plenty))?;
            let read = line.until_calm()?;
            let asked = line.output.tap.link.oracle().requested;
            line.input.cut(Finale::Complete);
            line.output.take(&[Do(Request(MAX))])?;
            let waiting = "its input completed, and its output went on waiting";
            line.until_output_ends(Breach::new(SignalsCompletion, waiting))?;
            let held = line.output.tap.link.oracle().delivered.saturating_sub(asked);
            if held.min(read.saturating_sub(asked)) > limit {
                let message = format!("it held {held} elements that nobody had requested");
                let remark = format!("the limit is {limit}; see `max_read_ahead`");
                return stage.fail(&remark, Breach::new(BothSides, message));
            }
            line.finish().map(|()| (read, held))
        })
    };
    let (read, held) = measure(0, vec![BatchedInput])?;
    // Some read a little further ahead with each request.
    let requests = limit.saturating_add(limit / 4).clamp(5_000, 1 << 20);
    measure(requests, vec![Repeat(requests, Request(1))])?;
    Ok(Some(format!("with no demand, it read {read} elements ahead, and held {held}")))
}
