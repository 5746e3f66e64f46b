//! Stream adaptors that are meant to pass their input on, unchanged and in order.

use std::sync::Arc;

use super::super::{Hoarding, Rules, Sleeper, Specimen};
use super::AdaptorSpecimen;
use super::adaptor::{Fault, Quirk, adaptor};
use super::prefetcher::{self, prefetcher};

fn faulty(name: &'static str, rules: Rules, capacity: usize, fault: Fault) -> AdaptorSpecimen {
    let make = Arc::new(move |input| adaptor(input, capacity, Some(fault), None));
    Specimen { name, rules, racy: false, make }
}

fn legal(name: &'static str, capacity: usize, quirk: Option<Quirk>) -> AdaptorSpecimen {
    let make = Arc::new(move |input| adaptor(input, capacity, None, quirk));
    Specimen { name, rules: &[], racy: false, make }
}

fn on_a_task(
    name: &'static str,
    rules: Rules,
    fault: Option<prefetcher::Fault>,
) -> AdaptorSpecimen {
    Specimen { name, rules, racy: false, make: Arc::new(move |input| prefetcher(input, fault)) }
}

pub fn hoarding_adaptor(hoarding: Hoarding) -> AdaptorSpecimen {
    on_a_task("adaptor_hoards_with_pauses", &["P4"], Some(prefetcher::Fault::Hoards(hoarding)))
}

pub fn faulty_adaptors() -> Vec<AdaptorSpecimen> {
    use Fault::*;
    use prefetcher::Fault::*;
    vec![
        faulty("yields_without_a_wake_after_100", &["P1"], 1, YieldsWithoutWake),
        faulty("pending_without_a_wake_at_the_end", &["P1", "1.5"], 1, EndIsPendingOnce),
        faulty("noop_waker_after_two_pendings", &["P1", "P2"], 1, NoopWakerAfterTwoPendings),
        faulty("keeps_its_first_waker", &["P2", "P1"], 1, KeepsFirstWaker),
        faulty("keeps_its_waker_while_waiting", &["P2"], 1, KeepsWakerWhileWaiting),
        faulty("prefetches_without_bound", &["P4"], 1, Unbounded),
        hoarding_adaptor(Hoarding::new(Sleeper::Task, 30, 10_000)),
        faulty("leaks_its_input_mid_stream", &["P5"], 1, LeaksInputMidStream),
        faulty("leaks_its_prefetch", &["P5"], 8, LeaksBuffer),
        on_a_task("task_outlives_drop_on_an_idle_input", &["P5"], Some(Detaches)),
        on_a_task("task_outlives_drop_before_first_poll", &["P5"], Some(AbortsOnlyIfPolled)),
        faulty("size_hint_omits_its_buffer", &["P6"], 8, HintOmitsBuffer),
        faulty("size_hint_lags_by_one", &["P6"], 1, HintLagsByOne),
        faulty("terminated_with_elements_buffered", &["P7"], 8, TerminatedWhileBuffered),
        faulty("terminated_while_pending", &["P7"], 1, TerminatedWhilePending),
        faulty("not_terminated_yet_panics_after_end", &["P7", "P9"], 1, PanicsAfterEnd),
        faulty("blocks_on_a_pending_input", &["P9"], 1, BlocksOnInput),
        faulty("panics_when_dropped_mid_stream", &["P9"], 1, DropPanicsMidStream),
        // A stream that loses or repeats elements also belies the hint that it gave.
        faulty("loses_its_buffer_at_the_end", &["R4", "P6"], 4, LosesBufferAtEnd),
        faulty("overwrites_when_its_buffer_fills", &["R4", "P6"], 64, OverwritesWhenFull),
        faulty("loses_its_batch_on_pending", &["R4", "P3", "P6"], 4, LosesBatchOnPending),
        faulty("reorders_after_100", &["R4"], 2, SwapsLate),
        faulty("repeats_an_element_after_pending", &["R4", "P3", "P6"], 1, RepeatsAfterPending),
        faulty("ends_on_the_second_pending", &["R4", "P3", "P6"], 1, EndsOnSecondPending),
        faulty("never_ends_on_an_empty_input", &["1.5", "P1"], 1, NeverEndsIfEmpty),
        faulty("polls_an_ended_input_while_draining", &["2.4"], 8, PollsEndedInput),
    ]
}

pub fn legal_adaptors() -> Vec<AdaptorSpecimen> {
    use Quirk::*;
    vec![
        legal("plain_adaptor", 1, None),
        legal("yields_before_every_element", 1, Some(Yields)),
        legal("wakes_with_every_element", 1, Some(WakesSpuriously)),
        legal("wakes_replaced_wakers_too", 1, Some(WakesOldWakers)),
        legal("naps_on_a_timer", 1, Some(Naps)),
        legal("prefetches_65536", 1 << 16, None),
        on_a_task("prefetches_on_an_aborted_task", &[], None),
        legal("vague_size_hint", 4, Some(VagueHint)),
        legal("terminated_as_soon_as_nothing_is_left", 4, Some(TerminatedEarly)),
        legal("never_terminated_but_safe_to_poll", 1, Some(NeverTerminated)),
        legal("drops_its_input_before_draining", 8, Some(DropsInputEarly)),
    ]
}
