//! A channel's receiver on this thread, against its sender on another.

use std::{
    fmt,
    future::poll_fn,
    sync::Arc,
    task::{Context, Poll, Waker, ready},
};

use tokio::sync::oneshot;

use super::{Seed, Sender, Subject, driver::ChannelDriver};
use crate::{
    Elements,
    PollStep::*,
    Rule,
    fixture::LocalFuture,
    harness::{Check, Harness, ScriptResult},
    oracle::Breach,
    polling::{
        held::{Held, await_freed},
        race::{self, Race, Racer},
        read::{InOrder, Output, Reader},
    },
};

/// A channel that holds more is not filled in a race.
const ROOM: u64 = 300;

#[derive(Clone, Copy)]
pub struct Program {
    /// Of the sends, so many are done before the race starts.
    early: u64,
    sends: u64,
    then: Then,
    receiver: Receiver,
}

#[derive(Clone, Copy, PartialEq)]
enum Receiver {
    TakesAll,
    /// So that no later receive makes up for a wake-up that was lost.
    TakesOne,
    Leaves,
}

/// What the sender does after its sends.
#[derive(Clone, Copy, PartialEq)]
enum Then {
    Stays,
    Leaves,
    /// Another sender, on the receiver's thread, sends as many and leaves too.
    BothLeave,
    Closes,
}

impl Program {
    fn senders(self) -> usize {
        if self.then == Then::BothLeave { 2 } else { 1 }
    }

    /// How many times the receiver receives, unless the channel ends first.
    fn receives(self) -> u64 {
        match (self.receiver, self.then) {
            (Receiver::Leaves, _) => 0,
            (Receiver::TakesOne, _) => 1,
            (Receiver::TakesAll, Then::Stays) => self.sends,
            (Receiver::TakesAll, _) => u64::MAX,
        }
    }

    fn total(self) -> u64 {
        self.sends * self.senders() as u64
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let receiver = match self.receiver {
            Receiver::TakesAll => "receives",
            Receiver::TakesOne => "receives once",
            Receiver::Leaves => "is dropped",
        };
        let then = match self.then {
            Then::Stays => "stays",
            Then::Leaves => "leaves",
            Then::BothLeave => "leaves, as another sender does",
            Then::Closes => "closes",
        };
        let (early, late) = (self.early, self.sends - self.early);
        write!(
            f,
            "after {early} sends, the receiver {receiver} while the sender sends {late} and {then}"
        )
    }
}

impl Subject {
    pub fn races(self: &Arc<Self>) -> Vec<Check> {
        race::checks(self).into_iter().chain([race::in_a_stall(self)]).collect()
    }
}

impl Racer for Subject {
    type Program = Program;

    fn programs(&self, harness: &Harness) -> ScriptResult<Vec<Program>> {
        let claims = &self.claims;
        if let [Seed::Local(_)] = harness.make(|| (self.make)(1, 1))?.0[..] {
            return harness.skip("its sender is not `Send`");
        }
        // This is also where a receiver that holds elements back is found.
        let mut driver = ChannelDriver::open(harness, self, ROOM)?;
        let room = driver.fill(0)?.then(|| driver.sent() - 1);
        [PollReceive(0), Rest].into_iter().try_for_each(|step| driver.step(step))?;
        let one_is_enough = driver.senders[0].call.is_none();
        driver.step(Settle)?;
        (0..claims.receivers).try_for_each(|receiver| driver.step(DropReceiver(receiver)))?;
        driver.step(PollSend(0))?;

        let program = |sends, then| Program { early: 0, sends, then, receiver: Receiver::TakesAll };
        let full = room.map(|early| Program { early, ..program(early + 1, Then::Stays) });
        let mut programs: Vec<_> = [program(1, Then::Stays)].into_iter().chain(full).collect();
        if !driver.senders[0].was_refused {
            let leaving = programs.iter().map(|&it| Program { receiver: Receiver::Leaves, ..it });
            programs.extend(leaving.collect::<Vec<_>>());
        }
        programs.extend(
            full.filter(|_| one_is_enough).map(|it| Program { receiver: Receiver::TakesOne, ..it }),
        );
        let ends = [
            (!claims.is_signal).then_some(Then::Leaves),
            (claims.senders > 1 && !claims.is_signal).then_some(Then::BothLeave),
            claims.can_close.then_some(Then::Closes),
        ];
        programs.extend(ends.into_iter().flatten().flat_map(|it| [0, 1].map(|n| program(n, it))));
        programs.extend((!claims.is_signal).then_some(program(3, Then::Leaves)));
        programs.retain(|program| program.total() <= claims.max_len);
        Ok(programs)
    }

