//! Processors: one [`processor`] with a bounded queue, in several designs.

mod fault;
mod processor;
mod state;

use std::sync::Arc;

use rs_api::BoxProcessor;

use super::{
    Hoarding, ProcessorMaker, ProcessorSpecimen, Rules, Sleeper, Specimen, demand, executor::RunsOn,
};
use OnFailure::*;
use Transform::*;
use fault::Fault;
use processor::QueueProcessor;

#[derive(Clone, Copy, PartialEq)]
enum Transform {
    Identity,
    DropEverySecond,
    Duplicate,
    Renumber,
}

/// The answers to a failure that rule 4.2 allows.
#[derive(Clone, Copy, PartialEq)]
enum OnFailure {
    /// Drops the queue and passes the failure on.
    AtOnce,
    /// Delivers the queue and passes the failure on.
    AfterQueue,
    /// Delivers the queue and completes.
    Complete,
    /// Delivers the queue and one element of its own, and completes.
    Fallback,
}

#[derive(Clone, Copy)]
struct Design {
    runs_on: RunsOn,
    /// The most elements that are queued or requested at a time.
    prefetch: u64,
    /// Prefetches without waiting for demand from downstream.
    is_eager: bool,
    /// Holds `on_subscribe` back until there is an upstream.
    subscribes_late: bool,
    transform: Transform,
    on_failure: OnFailure,
    fault: Option<Fault>,
}

const QUEUE: Design = Design {
    runs_on: RunsOn::Inline,
    prefetch: 16,
    is_eager: true,
    subscribes_late: false,
    transform: Identity,
    on_failure: AfterQueue,
    fault: None,
};
const LAZY: Design = Design { is_eager: false, ..QUEUE };
const TASKS: Design = Design { runs_on: RunsOn::Tasks, ..QUEUE };

