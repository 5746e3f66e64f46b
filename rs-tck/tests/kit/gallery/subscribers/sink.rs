//! A subscriber that counts its elements for its owner.

use std::{mem, sync::Arc, time::Duration};

use rs_api::{Error, Subscriber, Subscription};
use rs_tck::{Element, Outcome};
use tokio::runtime::Handle;

use super::{Strategy, fault::Fault, owner::Shared};
use crate::gallery::{lock, race::Gap};

pub struct Sink {
    shared: Arc<Shared>,
    runtime: Handle,
    gap: Gap,
    /// Elements since the last request.
    unanswered: u64,
    latest: Option<Element>,
}

impl Sink {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self {
            shared,
            runtime: Handle::current(),
            gap: Gap::default(),
            unanswered: 0,
            latest: None,
        }
    }

    /// Stores the subscription, or cancels it. Returns what the owner has asked for so far.
    fn accept(&self, subscription: Arc<dyn Subscription>) -> Option<u64> {
        let shared = &self.shared;
        let mut state = shared.state();
        let second = state.subscribed;
        let refused = match shared.fault {
            Some(Fault::TakesSecond) => state.left,
            Some(Fault::TakesSecondAfterData) if state.received > 0 => state.left,
            Some(Fault::IgnoresSecond) if second => return None,
            Some(Fault::SecondPanics) if second => panic!("already subscribed"),
            Some(Fault::CancelsFirst) => state.left,
            _ => second || state.left,
        };
        state.subscribed = true;
        if refused {
            drop(state);
            subscription.cancel(); // 2.5, 2.6
            return None;
        }
        if shared.has(Fault::LeaveRacesOnSubscribe) {
            drop(state);
            self.gap.widen();
            state = shared.state();
        }
        let first = state.subscription.replace(subscription);
        let wanted = state.wanted;
        drop(state);
        if let Some(first) = first.filter(|_| shared.has(Fault::CancelsFirst)) {
            first.cancel();
        }
        Some(wanted)
    }

    /// Records `count` elements, and asks for more if it is time to.
    fn receive(&mut self, count: u64) {
        let shared = &self.shared;
        let mut state = shared.state();
        state.received += count;
        let (received, left) = (state.received, state.left);
        drop(state);
        match shared.fault {
            Some(Fault::LateElementPanics) if left => panic!("no subscription"),
            Some(Fault::CountOverflows) if received > 255 => panic!("attempt to add with overflow"),
            Some(Fault::LeavesAtNextElement) if left => return shared.cancel(),
            Some(Fault::AsksUnderElementLock) => drop(lock(&shared.output)),
            _ => {}
        }
        self.unanswered += count;
        let due = match shared.strategy {
            Strategy::Prefetch(size) if shared.has(Fault::RefillsTooLate) => size + 1,
            Strategy::Prefetch(size) => size.div_ceil(2),
            Strategy::Late => 1,
            Strategy::Take(limit) if received >= limit => return shared.cancel(),
            Strategy::Take(_) | Strategy::Everything | Strategy::WhenAsked => return,
        };
        if self.unanswered >= due {
            shared.request(mem::take(&mut self.unanswered));
        }
    }

    fn end(&self, outcome: Outcome) {
        let shared = &self.shared;
        if shared.has(Fault::AsksUnderResultLock) {
            drop(lock(&shared.output));
        }
        let mut state = shared.state();
        assert!(!(state.left && shared.has(Fault::EndAfterLeavePanics)), "the receiver is gone");
        state.outcome = Some(outcome);
        let keeps = match shared.fault {
            Some(Fault::AsksAfterEnd | Fault::CancelsInDrop) => true,
            Some(Fault::AsksAfterFailure) => outcome == Outcome::Failed,
            _ => false,
        };
        let subscription = state.subscription.take_if(|_| !keeps);
        drop(state);
        drop(subscription);
    }

    fn success(&self) -> Outcome {
        Outcome::Completed { elements: Some(self.shared.state().received) }
    }
}