    fn round(&self, race: &Race<'_>, &program: &Program) -> ScriptResult {
        let harness = race.harness;
        let (mut senders, mut receivers) = harness.make(|| (self.make)(program.senders(), 1))?;
        let Some(Seed::Movable(sender)) = senders.pop() else { unreachable!("see `programs`") };
        let (all, leaks) = Elements::new(program.total(), &harness.recorder);
        let (elements, others) =
            (all.part(0..program.sends), all.part(program.sends..program.total()));
        drop(all);
        let other = senders.pop().map(|it| Held::new(harness, send_and_leave(it.here(), others)));
        let is_unordered = self.claims.is_unordered || other.is_some();
        let reader = InOrder::new(receivers.remove(0), Some(program.total()));
        let (mut other, mut reader) =
            (other, Some(Held::new(harness, reader.or_any_order_if(is_unordered))));
        let (receiving, has_received) = oneshot::channel::<()>();
        let mut receiving = Some(receiving);

        let receive = |cx: &mut Context<'_>| {
            other.take_if(|other| other.as_mut().poll(cx).is_ready());
            while let Some(reader) = reader.as_mut().filter(|it| it.taken() < program.receives()) {
                match (ready!(reader.poll(cx)), reader.taken()) {
                    (Output::Some, _) => {}
                    (Output::End, taken) if taken == program.total() => break,
                    (output, taken) => return Poll::Ready(blame(harness, output, taken, program)),
                }
            }
            reader.take_if(|_| program.receiver == Receiver::Leaves);
            receiving.take();
            Poll::Ready(Ok(()))
        };
        let send = move || send(sender(), elements, program, has_received);
        match program.receiver {
            // A race may cost the sender its place until the next receive, as in futures' channel.
            Receiver::TakesOne => race.run_to_rest(receive, send)?,
            Receiver::TakesAll | Receiver::Leaves => race.run(receive, send)?,
        }
        drop((reader, other));
        await_freed(harness, || leaks.alive() == 0, || "an element outlives the channel".to_owned())
    }
}

fn blame(harness: &Harness, output: Output, taken: u64, program: Program) -> ScriptResult {
    let lost = format!("in a race, it ended after {taken} of {} elements", program.total());
    let breach = match output {
        Output::Wrong(breach) => breach,
        _ => Breach::new(Rule::ExactlyOnce, lost),
    };
    harness.fail("the receiver is polled", breach)
}

fn send_and_leave(sender: Box<dyn Sender>, elements: Elements) -> LocalFuture<()> {
    Box::pin(async move {
        for element in elements {
            sender.send(element).await;
        }
        sender.leave().await;
    })
}

/// The sender's side, with its early sends done.
fn send(
    sender: Box<dyn Sender>,
    elements: Elements,
    program: Program,
    has_received: oneshot::Receiver<()>,
) -> LocalFuture<()> {
    let mut side: LocalFuture<()> = Box::pin(async move {
        let mut elements = elements;
        for element in elements.by_ref().take(program.early as usize) {
            sender.send(element).await;
        }
        pause().await;
        for element in elements {
            sender.send(element).await;
        }
        if program.then == Then::Closes {
            sender.close();
        }
        if matches!(program.then, Then::Stays | Then::Closes) {
            _ = has_received.await;
        }
        sender.leave().await;
    });
    _ = side.as_mut().poll(&mut Context::from_waker(Waker::noop()));
    side
}

/// `Pending` once.
async fn pause() {
    let mut answers = [Poll::Pending].into_iter();
    poll_fn(|cx| answers.next().inspect(|_| cx.waker().wake_by_ref()).unwrap_or(Poll::Ready(())))
        .await;
}
