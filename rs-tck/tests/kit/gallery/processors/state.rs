//! What a processor knows, and what it should do next. Nothing here calls out.

use std::{collections::VecDeque, sync::Arc};

use rs_api::{BoxSubscriber, Error, Subscription};
use rs_tck::Element;

use super::{Design, OnFailure, Transform, fault::Fault};
use crate::gallery::{
    demand::{Claim, Demand},
    end::End,
};

pub enum Work {
    OnSubscribe,
    Deliver(Element),
    Request(Arc<dyn Subscription>, u64),
    Wait,
    End(End),
}

pub struct State {
    design: Design,
    pub demand: Demand,
    /// Gone after its end or a cancel, so that nothing more is asked of it (2.3, 2.4).
    pub upstream: Option<Arc<dyn Subscription>>,
    pub has_had_upstream: bool,
    pub has_had_downstream: bool,
    /// The downstream subscriber, while nobody signals it.
    pub idle: Option<BoxSubscriber<Element>>,
    /// Downstream wants nothing more.
    pub closed: bool,
    subscribed: bool,
    /// Elements requested from upstream that have not arrived.
    pub awaited: u64,
    queue: VecDeque<Element>,
    /// What became of the last element taken from the queue.
    ready: VecDeque<Element>,
    arrived: u64,
    taken: u64,
    /// What follows the queue, once the upstream has ended.
    end: Option<End>,
}

impl State {
    pub fn new(design: Design) -> Self {
        let in_demand = match design.fault {
            Some(Fault::Demand(fault)) => Some(fault),
            _ => None,
        };
        Self {
            design,
            demand: Demand::new(in_demand, 0),
            upstream: None,
            has_had_upstream: false,
            has_had_downstream: false,
            idle: None,
            closed: false,
            subscribed: false,
            awaited: 0,
            queue: VecDeque::new(),
            ready: VecDeque::new(),
            arrived: 0,
            taken: 0,
            end: None,
        }
    }

    pub fn push(&mut self, element: Element) {
        if self.closed {
            assert!(!self.design.has(Fault::LateElementPanics), "no queue");
            return; // 2.8
        }
        self.awaited = self.awaited.saturating_sub(1);
        self.arrived += 1;
        if self.design.has(Fault::QueueOneShort) && self.queued() + 1 == self.design.prefetch {
            self.queue.pop_front();
        }
        if self.design.has(Fault::JumpsQueue) {
            self.queue.push_front(element);
        } else {
            self.queue.push_back(element);
        }
    }

    pub fn queued(&self) -> u64 {
        self.queue.len() as u64
    }

    pub fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    pub fn complete(&mut self) {
        match self.design.fault {
            Some(Fault::EarlyCompletionLost) if !self.has_had_downstream => return,
            Some(Fault::CompletionOvertakes) => self.clear(),
            _ => {}
        }
        self.end = Some(End::Completed);
    }

    pub fn fail(&mut self, error: Error) {
        match self.design.fault {
            Some(Fault::FailureSwallowed) => return,
            Some(Fault::QueuedFailureLost) if self.holds_elements() => return,
            Some(Fault::EarlyFailureLost) if !self.has_had_downstream => return,
            _ => {}
        }
        match self.design.on_failure {
            OnFailure::AtOnce | OnFailure::AfterQueue => self.abort(error),
            OnFailure::Complete => self.end = Some(End::Completed),
            OnFailure::Fallback => {
                if !self.closed {
                    self.queue.push_back(Element::new(self.arrived));
                }
                self.end = Some(End::Completed);
            }
        }
    }

    /// Fails with no attempt to recover.
    pub fn abort(&mut self, error: Error) {
        if self.design.on_failure == OnFailure::AtOnce {
            self.clear();
        }
        self.end = Some(End::Failed(error));
    }

    /// Lets go of the elements, and hands over the upstream for the caller to cancel.
    pub fn close(&mut self) -> Option<Arc<dyn Subscription>> {
        self.closed = true;
        if !self.design.has(Fault::KeepsQueue) {
            self.clear();
        }
        self.upstream.take()
    }

    fn clear(&mut self) {
        self.queue.clear();
        self.ready.clear();
    }

    fn holds_elements(&self) -> bool {
        !self.queue.is_empty() || !self.ready.is_empty()
    }

    pub fn next_work(&mut self) -> Work {
        if !self.subscribed {
            return self.first_work();
        }
        if let Some(end) = self.demand.stop() {
            return Work::End(end);
        }
        while self.ready.is_empty() {
            if let Some(request) = self.refill() {
                return request;
            }
            match self.queue.pop_front() {
                Some(element) => self.transform(element),
                None => return self.end.clone().map_or(Work::Wait, Work::End),
            }
        }
        let free = match self.design.fault {
            Some(Fault::CopiesShareDemand) => self.ready.len() == 1,
            Some(Fault::FallbackIgnoresDemand) => self.taken > self.arrived,
            _ => false,
        };
        if free || matches!(self.demand.claim(), Claim::Granted) {
            return self.ready.pop_front().map_or(Work::Wait, Work::Deliver);
        }
        Work::Wait
    }

    fn first_work(&mut self) -> Work {
        if self.design.has(Fault::EarlyEndSkipsOnSubscribe)
            && let Some(end) = self.end.clone().filter(|_| !self.holds_elements())
        {
            return Work::End(end);
        }
        if self.design.subscribes_late && !self.has_had_upstream && self.end.is_none() {
            return Work::Wait;
        }
        self.subscribed = true;
        Work::OnSubscribe
    }

    /// Requests more once half of the prefetch is used.
    fn refill(&mut self) -> Option<Work> {
        let Design { prefetch, is_eager, .. } = self.design;
        let wanted = if is_eager { prefetch } else { prefetch.min(self.demand.outstanding()) };
        let coming = self.awaited.saturating_add(self.queued());
        if wanted == 0 || coming > wanted / 2 {
            return None;
        }
        let upstream = self.upstream.clone()?;
        self.awaited += wanted - coming;
        Some(Work::Request(upstream, wanted - coming))
    }

    fn transform(&mut self, element: Element) {
        self.taken += 1;
        match self.design.transform {
            Transform::Identity => self.ready.push_back(element),
            Transform::DropEverySecond if self.taken.is_multiple_of(2) => {
                if self.design.has(Fault::FilterLosesDemand) {
                    self.demand.claim();
                }
            }
            Transform::DropEverySecond => self.ready.push_back(element),
            Transform::Duplicate => self.ready.extend([element.clone(), element]),
            Transform::Renumber => {
                self.ready.push_back(Element::new(element.index().wrapping_mul(10)))
            }
        }
    }
}
