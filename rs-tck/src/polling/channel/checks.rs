//! The list of a channel's checks.

use std::sync::Arc;

use proptest::{prelude::*, sample::select};

use super::{Subject, driver::ChannelDriver};
use crate::{
    PollStep::{self, *},
    Rule::{self, *},
    harness::{Check, Harness, ScriptResult},
    oracle::Breach,
    polling::{
        case::{Case, Schedulable, generated, scripted},
        held::await_freed,
    },
};

/// More sends than a usual bounded channel holds.
pub const PLENTY: u64 = 1_100;

/// The schedules name three senders and three receivers. Where there is one, it takes every part.
pub fn all(subject: &Arc<Subject>) -> Vec<Check> {
    let schedules = |name, rules: &'static [Rule], schedules: &[&[PollStep]]| {
        let cases = schedules.iter().map(|steps| Case::new(PLENTY, steps.iter().copied()));
        scripted(name, rules, subject, cases)
    };
    let script = |name, rules: &'static [Rule], it| Check::script(name, rules, subject, it);
    let [wait, fill] = [PollReceive, Fill].map(|step| [step(0), step(1), step(2)]);
    let [leave, stop_reading] = [DropSender, DropReceiver].map(|step| [step(0), step(1), step(2)]);
    let then = |first: [PollStep; 3], rest: &[PollStep]| [&first, rest].concat();
    let mut checks = vec![
        schedules(
            "elements::through_the_channel",
            &[ExactlyOnce],
            &[
                &[PollSend(0), PollSend(1), PollSend(2), Settle, PollSend(2), PollSend(0)],
                &then(fill, &[PollReceive(0), PollSend(0), PollSend(1), Settle, Fill(1)]),
                &then(fill, &leave),
                &then(fill, &[Close]),
                &then(
                    wait,
                    &[PollSend(0), PollSend(0), PollReceive(1), PollReceive(1), PollReceive(0)],
                ),
                &then(
                    wait,
                    &[PollSend(0), PollSend(0), PollSend(0), PollReceive(0), PollReceive(0)],
                ),
            ],
        ),
        schedules(
            "wake::each_end",
            &[WakeUp, NoBusyLoop],
            &[
                &then(wait, &[PollSend(0), Settle, PollSend(1), PollSend(2)]),
                &then(wait, &[PollSend(0), PollSend(0), PollSend(0)]),
                &[PollReceive(0), PollReceive(1), PollSend(0), PollReceive(2)],
                &then(wait, &[Close]),
                &then(fill, &stop_reading),
                &then(fill, &[PollReceive(0), Rest]),
                &[Fill(0), PollSend(1), PollReceive(0), PollSend(2)],
            ],
        ),
        schedules(
            "wake::the_latest_task_at_each_end",
            &[LatestWaker],
            &[
                &[Fill(0), ChangeWaker, PollSend(0)],
                &[
                    Fill(0),
                    ChangeWaker,
                    PollSend(0),
                    DropReceiver(0),
                    DropReceiver(1),
                    DropReceiver(2),
                ],
                &[PollReceive(0), ChangeWaker, PollReceive(0), PollSend(0)],
                &[PollReceive(0), ChangeWaker, PollReceive(0)],
            ],
        ),
        schedules(
            "abandon::at_each_end",
            &[CancelSafety],
            &[
                &then(wait, &[PollSend(0), DropReceive(0)]),
                &then(wait, &[PollSend(0), DropReceive(2), DropReceive(1)]),
                &then(wait, &[DropReceive(0), PollSend(0)]),
                &then(wait, &[PollSend(0), DropReceiver(0)]),
                &then(fill, &[PollReceive(0), DropSend(0), Rest]),
                &then(fill, &[PollReceive(0), DropSender(0), Rest]),
                &then(fill, &[DropSend(0), Settle, Fill(0), DropSend(0), PollSend(0)]),
            ],
        ),
        schedules(
            "dropping::either_end_first",
            &[DropReleases],
            &[
                &then(fill, &[leave, stop_reading].concat()),
                &then(fill, &[stop_reading, leave].concat()),
                &then(stop_reading, &[PollSend(0)]),
                &[
                    PollSend(0),
                    PollSend(0),
                    PollReceive(0),
                    DropReceiver(0),
                    DropReceiver(1),
                    DropReceiver(2),
                ],
            ],
        ),
        generated("generated::channel", subject),
    ];
    if subject.claims.max_len >= 2 * PLENTY && !subject.claims.is_signal {
        checks.extend([
            script("dropping::the_receivers", &[DropReleases], sends_do_not_pile_up),
            script("buffer::holds_a_sender_back", &[BoundedBuffer], a_waiting_send_stays_pending),
            script("idle::while_a_send_waits", &[FlatMemory], a_waiting_send_is_cheap),
        ]);
    }
    // The receiver of any other channel is checked as a stream.
    let idle = || script("idle::while_it_waits", &[FlatMemory], a_waiting_receive_is_cheap);
    checks.extend(subject.claims.is_signal.then(idle));
    checks.extend(subject.races());
    checks
}

