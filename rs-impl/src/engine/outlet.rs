//! A further output of a stage.

use std::{sync::Arc, task::Waker};

use rs_api::{Error, Subscriber, Subscription};

use super::{
    Context, Feeder, Inlet,
    control::{Control, Halt},
};

/// Feeds an [`Inlet`], which as a publisher keeps the rules towards its subscriber. Dropping it
/// fails that stream.
pub struct Outlet<T> {
    feeder: Feeder<T>,
    port: Arc<Port>,
    demand: u64,
}

struct Port {
    control: Control,
    stage: Waker,
}

impl<T: Send + 'static> Outlet<T> {
    pub fn open<S>(cx: &mut Context<'_, S>) -> (Self, Inlet<T>) {
        let (mut feeder, publisher) = Inlet::new();
        let port = Arc::new(Port { control: Control::default(), stage: cx.waker().clone() });
        feeder.on_subscribe(port.clone());
        (Self { feeder, port, demand: 0 }, publisher)
    }

    /// How many elements may be sent. It is 0 after a cancel.
    pub fn demand(&mut self) -> usize {
        self.demand = self.demand.saturating_add(self.port.control.take_requested());
        if self.is_cancelled() { 0 } else { self.demand.try_into().unwrap_or(usize::MAX) }
    }

    pub fn is_cancelled(&self) -> bool {
        self.port.control.is_halted()
    }

    /// Sends as many of `items` as there is demand for.
    pub fn send(&mut self, items: impl Iterator<Item = T>) {
        let (room, mut sent) = (self.demand(), 0);
        self.feeder.on_next_batch(items.take(room).inspect(|_| sent += 1));
        self.demand -= sent as u64;
    }

    pub fn end(self, end: Result<(), Error>) {
        match end {
            Ok(()) => self.feeder.on_complete(),
            Err(error) => self.feeder.on_error(error),
        }
    }
}

impl Subscription for Port {
    fn request(&self, n: u64) {
        self.control.request(n);
        self.stage.wake_by_ref();
    }

    fn cancel(&self) {
        self.control.halt(Halt::Cancel(None));
        self.stage.wake_by_ref();
    }
}
