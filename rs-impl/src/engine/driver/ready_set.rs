//! Tells a stage which of its many slots to look at.

use std::{
    mem,
    sync::Arc,
    task::{Wake, Waker},
};

use crate::engine::sync::Mutex;

#[derive(Default)]
pub struct ReadySet {
    woken: Arc<Mutex<Woken>>,
    /// Collected, the oldest last.
    unread: Vec<usize>,
}

#[derive(Default)]
struct Woken {
    slots: Vec<usize>,
    /// Whether each slot is in `slots`, which it may be only once.
    listed: Vec<bool>,
}

impl ReadySet {
    /// The waker of a new slot. They are numbered from 0.
    pub fn add_slot(&mut self, stage: &Waker) -> Waker {
        let listed = &mut self.woken.lock().listed;
        listed.push(false);
        let waker =
            SlotWaker { index: listed.len() - 1, woken: self.woken.clone(), stage: stage.clone() };
        Arc::new(waker).into()
    }

    /// Takes the slots that have been woken. Call it in every step, and read them all: only the first
    /// slot that is woken after this call wakes the stage.
    pub fn collect(&mut self) {
        let Woken { slots, listed } = &mut *self.woken.lock();
        slots.iter().for_each(|&index| listed[index] = false);
        self.unread.clear();
        mem::swap(&mut self.unread, slots);
        self.unread.reverse();
    }

    #[inline]
    pub fn next(&mut self) -> Option<usize> {
        self.unread.pop()
    }
}

struct SlotWaker {
    index: usize,
    woken: Arc<Mutex<Woken>>,
    stage: Waker,
}

impl Wake for SlotWaker {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        let mut woken = self.woken.lock();
        let first = woken.slots.is_empty();
        if !mem::replace(&mut woken.listed[self.index], true) {
            woken.slots.push(self.index);
        }
        drop(woken);
        if first {
            self.stage.wake_by_ref();
        }
    }
}
