//! The one stage behind every source that awaits its elements.

use std::task::{self, Poll, Waker};

use futures_util::{Stream, StreamExt, stream::BoxStream};
use rs_api::{Error, Subscriber};

use crate::engine::{Context, Driven, Home, Length, Stage, Step, WindDown};

pub struct Polled<T> {
    items: BoxStream<'static, Result<T, Error>>,
    home: Home,
    /// It is polled even with no demand, one element ahead.
    eager: bool,
    upcoming: Option<T>,
    end: Option<Result<(), Error>>,
}

impl<T> Polled<T> {
    pub fn on_demand(
        items: impl Stream<Item = Result<T, Error>> + Send + 'static,
        home: Home,
    ) -> Driven<Self> {
        Driven(Self { items: items.boxed(), home, eager: false, upcoming: None, end: None })
    }

    pub fn eager(
        items: impl Stream<Item = Result<T, Error>> + Send + 'static,
        home: Home,
    ) -> Driven<Self> {
        Driven(Self { eager: true, ..Self::on_demand(items, home).0 })
    }

    fn poll(&mut self, waker: &Waker) -> Option<T> {
        match self.items.poll_next_unpin(&mut task::Context::from_waker(waker)) {
            Poll::Ready(Some(Ok(item))) => return Some(item),
            Poll::Ready(Some(Err(error))) => self.end = Some(Err(error)),
            Poll::Ready(None) => self.end = Some(Ok(())),
            Poll::Pending => {}
        }
        None
    }
}

impl<T: Send + 'static> Stage for Polled<T> {
    type Item = T;
    const GENERATES: bool = true;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        let wanted = cx.demand() > 0;
        // Only a channel of this crate's is polled on the caller.
        let waker = if let Home::Caller = self.home { cx.notifier() } else { cx.waker().clone() };
        let mut upcoming = self.upcoming.take();
        if upcoming.is_none() && (wanted || self.eager) {
            upcoming = self.poll(&waker);
        }
        cx.emit_held_then(&mut upcoming, || self.poll(&waker));
        self.upcoming = upcoming;
        self.end.take().map_or(Ok(Step::Wait), |end| end.map(|()| Step::Complete))
    }

    fn home(&self) -> Home {
        self.home
    }

    fn wind_down(&mut self, _: &Result<(), Error>) -> WindDown {
        let has_no_more = self.eager && self.items.size_hint().1 == Some(0);
        if has_no_more {
            WindDown::Ignore
        } else if self.upcoming.is_some() {
            WindDown::Drain
        } else {
            WindDown::Complete
        }
    }

    fn length(&self) -> Length {
        // Only `maybe` is polled on the caller, and it waits for an event.
        if let Home::Caller = self.home {
            Length::Endless
        } else {
            Length::of(self.items.size_hint())
        }
    }
}
