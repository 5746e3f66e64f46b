//! The kit's subscriber. It records each signal, and answers as its schedule says.

use std::{panic::resume_unwind, sync::Arc, thread, time::Duration};

use rs_api::{Error, Subscriber, Subscription};

use super::{Moment, Step, Tap, stack::StackGauge};
use crate::{
    Rule,
    harness::{ANY_BUFFER, Activity, DeliberatePanic},
    oracle::{Action, Breach, Event, Place, Signal},
    settings::Settings,
};

/// What is left of an element at the kit's edge: how it differs from the expected one, if it does.
pub type Mismatch = Option<String>;

pub struct Spy {
    tap: Arc<Tap>,
    settings: Arc<Settings>,
    /// The steps for `on_subscribe` and for single elements, the next one last.
    upcoming: Vec<Step>,
    every_next: Vec<Step>,
    on_release: Vec<Step>,
    stops_reading: bool,
    folds: bool,
    panics_at_the_end: bool,
    seen: u64,
    /// Elements that came after the stream was told to stop.
    stragglers: u64,
    stack: StackGauge,
    ended: bool,
}

impl Spy {
    pub fn new(tap: Arc<Tap>, settings: Arc<Settings>, steps: &[Step]) -> Self {
        let at = |wanted: fn(Moment) -> bool| -> Vec<Step> {
            steps.iter().copied().filter(|step| step.moment().is_some_and(wanted)).collect()
        };
        let mut upcoming = at(|moment| moment < Moment::EveryNext);
        upcoming.sort_by_key(|step| step.moment());
        upcoming.reverse();
        Self {
            tap,
            settings,
            upcoming,
            every_next: at(|moment| moment == Moment::EveryNext),
            on_release: at(|moment| moment == Moment::Release),
            stops_reading: steps.contains(&Step::StopReading),
            folds: steps.contains(&Step::ReadByFold),
            panics_at_the_end: steps.contains(&Step::Inside(Moment::End, Action::Panic)),
            seen: 0,
            stragglers: 0,
            stack: StackGauge::default(),
            ended: false,
        }
    }

    fn is_due(&self, now: Moment) -> bool {
        self.upcoming.last().is_some_and(|step| step.moment() <= Some(now))
    }

    /// Records `event` and answers it as one call, so that the stream never looks settled between.
    fn answer(&mut self, event: Event, now: Moment, first: impl FnOnce(&Tap)) {
        let link = self.tap.link.clone();
        let answered = link.guard(Activity::Answer, [event], || {
            first(&self.tap);
            let signal = if now == Moment::Subscribe { Signal::Subscribe } else { Signal::Next };
            while self.is_due(now) {
                self.upcoming.pop().into_iter().for_each(|step| self.take(step, signal));
            }
            if signal == Signal::Next {
                self.every_next.iter().for_each(|&step| self.take(step, signal));
            }
        });
        answered.unwrap_or_else(|panic| resume_unwind(panic));
    }

    fn take(&self, step: Step, signal: Signal) {
        match step {
            Step::Inside(_, Action::Panic) if signal != Signal::Drop => {
                self.tap.link.record(Event::Act(Action::Panic, Place::Inside(signal)));
                resume_unwind(Box::new(DeliberatePanic));
            }
            Step::Inside(_, action) => self.tap.act(action, Place::Inside(signal)),
            Step::Leaving(_, action) => _ = self.tap.act_elsewhere(action, Place::OtherThread, 1),
            // 3.4 is only advice, so a request may wait for the signal. A cancel may not (3.5).
            Step::Beside(_, action) => {
                let waits = !action.cancels();
                let limit = if waits { self.settings.millis(50) } else { Duration::MAX };
                let call = self.tap.act_elsewhere(action, Place::Beside(signal), 1);
                self.tap.link.scene.block_until(limit, || call.is_finished());
            }
            _ => {}
        }
    }

    /// Slows a flood so that it outlasts the kit's patience, and stops it after the verdict.
    fn straggle(&mut self) {
        self.stragglers += 1;
        if self.stragglers <= ANY_BUFFER {
            return;
        }
        if self.tap.link.scene.is_over() {
            abandon_thread();
        }
        thread::sleep(self.settings.patience() / 2_000);
    }

    fn end(mut self, event: Event) {
        self.ended = true;
        self.tap.link.record(event);
        // The signal may come from a `Drop` during another panic.
        if self.panics_at_the_end && !thread::panicking() {
            self.tap.link.scene.remark("the subscriber panics");
            self.tap.link.scene.put_at_stake(Rule::SignalsReturn);
            resume_unwind(Box::new(DeliberatePanic));
        }
    }
}

/// The only way to stop a subject that will not stop by itself.
fn abandon_thread() -> ! {
    loop {
        thread::park();
    }
}

impl Subscriber<Mismatch> for Spy {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.answer(Event::Subscribed, Moment::Subscribe, |tap| tap.hold(subscription));
    }

    fn on_next(&mut self, mismatch: Mismatch) {
        self.seen += 1;
        let now = Moment::Next(self.seen);
        let blame = |tap: &Tap| {
            // After a cancel, a publisher may drop some of what it holds and deliver the rest.
            if let Some(message) = mismatch.as_ref().filter(|_| !tap.link.oracle().is_stopping()) {
                tap.link.scene.fail(Breach::new(Rule::ExactlyOnce, message).or_help("`expecting` fits only a stream whose elements depend on nothing but their index"));
            }
        };
        let stopping = if self.is_due(now) || !self.every_next.is_empty() || mismatch.is_some() {
            let was_stopping = self.tap.link.oracle().is_stopping();
            self.answer(Event::Next, now, blame);
            was_stopping
        } else {
            self.tap.link.record(Event::Next)
        };
        if let Some((bytes, elements)) = self.stack.growth() {
            let message =
                format!("the stack grew by {} KiB over {elements} elements", bytes / 1024);
            self.tap.link.scene.fail(Breach::new(Rule::BoundedRecursion, message));
            abandon_thread();
        }
        if self.tap.link.scene.is_over() {
            self.tap.abort();
            self.straggle();
        } else if stopping {
            self.straggle();
        }
    }

    fn on_next_batch(&mut self, items: impl Iterator<Item = Mismatch>) {
        let (link, before) = (self.tap.link.clone(), self.stragglers);
        let finite = link.oracle().plot.is_finite();
        let read = link.guard(Activity::Read, [Event::Batch], || {
            if self.folds {
                return items.for_each(|item| self.on_next(item));
            }
            for item in items {
                self.on_next(item);
                // One batch may hold all of a finite stream, and nobody has to read on.
                if finite && self.stragglers - before == ANY_BUFFER {
                    return self.tap.act(Action::Cancel, Place::Inside(Signal::Batch));
                }
                if self.stops_reading && link.oracle().cancelled {
                    return;
                }
            }
        });
        read.unwrap_or_else(|panic| resume_unwind(panic));
    }

    fn on_error(self, error: Error) {
        self.end(Event::Failed(error));
    }

    fn on_complete(self) {
        self.end(Event::Completed);
    }
}

impl Drop for Spy {
    fn drop(&mut self) {
        if !self.ended {
            self.on_release.iter().for_each(|&step| self.take(step, Signal::Drop));
            self.tap.link.record_drop();
        }
    }
}
