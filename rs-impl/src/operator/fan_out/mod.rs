//! Junctions that send one stream several ways, and their operators.

mod balance;
mod beside;
mod broadcast;
mod partition;
mod spread;
mod tap;
mod unzip;

pub use balance::balance;
use beside::{Beside, Tapped};
pub use broadcast::broadcast;
use partition::divert;
pub use partition::{no_such_output, partition};
pub use unzip::Unzip;

use crate::{
    Flow, FlowDef, Operators, Sink, SinkDef, Source, SourceDef,
    blueprint::Join,
    engine::{Inlet, Junction, Outlet},
};

/// A way to make several streams of one: its arguments, and the function that makes its junction
/// for each run. It is `Clone` when the arguments are.
pub struct FanOut<T, A>(A, fn(A, Inlet<T>, Vec<Outlet<T>>) -> Box<dyn Junction>);

impl<T, A> FanOut<T, A> {
    pub fn junction(self, input: Inlet<T>, outlets: Vec<Outlet<T>>) -> Box<dyn Junction> {
        self.1(self.0, input, outlets)
    }
}

impl<T, A: Clone> Clone for FanOut<T, A> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), self.1)
    }
}

impl<B: Operators> BranchOps for B {}

/// The [`Operators`] that send elements to a sink on the side.
///
/// If the sink fails while the stream runs, so does the stream, and the other way round. A
/// [`recover`](crate::FailureOps) prevents that. With one in the sink, the stream goes on, and what
/// is meant for the sink is dropped. With one downstream, the sink completes, as after a `take`.
///
/// These methods drop the sink's materialized value; [`also_to_mat`](Source::also_to_mat) and its
/// like keep it. With those, and with `wire_tap`, the stream does not wait for the sink to finish.
///
/// They take up to [256](crate::Attributes::prefetch) elements from upstream at a time, and all but
/// `divert_to` only what both sides have requested.
pub trait BranchOps: Operators {
    /// Passes every element on, and gives `sink` a clone of it.
    ///
    /// - **Emits** when both downstream and `sink` have demand.
    /// - **Backpressures** when either does.
    /// - **Completes** when upstream does or `sink` cancels, once `sink` has finished.
    /// - **Fails** when upstream or `sink` does.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let audit = Sink::for_each(|x| println!("seen: {x}"));
    /// assert_eq!(Source::from_iter(1..=2).also_to(audit).run_collect::<Vec<_>>().await?, [1, 2]);
    /// # Ok(()) }
    /// ```
    #[doc(alias("alsoTo", "tee"))]
    fn also_to<K>(
        self,
        sink: Sink<Self::Item, K>,
    ) -> Self::Via<Self::Item, Beside<K, FanOut<Self::Item, ()>>>
    where
        K: SinkDef<Self::Item>,
        Self::Item: Clone,
    {
        self.append(Beside::also_to(sink).awaiting_the_sink())
    }

    /// Like [`also_to`](Self::also_to), and `sink` may miss elements: of those that it has no
    /// demand for, the latest 64 are kept. The stream goes on if `sink` cancels or fails. A
    /// failure is logged as a warning.
    ///
    /// A sink's own work still takes its time, unless it has an
    /// [`async_boundary`](crate::AsyncOps::async_boundary) before it.
    ///
    /// - **Emits** when upstream does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when upstream does.
    /// - **Fails** when upstream does.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// assert_eq!(Source::from_iter(1..=2).wire_tap(Sink::cancelled()).run_collect::<Vec<_>>().await?, [1, 2]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "wireTap")]
    fn wire_tap<K>(self, sink: Sink<Self::Item, K>) -> Self::Via<Self::Item, Tapped<Self::Item, K>>
    where
        K: SinkDef<Self::Item>,
        Self::Item: Clone,
    {
        self.append(Beside::wire_tap(sink))
    }

    /// Gives `sink` the elements for which `when` is true, and passes the others on.
    ///
    /// - **Emits** when an element is not diverted.
    /// - **Backpressures** while the side that an element is for has no demand.
    /// - **Completes** when upstream does or `sink` cancels, once `sink` has finished.
    /// - **Fails** when upstream or `sink` does, or `when` panics.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let odd = Source::from_iter(1..=4).divert_to(Sink::ignore(), |x| x % 2 == 0);
    /// assert_eq!(odd.run_collect::<Vec<_>>().await?, [1, 3]);
    /// # Ok(()) }
    /// ```
    #[doc(alias = "divertTo")]
    fn divert_to<K, F>(
        self,
        sink: Sink<Self::Item, K>,
        when: F,
    ) -> Self::Via<Self::Item, Beside<K, FanOut<Self::Item, F>>>
    where
        K: SinkDef<Self::Item>,
        F: FnMut(&Self::Item) -> bool + Send + 'static,
    {
        self.append(Beside::divert_to(sink, when).awaiting_the_sink())
    }
}

/// The forms that keep the sink's value, for a blueprint `$name` that emits `T`.
macro_rules! keeping {
    ($name:ident $(, $input:ident)?) => {
        /// Like [`also_to`](BranchOps::also_to), and combines this blueprint's materialized value
        /// with the sink's, for instance with [`Keep`](crate::Keep).
        #[doc(alias = "alsoToMat")]
        pub fn also_to_mat<K, C, M>(
            self,
            sink: Sink<T, K>,
            combine: C,
        ) -> $name<$($input,)? T, Join<D, Beside<K, FanOut<T, ()>>, C>>
        where
            T: Clone,
            K: SinkDef<T>,
            C: FnOnce(D::Mat, K::Mat) -> M + Send + 'static,
        {
            self.via_mat(Flow::from_def(Beside::also_to(sink)), combine)
        }

        /// Like [`wire_tap`](BranchOps::wire_tap), and combines the two materialized values.
        #[doc(alias = "wireTapMat")]
        pub fn wire_tap_mat<K, C, M>(
            self,
            sink: Sink<T, K>,
            combine: C,
        ) -> $name<$($input,)? T, Join<D, Tapped<T, K>, C>>
        where
            T: Clone,
            K: SinkDef<T>,
            C: FnOnce(D::Mat, K::Mat) -> M + Send + 'static,
        {
            self.via_mat(Flow::from_def(Beside::wire_tap(sink)), combine)
        }

        /// Like [`divert_to`](BranchOps::divert_to), and combines the two materialized values.
        #[doc(alias = "divertToMat")]
        pub fn divert_to_mat<K, F, C, M>(
            self,
            sink: Sink<T, K>,
            when: F,
            combine: C,
        ) -> $name<$($input,)? T, Join<D, Beside<K, FanOut<T, F>>, C>>
        where
            K: SinkDef<T>,
            F: FnMut(&T) -> bool + Send + 'static,
            C: FnOnce(D::Mat, K::Mat) -> M + Send + 'static,
        {
            self.via_mat(Flow::from_def(Beside::divert_to(sink, when)), combine)
        }
    };
}

impl<T: Send + 'static, D: SourceDef<Item = T>> Source<T, D> {
    keeping!(Source);
}

impl<I, T: Send + 'static, D: FlowDef<I, Item = T>> Flow<I, T, D> {
    keeping!(Flow, I);
}
