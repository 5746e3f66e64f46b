//! The faulty publishers, by the layer that is at fault.

use super::{
    ATOMIC, Design, LayerFault, SPAWNING, SYNC, TASK, THREAD, atomic, batch, drain, emitter,
    source, worker, wrapper,
};
use crate::gallery::{PublisherSpecimen, Rules, demand};

pub fn faulty_publishers() -> Vec<PublisherSpecimen> {
    let layers = [counting, reading, signalling, batching, draining, working, wrapping, racing];
    layers.into_iter().flat_map(|layer| layer()).collect()
}

/// Makes specimens whose faults lie in one layer.
fn in_layer<F>(
    layer: fn(F) -> LayerFault,
) -> impl Fn(&'static str, Rules, Design, F) -> PublisherSpecimen {
    move |name, rules, design, fault| {
        Design { layer_fault: Some(layer(fault)), ..design }.specimen(name, rules)
    }
}

fn counting() -> Vec<PublisherSpecimen> {
    use demand::Fault::*;
    let bad = in_layer(LayerFault::Demand);
    vec![
        bad("demand_replaced", &["3.8"], SYNC, Replaces),
        bad("demand_keeps_the_larger", &["3.8"], THREAD, KeepsLarger),
        bad("demand_wraps", &["3.17", "3.8"], SYNC, Wraps),
        bad("demand_overflow_panics", &["3.17", "3.16"], TASK, OverflowPanics),
        bad("demand_cast_to_signed", &["3.17", "3.8"], SYNC, CastToSigned),
        bad("signed_demand_wraps", &["3.17", "3.8"], SYNC.batched(64), SignedSumWraps),
        bad("demand_cast_to_u32", &["3.17", "3.8"], TASK, CastTo32Bits),
        bad("demand_clamped_to_1024", &["3.8", "3.17"], SYNC, Clamped),
        bad("large_demand_clamped", &["3.8", "3.17"], SYNC, ClampedWhenLarge),
        bad("repeated_request_ignored", &["3.8"], SYNC, RepeatIgnored),
        bad("packed_demand_wraps", &["3.17"], SYNC, PackedSumWraps),
        bad("request_of_65535_is_unbounded", &["1.1"], SYNC, SentinelIs65535),
        bad("request_queue_overflows", &["3.8", "3.17"], THREAD, QueueOverflows),
        bad("first_element_unrequested", &["1.1"], TASK, StartsAtOne),
        bad("demand_rounded_up_to_pages", &["1.1"], SYNC.batched(32), RoundsUpToPages),
        bad("later_requests_get_one_more", &["1.1"], SYNC, LaterRequestsGetOneMore),
        bad("request_of_4096_is_unbounded", &["1.1", "3.17"], SYNC, LargeMeansUnbounded),
        bad("floods_in_request", &["1.1"], SYNC, Floods),
        bad("floods_from_a_thread", &["1.1"], THREAD.batched(256), Floods),
        bad("zero_ignored", &["3.9"], SYNC, ZeroIgnored),
        bad("zero_ignored_with_demand", &["3.9"], SYNC, ZeroIgnoredWithDemand),
        bad("zero_ignored_later", &["3.9"], TASK, ZeroIgnoredLater),
        bad("zero_means_unbounded", &["3.9", "1.1"], SYNC, ZeroMeansUnbounded),
        bad("zero_panics", &["3.9", "3.16"], SYNC, ZeroPanics),
        bad("zero_cancels", &["3.9", "R1"], THREAD, ZeroCancels),
        bad("zero_gives_user_error", &["3.9"], SYNC, ZeroGivesUserError),
        bad("cancel_only_pauses", &["3.6", "3.13"], SYNC, CancelOnlyPauses),
        bad("cancel_waits_for_demand", &["1.8", "3.12", "3.13"], THREAD, CancelWaitsForDemand),
        bad("second_cancel_panics", &["3.7", "3.15", "3.5"], SYNC, SecondCancelPanics),
        bad("cancel_after_end_panics", &["3.15", "1.6", "3.7"], THREAD, CancelAfterEndPanics),
        bad("request_after_end_panics", &["3.16", "1.6", "3.6"], TASK, RequestAfterEndPanics),
        bad("request_after_cancel_panics", &["3.6", "3.16"], SYNC, RequestAfterCancelPanics),
    ]
}

