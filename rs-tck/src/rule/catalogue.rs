use super::{Entry, Method};

macro_rules! catalogue {
    ($($name:ident $number:literal $method:ident $asks:literal $cause:literal;)*) => {
        /// A rule of [the specification](rs_api::spec), or one of [polling](Self::POLLING). It
        /// prints as its number.
        ///
        /// ```
        /// use rs_tck::Rule;
        ///
        /// assert_eq!(Rule::LargeDemand.to_string(), "3.17");
        /// assert_eq!(Rule::SPEC.len(), 50);
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = concat!("**", $number, "**: ", $asks, ".")] $name,)*
        }

        impl Rule {
            /// Every rule of the specification, in its order.
            pub const SPEC: &[Self] = Self::EVERY.split_at(Self::WakeUp as usize).0;

            /// The rules that only something that is polled can break, from P1 on.
            pub const POLLING: &[Self] = Self::EVERY.split_at(Self::WakeUp as usize).1;

            pub(crate) const EVERY: &[Self] = &[$(Self::$name),*];

            pub(super) fn entry(self) -> Entry {
                match self {
                    $(Self::$name => Entry {
                        number: $number,
                        method: Method::$method,
                        asks: $asks,
                        usual_cause: $cause,
                    },)*
                }
            }
        }
    };
}

