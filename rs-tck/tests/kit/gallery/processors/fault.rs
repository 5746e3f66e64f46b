//! What a processor may get wrong.

use crate::gallery::{Hoarding, demand};

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// It miscounts the demand from downstream.
    Demand(demand::Fault),
    /// A cancel is not passed up.
    CancelStaysHere,
    /// A cancel that comes before the upstream does is not passed up.
    EarlyCancelForgotten,
    /// `request(0)` fails the downstream, and leaves the upstream waiting.
    ZeroLeavesUpstream,
    /// A panic downstream leaves the upstream waiting.
    PanicLeavesUpstream,
    /// The handle keeps the queue after a cancel.
    KeepsQueue,
    /// It requests everything, and queues what downstream does not want yet.
    RequestsEverything,
    /// It requests one more for each element that arrives, not for each that leaves.
    RefillsOnArrival,
    /// It requests more from time to time, whatever downstream wants.
    Hoards(Hoarding),
    /// Demand that comes before the upstream does is dropped.
    EarlyDemandLost,
    /// An element that the filter drops still uses up demand.
    FilterLosesDemand,
    /// Both copies of an element go out on one unit of demand.
    CopiesShareDemand,
    /// The fallback element goes out without demand.
    FallbackIgnoresDemand,
    /// The queue has one slot too few, and overwrites its oldest element.
    QueueOneShort,
    /// An element that finds others waiting jumps the queue.
    JumpsQueue,
    /// Completion is passed on at once, ahead of the queue.
    CompletionOvertakes,
    /// A failure is not passed on.
    FailureSwallowed,
    /// A failure that has to wait for the queue is forgotten.
    QueuedFailureLost,
    /// A failure that comes before the downstream does is forgotten.
    EarlyFailureLost,
    /// Completion that comes before the downstream does is forgotten.
    EarlyCompletionLost,
    /// An end that is already known goes out without `on_subscribe`.
    EarlyEndSkipsOnSubscribe,
    /// An input that is dropped without a terminal signal passes for complete.
    AbandonmentCompletes,
    /// An input that is dropped without a terminal signal tells nobody.
    AbandonmentIgnored,
    /// A terminal signal cancels the upstream, to tidy up.
    CancelsAtEnd,
    /// It goes on requesting from an upstream that has failed.
    RequestsAfterFailure,
    /// A second upstream is dropped, not cancelled.
    IgnoresSecondUpstream,
    /// `on_next` unwraps the queue that a cancel has taken.
    LateElementPanics,
    /// It reads a batch under the lock that `request` and `cancel` take.
    BatchReadUnderLock,
    /// It finds no work, unlocks, and locks again to park the subscriber.
    ParksInTwoSteps,
    /// It takes its upstream out for a request, where a cancel does not find it.
    RequestHidesUpstream,
}
