//! Polling by hand.

use std::{
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::{Context, Poll, Wake, Waker},
};

/// Polls futures, and records its wake-ups.
#[derive(Default)]
pub struct Task(Arc<Woken>);

impl Task {
    /// Polls `future` once. Pass a `&mut` to keep it.
    pub fn poll<F: Future>(&self, future: F) -> Poll<F::Output> {
        pin!(future).poll(&mut Context::from_waker(&Waker::from(self.0.clone())))
    }

    /// Whether it has been woken since the last call.
    pub fn take_wake_up(&self) -> bool {
        self.0.0.swap(false, Ordering::SeqCst)
    }
}

#[derive(Default)]
struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::SeqCst);
    }
}

/// The output of a future that has no reason to wait.
#[track_caller]
pub fn ready_now<F: Future>(future: F) -> F::Output {
    match Task::default().poll(future) {
        Poll::Ready(output) => output,
        Poll::Pending => panic!("the future is pending"),
    }
}