fn reading() -> Vec<PublisherSpecimen> {
    use source::Fault::*;
    let bad = in_layer(LayerFault::Source);
    vec![
        bad("failure_completes", &["1.4"], SYNC, FailureCompletes),
        bad("late_failure_completes", &["1.4"], TASK, LateFailureCompletes),
        bad("failure_in_a_page_completes", &["1.4"], THREAD.paged(16), FailureInPageCompletes),
        bad("completion_overtakes_page", &["R4", "1.5"], SYNC.paged(16), CompletionOvertakes),
        bad("drops_first_element", &["R4"], SYNC, DropsFirst),
        bad("drops_one_in_129", &["R4"], TASK.paged(128), DropsAtPageEnd),
        bad("repeats_at_page_end", &["R4"], SYNC.paged(64).batched(16), RepeatsAtPageEnd),
        bad("reads_pages_backwards", &["R4"], THREAD.paged(4), ReadsBackwards),
        bad("swaps_when_ring_wraps", &["R4"], SYNC.paged(100), SwapsAtWrap),
        bad("completes_after_65536", &["R4", "1.5", "3.17"], SYNC.batched(512), PositionWraps),
        bad("leaks_page_on_cancel", &["R4"], SYNC.paged(16), LeaksPage),
        bad("leaks_element_on_failure", &["R4"], TASK, LeaksOnFailure),
    ]
}

fn signalling() -> Vec<PublisherSpecimen> {
    use emitter::Fault::*;
    let bad = in_layer(LayerFault::Emitter);
    vec![
        bad("empty_skips_on_subscribe", &["1.9"], SYNC, EmptySkipsOnSubscribe),
        bad("refusal_skips_on_subscribe", &["1.9"], TASK, RefusalSkipsOnSubscribe),
        bad("subscribe_panics_to_refuse", &["1.9", "1.4"], SYNC, RefusalPanics),
        bad("element_before_on_subscribe", &["1.9", "1.1"], THREAD, ElementFirst),
        bad("subscribes_twice", &["2.12"], SYNC, SubscribesTwice),
        bad("resubscribes_after_100", &["2.12"], TASK, ResubscribesLater),
        bad("never_completes", &["1.5"], THREAD, NeverCompletes),
        bad("empty_never_ends", &["1.5"], SYNC, EmptyNeverEnds),
        bad("whole_pages_never_end", &["1.5"], SYNC.paged(16), WholePagesNeverEnd),
        bad("failure_only_logged", &["1.4"], TASK, FailureOnlyLogged),
        bad("failure_drops_subscriber", &["R1", "1.4"], TASK, FailureDropsSubscriber),
        bad("completion_drops_subscriber", &["R1", "1.5"], THREAD, CompletionDropsSubscriber),
        bad("keeps_source_after_completion", &["1.6"], SYNC, KeepsSourceAfterCompletion),
        bad("keeps_source_after_failure", &["1.6"], THREAD, KeepsSourceAfterFailure),
        bad(
            "keeps_page_after_cancel",
            &["R4", "3.13", "1.6"],
            SYNC.paged(16),
            KeepsSourceAfterCancel,
        ),
        bad("keeps_subscriber_after_cancel", &["3.13"], TASK, KeepsSubscriber),
        bad("goes_on_after_subscriber_panic", &["2.13"], SYNC, PanicIgnored),
    ]
}

fn batching() -> Vec<PublisherSpecimen> {
    use batch::Fault::*;
    let bad = in_layer(LayerFault::Batch);
    vec![
        bad("batch_costs_one", &["1.1", "R2"], SYNC.batched(8), CostsOne),
        bad("batch_forfeits_demand", &["3.8", "R2", "3.17"], TASK.batched(128), ForfeitsDemand),
        bad("batch_is_endless", &["R2", "3.12", "1.8"], SYNC.batched(64), Endless),
        bad("batch_next_panics", &["R2", "1.4", "3.16", "R1"], SYNC.batched(64), NextPanics),
        bad("batch_next_waits", &["R2"], THREAD.batched(64), NextWaits),
        bad("batch_failure_completes", &["1.4", "R2"], TASK.batched(64), FailureCompletes),
        bad("batch_reads_one_too_many", &["R4", "R2"], SYNC.batched(64), ReadsOneTooMany),
        bad("short_batch_completes", &["R4", "1.5", "3.8", "R2"], SYNC.batched(16), ShortMeansLast),
    ]
}

