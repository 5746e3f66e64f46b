//! Subscribers: one [`sink`] and its [`owner`], at several paces.

mod fault;
mod owner;
mod sink;

use std::sync::Arc;

use rs_api::BoxSubscriber;

use super::{Rules, Specimen, SubscriberSpecimen};
use fault::Fault;
use owner::{Handle, Shared};
use sink::Sink;

/// When a subscriber requests, and how much.
#[derive(Clone, Copy, PartialEq)]
enum Strategy {
    /// This many at the start, topped up when half have arrived.
    Prefetch(u64),
    /// `u64::MAX` at the start, after which it drops the handle.
    Everything,
    /// One each time that the owner asks.
    WhenAsked,
    /// One at a time, the first after a moment and from a task.
    Late,
    /// This many, and then it cancels.
    Take(u64),
}

fn specimen(
    name: &'static str,
    rules: Rules,
    strategy: Strategy,
    fault: Option<Fault>,
) -> SubscriberSpecimen {
    let make = move || {
        let shared = Shared::new(strategy, fault);
        (BoxSubscriber::new(Sink::new(shared.clone())), Box::new(Handle(shared)) as _)
    };
    Specimen { name, rules, racy: false, make: Arc::new(make) }
}

pub fn legal_subscribers() -> Vec<SubscriberSpecimen> {
    use Strategy::*;
    let good = |name, strategy| specimen(name, &[], strategy, None);
    let ownerless =
        || (BoxSubscriber::new(Sink::new(Shared::new(Prefetch(3), None))), Box::new(()) as _);
    vec![
        good("requests_one_at_a_time", Prefetch(1)),
        good("tops_up_its_prefetch", Prefetch(16)),
        good("tops_up_once_for_a_batch", Prefetch(64)),
        good("requests_everything_and_drops_the_handle", Everything),
        good("requests_only_when_asked", WhenAsked),
        good("requests_late_from_a_task", Late),
        good("cancels_at_once", Take(0)),
        good("cancels_after_three", Take(3)),
        // 2.6 does not say when, and a channel's sender learns of its receiver no sooner.
        specimen("leaves_only_at_next_element", &[], Prefetch(1), Some(Fault::LeavesAtNextElement)),
        Specimen { name: "has_no_owner", rules: &[], racy: false, make: Arc::new(ownerless) },
    ]
}

pub fn faulty_subscribers() -> Vec<SubscriberSpecimen> {
    use {Fault::*, Strategy::*};
    let bad = |name, rules: Rules, strategy, fault| specimen(name, rules, strategy, Some(fault));
    vec![
        bad("never_requests", &["2.1"], Prefetch(4), NeverRequests),
        bad("unknown_context_panics", &["R6"], Prefetch(4), UnwrapsContext),
        bad("first_request_is_zero", &["2.1", "3.9"], Prefetch(4), RequestsZero),
        bad("refills_too_late", &["2.1"], Prefetch(16), RefillsTooLate),
        bad("batch_skips_refill", &["2.1", "R2"], Prefetch(4), BatchSkipsRefill),
        bad("asks_only_once", &["2.1"], WhenAsked, AsksOnlyOnce),
        bad("cancels_in_on_complete", &["2.3"], Prefetch(1), CancelsInOnComplete),
        bad("cancels_in_on_error", &["2.3"], Prefetch(8), CancelsInOnError),
        bad("cancels_in_on_error_after_data", &["2.3"], WhenAsked, CancelsInOnErrorAfterData),
        bad("requests_in_on_complete", &["2.3", "2.4"], Prefetch(16), RequestsInOnComplete),
        bad("cancels_in_drop", &["2.3"], Prefetch(4), CancelsInDrop),
        bad("asks_after_end", &["2.4"], WhenAsked, AsksAfterEnd),
        bad("asks_after_failure", &["2.4"], WhenAsked, AsksAfterFailure),
        bad("takes_second_subscription", &["2.5"], Prefetch(1), TakesSecond),
        bad("ignores_second_subscription", &["2.5"], Prefetch(4), IgnoresSecond),
        bad("cancels_first_subscription", &["2.5"], Prefetch(4), CancelsFirst),
        bad("second_subscription_panics", &["2.5", "2.13"], WhenAsked, SecondPanics),
        bad("takes_second_after_data", &["2.5"], Prefetch(4), TakesSecondAfterData),
        bad("leaves_without_cancel", &["2.6"], Prefetch(4), LeavesWithoutCancel),
        bad("leaves_without_cancel_after_data", &["2.6"], WhenAsked, LeavesWithoutCancelAfterData),
        bad("early_leave_forgotten", &["2.6"], Prefetch(4), EarlyLeaveForgotten),
        bad("leave_races_on_subscribe", &["2.6"], Prefetch(4), LeaveRacesOnSubscribe).racy(),
        bad("leave_lost_during_a_request", &["2.6"], Prefetch(4), RequestHidesSubscription),
        bad("element_after_cancel_panics", &["2.8", "2.13"], Prefetch(8), LateElementPanics),
        bad("early_completion_panics", &["2.9", "2.13"], WhenAsked, EarlyCompletionPanics),
        bad("empty_stream_panics", &["2.9", "2.13"], Prefetch(1), EmptyStreamPanics),
        bad("early_failure_panics", &["2.10", "2.13"], WhenAsked, EarlyFailurePanics),
        bad("failure_after_data_panics", &["2.10", "2.13"], Prefetch(4), FailureAfterDataPanics),
        bad(
            "end_after_leave_panics",
            &["2.13", "2.8", "2.9", "2.10"],
            Prefetch(4),
            EndAfterLeavePanics,
        ),
        bad("element_256_panics", &["2.13"], Prefetch(32), CountOverflows),
        bad("asks_under_element_lock", &["3.10"], WhenAsked, AsksUnderElementLock),
        bad("asks_under_result_lock", &["3.11", "3.10"], WhenAsked, AsksUnderResultLock),
        bad("drop_is_success", &["R1"], Prefetch(4), DropIsSuccess),
        bad("drop_after_data_is_success", &["R1"], Everything, DropAfterDataIsSuccess),
        bad("drop_is_silent", &["R1"], Prefetch(1), DropIsSilent),
        bad("batch_read_in_part", &["R2", "R4"], Everything, BatchReadInPart),
        bad("batch_trusts_size_hint", &["R2", "R4"], Prefetch(16), BatchTrustsSizeHint),
        bad("empty_batch_panics", &["R2", "2.13"], Prefetch(16), EmptyBatchPanics),
        bad("batch_read_past_none", &["R2"], Prefetch(32), BatchReadPastEnd),
        bad("batch_read_under_lock", &["R2"], Prefetch(16), BatchReadUnderLock),
        bad("sink_leaks_on_failure", &["R4"], Prefetch(4), LeaksOnFailure),
    ]
}
