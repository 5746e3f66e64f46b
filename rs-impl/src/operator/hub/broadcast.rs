use std::{collections::VecDeque, mem};

use super::{
    Hub,
    serving::{Served, Share, serve},
};
use crate::{
    Sink,
    blueprint::Plan,
    engine::{Context, Inlet, Outlet, Scope},
};

impl<T: Send + 'static> Sink<T> {
    /// Materializes a [`HubSource`](crate::HubSource), and gives every element to all the consumers
    /// that run it.
    ///
    /// A consumer starts at the first element that no other has been given. So while there is none,
    /// elements wait for one.
    ///
    /// - **Backpressures** when the slowest consumer is a whole buffer behind.
    /// - **Cancels** when it has no consumer, and can get none.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let news = Source::from_iter(1..=3).run_with(Sink::broadcast_hub(Hub::new(16).start_after(2)));
    /// let (count, last) = (news.clone().run_with(Sink::count()), news.run_with(Sink::last()));
    /// assert_eq!((count.await?, last.await?), (3, 3));
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If the buffer is 0.
    #[doc(alias("BroadcastHub", "share"))]
    #[track_caller]
    pub fn broadcast_hub(hub: impl Into<Hub>) -> Served<T, ()>
    where
        T: Clone,
    {
        Sink::from_def(Plan::new("broadcast_hub", (hub.into(), ()), |(hub, ())| {
            let (items, readers, up_to_date) = Default::default();
            serve(hub, Log { items, counts: [0].into(), first: 0, given: 0, readers, up_to_date })
        }))
    }
}

/// One copy of the elements, and each consumer's place in it.
struct Log<T> {
    items: VecDeque<T>,
    /// How many consumers are at each element, and at the end.
    counts: VecDeque<usize>,
    /// The place of the first element. Places count from the start of the stream.
    first: u64,
    /// The place of the first element that no consumer has been given.
    given: u64,
    readers: Vec<Reader>,
    up_to_date: Vec<usize>,
}

#[derive(Clone, Default)]
struct Reader {
    place: u64,
    is_listed: bool,
}

impl<T> Log<T> {
    fn count(&mut self, place: u64) -> &mut usize {
        &mut self.counts[(place - self.first) as usize]
    }

    /// Drops the elements that all have been given.
    fn trim(&mut self) {
        let given = (self.given - self.first) as usize;
        let unwanted = self.counts.range(..given).take_while(|&&count| count == 0).count();
        self.items.drain(..unwanted);
        self.counts.drain(..unwanted);
        self.first += unwanted as u64;
    }
}

impl<T: Clone + Send + 'static> Share<T> for Log<T> {
    fn admit(&mut self, slot: usize) {
        self.readers.resize(self.readers.len().max(slot + 1), Reader::default());
        self.readers[slot].place = self.given;
        *self.count(self.given) += 1;
    }

    fn leave(&mut self, slot: usize) {
        *self.count(self.readers[slot].place) -= 1;
        self.trim();
    }

    fn held(&self) -> usize {
        self.items.len()
    }

    fn take_in(&mut self, input: &mut Inlet<T>, due: &mut Vec<usize>, _: &Scope) {
        if input.len() > 0 {
            self.items.extend(input);
            self.counts.resize(self.items.len() + 1, 0);
            self.up_to_date.iter().for_each(|&slot| self.readers[slot].is_listed = false);
            due.append(&mut self.up_to_date);
        }
    }

    fn emit(&mut self, slot: usize, outlet: &mut Outlet<T>, cx: &mut Context<'_>) -> bool {
        let from = self.readers[slot].place;
        let mut unread = self.items.range((from - self.first) as usize..).cloned();
        while unread.len() > 0 && outlet.demand(cx) > 0 && !outlet.is_closed() {
            outlet.emit(cx, &mut unread);
        }
        let left = unread.len();
        let to = self.first + (self.items.len() - left) as u64;
        *self.count(from) -= 1;
        *self.count(to) += 1;
        (self.readers[slot].place, self.given) = (to, self.given.max(to));
        self.trim();
        if left == 0 && !mem::replace(&mut self.readers[slot].is_listed, true) {
            self.up_to_date.push(slot);
        }
        left == 0
    }
}
