use std::{collections::VecDeque, iter};

use super::{
    Hub,
    serving::{Served, Share, serve},
};
use crate::{
    Sink,
    blueprint::Plan,
    engine::{Context, Inlet, Outlet, Scope, guarded},
    operator::fan_out::no_such_output,
};

impl<T: Send + 'static> Sink<T> {
    /// Materializes a [`HubSource`](crate::HubSource), and gives each element to one of the
    /// consumers that run it.
    ///
    /// `choose` gets the number of consumers and an element, and returns the index of one, in the
    /// order in which they joined. The elements that wait for a consumer when it leaves are dealt
    /// out again. If `choose` panics or there is no such index, every consumer fails.
    ///
    /// - **Backpressures** when the buffer is full of elements that wait.
    /// - **Cancels** when it has no consumer, and can get none.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let hub = Sink::partition_hub(Hub::new(16).start_after(2), |consumers, x: &usize| x % consumers);
    /// let numbers = Source::from_iter(0..4).run_with(hub);
    /// let even = numbers.clone().run_with(Sink::collect::<Vec<_>>());
    /// assert_eq!((numbers.run_collect::<Vec<_>>().await?, even.await?), (vec![1, 3], vec![0, 2]));
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If the buffer is 0.
    #[doc(alias = "PartitionHub")]
    #[track_caller]
    pub fn partition_hub<F>(hub: impl Into<Hub>, choose: F) -> Served<T, F>
    where
        F: FnMut(usize, &T) -> usize + Send + 'static,
    {
        Sink::from_def(Plan::new("partition_hub", (hub.into(), choose), |(hub, choose)| {
            let (returned, order, backlogs) = Default::default();
            serve(hub, Partitions { choose, returned, order, backlogs, joined: 0, held: 0 })
        }))
    }
}

struct Partitions<T, F> {
    choose: F,
    /// From consumers that have left.
    returned: VecDeque<T>,
    /// The number and the slot of each consumer, in the order in which they joined.
    order: VecDeque<(u64, usize)>,
    /// Each slot's number and elements.
    backlogs: Vec<(u64, VecDeque<T>)>,
    joined: u64,
    /// How many elements are in the backlogs.
    held: usize,
}

impl<T: Send + 'static, F: FnMut(usize, &T) -> usize + Send + 'static> Share<T>
    for Partitions<T, F>
{
    fn admit(&mut self, slot: usize) {
        self.joined += 1;
        self.backlogs.resize_with(self.backlogs.len().max(slot + 1), Default::default);
        self.backlogs[slot].0 = self.joined;
        self.order.push_back((self.joined, slot));
    }

    fn leave(&mut self, slot: usize) {
        let (number, backlog) = &mut self.backlogs[slot];
        self.order.remove(self.order.partition_point(|(other, _)| other < number));
        self.held -= backlog.len();
        self.returned.append(backlog);
    }

    fn held(&self) -> usize {
        self.returned.len() + self.held
    }

    fn take_in(&mut self, input: &mut Inlet<T>, due: &mut Vec<usize>, scope: &Scope) {
        let count = self.order.len();
        while count > 0
            && let Some(item) = self.returned.pop_front().or_else(|| input.next())
        {
            let chosen = guarded(|| (self.choose)(count, &item)).and_then(|index| {
                self.order.get(index).ok_or_else(|| no_such_output("partition_hub", index, count))
            });
            match chosen {
                Ok(&(_, slot)) => {
                    let (_, backlog) = &mut self.backlogs[slot];
                    due.extend(backlog.is_empty().then_some(slot));
                    backlog.push_back(item);
                    self.held += 1;
                }
                Err(error) => {
                    self.returned.clear();
                    input.fail(scope.blame(error));
                }
            }
        }
    }

    fn emit(&mut self, slot: usize, outlet: &mut Outlet<T>, cx: &mut Context<'_>) -> bool {
        let (_, backlog) = &mut self.backlogs[slot];
        self.held -= backlog.len();
        while !backlog.is_empty() && outlet.demand(cx) > 0 && !outlet.is_closed() {
            outlet.emit(cx, &mut iter::from_fn(|| backlog.pop_front()));
        }
        self.held += backlog.len();
        backlog.is_empty()
    }
}
