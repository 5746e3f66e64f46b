//! `merge_substreams` takes any number of substreams, since it cannot know which must run at once.
//! So their parent bounds those that it has closed, and whose elements are still on their way.

use std::{sync::Arc, task::Waker};

use crate::engine::{Context, sync::Mutex};

#[derive(Clone, Default)]
pub struct Backlog(Arc<Mutex<Merged>>);

#[derive(Default)]
struct Merged {
    count: usize,
    /// The parent's, while it waits.
    waker: Option<Waker>,
}

/// Counts a substream until it is dropped.
pub struct Entry(Backlog);

impl Backlog {
    pub fn enter(self) -> Entry {
        self.0.lock().count += 1;
        Entry(self)
    }

    /// Whether `merge_substreams` reads the substreams, which leaves none unread for good.
    pub fn is_merged(&self) -> bool {
        self.0.lock().count > 0
    }

    /// Whether a parent with `open` substreams may start another. If not, it is stepped again.
    pub fn has_room(&self, open: usize, cx: &mut Context<'_>) -> bool {
        let mut merged = self.0.lock();
        let has_room = merged.count.saturating_sub(open) < cx.scope().prefetch();
        merged.waker = (!has_room).then(|| cx.notifier());
        if !has_room {
            cx.wait_outside();
        }
        has_room
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let mut merged = self.0.0.lock();
        merged.count -= 1;
        let parent = merged.waker.take();
        drop(merged);
        parent.into_iter().for_each(Waker::wake);
    }
}
