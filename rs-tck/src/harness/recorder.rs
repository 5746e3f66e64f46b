//! The shared record of one attempt.

use std::{
    mem,
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicBool, AtomicU64, Ordering::*},
    },
    thread::ThreadId,
    time::{Duration, Instant},
};

use tokio::sync::Notify;

use super::{
    Activity, Doubt, StreamLog, interruption::Interruption, lock, race_thread::RaceThread,
    threads::Threads,
};
use crate::{
    Failure, Rule, Verdict,
    oracle::{Breach, Oracle, Scenario, Trace},
    rule::Party,
};

#[derive(Default)]
pub struct Recorder {
    state: Mutex<State>,
    changed: Notify,
    /// Counts the events that show that the subject is making progress.
    progress: AtomicU64,
    over: AtomicBool,
    pub(super) race_thread: RaceThread,
    pub(super) interruption: Interruption,
    pub threads: Threads,
}

#[derive(Default)]
pub(super) struct State {
    pub streams: Vec<Oracle>,
    /// The first stream of the current round.
    pub round: usize,
    pub trace: Trace,
    /// The calls into the subject that have not returned, oldest first.
    pub calls: Vec<ActiveCall>,
    /// The stream that last had an element after it was stopped, and when.
    pub late_element: Option<(usize, Instant)>,
    /// The verdict if the script's current wait times out.
    awaited: Option<Arc<dyn Fn() -> Result<Breach, Doubt> + Send + Sync>>,
    /// Whether that wait gets to look for the cause before the attempt ends.
    diagnoses: bool,
    /// Rules that are added to any breach from now on.
    implicated: Vec<Rule>,
    verdict: Option<Verdict>,
}

pub(super) struct ActiveCall {
    pub thread: ThreadId,
    pub stream: usize,
    pub activity: Activity,
    pub before: Oracle,
    /// The streams whose subscribers a panic dropped during it.
    pub dropped: Vec<StreamLog>,
}

impl Recorder {
    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Adds a stream, of which the subject is the `judged` end.
    pub fn add_stream(
        self: &Arc<Self>,
        name: &'static str,
        judged: Party,
        scenario: Scenario,
    ) -> StreamLog {
        let mut state = self.state();
        state.streams.push(Oracle::new(scenario));
        StreamLog { recorder: self.clone(), stream: state.streams.len() - 1, name, judged }
    }

    /// Stops judging the streams so far, since the clean-up keeps no rules.
    pub(super) fn retire_streams(&self) {
        let mut state = self.state();
        state.round = state.streams.len();
    }

    /// Starts the trace afresh, for another stream in the same attempt.
    pub(super) fn next_round(&self) {
        let mut state = self.state();
        state.trace = Trace::default();
        state.implicated.clear();
        self.advance();
    }

    pub fn remark(&self, text: impl Into<String>) {
        self.state().trace.remark(text);
    }

    /// Adds a line to the trace of a subject that is polled.
    pub fn say(&self, line: &'static str) {
        self.state().trace.say(line);
    }

    pub fn implicate(&self, rule: Rule) {
        let implicated = &mut self.state().implicated;
        if !implicated.contains(&rule) {
            implicated.push(rule);
        }
    }

    pub fn advance(&self) {
        self.progress.fetch_add(1, Relaxed);
    }

    pub fn progress(&self) -> u64 {
        self.progress.load(Relaxed)
    }

    /// Wakes the script, so that it checks again what it waits for.
    pub fn notify(&self) {
        self.changed.notify_one();
    }

    /// For one waiter at a time. It also returns when the attempt is over.
    pub async fn until(&self, mut done: impl FnMut() -> bool) {
        while !self.is_over() && !done() {
            self.changed.notified().await;
        }
    }

    /// An `Err` is the reason why the check could not be made.
    pub(super) fn awaiting(
        &self,
        on_timeout: Option<Arc<dyn Fn() -> Result<Breach, Doubt> + Send + Sync>>,
    ) {
        let _earlier = mem::replace(&mut self.state().awaited, on_timeout);
    }

