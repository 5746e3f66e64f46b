//! Drives a pump from a thread or a Tokio task that lives as long as the stream.

use std::{
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
    time::Duration,
};

use rs_api::Subscription;
use tokio::{runtime, sync::Notify};

use super::{
    Flaw, Quirk,
    pump::{Pump, Shared, Turn},
};
use crate::gallery::lock;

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
    fault: Option<Fault>,
}

impl Worker {
    fn new(pump: &Pump) -> Arc<Self> {
        let fault = match pump.tap.design.flaw {
            Some(Flaw::Worker(fault)) => Some(fault),
            _ => None,
        };
        let shared = pump.tap.shared.clone();
        Arc::new(Self { shared, notify: Notify::new(), thread: Mutex::new(None), fault })
    }

    fn wake(&self) {
        if self.fault == Some(Fault::NotifiesWaitersOnly) {
            return self.notify.notify_waiters();
        }
        self.shared.changed.notify_one();
        self.notify.notify_one();
    }

    fn run_thread(self: Arc<Self>, pump: Box<Pump>) {
        if pump.tap.design.quirk == Some(Quirk::SubscribesLate) {
            thread::sleep(Duration::from_millis(3));
        }
        let Some(mut pump) = pump.greet(Arc::new(Handle(self.clone()))) else { return };
        loop {
            match pump.turn() {
                // The gallery's one endless loop, slowed so that it does not take a core.
                Turn::Delivered if self.shared.ledger().overruns_cancel() => {
                    thread::sleep(Duration::from_millis(1));
                }
                Turn::Delivered => {}
                Turn::Wait if self.fault == Some(Fault::WaitsBlindly) => {
                    drop(self.shared.changed.wait(self.shared.ledger()));
                }
                Turn::Wait => self.shared.wait(),
                Turn::End(end) => return pump.finish(end),
            }
        }
    }

    async fn run_task(self: Arc<Self>, pump: Box<Pump>) {
        let Some(mut pump) = pump.greet(Arc::new(Handle(self.clone()))) else { return };
        loop {
            match pump.turn() {
                Turn::Delivered => tokio::task::coop::consume_budget().await,
                Turn::Wait => self.notify.notified().await,
                Turn::End(end) => return pump.finish(end),
            }
        }
    }
}

pub fn start_thread(pump: Box<Pump>) {
    let worker = Worker::new(&pump);
    let running = worker.clone();
    let mut slot = lock(&worker.thread);
    *slot = Some(thread::spawn(move || running.run_thread(pump)));
}

pub fn start_task(pump: Box<Pump>, runtime: &runtime::Handle) {
    runtime.spawn(Worker::new(&pump).run_task(pump));
}

struct Handle(Arc<Worker>);

impl Subscription for Handle {
    fn request(&self, n: u64) {
        self.0.shared.ledger().request(n);
        if n > 0 || self.0.fault != Some(Fault::ZeroDoesNotWake) {
            self.0.wake();
        }
    }

    fn cancel(&self) {
        self.0.shared.ledger().cancel();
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
            Some(Fault::DropCancels) => self.0.shared.ledger().cancel(),
            // R3: the worker serves the demand that is left, and then need not wait for more.
            _ => self.0.shared.ledger().orphan(),
        }
        self.0.wake();
    }
}
