use std::{
    collections::{HashMap, VecDeque, hash_map::Entry},
    hash::Hash,
};

use rs_api::{Error, Subscriber};

use super::{
    call::Call,
    future_set::FutureSet,
    results::{Place, Results},
};
use crate::{
    blueprint::at_least_one,
    engine::{Context, Home, Inlet, Stage, Staged, Step, guarded},
};

pub type MappingByKey<T, K, G, C> =
    Staged<T, (&'static str, usize, G, C), MapAsyncByKey<T, K, G, C>>;

#[track_caller]
pub fn by_key<T, K, G, C: Call<T>>(
    name: &'static str,
    parallelism: usize,
    key: G,
    call: C,
) -> MappingByKey<T, K, G, C> {
    let parallelism = at_least_one(name, "parallelism", parallelism);
    Staged((name, parallelism, key, call), |(name, parallelism, key, call), input| {
        let (running, results, lanes) = Default::default();
        MapAsyncByKey { input, name, parallelism, key, call, running, results, lanes }
    })
}

pub struct MapAsyncByKey<T, K, G, C: Call<T>> {
    input: Inlet<T>,
    name: &'static str,
    parallelism: usize,
    key: G,
    call: C,
    running: FutureSet<C::Future>,
    results: Results<C::Item>,
    lanes: Lanes<K, T>,
}

/// The elements that are worked on, and those that wait for them.
pub struct Lanes<K, T> {
    waiting: HashMap<K, VecDeque<(u64, T)>>,
    /// The key of each ticket that is due or running.
    keys: HashMap<u64, K>,
    due: VecDeque<(u64, T)>,
}

impl<K, T> Default for Lanes<K, T> {
    fn default() -> Self {
        Self { waiting: HashMap::new(), keys: HashMap::new(), due: VecDeque::new() }
    }
}

impl<K: Clone + Eq + Hash, T> Lanes<K, T> {
    fn enter(&mut self, key: K, ticket: u64, item: T) {
        match self.waiting.entry(key) {
            Entry::Occupied(mut lane) => lane.get_mut().push_back((ticket, item)),
            Entry::Vacant(lane) => {
                self.keys.insert(ticket, lane.key().clone());
                self.due.push_back((ticket, item));
                lane.insert(VecDeque::new());
            }
        }
    }

    fn leave(&mut self, ticket: u64) {
        let Some(key) = self.keys.remove(&ticket) else { return };
        match self.waiting.get_mut(&key).and_then(VecDeque::pop_front) {
            Some(next) => {
                self.keys.insert(next.0, key);
                self.due.push_back(next);
            }
            None => _ = self.waiting.remove(&key),
        }
    }
}

impl<T: Send + 'static, K, G, C: Call<T>> Stage for MapAsyncByKey<T, K, G, C>
where
    K: Clone + Eq + Hash + Send + 'static,
    G: FnMut(&T) -> K + Send + 'static,
{
    type Item = C::Item;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<C::Item>>) -> Result<Step, Error> {
        let Self { input, running, results, lanes, .. } = self;
        let (scope, room) = (cx.scope(), results.room(results.len(), self.parallelism));
        input.pull_up_to(cx, room);
        while results.len() < self.parallelism
            && !results.has_failed()
            && let Some((key, item)) = input.next_with(scope, |item| ((self.key)(&item), item))
        {
            lanes.enter(key, results.ticket(), item);
            results.push(Place::Awaited);
        }

        running.collect_wake_ups();
        loop {
            let (ticket, finished) = match lanes.due.pop_front() {
                Some((ticket, item)) => match guarded(|| self.call.call(item)) {
                    Ok(future) => (ticket, running.start(cx.waker(), ticket, future)),
                    Err(panic) => (ticket, Some(Err(panic))),
                },
                None => match running.next_finished() {
                    Some((ticket, finished)) => (ticket, Some(finished)),
                    None => break,
                },
            };
            let Some(finished) = finished else { continue };
            let place = Place::of(finished.and_then(C::settle), scope);
            if !matches!(place, Place::Failed(_)) {
                lanes.leave(ticket);
            }
            results.fill(ticket, place);
        }

        cx.emit_each(|| results.pop());
        if !results.settle(input, scope) {
            (*running, *lanes) = Default::default();
        }
        Ok(results.next_step(input, results.len(), self.parallelism, room))
    }

    fn is_at_rest(&self) -> bool {
        self.running.len() == 0
    }

    fn home(&self) -> Home {
        Home::Task(self.name)
    }
}
