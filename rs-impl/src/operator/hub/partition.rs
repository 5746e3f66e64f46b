use std::{collections::VecDeque, iter};

use super::{
    Hub,
    serving::{Progress, Served, Share, serve},
};
use crate::{
    Sink,
    blueprint::Plan,
    engine::{Context, Inlet, Outlet, guarded},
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
        Sink::from_def(Plan::new("partition_hub", (hub.into(), choose), |(hub, choose), scope| {
            serve(
                hub,
                Partitions { choose, returned: VecDeque::new(), backlogs: Vec::new() },
                scope,
            )
        }))
    }
}

struct Partitions<T, F> {
    choose: F,
    /// From consumers that have left.
    returned: VecDeque<T>,
    backlogs: Vec<(Outlet<T>, VecDeque<T>)>,
}

impl<T: Send + 'static, F: FnMut(usize, &T) -> usize + Send + 'static> Share<T>
    for Partitions<T, F>
{
    fn admit(&mut self, consumer: Outlet<T>) {
        consumer.port().mark_as_exact();
        self.backlogs.push((consumer, VecDeque::new()));
    }

    fn consumers(&mut self) -> impl Iterator<Item = (&mut Outlet<T>, Progress)> {
        self.backlogs.iter_mut().map(|(outlet, backlog)| {
            (outlet, if backlog.is_empty() { Progress::UpToDate } else { Progress::Behind })
        })
    }

    fn held(&self) -> usize {
        self.returned.len() + self.backlogs.iter().map(|(_, backlog)| backlog.len()).sum::<usize>()
    }

    fn share(&mut self, input: &mut Inlet<T>, cx: &mut Context<'_>) {
        let Self { choose, returned, backlogs } = self;
        returned
            .extend(backlogs.extract_if(.., |(outlet, _)| outlet.is_closed()).flat_map(|it| it.1));
        let count = backlogs.len();
        while count > 0
            && let Some(item) = returned.pop_front().or_else(|| input.next())
        {
            match guarded(|| choose(count, &item)) {
                Ok(index) if index < count => backlogs[index].1.push_back(item),
                wrong => {
                    let error = wrong.map_or_else(
                        |panic| panic,
                        |index| no_such_output("partition_hub", index, count),
                    );
                    returned.clear();
                    input.fail(cx.scope().blame(error));
                }
            }
        }
        for (outlet, backlog) in
            backlogs.iter_mut().filter(|it| !it.1.is_empty() && !it.0.is_closed())
        {
            outlet.emit(cx, &mut iter::from_fn(|| backlog.pop_front()));
        }
    }
}
