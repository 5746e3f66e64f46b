use std::sync::{Arc, Condvar, Mutex, MutexGuard};

use rs_impl::prelude::*;

use super::PATIENCE;

/// The downstream end: it requests what the test says, and records what comes.
pub struct Probe<T>(Arc<Shared<T>>);

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Open,
    Completed,
    Failed(ErrorKind, String),
    /// The subscriber was dropped with no terminal signal.
    Dropped,
}

impl Status {
    pub fn failed(error: &Error) -> Self {
        Self::Failed(error.kind(), error.to_string())
    }

    pub fn kind(&self) -> Option<ErrorKind> {
        if let Self::Failed(kind, _) = self { Some(*kind) } else { None }
    }
}

struct Shared<T> {
    seen: Mutex<Seen<T>>,
    changed: Condvar,
}

struct Seen<T> {
    subscription: Option<Arc<dyn Subscription>>,
    items: Vec<T>,
    batches: Vec<usize>,
    status: Status,
}

impl<T: Send + 'static> Probe<T> {
    pub fn on(publisher: impl Publisher<Item = T>) -> Self {
        let (probe, recorder) = Self::starting_with(|_| {});
        publisher.subscribe(recorder);
        probe
    }

    /// A probe whose subscriber calls `start` inside `on_subscribe`.
    pub fn starting_with(start: fn(&dyn Subscription)) -> (Self, impl Subscriber<T>) {
        let seen =
            Seen { subscription: None, items: vec![], batches: vec![], status: Status::Open };
        let shared = Arc::new(Shared { seen: Mutex::new(seen), changed: Condvar::new() });
        (Self(shared.clone()), Recorder { shared, start })
    }

    pub fn subscription(&self) -> Arc<dyn Subscription> {
        self.wait(|seen| seen.subscription.is_some()).subscription.clone().unwrap()
    }

    pub fn request(&self, n: u64) {
        self.subscription().request(n);
    }

    /// The elements since the last call.
    pub fn take(&self) -> Vec<T> {
        std::mem::take(&mut self.wait(|_| true).items)
    }

    /// The length of every batch so far.
    pub fn batches(&self) -> Vec<usize> {
        self.wait(|_| true).batches.clone()
    }

    pub fn status(&self) -> Status {
        self.wait(|_| true).status.clone()
    }

    /// Blocks until there are `n` elements to take.
    pub fn wait_for(&self, n: usize) -> Vec<T> {
        std::mem::take(&mut self.wait(|seen| seen.items.len() >= n).items)
    }

    /// Blocks until the subscriber is gone.
    pub fn wait_for_end(&self) -> Status {
        self.wait(|seen| seen.status != Status::Open).status.clone()
    }

    fn wait(&self, until: impl Fn(&Seen<T>) -> bool) -> MutexGuard<'_, Seen<T>> {
        let seen = self.0.seen.lock().unwrap();
        let (seen, wait) =
            self.0.changed.wait_timeout_while(seen, PATIENCE, |seen| !until(seen)).unwrap();
        assert!(!wait.timed_out(), "the stream hangs");
        seen
    }
}

struct Recorder<T> {
    shared: Arc<Shared<T>>,
    start: fn(&dyn Subscription),
}

impl<T> Recorder<T> {
    fn record(&self, change: impl FnOnce(&mut Seen<T>)) {
        change(&mut self.shared.seen.lock().unwrap());
        self.shared.changed.notify_all();
    }

    fn end(&self, status: Status) {
        self.record(|seen| {
            if seen.status == Status::Open {
                seen.status = status;
            }
        });
    }
}

impl<T: Send + 'static> Subscriber<T> for Recorder<T> {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.record(|seen| seen.subscription = Some(subscription.clone()));
        (self.start)(&*subscription);
    }

    fn on_next(&mut self, item: T) {
        self.on_next_batch(std::iter::once(item));
    }

    fn on_next_batch(&mut self, items: impl Iterator<Item = T>) {
        let items = Vec::from_iter(items);
        self.record(|seen| {
            seen.batches.push(items.len());
            seen.items.extend(items);
        });
    }

    fn on_error(self, error: Error) {
        self.end(Status::failed(&error));
    }

    fn on_complete(self) {
        self.end(Status::Completed);
    }
}

impl<T> Drop for Recorder<T> {
    fn drop(&mut self) {
        self.end(Status::Dropped);
    }
}
