//! Tells a stage which of its many slots to look at.

use std::{
    mem,
    sync::Arc,
    task::{Wake, Waker},
};

use crate::engine::sync::Mutex;

#[derive(Default)]
pub struct News {
    board: Arc<Mutex<Board>>,
    /// Collected, the oldest last.
    unread: Vec<usize>,
}

#[derive(Default)]
struct Board {
    rung: Vec<usize>,
    /// Whether each slot is in `rung`, which it may be only once.
    listed: Vec<bool>,
}

impl News {
    /// The waker of a new slot. They are numbered from 0.
    pub fn bell(&mut self, stage: &Waker) -> Waker {
        let listed = &mut self.board.lock().listed;
        listed.push(false);
        let bell =
            Bell { index: listed.len() - 1, board: self.board.clone(), stage: stage.clone() };
        Arc::new(bell).into()
    }

    /// Takes the slots that have rung. Read them all before the step ends.
    pub fn collect(&mut self) {
        let Board { rung, listed } = &mut *self.board.lock();
        rung.iter().for_each(|&index| listed[index] = false);
        self.unread.clear();
        mem::swap(&mut self.unread, rung);
        self.unread.reverse();
    }

    #[inline]
    pub fn next(&mut self) -> Option<usize> {
        self.unread.pop()
    }
}

struct Bell {
    index: usize,
    board: Arc<Mutex<Board>>,
    stage: Waker,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        let mut board = self.board.lock();
        let first = board.rung.is_empty();
        if !mem::replace(&mut board.listed[self.index], true) {
            board.rung.push(self.index);
        }
        drop(board);
        if first {
            self.stage.wake_by_ref();
        }
    }
}
