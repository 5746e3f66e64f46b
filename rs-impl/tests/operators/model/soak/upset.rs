//! What is done to a running graph from outside, and when.

use std::sync::{
    Mutex,
    atomic::{AtomicBool, AtomicU64, Ordering::SeqCst},
};

use proptest::{prelude::*, sample::select};
use rs_impl::prelude::*;
use tokio::sync::Notify;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    CancelOne,
    CancelAll,
    SwitchOff,
    SwitchAbort,
    Drain,
    Abort,
    DropRuntime,
}

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub act: Act,
    /// How many elements cross an edge first.
    after: u64,
    /// Whether it is done inside the signal of the next, and not by the thread that waits.
    inside: bool,
}

pub fn plan() -> impl Strategy<Value = Plan> {
    use Act::*;
    let act =
        select(&[CancelOne, CancelAll, SwitchOff, SwitchAbort, Drain, Abort, DropRuntime][..]);
    (act, prop_oneof![0..10_u64, 0..100_u64, 0..500_u64], any::<bool>())
        .prop_map(|(act, after, inside)| Plan { act, after, inside })
}

/// The handles of one run, and the count that leads to its upset.
#[derive(Default)]
pub struct Upset {
    pub plan: Option<Plan>,
    pub materializer: Materializer,
    pub switch: KillSwitch,
    /// Told when it is time for the thread that waits to act.
    pub due: Notify,
    /// What the checkers have found.
    pub breaches: Mutex<Vec<String>>,
    elements: AtomicU64,
    has_struck: AtomicBool,
}

impl Upset {
    pub fn new(plan: Option<Plan>, buffer: usize) -> Self {
        Self { plan, materializer: Materializer::new().buffer(buffer), ..Self::default() }
    }

    pub fn count_an_element(&self) {
        let count = self.elements.fetch_add(1, SeqCst);
        if let Some(plan) = self.plan.filter(|plan| plan.after == count) {
            if plan.inside {
                self.strike(&[] as &[Completion<()>]);
            }
            self.due.notify_one();
        }
    }

    /// The runtime is left to its owner.
    pub fn strike<T>(&self, sinks: &[Completion<T>]) {
        let Some(Plan { act, after, .. }) = self.plan else { return };
        self.has_struck.store(true, SeqCst);
        match act {
            Act::CancelOne => {
                sinks.iter().cycle().skip(after as usize).take(1).for_each(Completion::cancel);
            }
            Act::CancelAll => sinks.iter().for_each(Completion::cancel),
            Act::SwitchOff => self.switch.shutdown(),
            Act::SwitchAbort => self.switch.abort("switched"),
            Act::Drain => drop(self.materializer.shutdown()),
            Act::Abort => drop(self.materializer.abort()),
            Act::DropRuntime => {}
        }
    }

    /// Whether the plan ends even a stream that never would.
    pub fn ends_everything(&self) -> bool {
        self.plan.is_some_and(|it| matches!(it.act, Act::CancelAll | Act::Drain | Act::Abort))
    }

    /// What has been done.
    pub fn act(&self) -> Option<Act> {
        self.plan.filter(|_| self.has_struck.load(SeqCst)).map(|plan| plan.act)
    }
}