fn draining() -> Vec<PublisherSpecimen> {
    use drain::Fault::*;
    let bad = in_layer(LayerFault::DrainLoop);
    vec![
        bad("request_lost_while_parking", &["3.8", "R5"], SPAWNING, ParksBlindly).racy(),
        bad("cancel_lost_while_parking", &["3.13", "R5", "3.5"], SYNC, ParksDespiteCancel).racy(),
        bad("recurses", &["3.3"], SYNC, Recurses),
        bad(
            "cancel_inside_signal_lost",
            &["3.12", "1.8", "3.13", "3.6"],
            SYNC,
            CancelNeedsIdleEmitter,
        ),
        bad("cancel_waits_for_a_request", &["3.13"], SYNC, CancelLeavesIdleEmitter),
        bad("zero_waits_for_a_request", &["3.8", "3.9"], SYNC, ZeroLeavesIdleEmitter),
        bad("drops_subscriber_under_lock", &["3.5", "3.7", "3.13"], SYNC, DropsUnderLock),
        bad("request_in_on_subscribe_unserved", &["3.2", "3.8"], SYNC, NoFirstRun),
        bad("stalls_when_budget_ends", &["3.8", "3.17"], SPAWNING, BudgetEndsRun),
    ]
}

fn working() -> Vec<PublisherSpecimen> {
    use worker::Fault::*;
    let bad = in_layer(LayerFault::Worker);
    vec![
        bad("condvar_wake_up_lost", &["3.8", "R5", "3.13"], THREAD, WaitsBlindly).racy(),
        bad("notify_wake_up_lost", &["3.8", "R5", "3.13"], TASK, NotifiesWaitersOnly).racy(),
        bad("cancel_does_not_wake", &["3.13"], THREAD, CancelDoesNotWake),
        bad("zero_does_not_wake", &["3.8", "3.9"], TASK, ZeroDoesNotWake),
        bad("cancel_joins_worker", &["3.5"], THREAD, CancelJoins),
        bad("dropped_handle_cancels", &["R3"], TASK, DropCancels),
    ]
}

fn wrapping() -> Vec<PublisherSpecimen> {
    use wrapper::Fault::*;
    let bad = in_layer(LayerFault::Wrapper);
    vec![
        bad("unknown_context_panics", &["R6"], SYNC, UnwrapsContext),
        bad("request_in_on_subscribe_deadlocks", &["3.2"], SYNC, OnSubscribeLocksRequest),
        bad("request_in_on_next_deadlocks", &["3.2", "3.3"], THREAD, OnNextLocksRequest),
        bad("cancel_waits_for_on_next", &["3.5", "3.12"], SYNC, OnNextLocksCancel),
        bad("cancel_in_on_subscribe_deadlocks", &["3.12", "3.5"], SYNC, OnSubscribeLocksCancel),
        bad("request_in_on_next_panics", &["3.2", "3.16", "3.3"], SYNC, InnerRequestPanics),
        bad("request_lost_during_delivery", &["3.8", "R5"], THREAD, RequestTriesLock).racy(),
        bad(
            "cancel_lost_during_delivery",
            &["1.8", "3.5", "3.12", "3.13", "R5"],
            THREAD,
            CancelTriesLock,
        )
        .racy(),
        bad("request_panics_outside_runtime", &["3.16", "R5"], TASK, RequestNeedsRuntime),
        bad("cancel_panics_inside_task", &["3.15", "3.5", "3.12"], TASK, CancelBlocksInTask),
        bad("cancel_with_does_not_cancel", &["3.12", "1.8", "3.13"], SYNC, CancelWithOnlyRecords),
    ]
}

fn racing() -> Vec<PublisherSpecimen> {
    use atomic::Fault::*;
    let bad = in_layer(LayerFault::Atomic);
    vec![
        bad("demand_added_without_atomicity", &["3.8", "R5", "1.1"], ATOMIC, AddIsNotAtomic).racy(),
        bad("compare_and_swap_not_retried", &["3.8", "R5"], ATOMIC, AddIsNotRetried).racy(),
        bad("demand_spent_without_atomicity", &["3.8", "R5"], ATOMIC, SpendIsNotAtomic).racy(),
        bad("stale_demand_written_back", &["3.8", "3.2", "3.3"], ATOMIC, StaleDemand),
        bad("two_threads_enter_the_loop", &["R5", "3.16", "3.8"], ATOMIC, EntryIsNotAtomic).racy(),
        bad("loop_exit_loses_request", &["3.8", "R5", "3.13"], ATOMIC, ExitIsNotAtomic).racy(),
        bad("cancel_misses_leaving_loop", &["3.13", "R5", "3.5"], ATOMIC, CancelTrustsLoop).racy(),
        bad("two_cancels_at_once_panic", &["R5", "3.15", "3.5", "3.7"], ATOMIC, CancelIsNotAtomic)
            .racy(),
        bad("request_during_release_panics", &["R5", "3.6", "3.16"], ATOMIC, OpenDuringRelease),
    ]
}
