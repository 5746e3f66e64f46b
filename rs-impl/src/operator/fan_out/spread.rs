//! Several sinks as one.

use super::{Beside, FanOut, balance, beside::StopsWith, broadcast};
use crate::{
    Keep, Sink, SinkDef,
    blueprint::{
        Join, at_least_one,
        part::{Deferred, SinkPart, Starter},
        picture::{Draw, Picture},
    },
    engine::{Feeder, Ports, Scope, ScopedPublisher},
};

type Combined<T, A, B, L, R> = Join<Beside<A, FanOut<T, ()>>, B, fn(L, R) -> (L, R)>;

impl<T: Send + 'static> Sink<T> {
    /// Gives every element to two sinks, and materializes both their values. If one fails and does
    /// not recover, so does the other, unless either has been given its last element by then.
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
    ) -> Sink<T, Combined<T, A, B, A::Mat, B::Mat>>
    where
        T: Clone,
        A: SinkDef<T>,
        B: SinkDef<T>,
    {
        let both = Beside::new("combine", left.def, broadcast(), StopsWith::Neither);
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
    ) -> Sink<T, Spread<K, FanOut<T, ()>>>
    where
        T: Clone,
    {
        Sink::from_def(Spread::new("broadcast", sinks, broadcast()))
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
    ) -> Sink<T, Spread<K, FanOut<T, ()>>> {
        Sink::from_def(Spread::new("balance", sinks, balance()))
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

impl<T: Send + 'static, K: SinkDef<T>> SinkDef<T> for Spread<K, FanOut<T, ()>> {
    type Mat = Vec<K::Mat>;
    type Subscriber = <Self::Part as SinkPart<T>>::Subscriber;
    type Part = Spread<K::Part, FanOut<T, ()>>;

    fn build(self) -> (Self::Part, Self::Mat) {
        let (sinks, mats) = self.sinks.into_iter().map(K::build).unzip();
        (Spread { name: self.name, sinks, fan_out: self.fan_out }, mats)
    }
}

impl<T: Send + 'static, K: SinkPart<T>> SinkPart<T> for Spread<K, FanOut<T, ()>> {
    type Subscriber = Deferred<Starter, Feeder<T>, Feeder<T>>;

    fn into_subscriber(self, scope: &Scope) -> Self::Subscriber {
        let mut ports = Ports::default();
        let (feeder, input) = ports.inlet();
        let sinks = Vec::from_iter(self.sinks.into_iter().map(|mut sink| {
            (scope.before_sink(sink.handler()).into_owned(), sink.into_subscriber(scope))
        }));
        let start = Starter::new(|(), scope| {
            let outlets = sinks.into_iter().map(|(branch, sink)| {
                let (outlet, emitter) = ports.outlet();
                emitter.subscribe_in(sink, &branch);
                outlet
            });
            let junction = self.fan_out.junction(input, outlets.collect());
            ports.start(junction, scope);
        });
        Deferred::new(start, feeder, scope.clone())
    }
}
