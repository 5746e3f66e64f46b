//! What happens in one run of a subject that is polled.

use std::sync::Arc;

use proptest::{collection::vec, prelude::*};

use crate::{
    Rule,
    harness::{Check, Harness, Phase, ScriptResult, search},
};

/// A part of a schedule, as a suite for something that is polled prints it for `replay`.
///
/// The steps from `InputReady` to `Flush` are patterns: those of a kind are used in turn, over and
/// over. Those from `PollSend` on happen once, in their order, to a channel or a collection. A suite
/// ignores the steps that it has no use for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PollStep {
    /// An input is ready at once.
    InputReady,
    /// An input is `Pending` until the subject waits for it.
    InputPending,
    /// An input wakes its task, and is `Pending` once.
    InputYields,
    /// An input is ready, and during that poll wakes its task and makes another input ready.
    InputWakes,

    /// After a `Pending`, the kit waits to be woken.
    Wait,
    /// It polls once more, for no reason.
    PollAgain,
    /// It polls once more, as another task.
    ChangeWaker,
    /// It drops the future of the call at once, and makes another.
    DropFuture,
    /// The same, once it has been woken.
    DropFutureWhenWoken,

    /// Of the inputs that are `Pending`, this one is the next to be ready.
    Choose(usize),

    /// A read has room for so many bytes, or a write offers so many. A sink is given one element.
    Transfer(usize),
    /// A sink or a writer is flushed.
    Flush,

    /// A fan-in has so many inputs.
    Inputs(usize),
    /// An input of bytes gives at most so many at a time, and an inner sink holds so many.
    Chunks(usize),
    /// Of the polls and calls of the kit's that can fail, the one with this number does.
    FailAt(u64),
    /// An inner writer fails by taking no more bytes.
    WriteZero,
    /// A body has trailers.
    Trailers,
    /// The input goes silent where it would end.
    Silence,
    /// A sink or a writer is flushed before it is closed.
    FlushLast,
    /// The subject is dropped after so many polls.
    DropAfter(u64),

    /// This sender polls its send, which it starts if it has none. A collection is given an element.
    PollSend(usize),
    /// This sender sends until it must wait.
    Fill(usize),
    /// This receiver, or a collection, is polled.
    PollReceive(usize),
    /// The future of this sender's send is dropped.
    DropSend(usize),
    /// The future of this receiver's receive is dropped.
    DropReceive(usize),
    /// This sender is dropped.
    DropSender(usize),
    /// This receiver is dropped.
    DropReceiver(usize),
    /// Whatever is woken is polled, until all that is due has happened.
    Settle,
    /// Whatever is woken is polled. After that, a poll with no wake-up must not get on.
    Rest,
    /// The senders end the channel by closing it, if they can.
    Close,
    /// One of a collection's inputs that are `Pending` is ready.
    Release,
    /// This entry is removed from a collection.
    Remove(usize),
    /// A collection is cleared.
    Clear,
    /// The user's operation is called, on this entry of a collection.
    Operate(usize),
}

use PollStep::*;

pub const INPUT_STEPS: [PollStep; 4] = [InputReady, InputPending, InputYields, InputWakes];
pub const PENDING_STEPS: [PollStep; 5] =
    [Wait, PollAgain, ChangeWaker, DropFuture, DropFutureWhenWoken];

#[derive(Clone, Debug)]
pub struct Case {
    /// How many elements or bytes go in.
    pub length: u64,
    pub steps: Arc<[PollStep]>,
}

/// The value of the first step that matches.
macro_rules! setting {
    ($case:expr, $step:ident) => {
        $case.steps.iter().find_map(|step| match step {
            $crate::PollStep::$step(value) => Some(*value),
            _ => None,
        })
    };
}

pub(super) use setting;

impl Case {
    pub fn new(length: u64, steps: impl IntoIterator<Item = PollStep>) -> Self {
        Self { length, steps: steps.into_iter().collect() }
    }

    pub fn with(&self, step: PollStep) -> Self {
        Self::new(self.length, self.steps.iter().copied().chain([step]))
    }

    pub fn has(&self, step: PollStep) -> bool {
        self.steps.contains(&step)
    }

    /// Its length in bytes, less if it would take thousands of tiny transfers.
    pub fn bytes(&self) -> u64 {
        let sizes = self.steps.iter().filter_map(|step| match step {
            Transfer(size) => Some(*size),
            _ => None,
        });
        let step = sizes.max().into_iter().chain(setting!(self, Chunks)).min();
        step.map_or(self.length, |step| self.length.min(300 * step.max(1) as u64))
    }

