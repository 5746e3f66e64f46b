//! A point between two operators, which records and checks all that passes, and changes nothing.

use std::sync::{Arc, Mutex};

use rs_api::BoxSubscriber;
use rs_impl::prelude::*;
use rs_tck::Checker;

use super::upset::Upset;
use crate::{
    model::{stream::Stream, token::Item},
    support::Status,
};

#[derive(Clone)]
pub struct Edge {
    index: usize,
    seen: Arc<Mutex<Stream>>,
    upset: Arc<Upset>,
}

impl Edge {
    pub fn new(index: usize, upset: Arc<Upset>) -> Self {
        Self {
            index,
            seen: Arc::new(Mutex::new(Stream { items: vec![], end: Status::Open })),
            upset,
        }
    }

    pub fn seen(&self) -> Stream {
        self.seen.lock().unwrap().clone()
    }

    /// Whether its subscriber is still there.
    pub fn is_held(&self) -> bool {
        Arc::strong_count(&self.seen) > 1
    }

    fn pass(&self, item: &Item) {
        self.seen.lock().unwrap().items.push(item.0);
        self.upset.count_an_element();
    }

    fn end(&self, end: Status) {
        self.seen.lock().unwrap().end = end;
    }
}

/// Hands the subscriber from one half to the other. A flow connects its output first.
#[derive(Clone, Default)]
pub struct Handover(Arc<Mutex<Option<BoxSubscriber<Item>>>>);

impl Processor<Item> for Edge {
    type Item = Item;
    type Input = BoxSubscriber<Item>;
    type Output = Handover;

    fn split(self) -> (Self::Input, Handover) {
        let (index, upset, handover) = (self.index, self.upset.clone(), Handover::default());
        let checker = Checker::calling(move |breach| {
            upset.breaches.lock().unwrap().push(format!("edge {index}: {breach}"));
        });
        let recorder = Recorder { edge: self, handover: handover.clone(), downstream: None };
        (BoxSubscriber::new(checker.subscriber(recorder)), handover)
    }
}

impl Publisher for Handover {
    type Item = Item;

    fn subscribe<S: Subscriber<Item>>(self, subscriber: S) {
        *self.0.lock().unwrap() = Some(BoxSubscriber::new(subscriber));
    }
}

struct Recorder {
    edge: Edge,
    handover: Handover,
    downstream: Option<BoxSubscriber<Item>>,
}

impl Subscriber<Item> for Recorder {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        let downstream = self.handover.0.lock().unwrap().take().unwrap();
        self.downstream.insert(downstream).on_subscribe(subscription);
    }

    fn on_next(&mut self, item: Item) {
        self.edge.pass(&item);
        self.downstream.as_mut().unwrap().on_next(item);
    }

    fn on_next_batch(&mut self, items: impl Iterator<Item = Item>) {
        self.downstream.as_mut().unwrap().on_next_batch(items.inspect(|it| self.edge.pass(it)));
    }

    fn on_error(self, error: Error) {
        self.edge.end(Status::failed(&error));
        self.downstream.unwrap().on_error(error);
    }

    fn on_complete(self) {
        self.edge.end(Status::Completed);
        self.downstream.unwrap().on_complete();
    }
}
