//! The kit's subscriber. It records each signal, and answers as its schedule says.

use std::{any::Any, panic::resume_unwind, sync::Arc, thread, time::Duration};

use rs_api::{Error, Subscriber, Subscription};

use super::{Controller, Moment, Step, stack::StackGauge};
use crate::{
    Rule,
    harness::{ANY_BUFFER, Activity, DeliberatePanic},
    oracle::{Action, Breach, Event, Place, Signal},
    settings::Settings,
};

/// All that the checks see of an element: how it differs from the expected one, if it does.
pub type Mismatch = Option<String>;

pub struct Spy {
    controller: Arc<Controller>,
    settings: Arc<Settings>,
    /// The steps for `on_subscribe` and for single elements, the next one last.
    upcoming: Vec<Step>,
    every_next: Vec<Step>,
    on_release: Vec<Step>,
    stops_reading: bool,
    folds: bool,
    context: Option<KitContext>,
    panics_at_the_end: bool,
    seen: u64,
    /// Elements that came after the stream was told to stop.
    late_elements: u64,
    stack: StackGauge,
    ended: bool,
}

struct KitContext;

impl Spy {
    pub fn new(controller: Arc<Controller>, settings: Arc<Settings>, steps: &[Step]) -> Self {
        let at = |wanted: fn(Moment) -> bool| -> Vec<Step> {
            steps.iter().copied().filter(|step| step.moment().is_some_and(wanted)).collect()
        };
        let mut upcoming = at(|moment| moment < Moment::EveryNext);
        upcoming.sort_by_key(|step| step.moment());
        upcoming.reverse();
        Self {
            controller,
            settings,
            upcoming,
            every_next: at(|moment| moment == Moment::EveryNext),
            on_release: at(|moment| moment == Moment::Release),
            stops_reading: steps.contains(&Step::StopReading),
            folds: steps.contains(&Step::ReadByFold),
            context: steps.contains(&Step::WithContext).then_some(KitContext),
            panics_at_the_end: steps.contains(&Step::Inside(Moment::End, Action::Panic)),
            seen: 0,
            late_elements: 0,
            stack: StackGauge::default(),
            ended: false,
        }
    }

    fn is_due(&self, now: Moment) -> bool {
        self.upcoming.last().is_some_and(|step| step.moment() <= Some(now))
    }

    /// Records `event` and answers it as one call, so that the stream never looks settled between.
    fn answer(&mut self, event: Event, now: Moment, first: impl FnOnce(&Controller)) {
        let log = self.controller.log.clone();
        let answered = log.guard(Activity::Answer, [event], || {
            first(&self.controller);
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
                self.controller.log.record(Event::Act(Action::Panic, Place::Inside(signal)));
                resume_unwind(Box::new(DeliberatePanic));
            }
            Step::Inside(_, action) => self.controller.act(action, Place::Inside(signal)),
            Step::Leaving(_, action) => {
                _ = self.controller.act_on_other_thread(action, Place::OtherThread, 1)
            }
            // 3.4 is only advice, so a request may wait for the signal. A cancel may not (3.5).
            Step::Beside(_, action) => {
                let waits = !action.cancels();
                let limit = if waits { self.settings.millis(50) } else { Duration::MAX };
                let call = self.controller.act_on_other_thread(action, Place::Beside(signal), 1);
                self.controller.log.recorder.block_until(limit, || call.is_finished());
            }
            _ => {}
        }
    }

    /// Slows a flood so that it outlasts the time-out, and stops it after the verdict.
    fn count_late_element(&mut self) {
        self.late_elements += 1;
        if self.late_elements <= ANY_BUFFER {
            return;
        }
        if self.controller.log.recorder.is_over() {
            abandon_thread();
        }
        thread::sleep(self.settings.timeout() / 2_000);
    }

    fn end(mut self, event: Event) {
        self.ended = true;
        self.controller.log.recorder.point("the terminal signal");
        self.controller.log.record(event);
        // The signal may come from a `Drop` during another panic.
        if self.panics_at_the_end && !thread::panicking() {
            self.controller.log.recorder.remark("the subscriber panics");
            self.controller.log.recorder.implicate(Rule::SignalsReturn);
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
        self.answer(Event::Subscribed, Moment::Subscribe, |controller| {
            controller.hold(subscription)
        });
    }

    fn on_next(&mut self, mismatch: Mismatch) {
        self.seen += 1;
        let now = Moment::Next(self.seen);
        let blame = |controller: &Controller| {
            // After a cancel, a publisher may drop some of what it holds and deliver the rest.
            if let Some(message) =
                mismatch.as_ref().filter(|_| !controller.log.oracle().is_stopping())
            {
                let help = "`expecting` fits only a stream whose elements depend on nothing but \
                            their index";
                controller.log.recorder.fail(Breach::new(Rule::ExactlyOnce, message).or_help(help));
            }
        };
        let stopping = if self.is_due(now) || !self.every_next.is_empty() || mismatch.is_some() {
            let was_stopping = self.controller.log.oracle().is_stopping();
            self.answer(Event::Next, now, blame);
            was_stopping
        } else {
            self.controller.log.record(Event::Next)
        };
        self.controller.log.recorder.point("on_next");
        if let Some((bytes, elements)) = self.stack.growth() {
            let message =
                format!("the stack grew by {} KiB over {elements} elements", bytes / 1024);
            self.controller.log.recorder.fail(Breach::new(Rule::BoundedRecursion, message));
            abandon_thread();
        }
        if self.controller.log.recorder.is_over() {
            self.controller.abort();
            self.count_late_element();
        } else if stopping {
            self.count_late_element();
        }
    }

    fn on_next_batch(&mut self, items: impl Iterator<Item = Mismatch>) {
        let (log, before) = (self.controller.log.clone(), self.late_elements);
        let finite = log.oracle().scenario.is_finite();
        let read = log.guard(Activity::Read, [Event::Batch], || {
            log.recorder.point("on_next_batch");
            if self.folds {
                return items.for_each(|item| self.on_next(item));
            }
            for item in items {
                self.on_next(item);
                // One batch may hold all of a finite stream, and nobody has to read on.
                if finite && self.late_elements - before == ANY_BUFFER {
                    return self.controller.act(Action::Cancel, Place::Inside(Signal::Batch));
                }
                if self.stops_reading && log.oracle().cancelled {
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

    fn context(&self) -> Option<&dyn Any> {
        self.context.as_ref().map(|context| context as _)
    }
}

impl Drop for Spy {
    fn drop(&mut self) {
        if !self.ended {
            self.on_release.iter().for_each(|&step| self.take(step, Signal::Drop));
            self.controller.log.recorder.point("the subscriber's drop");
            self.controller.log.record_drop();
        }
    }
}
