//! Drives an emitter from a thread or a Tokio task that lives as long as the stream.

use std::{
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
    time::Duration,
};

use rs_api::Subscription;
use tokio::{runtime, sync::Notify};

use super::{
    LayerFault, Quirk,
    emitter::{Emitter, Progress, Shared},
};
use crate::gallery::{lock, race::Gap};

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// The thread waits on its condition variable without testing the condition.
    WaitsBlindly,
    /// The task is woken by `notify_waiters`, which does nothing unless it already waits.
    NotifiesWaitersOnly,
    /// `cancel` does not wake the worker.
    CancelDoesNotWake,
    /// The wake-up is skipped when no demand is added, so `request(0)` goes unnoticed.
    ZeroDoesNotWake,
    /// `cancel` joins the thread, unless it is called on it.
    CancelJoins,
    /// The handle cancels when it is dropped.
    DropCancels,
}

struct Worker {
    shared: Arc<Shared>,
    notify: Notify,
    thread: Mutex<Option<JoinHandle<()>>>,
    gap: Gap,
    fault: Option<Fault>,
}

impl Worker {
    fn new(emitter: &Emitter) -> Arc<Self> {
        let fault = match emitter.input.design.layer_fault {
            Some(LayerFault::Worker(fault)) => Some(fault),
            _ => None,
        };
        let shared = emitter.input.shared.clone();
        Arc::new(Self {
            shared,
            notify: Notify::new(),
            thread: Mutex::new(None),
            gap: Gap::default(),
            fault,
        })
    }

    fn wake(&self) {
        if self.fault == Some(Fault::NotifiesWaitersOnly) {
            return self.notify.notify_waiters();
        }
        self.shared.changed.notify_one();
        self.notify.notify_one();
    }

    fn run_thread(self: Arc<Self>, emitter: Box<Emitter>) {
        if emitter.input.design.quirk == Some(Quirk::SubscribesLate) {
            thread::sleep(Duration::from_millis(3));
        }
        let Some(mut emitter) = emitter.call_on_subscribe(Arc::new(Handle(self.clone()))) else {
            return;
        };
        loop {
            match emitter.emit() {
                // The gallery's one endless loop, slowed so that it does not take a core.
                Progress::Delivered if self.shared.demand().overruns_cancel() => {
                    thread::sleep(Duration::from_millis(1));
                }
                Progress::Delivered => {}
                Progress::Wait if self.fault == Some(Fault::WaitsBlindly) => {
                    self.gap.widen();
                    drop(self.shared.changed.wait(self.shared.demand()));
                }
                Progress::Wait => self.shared.wait(),
                Progress::End(end) => return emitter.finish(end),
            }
        }
    }

    async fn run_task(self: Arc<Self>, emitter: Box<Emitter>) {
        let Some(mut emitter) = emitter.call_on_subscribe(Arc::new(Handle(self.clone()))) else {
            return;
        };
        loop {
            match emitter.emit() {
                Progress::Delivered => tokio::task::coop::consume_budget().await,
                Progress::Wait if self.fault == Some(Fault::NotifiesWaitersOnly) => {
                    self.gap.widen();
                    self.notify.notified().await;
                }
                Progress::Wait => self.notify.notified().await,
                Progress::End(end) => return emitter.finish(end),
            }
        }
    }
}

pub fn start_thread(emitter: Box<Emitter>) {
    let worker = Worker::new(&emitter);
    let running = worker.clone();
    let mut slot = lock(&worker.thread);
    *slot = Some(thread::spawn(move || running.run_thread(emitter)));
}

pub fn start_task(emitter: Box<Emitter>, runtime: &runtime::Handle) {
    runtime.spawn(Worker::new(&emitter).run_task(emitter));
}

struct Handle(Arc<Worker>);

impl Subscription for Handle {
    fn request(&self, n: u64) {
        self.0.shared.demand().request(n);
        if n > 0 || self.0.fault != Some(Fault::ZeroDoesNotWake) {
            self.0.wake();
        }
    }

    fn cancel(&self) {
        self.0.shared.demand().cancel();
        if self.0.fault != Some(Fault::CancelDoesNotWake) {
            self.0.wake();
        }
        if self.0.fault == Some(Fault::CancelJoins) {
            let me = thread::current().id();
            let other = lock(&self.0.thread).take_if(|worker| worker.thread().id() != me);
            drop(other.map(JoinHandle::join));
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        match self.0.fault {
            Some(Fault::DropCancels) => self.0.shared.demand().cancel(),
            // R3: the worker serves the demand that is left, and then need not wait for more.
            _ => self.0.shared.demand().orphan(),
        }
        self.0.wake();
    }
}
