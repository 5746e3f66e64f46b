use std::{collections::VecDeque, hash::Hash, iter, task::Waker};

use foldhash::HashMap;
use rs_api::{Error, ErrorKind};

use super::{
    backlog::Backlog,
    parent::{Full, Parent, Substream, UnreadTimeout, substream},
};
use crate::engine::{Context, Inlet, Junction, Outlet, ReadySet, Step};

pub fn group_by<T: Send + 'static, K, F>(
    max_keys: usize,
    key: F,
) -> Parent<T, (usize, F), (K, Substream<T>)>
where
    K: Clone + Eq + Hash + Send + 'static,
    F: FnMut(&T) -> K + Send + 'static,
{
    Parent("group_by", (max_keys, key), |(max_keys, key), input, output| {
        let (keys, slots, free, unannounced, touched, ready, held, unread, backlog) =
            Default::default();
        Box::new(Grouping {
            max_keys,
            key,
            input,
            output,
            keys,
            slots,
            free,
            unannounced,
            touched,
            ready,
            held,
            unread,
            backlog,
        })
    })
}

/// In the place of a slot, for a key whose group has been cancelled.
const CLOSED: usize = usize::MAX;

struct Grouping<T, K, F> {
    max_keys: usize,
    key: F,
    input: Inlet<T>,
    output: Outlet<(K, Substream<T>)>,
    /// Each key's slot.
    keys: HashMap<K, usize>,
    slots: Vec<Slot<T, K>>,
    free: Vec<usize>,
    unannounced: VecDeque<(K, Substream<T>)>,
    /// The slots that have elements to flush.
    touched: Vec<usize>,
    ready: ReadySet,
    /// The element that has found no room.
    held: Option<(K, T)>,
    unread: UnreadTimeout,
    backlog: Backlog,
}

struct Slot<T, K> {
    group: Option<(K, Outlet<T>)>,
    waker: Waker,
}

impl<T: Send + 'static, K, F> Grouping<T, K, F>
where
    K: Clone + Eq + Hash + Send + 'static,
    F: FnMut(&T) -> K + Send + 'static,
{
    fn open_groups(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    fn outlet(&self, key: &K) -> Option<&Outlet<T>> {
        Some(&self.slots.get(*self.keys.get(key)?)?.group.as_ref()?.1)
    }

    /// Keeps only the key of each group that has cancelled, and fails if one has a cause.
    fn poll_ready_set(&mut self) -> Result<(), Error> {
        self.ready.collect();
        while let Some(index) = self.ready.next() {
            if let Some((key, outlet)) = self.slots[index].group.take_if(|it| it.1.is_closed()) {
                self.keys.insert(key, CLOSED);
                self.free.push(index);
                outlet.port().cause().map_or(Ok(()), Err)?;
            }
        }
        Ok(())
    }

    /// The slot of a new key. `None` if there is no room for another group yet.
    #[cold]
    fn open(&mut self, key: &K, cx: &mut Context<'_>) -> Option<usize> {
        if self.output.is_closed() {
            return Some(CLOSED);
        }
        if self.keys.len() == self.max_keys {
            let message =
                format!("`group_by` has met more keys than its `max_keys` of {}", self.max_keys);
            self.input.fail(cx.scope().blame(Error::with_kind(ErrorKind::LimitExceeded, message)));
            return Some(CLOSED);
        }
        if self.unannounced.len() >= cx.scope().prefetch()
            || !self.backlog.has_room(self.open_groups(), cx)
        {
            return None;
        }
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot { group: None, waker: self.ready.add_slot(&cx.notifier()) });
            self.slots.len() - 1
        });
        let (mut outlet, source) = substream(cx.scope(), Some((self.output.port(), &self.backlog)));
        outlet.listen(cx, self.slots[index].waker.clone());
        self.slots[index].group = Some((key.clone(), outlet));
        self.keys.insert(key.clone(), index);
        self.unannounced.push_back((key.clone(), source));
        Some(index)
    }

    fn route(&mut self, cx: &mut Context<'_>) {
        let scope = cx.scope();
        while let Some((key, item)) = self
            .held
            .take()
            .or_else(|| self.input.next_with(scope, |item| ((self.key)(&item), item)))
        {
            let Some(index) = self.keys.get(&key).copied().or_else(|| self.open(&key, cx)) else {
                return self.held = Some((key, item));
            };
            let Some(Slot { group: Some((_, outlet)), .. }) = self.slots.get_mut(index) else {
                continue;
            };
            let is_touched = outlet.has_gathered();
            if let Some(item) = outlet.offer(cx, item) {
                return self.held = Some((key, item));
            }
            if !is_touched {
                self.touched.push(index);
                self.unread.renew();
            }
        }
    }

    /// Says what the held element waits for, and times that substream if nothing reads it.
    fn wait_for_room(&mut self, cx: &mut Context<'_>) -> Result<(), Error> {
        let Some((key, _)) = &self.held else { return Ok(()) };
        let group = self.outlet(key).filter(|_| self.unannounced.iter().all(|it| it.0 != *key));
        cx.wait_for_port(group.map_or(self.output.port(), Outlet::port));
        // With no group at work, downstream has merely paused.
        if self.backlog.is_merged() || self.open_groups() <= self.unannounced.len() {
            return Ok(());
        }
        let oldest =
            self.unannounced.front().filter(|_| self.unannounced.len() >= cx.scope().prefetch());
        let awaited = match self.outlet(key) {
            Some(outlet) => Some((outlet, Full::Substream)),
            None => oldest.and_then(|(key, _)| self.outlet(key)).zip(Some(Full::Parent)),
        };
        let Some((port, full)) = awaited.map(|(outlet, full)| (outlet.port().clone(), full)) else {
            return Ok(());
        };
        self.unread.wait_for(&port, "group_by", full, cx)
    }

    fn end_groups(&mut self, end: &Result<(), Error>) {
        self.slots
            .iter_mut()
            .flat_map(|slot| &mut slot.group)
            .for_each(|(_, outlet)| outlet.end(end.clone()));
    }
}

impl<T: Send + 'static, K, F> Junction for Grouping<T, K, F>
where
    K: Clone + Eq + Hash + Send + 'static,
    F: FnMut(&T) -> K + Send + 'static,
{
    fn step(&mut self, cx: &mut Context<'_>) -> Result<Step, Error> {
        if let Err(cause) = self.poll_ready_set() {
            return Ok(Step::Fail(cause));
        }
        if self.output.is_closed() && self.open_groups() == 0 {
            return Ok(Step::Complete);
        }
        self.input.pull(cx);
        self.route(cx);
        if !self.unannounced.is_empty() {
            self.output.emit(cx, &mut iter::from_fn(|| self.unannounced.pop_front()));
        }
        for index in self.touched.drain(..) {
            self.slots[index].group.iter_mut().for_each(|(_, outlet)| outlet.flush(cx));
        }

        self.wait_for_room(cx)?;
        let Some(end) = self.input.end().filter(|_| self.held.is_none()).cloned() else {
            return Ok(self.input.wait());
        };
        if let Err(cause) = self.poll_ready_set() {
            return Ok(Step::Fail(cause));
        }
        if self.open_groups() > 0 {
            self.end_groups(&end);
        }
        Ok(if self.unannounced.is_empty() { end.into() } else { Step::Wait })
    }

    fn halted(&mut self, cause: &Error) {
        self.end_groups(&Err(cause.clone()));
    }
}
