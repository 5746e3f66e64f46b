use std::collections::VecDeque;

use super::{
    Hub,
    serving::{Progress, Served, Share, serve},
};
use crate::{
    Sink,
    blueprint::Plan,
    engine::{Context, Inlet, Outlet},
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
        Sink::from_def(Plan::new("broadcast_hub", (hub.into(), ()), |(hub, ()), scope| {
            serve(hub, Log { items: VecDeque::new(), given: 0, readers: Vec::new() }, scope)
        }))
    }
}

/// One copy of the elements, and each consumer's place in it.
struct Log<T> {
    items: VecDeque<T>,
    /// How many of them some consumer has been given.
    given: usize,
    readers: Vec<(Outlet<T>, usize)>,
}

impl<T: Clone + Send + 'static> Share<T> for Log<T> {
    fn admit(&mut self, consumer: Outlet<T>) {
        self.readers.push((consumer, self.given));
    }

    fn consumers(&mut self) -> impl Iterator<Item = (&mut Outlet<T>, Progress)> {
        let end = self.items.len();
        let standing = move |place| if place < end { Progress::Behind } else { Progress::UpToDate };
        self.readers.iter_mut().map(move |(outlet, place)| (outlet, standing(*place)))
    }

    fn held(&self) -> usize {
        self.items.len()
    }

    fn share(&mut self, input: &mut Inlet<T>, cx: &mut Context<'_>) {
        let Self { items, given, readers } = self;
        items.extend(input);
        readers.retain(|(outlet, _)| !outlet.is_closed());
        for (outlet, place) in readers.iter_mut().filter(|it| it.1 < items.len()) {
            let mut unread = items.range(*place..).cloned();
            outlet.emit(cx, &mut unread);
            *place = items.len() - unread.len();
            *given = (*given).max(*place);
        }
        let read_by_all = readers.iter().map(|it| it.1).min().unwrap_or(*given);
        items.drain(..read_by_all);
        *given -= read_by_all;
        readers.iter_mut().for_each(|(_, place)| *place -= read_by_all);
    }
}
