//! The publishers that keep every rule.

use super::{ATOMIC, Design, Driver, Quirk::*, SPAWNING, SYNC, TASK, THREAD};
use crate::gallery::{PublisherSpecimen, executor::RunsOn};

pub fn legal_publishers() -> Vec<PublisherSpecimen> {
    let hopping = |turns| Design::new(Driver::DrainLoop(RunsOn::Threads(turns)));
    [
        ("ends_only_on_one_more_request", SYNC),
        ("ends_without_a_request", SYNC.with(EndsEagerly)),
        ("counts_all_demand_exactly_on_atomics", ATOMIC),
        ("subscribes_late_from_a_thread", THREAD.with(SubscribesLate)),
        ("prefetches_in_a_task", TASK.paged(64).with(EndsEagerly)),
        ("spawns_a_task_for_each_burst", SPAWNING),
        ("spawns_a_thread_for_each_burst", hopping(4096)),
        ("sends_each_batch_from_a_new_thread", hopping(1).batched(64)),
        ("delivers_for_a_while_after_cancel", THREAD.with(Lingers)),
        ("signals_an_error_after_cancel", TASK.with(FailsAfterCancel)),
        ("catches_and_reports_panics", SYNC.with(CatchesPanics)),
        ("signals_a_subscriber_its_own_panic", THREAD.with(SignalsPanics)),
        ("sends_batches_of_one", TASK.batched(1)),
        ("sends_large_lazy_batches", THREAD.batched(1000).paged(7).with(EndsEagerly)),
        ("sends_empty_batches", SYNC.batched(3).with(EmptyBatches)),
        ("overstates_size_hint", SYNC.batched(32).with(WrongSizeHint)),
    ]
    .map(|(name, design)| design.specimen(name, &[]))
    .into()
}