catalogue! {
    WithinDemand "1.1" Test
        "no more elements are delivered than were requested"
        "demand is checked after the delivery, two threads update it at once, or one path (a first \
         element, a timer, a flush, the rest of a batch) does not check it";
    EndWithDemandLeft "1.2" Permission
        "a stream may end with demand left over"
        "the subscriber waits for as many elements as it requested";
    SerialSignals "1.3" Types
        "signals to one subscriber do not overlap" "";
    SignalsFailure "1.4" Test
        "a publisher that fails calls `on_error`"
        "an error ends the loop as the last element would, or is only logged";
    SignalsCompletion "1.5" Test
        "a finite stream ends with `on_complete`"
        "the end is looked for only after an element, so an empty stream or an exact request \
         misses it";
    EndReleases "1.6" Test
        "after the end, the subscription acts as a cancelled one and holds nothing"
        "the end takes the subscriber out of the shared state and leaves the rest, or a later call \
         expects to find it there";
    NothingAfterEnd "1.7" Types
        "no signal follows the end" "";
    SignalsStop "1.8" Test
        "after a cancel, signals stop sooner or later"
        "the delivery loop looks for a cancel only when demand runs out";
    SubscribeFirst "1.9" Test
        "`subscribe` returns normally, and the first signal is `on_subscribe`"
        "an empty, failed or refused stream takes a short cut, or `subscribe` waits for demand";
    FreshSubscriber "1.10" Types
        "each `subscribe` gets a different subscriber" "";
    SeveralSubscribers "1.11" Permission
        "a publisher may serve several subscribers, each alone or all together"
        "clones share a cursor, a demand count or a cancel flag that each stream should own";

    Requests "2.1" Test
        "a subscriber that wants elements requests them"
        "an element that is skipped, or comes in a batch, is not counted towards the next request";
    OffloadsWork "2.2" Advice
        "a slow subscriber had better move its work off the publisher's thread" "";
    NoCallFromEnd "2.3" Test
        "`on_complete` and `on_error` do not call the subscription"
        "a `Drop` that cancels also runs when a terminal signal consumes the subscriber";
    EndCancels "2.4" Test
        "after the end, the subscriber treats the subscription as cancelled"
        "a handle or a timer keeps its copy of the subscription and is not told of the end; or \
         an input that has ended or failed is kept, and so is polled again";
    OneSubscription "2.5" Test
        "a second subscription, offered while one is active, is cancelled"
        "`on_subscribe` stores whatever it is given";
    CancelsWhenDone "2.6" Test
        "a subscriber that has lost interest cancels"
        "it drops the subscription, which is not a cancel, or it lost interest before \
         `on_subscribe` and forgot";
    SerialCalls "2.7" Construction
        "calls on one subscription may overlap: R5 replaces this rule" "";
    LateElements "2.8" Test
        "requested elements may still arrive after a cancel"
        "`on_next` unwraps something that the cancel took away";
    UnrequestedCompletion "2.9" Test
        "`on_complete` may arrive without any request"
        "`on_complete` needs something that only a request or a first element sets up";
    UnrequestedFailure "2.10" Test
        "`on_error` may arrive without any request"
        "`on_error` needs something that only a request sets up, or does not reach the owner";
    SendSignals "2.11" Types
        "a signal is handed safely to whichever thread processes it" "";
    SubscribeOnce "2.12" Test
        "`on_subscribe` is called once"
        "a retry, a next page or a second thread repeats the opening of the stream";
    SignalsReturn "2.13" Test
        "signal methods return normally; if one panics, the publisher counts that as a cancel"
        "in a subscriber, an `unwrap` or a blocking send; in a publisher, a panic that is caught \
         and ignored, or leaves a lock poisoned or a \"delivering\" flag set";

    PrivateSubscription "3.1" Construction
        "only the subscriber uses its subscription" "";
    RequestInSignal "3.2" Test
        "`request` may be called inside `on_subscribe` and `on_next`"
        "the publisher signals while it holds a lock that `request` takes, or reads its demand \
         only before the signal";
    BoundedRecursion "3.3" Test
        "the stack does not grow when `on_next` requests"
        "the delivery function calls itself when it finds new demand; it should loop";
    PromptRequest "3.4" Advice
        "`request` had better return promptly" "";
    PromptCancel "3.5" Test
        "`cancel` returns promptly, from any thread, any number of times"
        "`cancel` joins a thread, or takes a lock that is held during delivery";
    RequestAfterCancel "3.6" Test
        "after a cancel, `request` does nothing"
        "`cancel` only clears the demand, so the next request starts the stream again";
    CancelAfterCancel "3.7" Test
        "after a cancel, `cancel` does nothing"
        "`cancel` unwraps something that the first one took";
    DemandAddsUp "3.8" Test
        "requests add up, and none is lost"
        "a request replaces the demand, or comes between the last look at the demand and going \
         idle, and wakes nobody";
    ZeroRequest "3.9" Test
        "`request(0)` ends the stream with an invalid-demand error"
        "in a publisher, 0 is added to the demand like any number; in a subscriber, it requests \
         the size of an empty batch or of a full buffer's free space";
    DeliveryInRequest "3.10" Permission
        "`request` may deliver elements before it returns"
        "the subscriber requests while it holds a lock that its `on_next` takes";
    EndInRequest "3.11" Permission
        "`request` may deliver the end before it returns"
        "the subscriber requests while it holds a lock that its terminal signals take";
    CancelStops "3.12" Test
        "`cancel` makes the publisher stop, also from inside a signal"
        "the cancel flag is read once before the delivery loop, or `cancel` needs the lock or the \
         subscriber that the loop has";
    CancelReleases "3.13" Test
        "`cancel` makes the publisher drop the subscriber, even while the handle lives"
        "`cancel` sets a flag, and neither takes the subscriber out nor wakes whoever has it";
    LastCancelShutsDown "3.14" Permission
        "the last subscriber's cancel may shut a publisher down"
        "any subscriber's cancel shuts it down";
    CancelReturns "3.15" Test
        "`cancel` returns normally"
        "an `unwrap` on a closed channel, a poisoned lock or a missing runtime";
    RequestReturns "3.16" Test
        "`request` returns normally"
        "an `unwrap` on a closed channel or a missing runtime, or arithmetic that overflows";
    LargeDemand "3.17" Test
        "demand is exact up to 2^63 - 1, and beyond that does not wrap"
        "`+`, `fetch_add` or an `as` cast where `saturating_add` on a `u64` is needed";

    BothSides "4.1" Test
        "a processor keeps the rules of both sides; unlike the official rule, it must also \
         pass a cancel up and bound its prefetch"
        "one half does not tell the other of demand, a cancel or the end, above all before both \
         are connected";
    PassesFailure "4.2" Test
        "a processor passes a failure on, or recovers; unlike the official rule, it may first \
         deliver the elements that it holds"
        "`on_error` is dropped, or is not kept for a subscriber that comes later";

    NoSilentDrop "R1" Test
        "a subscriber is not dropped without a terminal signal; one that is reports a failure"
        "in a publisher, an early `return` or a panic in its task; in a subscriber, a closed \
         channel that reads as success";
    Batches "R2" Test
        "a batch is finite, and its `next` neither unwinds nor waits; it is read to its end, with \
         no lock held"
        "in a publisher, a batch that is the source itself; in a subscriber, trust in `size_hint` \
         or an early `return`";
    HandleDrop "R3" Test
        "dropping the subscription handle is not a cancel"
        "the handle is a channel's only sender, or the only owner of the stream";
    ExactlyOnce "R4" Test
        "every element is delivered or dropped exactly once, in order"
        "it ends with elements still in its buffer, \
         an element is taken before demand is checked, an index is off at the edge of a buffer, \
         or a buffer outlives its stream";
    ConcurrentCalls "R5" Test
        "`request` and `cancel` may be called from several threads at once"
        "a read and a write that should be one atomic step, or a `try_lock` that gives up";
    UnknownContext "R6" Test
        "each side ignores a context of the other's that it does not know"
        "the result of `downcast_ref` is unwrapped";
    AtHand "R7" Test
        "the steps of a publisher that is at hand give what a subscriber would get"
        "`IS_AT_HAND` is set without `into_steps`, or the steps leave out a last element or a failure";

    WakeUp "P1" Test
        "`Pending` is returned only with a wake-up arranged"
        "a path that returns `Pending` after the inner poll was ready, a waker that is not stored, \
         or an end that wakes nobody";
    LatestWaker "P2" Test
        "the waker of the latest poll is the one that is woken"
        "the waker is stored only if there is none yet";
    CancelSafety "P3" Test
        "no element is lost or repeated when the future of a call is dropped"
        "the element is handed to the waiting future, and not left in the queue";
    BoundedBuffer "P4" Test
        "what is prefetched or buffered has a bound"
        "a loop that reads its input until `Pending`, or an unbounded channel inside";
    DropReleases "P5" Test
        "no task, input or element outlives the drop"
        "a spawned task that is not aborted, and notices only at its next send";
    TrueSizeHint "P6" Test
        "the number of elements left is within `size_hint`"
        "the input's hint is passed on, without the elements that are held, added or dropped";
    TrueTermination "P7" Test
        "`is_terminated` is true only when nothing more comes, and until then a poll is safe"
        "the input's answer is passed on while elements are still held";
    FlushDelivers "P8" Test
        "once a flush or a close is ready, everything that was accepted arrives"
        "its own buffer is not emptied first, or the inner sink is not flushed or closed";
    PollsReturn "P9" Test
        "a poll and a drop return, and do not panic"
        "a blocking call, a loop that ignores `Pending`, or an `unwrap` on a state that is rare";
    NoBusyLoop "P10" Test
        "a task that has nothing to do is not woken for ever"
        "`wake_by_ref` in place of storing the waker, or waiters that wake each other";
    FlatMemory "P11" Test
        "memory does not grow with polls that are `Pending`"
        "each poll adds its waker to a list, or a future that is dropped leaves its entry there";
    OutputWhenDue "P12" Test
        "output that is due does not wait for more input"
        "a timer that is never polled, or is polled with another waker, or an encoder that is not \
         flushed when its input is `Pending`";
}
