//! Faults that take a second thread to observe.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

const HANG_LIMIT: Duration = Duration::from_secs(2);
const RACE_LIMIT: Duration = Duration::from_secs(10);

pub fn panics(scenario: impl FnOnce() + Send + 'static) -> bool {
    thread::spawn(scenario).join().is_err()
}

/// A scenario that hangs is left running until the process exits.
pub fn hangs(scenario: impl FnOnce() + Send + 'static) -> bool {
    let (done, finished) = mpsc::channel();
    thread::spawn(move || {
        scenario();
        done.send(())
    });
    match finished.recv_timeout(HANG_LIMIT) {
        Ok(()) => false,
        Err(RecvTimeoutError::Timeout) => true,
        Err(RecvTimeoutError::Disconnected) => panic!("the scenario panicked"),
    }
}

/// Races `send`, on another thread, with `arrives`, on new channels until something fails to arrive.
pub fn loses_a_race<Tx: Send + 'static, Rx>(
    channel: impl Fn() -> (Tx, Rx),
    send: fn(Tx),
    arrives: impl Fn(Rx) -> bool,
) -> bool {
    let (hand_over, senders) = mpsc::channel();
    thread::spawn(move || senders.into_iter().for_each(send));
    let start = Instant::now();
    while start.elapsed() < RACE_LIMIT {
        let (sender, receiver) = channel();
        hand_over.send(sender).expect("the sending thread is alive");
        if !arrives(receiver) {
            return true;
        }
    }
    false
}