impl Design {
    fn doing(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    fn failing(self, on_failure: OnFailure) -> Self {
        Self { on_failure, ..self }
    }

    fn has(&self, fault: Fault) -> bool {
        self.fault == Some(fault)
    }

    fn specimen(self, name: &'static str, rules: Rules) -> ProcessorSpecimen {
        let make = ProcessorMaker {
            build: Arc::new(move || BoxProcessor::new(QueueProcessor::new(self))),
            identity: self.transform == Identity && self.on_failure != Fallback,
        };
        Specimen { name, rules, racy: false, make }
    }
}

pub fn legal_processors() -> Vec<ProcessorSpecimen> {
    [
        ("fails_after_its_queue", QUEUE),
        ("fails_ahead_of_its_queue", QUEUE.failing(AtOnce)),
        ("asks_for_one_at_a_time_on_demand", Design { prefetch: 1, ..LAZY }),
        ("subscribes_once_it_has_an_upstream", Design { subscribes_late: true, ..LAZY }),
        ("prefetches_256_in_tasks", Design { prefetch: 256, ..TASKS }),
        (
            "delivers_from_new_threads",
            Design { runs_on: RunsOn::Threads(4096), prefetch: 64, ..QUEUE },
        ),
        ("drops_every_second_element", LAZY.doing(DropEverySecond)),
        ("sends_each_element_twice", QUEUE.doing(Duplicate)),
        ("renumbers_elements", TASKS.doing(Renumber)),
        ("recovers_by_completing", QUEUE.failing(Complete)),
        ("recovers_with_a_fallback", LAZY.failing(Fallback)),
    ]
    .map(|(name, design)| design.specimen(name, &[]))
    .into()
}

pub fn hoarding_processor(hoarding: Hoarding) -> ProcessorSpecimen {
    Design { fault: Some(Fault::Hoards(hoarding)), ..QUEUE }
        .specimen("hoards_with_pauses", &["4.1"])
}

pub fn faulty_processors() -> Vec<ProcessorSpecimen> {
    use Fault::*;
    let bad = |name, rules: Rules, design, fault| {
        Design { fault: Some(fault), ..design }.specimen(name, rules)
    };
    vec![
        bad("processor_demand_replaced", &["3.8", "4.1"], QUEUE, Demand(demand::Fault::Replaces)),
        bad("processor_demand_wraps", &["3.17", "3.8", "4.1"], LAZY, Demand(demand::Fault::Wraps)),
        bad("cancel_not_passed_up", &["4.1", "2.6", "3.12", "3.13"], QUEUE, CancelStaysHere),
        bad("early_cancel_not_passed_up", &["4.1", "2.6"], LAZY, EarlyCancelForgotten),
        bad("zero_leaves_upstream", &["4.1", "2.6", "3.9"], QUEUE, ZeroLeavesUpstream),
        bad("panic_leaves_upstream", &["4.1", "2.13", "2.6"], TASKS, PanicLeavesUpstream),
        bad("keeps_queue_after_cancel", &["R4", "4.1", "3.13"], QUEUE, KeepsQueue),
        bad("queues_everything", &["4.1"], QUEUE, RequestsEverything),
        bad("refills_on_arrival", &["4.1"], TASKS, RefillsOnArrival),
        hoarding_processor(Hoarding::new(Sleeper::Task, 30, 10_000)),
        bad("early_demand_lost", &["3.8", "4.1", "3.2"], LAZY, EarlyDemandLost),
        bad("filter_loses_demand", &["3.8", "4.1"], LAZY.doing(DropEverySecond), FilterLosesDemand),
        bad("copies_share_demand", &["1.1", "4.1"], QUEUE.doing(Duplicate), CopiesShareDemand),
        bad(
            "fallback_ignores_demand",
            &["1.1", "4.1", "4.2"],
            QUEUE.failing(Fallback),
            FallbackIgnoresDemand,
        ),
        bad("queue_one_slot_short", &["R4", "4.1"], QUEUE, QueueOneShort),
        bad("jumps_the_queue", &["R4", "4.1"], TASKS, JumpsQueue),
        bad("completion_overtakes_queue", &["R4", "4.1", "1.5"], QUEUE, CompletionOvertakes),
        bad("failure_swallowed", &["4.2", "1.4"], LAZY, FailureSwallowed),
        bad("queued_failure_lost", &["4.2", "1.4"], QUEUE, QueuedFailureLost),
        bad("early_failure_lost", &["4.2", "1.4", "2.10", "4.1"], QUEUE, EarlyFailureLost),
        bad("early_completion_lost", &["1.5", "4.1", "2.9"], TASKS, EarlyCompletionLost),
        bad("early_end_skips_on_subscribe", &["1.9", "4.1"], QUEUE, EarlyEndSkipsOnSubscribe),
        bad("abandonment_completes", &["R1", "4.2", "4.1"], QUEUE, AbandonmentCompletes),
        bad("abandonment_ignored", &["R1", "4.2", "4.1"], TASKS, AbandonmentIgnored),
        bad("cancels_upstream_at_its_end", &["2.3", "4.1"], LAZY, CancelsAtEnd),
        bad(
            "requests_after_recovering",
            &["4.2", "2.4", "2.3", "4.1"],
            QUEUE.failing(Complete),
            RequestsAfterFailure,
        ),
        bad("ignores_second_upstream", &["2.5", "4.1"], QUEUE, IgnoresSecondUpstream),
        bad("processor_panics_on_late_element", &["2.8", "2.13", "4.1"], QUEUE, LateElementPanics),
        bad("processor_reads_batch_under_lock", &["R2", "4.1", "3.5"], QUEUE, BatchReadUnderLock),
        bad(
            "processor_parks_in_two_steps",
            &["3.8", "R5", "4.1", "1.5", "3.13"],
            TASKS,
            ParksInTwoSteps,
        )
        .racy(),
        bad("cancel_lost_during_a_refill", &["4.1", "2.6", "R5"], QUEUE, RequestHidesUpstream),
    ]
}
