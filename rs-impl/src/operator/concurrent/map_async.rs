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

pub type Mapping<T, C> = Staged<T, Calls<C>, MapAsync<T, C>>;

#[derive(Clone)]
pub struct Calls<C> {
    name: &'static str,
    parallelism: usize,
    /// A result has its place from the start of its call. Otherwise it gets one at the end.
    ordered: bool,
    call: C,
}

impl<C> Calls<C> {
    #[inline]
    fn busy<F: Future, U>(&self, running: &FutureSet<F>, results: &Results<U>) -> usize {
        results.len() + if self.ordered { 0 } else { running.len() }
    }
}

#[track_caller]
pub fn ordered<T, C: Call<T>>(name: &'static str, parallelism: usize, call: C) -> Mapping<T, C> {
    let parallelism = at_least_one(name, "parallelism", parallelism);
    Staged(Calls { name, parallelism, ordered: true, call }, |calls, input| MapAsync {
        input,
        calls,
        running: FutureSet::default(),
        results: Results::default(),
    })
}

#[track_caller]
pub fn unordered<T, C: Call<T>>(name: &'static str, parallelism: usize, call: C) -> Mapping<T, C> {
    let mut mapping = ordered(name, parallelism, call);
    mapping.0.ordered = false;
    mapping
}

pub struct MapAsync<T, C: Call<T>> {
    input: Inlet<T>,
    calls: Calls<C>,
    running: FutureSet<C::Future>,
    results: Results<C::Item>,
}

impl<T: Send + 'static, C: Call<T>> Stage for MapAsync<T, C> {
    type Item = C::Item;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<C::Item>>) -> Result<Step, Error> {
        let Self { input, calls, running, results } = self;
        let scope = cx.scope();
        let place = |finished: Result<_, Error>| Place::of(finished.and_then(C::settle), scope);
        running.collect_wake_ups();
        while let Some((ticket, finished)) = running.next_finished() {
            match calls.ordered {
                true => results.fill(ticket, place(finished)),
                false => results.push(place(finished)),
            }
        }

        let room = results.room(calls.busy(running, results), calls.parallelism);
        input.pull_up_to(cx, room);
        let waker = cx.waker().clone();
        // `None` if no call can start. Otherwise its result, if that is ready and is the next.
        let mut start = |results: &mut Results<_>| {
            if results.has_failed() || calls.busy(running, results) == calls.parallelism {
                return None;
            }
            let item = input.next()?;
            let finished = match guarded(|| calls.call.call(item)) {
                Ok(future) => running.start(&waker, results.ticket(), future),
                Err(panic) => Some(Err(panic)),
            };
            match finished.map(place) {
                Some(Place::Done(output)) if results.len() == 0 => return Some(Some(output)),
                Some(place) => results.push(place),
                None if calls.ordered => results.push(Place::Awaited),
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
        Ok(results.next_step(input, calls.busy(running, results), calls.parallelism, room))
    }

    fn is_at_rest(&self) -> bool {
        self.running.len() == 0
    }

    fn home(&self) -> Home {
        Home::Task(self.calls.name)
    }
}