    pub fn is_over(&self) -> bool {
        self.over.load(Acquire)
    }

    /// Ends the attempt. The first verdict stands.
    pub fn conclude(&self, verdict: Verdict) {
        self.state().verdict.get_or_insert(verdict);
        self.stop();
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.state().verdict.clone()
    }

    /// Ends the attempt with a breach, which the last line of the trace shows.
    pub fn fail(&self, breach: Breach) {
        self.fail_with(&mut self.state(), breach);
    }

    /// Ends the attempt with a breach that no event shows.
    pub fn fail_at(&self, remark: &str, breach: Breach) {
        let mut state = self.state();
        state.trace.remark(remark);
        self.fail_with(&mut state, breach);
    }

    pub(super) fn fail_with(&self, state: &mut State, breach: Breach) {
        state.record_failure(breach);
        self.stop();
    }

    /// Ends the attempt with a better account of the failure that it has.
    pub fn fail_instead(&self, remark: &str, breach: Breach) {
        let mut state = self.state();
        state.verdict = None;
        state.trace.remark(remark);
        self.fail_with(&mut state, breach);
    }

    /// Withdraws the verdict of a time-out. Its diagnosis must give another.
    pub fn retract(&self) {
        self.state().verdict = None;
    }

    /// Lets go of the subject. The attempt must have its verdict.
    pub(super) fn stop(&self) {
        self.over.store(true, Release);
        self.notify();
    }

    pub(super) fn set_diagnoses(&self, diagnoses: bool) {
        self.state().diagnoses = diagnoses;
    }

    pub(super) fn has_verdict(&self) -> bool {
        self.state().verdict.is_some()
    }

    /// Fails an attempt that has made no progress for `timeout`.
    pub(super) fn time_out(&self, timeout: Duration, fallback: Rule) {
        let state = self.state();
        let flood = state.late_element.filter(|(_, when)| when.elapsed() < timeout / 2);
        if let Some((stream, _)) = flood {
            let reading = state.calls.iter().any(|call| matches!(call.activity, Activity::Read));
            let breach = state.streams[stream].flood().also_if(reading, Rule::Batches);
            drop(state);
            return self.fail_at(&format!("still going after {timeout:.1?}"), breach);
        }
        let stuck = state.calls.iter().max_by_key(|call| call.activity.rank());
        let stuck = stuck.map(|call| {
            let breach = call.activity.call_breach(&call.before, None);
            let has_ended = call.before.end.is_none() && state.streams[call.stream].end.is_some();
            if has_ended { breach.or_help(IF_IT_HAS_ENDED) } else { breach }
        });
        let (awaited, is_stuck) = (state.awaited.clone(), stuck.is_some());
        drop(state);
        let blocked = || Ok(Breach::new(fallback, "the subject blocked the runtime's thread"));
        let breach = match stuck.map(Ok).or_else(|| Some(awaited?())).unwrap_or_else(blocked) {
            Ok(breach) => breach.or_help(IF_IT_IS_SLOW),
            Err(doubt) => return self.conclude(doubt.into()),
        };
        let mut state = self.state();
        state.trace.remark(format!("no answer within {timeout:.1?}"));
        state.record_failure(breach);
        if mem::take(&mut state.diagnoses) && !is_stuck { self.notify() } else { self.stop() }
    }
}

const IF_IT_HAS_ENDED: &str = "the stream ended in this call, so look for a drop that hangs";
const IF_IT_IS_SLOW: &str =
    "if it is only slow, or waits on timers, see `time_scale` and `Runtime::PausedClock`";

impl State {
    /// The first verdict stands.
    fn record_failure(&mut self, breach: Breach) {
        if self.verdict.is_none() {
            let breach = self.implicated.iter().fold(breach, |breach, &rule| breach.also(rule));
            self.verdict =
                Some(Verdict::Failed(Box::new(Failure::new(breach, self.trace.lines()))));
        }
    }
}
