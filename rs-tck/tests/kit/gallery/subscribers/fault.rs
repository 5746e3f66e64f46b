//! What a subscriber or its owner may get wrong.

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// It stores the subscription and waits.
    NeverRequests,
    /// It takes any context of a subscription for its own library's.
    UnwrapsContext,
    /// Its first request is for the length of its buffer, 0, instead of the capacity.
    RequestsZero,
    /// It tops up only after more elements than it asked for.
    RefillsTooLate,
    /// Its batch override does not count towards the next request.
    BatchSkipsRefill,
    /// The owner's "already asked" flag is never cleared.
    AsksOnlyOnce,
    /// `on_complete` cancels, to tidy up.
    CancelsInOnComplete,
    /// `on_error` cancels, to tidy up.
    CancelsInOnError,
    /// `on_error` cancels if there is a partial result to roll back.
    CancelsInOnErrorAfterData,
    /// `on_complete` flushes a partial group, and the flush tops up the demand.
    RequestsInOnComplete,
    /// `Drop` cancels, also after a terminal signal.
    CancelsInDrop,
    /// The owner keeps the subscription after the end, and requests through it.
    AsksAfterEnd,
    /// The owner keeps the subscription after a failure, and requests through it.
    AsksAfterFailure,
    /// A second subscription takes the place of the first.
    TakesSecond,
    /// A second subscription is dropped, not cancelled.
    IgnoresSecond,
    /// A second subscription makes it cancel the first.
    CancelsFirst,
    /// A second subscription fails an assertion.
    SecondPanics,
    /// A second subscription is refused only until the first element has arrived.
    TakesSecondAfterData,
    /// Losing interest drops the handle, as if that were a cancel.
    LeavesWithoutCancel,
    /// Losing interest sets a flag that only the next element reads.
    LeavesAtNextElement,
    /// Losing interest cancels only if no element has arrived yet.
    LeavesWithoutCancelAfterData,
    /// Interest lost before `on_subscribe` is forgotten.
    EarlyLeaveForgotten,
    /// `on_subscribe` tests for lost interest and then stores the subscription, in two steps.
    LeaveRacesOnSubscribe,
    /// It takes the subscription out for a later request, where a leaving owner does not find it.
    RequestHidesSubscription,
    /// `on_next` unwraps the subscription that a cancel has taken.
    LateElementPanics,
    /// `on_complete` unwraps what the first request sets up.
    EarlyCompletionPanics,
    /// `on_complete` unwraps the last element of an empty stream.
    EmptyStreamPanics,
    /// `on_error` unwraps what the first request sets up.
    EarlyFailurePanics,
    /// `on_error` unwraps the error if there is a partial result.
    FailureAfterDataPanics,
    /// A terminal signal unwraps its send to an owner that has left.
    EndAfterLeavePanics,
    /// It counts elements in a `u8`.
    CountOverflows,
    /// The owner requests under a lock that `on_next` takes.
    AsksUnderElementLock,
    /// The owner requests under a lock that the terminal signals take.
    AsksUnderResultLock,
    /// Being dropped closes its channel, which the owner takes for completion.
    DropIsSuccess,
    /// Being dropped hands over a partial result, if there is one, as a success.
    DropAfterDataIsSuccess,
    /// Being dropped tells the owner nothing.
    DropIsSilent,
    /// It reads at most 8 elements of a batch.
    BatchReadInPart,
    /// It reads as many elements as `size_hint` promises.
    BatchTrustsSizeHint,
    /// It unwraps the first element of a batch.
    EmptyBatchPanics,
    /// It reads a batch in chunks until one is empty, and so calls `next` after `None`.
    BatchReadPastEnd,
    /// It reads a batch under a lock that the owner takes.
    BatchReadUnderLock,
    /// The elements that it holds at a failure are never dropped.
    LeaksOnFailure,
}
