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
    engine::{Context, Home, Inlet, Logic, Staged, Step, guarded},
};

#[derive(Clone)]
pub struct MapAsyncByKey<G, C> {
    name: &'static str,
    parallelism: usize,
    key: G,
    call: C,
}

impl<G, C> MapAsyncByKey<G, C> {
    #[track_caller]
    pub fn new(name: &'static str, parallelism: usize, key: G, call: C) -> Staged<Self> {
        Staged(Self {
            name,
            parallelism: at_least_one(name, "parallelism", parallelism),
            key,
            call,
        })
    }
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

impl<T: Send + 'static, K, G, C: Call<T>> Logic<T> for MapAsyncByKey<G, C>
where
    K: Clone + Eq + Hash + Send + 'static,
    G: FnMut(&T) -> K + Send + 'static,
{
    type Item = C::Item;
    type State = (FutureSet<C::Future>, Results<C::Item>, Lanes<K, T>);

    fn step(
        &mut self,
        (running, results, lanes): &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<C::Item>>,
    ) -> Result<Step, Error> {
        let (scope, room) = (cx.scope(), self.parallelism - results.len());
        input.pull_at_least(cx, room);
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
        Ok(results.next_step(input, results.len(), self.parallelism))
    }

    fn home(&self) -> Home {
        Home::Task(self.name)
    }
}
