//! A processor as the checks see it, and how each half stands in for a subject of its own.

use std::sync::Arc;

use async_trait::async_trait;
use rs_api::BoxSubscriber;

use crate::{
    Action, Element, Hook, Moment, Owner, Rule, Step,
    harness::{Played, Stage},
    oracle::{Breach, End, Oracle, Plot},
    publisher::{self, Case, Player, Profile, Stream, Subscribe, Tap},
    subscriber,
    supply::{Finale, Style, Supply},
};

pub type Split = Box<dyn Fn(&Stage) -> Played<(BoxSubscriber<Element>, Subscribe)> + Send + Sync>;

pub struct Halves {
    pub split: Split,
    pub profile: Profile,
    pub claims: Claims,
}

/// What the fixture says of its processor.
#[derive(Clone)]
pub struct Claims {
    pub outputs: Option<Arc<dyn Fn(u64) -> u64 + Send + Sync>>,
    pub may_fail: bool,
    pub may_recover: bool,
    pub max_read_ahead: u64,
}

impl Halves {
    pub fn split(&self, stage: &Stage) -> Played<(BoxSubscriber<Element>, Subscribe)> {
        stage.scene.put_at_stake(Rule::BothSides);
        (self.split)(stage)
    }

    fn plot(&self, case: &Case) -> Plot {
        if case.has(Step::Failing) {
            return Plot { may_fail: true, relays_failure: true, ..Plot::completes(None) };
        }
        let length = self.claims.outputs.as_ref().map(|outputs| outputs(case.length));
        Plot { may_fail: self.claims.may_fail, ..Plot::completes(length) }
    }
}

impl publisher::Subject for Halves {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn open(&self, stage: &Stage, case: &Case, _subscribers: usize) -> Played<Stream> {
        let (input, output) = self.split(stage)?;
        let style = Style {
            threaded: case.has(Step::ThreadedInput),
            batched: case.has(Step::BatchedInput),
            late_end: case.has(Step::LateEnd),
            lingers: case.has(Step::LingeringInput),
        };
        let (supply, census) = Supply::new(stage, "input", style);
        supply.extend_to(case.length);
        supply.end_with(if case.has(Step::Failing) { Finale::failure() } else { Finale::Complete });

        let (upstream, output_first) = (supply.clone(), case.has(Step::OutputFirst));
        let connect = move |spy| {
            if output_first {
                output(spy);
                upstream.serve(input);
            } else {
                upstream.serve(input);
                output(spy);
            }
        };
        let claims = self.claims.clone();
        Ok(Stream {
            plot: self.plot(case),
            census: Some(census),
            ways_in: vec![Box::new(connect)],
            aftermath: Some(Box::new(move |stage, output| {
                expect_input_over(stage, &supply, output)?;
                claims.expect_no_recovery(stage, &supply, output)
            })),
        })
    }
}

/// Once the output has ended, the input must have ended too, or be cancelled.
pub fn expect_input_over(stage: &Stage, supply: &Arc<Supply>, output: &Oracle) -> Played {
    if !supply.link.oracle().subscribed {
        // The kit's own panic came between the two connections.
        supply.stop();
    }
    if output.end.is_none() || !supply.link.oracle().subscribed {
        return Ok(());
    }
    let output = *output;
    let kept = move || {
        let what = match output {
            Oracle { panicked: true, .. } => "subscriber panicked",
            Oracle { cancelled: true, .. } => "output was cancelled",
            _ => "output ended",
        };
        let breach =
            Breach::new(Rule::BothSides, format!("its {what}, and it did not cancel its input"));
        breach.also(Rule::CancelsWhenDone).also_if(output.panicked, Rule::SignalsReturn)
    };
    stage.until(|| supply.at_rest().is_some_and(|input| input.end.is_some()), kept)
}

impl Claims {
    pub fn expect_no_recovery(&self, stage: &Stage, supply: &Supply, output: &Oracle) -> Played {
        let input = supply.link.oracle();
        let failed = input.end == Some(End::Failed) && !input.cancelled_before_end;
        let completed = output.end == Some(End::Completed) && !output.cancelled_before_end;
        if self.may_recover || !failed || !completed || self.is_all(output.delivered) {
            return Ok(());
        }
        let breach = Breach::new(Rule::PassesFailure, "its input failed, and its output completed");
        let help = "the fixture claims `never_recovers`; if the processor ends by itself, as a \
                    `take` does, say after how many elements with `outputs`";
        stage.fail("the failure is lost", breach.or_help(help))
    }

    /// Whether no input, however long, would give more elements.
    fn is_all(&self, delivered: u64) -> bool {
        let Some(outputs) = &self.outputs else { return false };
        // A fold gives as many for an empty input, and gives them only at the end.
        delivered == outputs(u32::MAX.into()) && (delivered == 0 || outputs(0) < delivered)
    }
}

impl subscriber::Subject for Halves {
    /// The output is drained, and its subscriber plays the owner.
    fn open(&self, stage: &Stage) -> Played<(BoxSubscriber<Element>, Arc<dyn Owner>)> {
        let (input, output) = self.split(stage)?;
        let drain = [Step::Inside(Moment::Subscribe, Action::Request(u64::MAX))];
        let player = Player::connect(stage, "output", Plot::UNKNOWN, output, &drain);
        Ok((input, Arc::new(Downstream(player.tap))))
    }
}

struct Downstream(Arc<Tap>);

#[async_trait]
impl Owner for Downstream {
    async fn lose_interest(&self) -> Hook {
        self.0.leave();
        Hook::Done
    }
}
