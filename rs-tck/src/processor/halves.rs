//! A processor as the checks see it, and how each half stands in for a subject of its own.

use std::sync::Arc;

use async_trait::async_trait;
use rs_api::BoxSubscriber;

use crate::{
    Action, Element, Hook, Moment, Owner, Rule, Step,
    harness::{Harness, ScriptResult},
    oracle::{Breach, End, Oracle, Scenario},
    publisher::{self, Case, Controller, Profile, PublisherDriver, Stream, Subscribe},
    subscriber,
    upstream::{Style, Terminal, Upstream},
};

pub type Split =
    Box<dyn Fn(&Harness) -> ScriptResult<(BoxSubscriber<Element>, Subscribe)> + Send + Sync>;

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
    pub fn split(&self, harness: &Harness) -> ScriptResult<(BoxSubscriber<Element>, Subscribe)> {
        harness.recorder.implicate(Rule::BothSides);
        (self.split)(harness)
    }

    fn scenario(&self, case: &Case) -> Scenario {
        if case.has(Step::Failing) {
            return Scenario { may_fail: true, relays_failure: true, ..Scenario::completes(None) };
        }
        let length = self.claims.outputs.as_ref().map(|outputs| outputs(case.length));
        Scenario { may_fail: self.claims.may_fail, ..Scenario::completes(length) }
    }
}

impl publisher::Subject for Halves {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn open(&self, harness: &Harness, case: &Case, _subscribers: usize) -> ScriptResult<Stream> {
        let (input, output) = self.split(harness)?;
        let style = Style {
            has_context: false,
            threaded: case.has(Step::ThreadedInput),
            batched: case.has(Step::BatchedInput),
            late_end: case.has(Step::LateEnd),
            lingers: case.has(Step::LingeringInput),
        };
        let (upstream, leaks) = Upstream::new(harness, "input", style);
        upstream.extend_to(case.length);
        upstream.end_with(if case.has(Step::Failing) {
            Terminal::failure()
        } else {
            Terminal::Complete
        });

        let (publisher, output_first) = (upstream.clone(), case.has(Step::OutputFirst));
        let connect = move |spy| {
            if output_first {
                output(spy);
                publisher.subscribe(input);
            } else {
                publisher.subscribe(input);
                output(spy);
            }
        };
        let claims = self.claims.clone();
        Ok(Stream {
            scenario: self.scenario(case),
            leaks: Some(leaks),
            subscribe_fns: vec![Box::new(connect)],
            final_check: Some(Box::new(move |harness, output| {
                expect_input_over(harness, &upstream, output)?;
                claims.expect_no_recovery(harness, &upstream, output)
            })),
        })
    }
}

/// Once the output has ended, the input must have ended too, or be cancelled.
pub fn expect_input_over(
    harness: &Harness,
    upstream: &Arc<Upstream>,
    output: &Oracle,
) -> ScriptResult {
    if !upstream.log.oracle().subscribed {
        // The kit's subscriber panicked between the two connections.
        upstream.stop();
    }
    if output.end.is_none() || !upstream.log.oracle().subscribed {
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
    harness.until(|| upstream.at_rest().is_some_and(|input| input.end.is_some()), kept)
}

impl Claims {
    pub fn expect_no_recovery(
        &self,
        harness: &Harness,
        upstream: &Upstream,
        output: &Oracle,
    ) -> ScriptResult {
        let input = upstream.log.oracle();
        let failed = input.end == Some(End::Failed) && !input.cancelled_before_end;
        let completed = output.end == Some(End::Completed) && !output.cancelled_before_end;
        if self.may_recover || !failed || !completed || self.is_all(output.delivered) {
            return Ok(());
        }
        let breach = Breach::new(Rule::PassesFailure, "its input failed, and its output completed");
        let help = "the fixture claims `never_recovers`; if the processor ends by itself, as a \
                    `take` does, say after how many elements with `outputs`";
        harness.fail("the failure is lost", breach.or_help(help))
    }

    /// Whether no input, however long, would give more elements.
    fn is_all(&self, delivered: u64) -> bool {
        let Some(outputs) = &self.outputs else { return false };
        // A fold gives as many for an empty input, and gives them only at the end.
        delivered == outputs(u32::MAX.into()) && (delivered == 0 || outputs(0) < delivered)
    }
}

impl subscriber::Subject for Halves {
    /// The output is drained, and its subscriber acts as the owner.
    fn open(&self, harness: &Harness) -> ScriptResult<(BoxSubscriber<Element>, Arc<dyn Owner>)> {
        let (input, output) = self.split(harness)?;
        let drain = [Step::Inside(Moment::Subscribe, Action::Request(u64::MAX))];
        let driver = PublisherDriver::connect(harness, "output", Scenario::UNKNOWN, output, &drain);
        Ok((input, Arc::new(Downstream(driver.controller))))
    }
}

struct Downstream(Arc<Controller>);

#[async_trait]
impl Owner for Downstream {
    async fn lose_interest(&self) -> Hook {
        self.0.leave();
        Hook::Done
    }
}