    pub fn answers(&self) -> Pattern<PollStep> {
        self.pattern(InputReady, |step| INPUT_STEPS.contains(&step).then_some(step))
    }

    pub fn on_pending(&self) -> Pattern<PollStep> {
        self.pattern(Wait, |step| PENDING_STEPS.contains(&step).then_some(step))
    }

    pub fn choices(&self) -> Pattern<usize> {
        self.pattern(0, |step| if let Choose(choice) = step { Some(choice) } else { None })
    }

    pub fn transfers(&self) -> Pattern<usize> {
        let mut sizes =
            self.pattern(4096, |step| if let Transfer(size) = step { Some(size) } else { None });
        // Transfers of nothing alone would never end.
        sizes.values.extend(sizes.values.iter().all(|&size| size == 0).then_some(1));
        sizes
    }

    /// Its `Transfer`s and `Flush`es.
    pub fn writes(&self) -> Pattern<PollStep> {
        let mut calls =
            self.pattern(Transfer(4096), |it| matches!(it, Transfer(_) | Flush).then_some(it));
        let takes_nothing = !calls.values.iter().any(|call| matches!(call, Transfer(1..)));
        calls.values.extend(takes_nothing.then_some(Transfer(7)));
        calls
    }

    fn pattern<T>(&self, default: T, pick: impl Fn(PollStep) -> Option<T>) -> Pattern<T> {
        let mut values: Vec<_> = self.steps.iter().copied().filter_map(pick).collect();
        values.extend(values.is_empty().then_some(default));
        Pattern::of(values)
    }

    fn snippet(&self) -> String {
        let Self { length, steps } = self;
        format!("use rs_tck::PollStep::*;\ntck.replay({length}, &{steps:?}).assert_conformant();")
    }
}

/// Values that are used in turn, over and over.
pub struct Pattern<T> {
    values: Vec<T>,
    used: usize,
}

impl<T> Pattern<T> {
    pub fn of(values: Vec<T>) -> Self {
        Self { values, used: 0 }
    }

    pub fn next(&mut self) -> T
    where
        T: Copy,
    {
        self.used += 1;
        self.values[(self.used - 1) % self.values.len()]
    }
}

/// A subject that can be put through any case.
pub trait Schedulable: Send + Sync + 'static {
    /// What a pass of its generated schedules is evidence for.
    const RULES: &[Rule] = &[Rule::WakeUp, Rule::LatestWaker];
    /// The most steps in a generated schedule.
    const STEPS: usize;

    fn lengths(&self) -> BoxedStrategy<u64> {
        Just(0).boxed()
    }

    fn steps(&self) -> BoxedStrategy<PollStep>;

    fn run(&self, harness: &Harness, case: &Case) -> ScriptResult;
}

pub fn generated<S: Schedulable>(name: &'static str, subject: &Arc<S>) -> Check {
    let subject = subject.clone();
    let check = Check::new(name, S::RULES, move |runner| {
        let cases = (subject.lengths(), vec(subject.steps(), 0..S::STEPS))
            .prop_map(|(length, steps)| Case::new(length, steps));
        let subject = subject.clone();
        search(runner, cases, Case::snippet, move |harness, case| subject.run(harness, case))
    });
    check.in_phase(Phase::Search)
}

/// A check of the given cases.
pub fn scripted<S: Schedulable>(
    name: &'static str,
    rules: &'static [Rule],
    subject: &Arc<S>,
    cases: impl IntoIterator<Item = Case>,
) -> Check {
    let (subject, cases) = (subject.clone(), Arc::<[Case]>::from_iter(cases));
    Check::new(name, rules, move |runner| {
        let (subject, cases) = (subject.clone(), cases.clone());
        runner.attempt(move |harness| cases.iter().try_for_each(|it| subject.run(harness, it)))?;
        Ok(None)
    })
}

pub fn replay<S: Schedulable>(subject: &Arc<S>, case: Case) -> Check {
    scripted("replay::schedule", S::RULES, subject, [case])
}

/// Runs each case as it is, and then with a failure in each of its first and last places. `run`
/// gives the number of those places.
pub fn with_each_failure(
    harness: &Harness,
    cases: &[Case],
    run: impl Fn(&Case) -> ScriptResult<u64>,
) -> ScriptResult {
    const EDGE: u64 = 6;
    let mut has_failed = false;
    for case in cases {
        let places = run(case)?;
        has_failed |= places > 0;
        let edges = (0..places).filter(|place| *place < EDGE || place + EDGE >= places);
        edges.map(|place| case.with(FailAt(place))).try_for_each(|case| run(&case).map(drop))?;
    }
    if has_failed { Ok(()) } else { harness.skip("it uses nothing of the kit's that can fail") }
}
