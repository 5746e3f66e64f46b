//! Requests that a subscriber makes inside a signal (3.2). They come from the thread that runs
//! the stage, so they need none of the four atomic operations that a request from outside costs.

use std::{cell::Cell, ptr};

use crate::engine::{Control, sync::thread_local};

/// The innermost step that a thread is in.
#[derive(Clone, Copy, Default)]
struct Frame {
    /// The address of the stage's control, or 0.
    stage: usize,
    requested: u64,
}

thread_local! {
    static FRAME: Cell<Frame> = Cell::default();
}

/// Runs a step, which must not unwind, and adds up what is requested from inside it.
#[inline]
pub fn collect<R>(stage: &Control, step: impl FnOnce() -> R) -> (R, u64) {
    let inner = Frame { stage: ptr::from_ref(stage).addr(), requested: 0 };
    let outer = FRAME.with(|frame| frame.replace(inner));
    let result = step();
    (result, FRAME.with(|frame| frame.replace(outer)).requested)
}

/// Takes a request if it comes from inside a step of that stage. False otherwise.
#[inline]
pub fn request(stage: &Control, n: u64) -> bool {
    FRAME.with(|frame| {
        let current = frame.get();
        let inside = current.stage == ptr::from_ref(stage).addr();
        if inside {
            frame.set(Frame { requested: current.requested.saturating_add(n), ..current });
        }
        inside
    })
}

/// What has been requested so far inside the innermost step.
#[inline]
pub fn requested() -> u64 {
    FRAME.with(|frame| frame.get().requested)
}
