use rs_api::{Error, Publisher, Subscriber};

use crate::engine::{Context, Driver, Inlet, Scope, ScopedPublisher, Stage, Step};

/// Passes on what an inlet's feeder gets, and asks upstream only for what the subscriber wants.
pub struct Relay<T>(pub Inlet<T>);

impl<T: Send + 'static> Stage for Relay<T> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        self.0.relay(cx);
        Ok(self.0.outcome())
    }

    fn name() -> Option<String> {
        None
    }
}

/// Its upstream is another stream's, so no scope applies.
impl<T: Send + 'static> Publisher for Inlet<T> {
    type Item = T;

    fn subscribe<S: Subscriber<T>>(self, subscriber: S) {
        Driver::new(Scope::default(), &[self.handle()]).start(Relay(self), subscriber);
    }
}

impl<T: Send + 'static> ScopedPublisher for Inlet<T> {
    fn subscribe_in<S: Subscriber<T>>(self, subscriber: S, _: &Scope) {
        self.subscribe(subscriber);
    }
}
