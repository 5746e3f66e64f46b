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

        input.pull_at_least(cx, self.parallelism - self.busy(running, results));
        let waker = cx.waker().clone();
        // `None` if no call can start. Otherwise its result, if that is ready and is the next.
        let mut start = |results: &mut Results<_>| {
            if results.has_failed() || self.busy(running, results) == self.parallelism {
                return None;
            }
            let item = input.next()?;
            let finished = match guarded(|| self.call.call(item)) {
                Ok(future) => running.start(&waker, results.ticket(), future),
                Err(panic) => Some(Err(panic)),
            };
            match finished.map(place) {
                Some(Place::Done(output)) if results.len() == 0 => return Some(Some(output)),
                Some(place) => results.push(place),
                None if self.ordered => results.push(Place::Awaited),
                None => {}
            }
            Some(None)
        };
        cx.emit_each(|| {
            loop {
                if let Some(output) = results.pop().map(Some).or_else(|| start(results))? {
                    return Some(output);
                }
            }
        });
        // Calls start whether or not there is demand.
        while let Some(ready) = start(results) {
            ready.into_iter().for_each(|output| results.push(Place::Done(output)));
        }

        if !results.settle(input, scope) {
            *running = FutureSet::default();
        }
        Ok(results.next_step(input, self.busy(running, results), self.parallelism))
    }

    fn home(&self) -> Home {
        Home::Task(self.name)
    }
}
