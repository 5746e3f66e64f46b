use rs_api::{Error, Publisher, Subscriber, Subscription};
use std::sync::{Arc, Mutex};

/// Publishes the numbers from 0 up to, but not including, its own.
pub struct Count(pub u64);

impl Publisher for Count {
    type Item = u64;

    fn subscribe<S: Subscriber<u64>>(self, mut subscriber: S) {
        let state = State { numbers: 0..self.0, demand: 0, stop: None, idle: None };
        let stream = Arc::new(Stream(Mutex::new(state)));
        // 1.9: this comes first. A request made inside it finds no idle subscriber, and only adds.
        subscriber.on_subscribe(stream.clone());
        stream.deliver(subscriber);
    }
}

struct Stream<S>(Mutex<State<S>>);

struct State<S> {
    numbers: std::ops::Range<u64>,
    demand: u64,
    stop: Option<Stop>,
    /// The subscriber, while nobody signals it. Whoever takes it out does the delivering.
    idle: Option<S>,
}

enum Stop {
    Cancelled,
    InvalidDemand,
}

impl<S: Subscriber<u64>> Stream<S> {
    /// Changes the state, then acts on the change unless another call is already delivering.
    fn update(&self, change: impl FnOnce(&mut State<S>)) {
        let mut state = self.0.lock().unwrap();
        change(&mut state);
        let idle = state.idle.take();
        drop(state);
        if let Some(subscriber) = idle {
            self.deliver(subscriber);
        }
    }

    /// Owns the subscriber, so a panic in it drops it, which is all that a cancel does (2.13).
    fn deliver(&self, mut subscriber: S) {
        // 3.3: loop, don't recurse.
        loop {
            let mut state = self.0.lock().unwrap();
            if let Some(stop) = state.stop.take() {
                drop(state);
                return match stop {
                    Stop::Cancelled => drop(subscriber), // 3.13
                    Stop::InvalidDemand => subscriber.on_error(Error::invalid_demand()), // 3.9
                };
            }
            if state.demand == 0 {
                // 3.8: under the lock that saw no demand, so that no request slips in between.
                state.idle = Some(subscriber);
                return;
            }
            state.demand -= 1;
            let next = state.numbers.next();
            drop(state); // 3.2: the subscriber may call back.
            match next {
                Some(number) => subscriber.on_next(number),
                None => return subscriber.on_complete(),
            }
        }
    }
}

impl<S: Subscriber<u64>> Subscription for Stream<S> {
    fn request(&self, n: u64) {
        self.update(|state| match n {
            0 => _ = state.stop.get_or_insert(Stop::InvalidDemand),
            _ => state.demand = state.demand.saturating_add(n), // 3.17
        });
    }

    fn cancel(&self) {
        self.update(|state| state.stop = Some(Stop::Cancelled));
    }
}
