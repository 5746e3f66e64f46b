use rs_api::{Error, Publisher, Subscriber, Subscription};
use std::sync::{Arc, Mutex};

/// WRONG: signals its subscriber while it holds a lock.
pub struct LockedCount(pub u64);

struct Stream<S>(Mutex<(std::ops::Range<u64>, Option<S>)>);

impl Publisher for LockedCount {
    type Item = u64;

    fn subscribe<S: Subscriber<u64>>(self, subscriber: S) {
        let stream = Arc::new(Stream(Mutex::new((0..self.0, None))));
        let mut state = stream.0.lock().unwrap();
        state.1.insert(subscriber).on_subscribe(stream.clone()); // A request in here deadlocks.
    }
}

impl<S: Subscriber<u64>> Subscription for Stream<S> {
    fn request(&self, n: u64) {
        let (numbers, slot) = &mut *self.0.lock().unwrap();
        let Some(mut subscriber) = slot.take() else { return };
        if n == 0 {
            return subscriber.on_error(Error::invalid_demand());
        }
        for _ in 0..n {
            match numbers.next() {
                Some(number) => subscriber.on_next(number), // So does one in here.
                None => return subscriber.on_complete(),
            }
        }
        *slot = Some(subscriber);
    }

    fn cancel(&self) {
        self.0.lock().unwrap().1 = None; // And this waits for as long as `on_next` takes.
    }
}