/// Whether a schedule that is replayed came from these checks.
pub fn is_for_a_channel(case: &Case) -> bool {
    let is_of_a_party = |step: &PollStep| {
        matches!(step, PollSend(_) | Fill(_) | DropSend(_) | DropSender(_) | Close | Settle)
            || matches!(step, PollReceive(_) | DropReceive(_) | DropReceiver(_))
    };
    case.steps.iter().any(is_of_a_party)
}

impl Schedulable for Subject {
    const RULES: &[Rule] = &[WakeUp, LatestWaker, CancelSafety];
    const STEPS: usize = 30;

    /// The most sends in one `Fill`.
    fn lengths(&self) -> BoxedStrategy<u64> {
        select(&[3, 40][..]).boxed()
    }

    fn steps(&self) -> BoxedStrategy<PollStep> {
        let each = |count, step: fn(usize) -> PollStep| (0..count).prop_map(step);
        let (senders, receivers) = (self.claims.senders, self.claims.receivers);
        prop_oneof![
            16 => each(senders, PollSend),
            16 => each(receivers, PollReceive),
            6 => each(senders, Fill),
            4 => each(senders, DropSend),
            4 => each(receivers, DropReceive),
            8 => select(&[Settle, ChangeWaker][..]),
            2 => each(senders, DropSender),
            2 => each(receivers, DropReceiver),
            1 => Just(if self.claims.can_close { Close } else { Settle }),
        ]
        .boxed()
    }

    fn run(&self, harness: &Harness, case: &Case) -> ScriptResult {
        let mut driver = ChannelDriver::open(harness, self, case.length)?;
        case.steps.iter().try_for_each(|&step| driver.step(step))?;
        driver.finish()?;
        harness.end_round()
    }
}

fn sends_do_not_pile_up(harness: &Harness, subject: &Subject) -> ScriptResult {
    let mut driver = ChannelDriver::open(harness, subject, 0)?;
    (0..subject.claims.receivers).try_for_each(|receiver| driver.step(DropReceiver(receiver)))?;
    (0..2 * PLENTY)
        .try_for_each(|_| driver.step(PollSend(0)).and_then(|()| driver.step(Settle)))?;
    let message = || "it keeps what is sent after every receiver has gone".to_owned();
    await_freed(harness, || driver.leaks.alive() as u64 <= PLENTY, message)
}

fn a_waiting_send_stays_pending(harness: &Harness, subject: &Subject) -> ScriptResult {
    let mut driver = ChannelDriver::open(harness, subject, PLENTY)?;
    for _ in 0..PLENTY / 2 {
        if !driver.fill(0)? {
            return harness.skip("its sends never wait");
        }
        if driver.senders[0].task.is_woken()
            || !driver.send(0)?
            || driver.senders[0].task.is_woken()
        {
            return Ok(());
        }
    }
    let message = "with nothing received, a send that waits is done whenever it is polled again";
    harness.fail("and so on", Breach::new(BoundedBuffer, message))
}

fn a_waiting_send_is_cheap(harness: &Harness, subject: &Subject) -> ScriptResult {
    [false, true].into_iter().try_for_each(|restarts| {
        let mut driver = ChannelDriver::open(harness, subject, PLENTY)?;
        if !driver.fill(0)? {
            return harness.skip("its sends never wait");
        }
        driver.senders[0].expect_flat_memory(restarts)
    })
}

fn a_waiting_receive_is_cheap(harness: &Harness, subject: &Subject) -> ScriptResult {
    let mut driver = ChannelDriver::open(harness, subject, 0)?;
    driver.receive(0)?;
    [false, true].into_iter().try_for_each(|it| driver.receivers[0].expect_flat_memory(it))
}