impl Subscriber<Element> for Sink {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        if let Some(context) =
            subscription.context().filter(|_| self.shared.has(Fault::UnwrapsContext))
        {
            context.downcast_ref::<String>().unwrap();
        }
        let Some(wanted) = self.accept(subscription) else { return };
        let shared = &self.shared;
        match shared.strategy {
            _ if shared.has(Fault::NeverRequests) => {}
            _ if shared.has(Fault::RequestsZero) => shared.request(0),
            Strategy::Take(0) => shared.cancel(),
            Strategy::Prefetch(n) | Strategy::Take(n) => shared.request(n),
            Strategy::WhenAsked if wanted > 0 => shared.request(wanted),
            Strategy::WhenAsked => {}
            Strategy::Everything => {
                shared.request(u64::MAX);
                let handle = shared.state().subscription.take();
                drop(handle); // R3
            }
            Strategy::Late => {
                let shared = shared.clone();
                self.runtime.spawn(async move {
                    tokio::time::sleep(Duration::from_millis(3)).await;
                    shared.request(1);
                });
            }
        }
    }

    fn on_next(&mut self, item: Element) {
        self.latest = self.shared.has(Fault::LeaksOnFailure).then_some(item);
        self.receive(1);
    }

    fn on_next_batch(&mut self, mut items: impl Iterator<Item = Element>) {
        let count = match self.shared.fault {
            Some(Fault::BatchSkipsRefill) => {
                let count = items.count() as u64;
                self.shared.state().received += count;
                return;
            }
            Some(Fault::BatchReadInPart) => items.take(8).count(),
            Some(Fault::BatchTrustsSizeHint) => {
                let (least, most) = items.size_hint();
                items.take(most.unwrap_or(least)).count()
            }
            Some(Fault::EmptyBatchPanics) => {
                items.next().expect("a batch has an element");
                1 + items.count()
            }
            Some(Fault::BatchReadPastEnd) => {
                let chunks = std::iter::repeat_with(|| items.by_ref().take(16).count());
                chunks.take_while(|&length| length > 0).sum()
            }
            Some(Fault::BatchReadUnderLock) => {
                let _held = self.shared.state();
                items.count()
            }
            // A large prefetch is topped up once for the whole batch.
            None if matches!(self.shared.strategy, Strategy::Prefetch(64..)) => items.count(),
            _ => {
                for item in items {
                    self.on_next(item);
                    // R2: it may stop reading, because it has cancelled.
                    if let Strategy::Take(limit) = self.shared.strategy
                        && self.shared.state().received >= limit
                    {
                        break;
                    }
                }
                return;
            }
        };
        self.receive(count as u64);
    }

    fn on_error(mut self, error: Error) {
        let shared = &self.shared;
        let (requested, received) = {
            let state = shared.state();
            (state.requested, state.received)
        };
        match shared.fault {
            Some(Fault::CancelsInOnError) => shared.cancel(),
            Some(Fault::CancelsInOnErrorAfterData) if received > 0 => shared.cancel(),
            Some(Fault::EarlyFailurePanics) if !requested => panic!("not started"),
            Some(Fault::FailureAfterDataPanics) if received > 0 => panic!("{error}"),
            Some(Fault::LeaksOnFailure) => mem::forget(self.latest.take()),
            _ => {}
        }
        self.end(Outcome::Failed);
    }

    fn on_complete(self) {
        let shared = &self.shared;
        match shared.fault {
            Some(Fault::CancelsInOnComplete) => shared.cancel(),
            Some(Fault::RequestsInOnComplete) if self.unanswered > 0 => {
                shared.request(self.unanswered);
            }
            Some(Fault::EarlyCompletionPanics) if !shared.state().requested => {
                panic!("not started")
            }
            Some(Fault::EmptyStreamPanics) if shared.state().received == 0 => panic!("no element"),
            _ => {}
        }
        self.end(self.success());
    }
}

impl Drop for Sink {
    fn drop(&mut self) {
        let shared = &self.shared;
        if shared.has(Fault::CancelsInDrop) {
            shared.cancel();
        }
        let success = self.success();
        let mut state = shared.state();
        if state.outcome.is_some() {
            return;
        }
        state.outcome = match shared.fault {
            Some(Fault::DropIsSuccess) => Some(success),
            Some(Fault::DropAfterDataIsSuccess) if state.received > 0 => Some(success),
            Some(Fault::DropIsSilent) => None,
            _ => Some(Outcome::Failed), // R1
        };
        let subscription = state.subscription.take();
        drop(state);
        drop(subscription);
    }
}
