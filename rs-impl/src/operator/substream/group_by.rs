use std::{collections::VecDeque, hash::Hash, iter, mem};

use foldhash::HashMap;
use rs_api::{Error, ErrorKind};

use super::parent::{Divide, Substream, UnreadTimeout, substream};
use crate::engine::{Context, Inlet, Junction, Outlet, ReadySet, Step};

#[derive(Clone)]
pub struct GroupBy<F> {
    pub max_keys: usize,
    pub key: F,
}

impl<T: Send + 'static, K, F> Divide<T> for GroupBy<F>
where
    K: Clone + Eq + Hash + Send + 'static,
    F: FnMut(&T) -> K + Send + 'static,
{
    type Item = (K, Substream<T>);

    fn junction(self, input: Inlet<T>, output: Outlet<Self::Item>) -> impl Junction {
        let (indices, groups, unannounced, touched, ready, unread) = Default::default();
        Grouping {
            rule: self,
            input,
            output,
            indices,
            groups,
            unannounced,
            touched,
            ready,
            closed: 0,
            held: None,
            unread,
        }
    }
}

struct Grouping<T, K, F> {
    rule: GroupBy<F>,
    input: Inlet<T>,
    output: Outlet<(K, Substream<T>)>,
    indices: HashMap<K, usize>,
    groups: Vec<Group<T>>,
    unannounced: VecDeque<(K, Substream<T>)>,
    /// The groups that have elements to flush.
    touched: Vec<usize>,
    ready: ReadySet,
    /// How many groups are known to be closed.
    closed: usize,
    /// The element whose group is full.
    held: Option<(usize, T)>,
    unread: UnreadTimeout,
}

struct Group<T> {
    outlet: Outlet<T>,
    is_touched: bool,
    is_counted_as_closed: bool,
}

impl<T: Send + 'static, K, F> Grouping<T, K, F>
where
    K: Clone + Eq + Hash + Send + 'static,
    F: FnMut(&T) -> K + Send + 'static,
{
    /// Counts the groups that have cancelled, and fails if one has a cause.
    fn poll_ready_set(&mut self) -> Result<(), Error> {
        self.ready.collect();
        while let Some(index) = self.ready.next() {
            let Group { outlet, is_counted_as_closed, .. } = &mut self.groups[index];
            if outlet.is_closed() && !mem::replace(is_counted_as_closed, true) {
                self.closed += 1;
                outlet.port().cause().map_or(Ok(()), Err)?;
            }
        }
        Ok(())
    }

    /// The next element that has a group, with the index of that.
    #[inline]
    fn next(&mut self, cx: &mut Context<'_>) -> Option<(usize, T)> {
        loop {
            let (key, item) =
                self.input.next_with(cx.scope(), |item| ((self.rule.key)(&item), item))?;
            if let Some(index) = self.indices.get(&key).copied().or_else(|| self.open(key, cx)) {
                return Some((index, item));
            }
        }
    }

    #[cold]
    fn open(&mut self, key: K, cx: &mut Context<'_>) -> Option<usize> {
        let index = self.groups.len();
        if self.output.is_closed() {
            return None;
        }
        if index == self.rule.max_keys {
            let message = format!("`group_by` has met more keys than its `max_keys` of {index}");
            self.input.fail(cx.scope().blame(Error::with_kind(ErrorKind::LimitExceeded, message)));
            return None;
        }
        let (mut outlet, source) = substream(cx.scope(), Some(self.output.port()));
        outlet.listen(self.ready.add_slot(cx.waker()));
        self.groups.push(Group { outlet, is_touched: false, is_counted_as_closed: false });
        self.indices.insert(key.clone(), index);
        self.unannounced.push_back((key, source));
        Some(index)
    }

    fn route(&mut self, cx: &mut Context<'_>) {
        while let Some((index, item)) = self.held.take().or_else(|| self.next(cx)) {
            let Group { outlet, is_touched, .. } = &mut self.groups[index];
            if let Some(item) = outlet.offer(cx, item) {
                return self.held = Some((index, item));
            }
            if !mem::replace(is_touched, true) {
                self.touched.push(index);
                self.unread.renew();
            }
        }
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
        if self.output.is_closed() && self.closed == self.groups.len() {
            return Ok(Step::Complete);
        }
        self.input.pull(cx);
        self.route(cx);
        if !self.unannounced.is_empty() {
            self.output.emit(cx, &mut iter::from_fn(|| self.unannounced.pop_front()));
        }
        for index in self.touched.drain(..) {
            self.groups[index].outlet.flush(cx);
            self.groups[index].is_touched = false;
        }

        if let Some((index, _)) = self.held {
            // With no group at work, downstream has merely paused.
            if self.groups.len() - self.unannounced.len() > self.closed {
                self.unread.wait_for(&self.groups[index].outlet, "group_by", cx)?;
            }
            return Ok(self.input.wait());
        }
        let Some(end) = self.input.end().cloned() else { return Ok(self.input.wait()) };
        if let Err(cause) = self.poll_ready_set() {
            return Ok(Step::Fail(cause));
        }
        if self.closed < self.groups.len() {
            self.groups.iter_mut().for_each(|group| group.outlet.end(end.clone()));
        }
        Ok(if self.unannounced.is_empty() { end.into() } else { Step::Wait })
    }

    fn halted(&mut self, cause: &Error) {
        self.groups.iter_mut().for_each(|group| group.outlet.end(Err(cause.clone())));
    }
}
