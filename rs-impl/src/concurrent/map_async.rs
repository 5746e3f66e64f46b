use rs_api::{Error, Subscriber};

use super::{
    call::Call,
    results::{Place, Results},
};
use crate::{
    engine::{Context, FutureSet, Home, Inlet, Logic, Staged, Step, guarded},
    operators::at_least_one,
};

#[derive(Clone)]
pub struct MapAsync<C> {
    name: &'static str,
    parallelism: usize,
    /// A result has its place from the start of its call. Otherwise it gets one at the end.
    ordered: bool,
    call: C,
}

impl<C> MapAsync<C> {
    #[track_caller]
    pub fn ordered(name: &'static str, parallelism: usize, call: C) -> Staged<Self> {
        let parallelism = at_least_one(name, "parallelism", parallelism);
        Staged(Self { name, parallelism, ordered: true, call })
    }

    #[track_caller]
    pub fn unordered(name: &'static str, parallelism: usize, call: C) -> Staged<Self> {
        Staged(Self { ordered: false, ..Self::ordered(name, parallelism, call).0 })
    }

    #[inline]
    fn busy<F: Future, U>(&self, running: &FutureSet<F>, results: &Results<U>) -> usize {
        results.len() + if self.ordered { 0 } else { running.len() }
    }
}

impl<T: Send + 'static, C: Call<T>> Logic<T> for MapAsync<C> {
    type Item = C::Item;
    type State = (FutureSet<C::Future>, Results<C::Item>);

    fn step(
        &mut self,
        (running, results): &mut Self::State,
        input: &mut Inlet<T>,
        cx: &mut Context<'_, impl Subscriber<C::Item>>,
    ) -> Result<Step, Error> {
        let scope = cx.scope();
        let place = |finished: Result<_, Error>| Place::of(finished.and_then(C::settle), scope);
        running.collect_wake_ups();
        while let Some((ticket, finished)) = running.next_finished() {
            match self.ordered {
                true => results.fill(ticket, place(finished)),
                false => results.push(place(finished)),
            }
        }

        let room = self.parallelism - self.busy(running, results);
        input.pull_at_least(cx, room);
        for item in input.by_ref().take(if results.has_failed() { 0 } else { room }) {
            let finished = match guarded(|| self.call.call(item)) {
                Ok(future) => running.start(cx, results.ticket(), future),
                Err(panic) => Some(Err(panic)),
            };
            match finished {
                Some(finished) => results.push(place(finished)),
                None if self.ordered => results.push(Place::Awaited),
                None => {}
            }
            if results.has_failed() {
                break;
            }
        }

        if !results.emit(input, cx) {
            *running = FutureSet::default();
        }
        Ok(results.next_step(input, self.busy(running, results), self.parallelism))
    }

    fn home(&self) -> Home {
        Home::Task(self.name)
    }
}
