//! Several sinks as one.

use super::{Balance, Beside, Broadcast, FanOut, beside::StopsWith};
use crate::{
    Keep, Sink, SinkDef,
    blueprint::{
        Join, at_least_one,
        picture::{Draw, Picture},
    },
    engine::{Feeder, Ports, Scope, Start, Starter, Starting},
};

type Combined<A, B, L, R> = Join<Beside<A, Broadcast>, B, fn(L, R) -> (L, R)>;

impl<T: Send + 'static> Sink<T> {
    /// Gives every element to two sinks, and materializes both their values. If one fails, so does
    /// the other, unless it has been given its last element by then.
    ///
    /// - **Backpressures** when either does.
    /// - **Cancels** when both have.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let (first, count) = Source::from_iter(1..=3).run_with(Sink::combine(Sink::first(), Sink::count()));
    /// assert_eq!((first.await?, count.await?), (1, 3));
    /// # Ok(()) }
    /// ```
    #[doc(alias = "fanout")]
    pub fn combine<A, B>(
        left: Sink<T, A>,
        right: Sink<T, B>,
    ) -> Sink<T, Combined<A, B, A::Mat, B::Mat>>
    where
        T: Clone,
        A: SinkDef<T>,
        B: SinkDef<T>,
    {
        let both = Beside::new("combine", left.def, Broadcast, StopsWith::Neither);
        Sink::from_def(Join(both, right.def, Keep::both as _))
    }

    /// Like [`combine`](Self::combine), for any number of sinks of one type.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let counts = Source::from_iter(1..=3).run_with(Sink::broadcast([Sink::count(), Sink::count()]));
    /// assert_eq!(futures::future::try_join_all(counts).await?, [3, 3]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If there are no sinks.
    #[track_caller]
    pub fn broadcast<K: SinkDef<T>>(
        sinks: impl IntoIterator<Item = Sink<T, K>>,
    ) -> Sink<T, Spread<K, Broadcast>>
    where
        T: Clone,
    {
        Sink::from_def(Spread::new("broadcast", sinks, Broadcast))
    }

    /// Gives each element to one of `sinks`, as [`Graph::balance`](crate::Graph::balance) does, and
    /// materializes all their values.
    ///
    /// - **Backpressures** when all do.
    /// - **Cancels** when all have.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let counts = Source::from_iter(1..=9).run_with(Sink::balance([Sink::count(), Sink::count()]));
    /// assert_eq!(futures::future::try_join_all(counts).await?.iter().sum::<u64>(), 9);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If there are no sinks.
    #[track_caller]
    pub fn balance<K: SinkDef<T>>(
        sinks: impl IntoIterator<Item = Sink<T, K>>,
    ) -> Sink<T, Spread<K, Balance>> {
        Sink::from_def(Spread::new("balance", sinks, Balance))
    }
}

#[derive(Clone)]
pub struct Spread<K, J> {
    name: &'static str,
    sinks: Vec<K>,
    fan_out: J,
}

impl<K, J> Spread<K, J> {
    #[track_caller]
    fn new<T>(name: &'static str, sinks: impl IntoIterator<Item = Sink<T, K>>, fan_out: J) -> Self {
        let sinks = Vec::from_iter(sinks.into_iter().map(|sink| sink.def));
        at_least_one(name, "number of sinks", sinks.len());
        Self { name, sinks, fan_out }
    }
}

impl<K: Draw, J> Draw for Spread<K, J> {
    fn draw(&self, picture: &mut Picture) {
        picture.step(self.name.into());
        self.sinks.iter().for_each(|sink| picture.branch(sink));
    }
}

impl<T: Send + 'static, K: SinkDef<T>, J: FanOut<T>> SinkDef<T> for Spread<K, J> {
    type Mat = Vec<K::Mat>;
    type Subscriber = Starting<Feeder<T>>;

    fn build(self, scope: &Scope) -> (Self::Subscriber, Self::Mat) {
        let (mut sockets, scope) = (Ports::default(), scope.clone());
        let (feeder, input) = sockets.inlet();
        let build = |sink: K| {
            let ((outlet, emitter), (subscriber, mat)) = (sockets.outlet(), sink.build(&scope));
            (outlet, (emitter.within(&scope), subscriber), mat)
        };
        let (outlets, branches, mats): (_, Vec<_>, _) = self.sinks.into_iter().map(build).collect();
        let junction = self.fan_out.junction(input, outlets);
        let start = Starter::new(|| {
            branches.into_iter().for_each(Start::start);
            sockets.start(Box::new(junction), scope);
        });
        (start.before(feeder), mats)
    }
}
