//! A bounded channel with many senders and many receivers. Both ends wait in the same way, so most
//! faults can be put at either.

mod channel;

use std::sync::Arc;

use super::super::{Rules, Specimen};
use {End::*, Fault::*, Quirk::*, channel::channel};

pub use channel::Handle;

#[derive(Clone, Copy, PartialEq)]
enum End {
    Tx,
    Rx,
}

/// An [`End`] is the one whose waiting futures suffer.
#[derive(Clone, Copy, PartialEq)]
enum Fault {
    RegistersAfterCheck(End),
    /// Wakes before the push or the pop.
    WakesBeforeChange(End),
    WakesBeforeClose(End),
    /// Finds the queue empty, registers, and then takes the closed flag for the end.
    ClosedAfterQueue,
    /// The same, with no call of a waker between the two reads.
    ClosedRightAfterQueue,
    KeepsWakeUp(End),
    StaleWaker(End),
    WaitersGrow(End),
    OneWakerSlot(End),
    CloseWakesOne(End),
    WakesOnlyIfEmpty,
    WakesOtherReceivers,
    Spins(End),
    SendDoneWhenPolledAgain,
    WaitingSendJumpsQueue,
    SendsPileUp,
    FirstSenderCloses,
    CloseDiscardsQueue,
    LeaksQueue,
}

#[derive(Clone, Copy, PartialEq)]
enum Quirk {
    WakesAll,
    WakesNewestFirst,
    /// Frees the queue with the last handle, not with the last receiver.
    FreesLate,
}

pub type MpmcSpecimen = Specimen<Arc<dyn Fn() -> (Handle, Handle) + Send + Sync>>;

fn faulty(name: &'static str, rules: Rules, fault: Fault) -> MpmcSpecimen {
    Specimen { name, rules, racy: false, make: Arc::new(move || channel(4, Some(fault), None)) }
}

/// With room for one element, no later receive makes up for a wake-up that a sender has lost.
fn faulty_of_one(name: &'static str, rules: Rules, fault: Fault) -> MpmcSpecimen {
    Specimen { name, rules, racy: false, make: Arc::new(move || channel(1, Some(fault), None)) }
}

fn legal(name: &'static str, capacity: usize, quirk: Option<Quirk>) -> MpmcSpecimen {
    let make = Arc::new(move || channel(capacity, None, quirk));
    Specimen { name, rules: &[], racy: false, make }
}

/// Races that need no luck, because each window contains a call of a waker.
pub fn classic_races() -> Vec<MpmcSpecimen> {
    vec![
        faulty("mpmc_recv_registers_after_its_check", &["P1"], RegistersAfterCheck(Rx)),
        faulty("mpmc_send_registers_after_its_check", &["P1"], RegistersAfterCheck(Tx)),
        faulty("mpmc_wakes_before_the_push", &["P1"], WakesBeforeChange(Rx)),
        faulty_of_one("mpmc_of_one_wakes_before_the_pop", &["P1"], WakesBeforeChange(Tx)),
        faulty("mpmc_wakes_receivers_before_the_close", &["P1", "1.5"], WakesBeforeClose(Rx)),
        faulty("mpmc_wakes_senders_before_the_close", &["P1"], WakesBeforeClose(Tx)),
        faulty("mpmc_reads_closed_after_the_queue", &["R4"], ClosedAfterQueue),
    ]
}

pub fn mpmc_channels() -> Vec<MpmcSpecimen> {
    let mut specimens = vec![
        legal("plain_mpmc", 4, None),
        legal("mpmc_of_one_wakes_every_waiter", 1, Some(WakesAll)),
        legal("mpmc_wakes_its_newest_waiter", 2, Some(WakesNewestFirst)),
        legal("mpmc_frees_its_queue_with_its_last_handle", 4, Some(FreesLate)),
        faulty("mpmc_reads_closed_right_after_the_queue", &["R4"], ClosedRightAfterQueue).racy(),
        faulty("mpmc_dropped_recv_keeps_its_wake_up", &["P1", "P3"], KeepsWakeUp(Rx)),
        faulty("mpmc_dropped_send_keeps_its_wake_up", &["P1", "P3"], KeepsWakeUp(Tx)),
        faulty_of_one("mpmc_of_one_dropped_send_keeps_its_wake_up", &["P1"], KeepsWakeUp(Tx)),
        faulty("mpmc_wakes_before_the_pop", &["P1"], WakesBeforeChange(Tx)),
        faulty("mpmc_recv_keeps_a_stale_waker", &["P2"], StaleWaker(Rx)),
        faulty("mpmc_send_keeps_a_stale_waker", &["P2"], StaleWaker(Tx)),
        faulty("mpmc_waiting_receivers_grow", &["P11"], WaitersGrow(Rx)),
        faulty("mpmc_waiting_senders_grow", &["P11"], WaitersGrow(Tx)),
        faulty("mpmc_has_one_waker_for_all_senders", &["P1"], OneWakerSlot(Tx)),
        faulty("mpmc_close_wakes_one_receiver", &["P1", "1.5"], CloseWakesOne(Rx)),
        faulty("mpmc_close_wakes_one_sender", &["P1"], CloseWakesOne(Tx)),
        faulty("mpmc_wakes_only_if_it_was_empty", &["P1"], WakesOnlyIfEmpty),
        faulty("mpmc_receivers_wake_each_other", &["P10"], WakesOtherReceivers),
        faulty("mpmc_recv_spins", &["P10"], Spins(Rx)),
        faulty("mpmc_send_is_done_when_polled_again", &["R4", "P3"], SendDoneWhenPolledAgain),
        faulty("mpmc_waiting_send_jumps_the_queue", &["R4"], WaitingSendJumpsQueue),
        faulty("mpmc_sends_pile_up_without_receivers", &["P5", "P4"], SendsPileUp),
        faulty("mpmc_closes_with_its_first_sender", &["R4"], FirstSenderCloses),
        faulty("mpmc_close_discards_the_queue", &["R4"], CloseDiscardsQueue),
        faulty("mpmc_leaks_its_queue", &["P5"], LeaksQueue),
    ];
    specimens.extend(classic_races());
    specimens
}
