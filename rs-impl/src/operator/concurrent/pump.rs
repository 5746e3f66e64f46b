//! Makes an inlet's requests from a task of its own.
//!
//! A synchronous publisher works on the thread that requests (3.10), so this is what puts the two
//! sides of a boundary on two tasks. The pump is an endless source of permits whose subscriber
//! turns each batch into a request. So the driver paces upstream as it would any slow subscriber.

use std::{iter, sync::Arc};

use rs_api::{Error, Subscriber, Subscription};

use crate::engine::{Context, Driver, Home, Mailbox, Scope, Stage, Step, WindDown, guarded};

pub fn start<T: Send + 'static>(
    mailbox: Arc<Mailbox<T>>,
    buffer: usize,
    scope: Scope,
) -> Arc<dyn Subscription> {
    let driver = Driver::new(scope, &[]);
    driver.clone().start(Permits { buffer }, Requester(mailbox));
    driver
}

struct Permits {
    buffer: usize,
}

impl Stage for Permits {
    type Item = ();

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<()>>) -> Result<Step, Error> {
        cx.share_buffer(self.buffer, cx.demand());
        cx.emit(&mut iter::repeat(()));
        Ok(Step::Wait)
    }

    fn home(&self) -> Home {
        Home::Task("async_boundary")
    }

    fn wind_down(&mut self, _: &Result<(), Error>) -> WindDown {
        WindDown::Ignore
    }
}

struct Requester<T>(Arc<Mailbox<T>>);

impl<T: Send + 'static> Subscriber<()> for Requester<T> {
    fn on_subscribe(&mut self, _: Arc<dyn Subscription>) {}

    fn on_next(&mut self, permit: ()) {
        self.on_next_batch(iter::once(permit));
    }

    fn on_next_batch(&mut self, permits: impl Iterator<Item = ()>) {
        if let Err(panic) = guarded(|| self.0.request(permits.count() as u64)) {
            self.0.shut(Err(panic));
        }
    }

    fn on_error(self, error: Error) {
        self.0.shut(Err(error));
    }

    fn on_complete(self) {}
}
