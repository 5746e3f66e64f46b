//! Materialized values that do not exist yet.

use std::fmt;

use tokio::sync::oneshot;

/// Stands for the materialized value of one stream of a graph. See [`Graph::add`](super::Graph::add).
pub struct Mat<M>(oneshot::Receiver<M>);

impl<M> Mat<M> {
    pub(super) fn new() -> (oneshot::Sender<M>, Self) {
        let (sender, value) = oneshot::channel();
        (sender, Self(value))
    }

    /// Stands for a value that the graph's closure has made itself, such as the handle of a
    /// junction. Each run calls the closure, and so has its own.
    pub fn ready(value: M) -> Self {
        let (sender, mat) = Self::new();
        _ = sender.send(value);
        mat
    }
}

impl<M> fmt::Debug for Mat<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mat").finish_non_exhaustive()
    }
}

/// The values that a graph keeps: `()`, a [`Mat`], or tuples, arrays and `Vec`s of these.
pub trait Mats: Send + 'static {
    /// The same, with each `Mat` replaced by its value.
    type Values: Send + 'static;

    #[doc(hidden)]
    fn values(self) -> Self::Values;
}

impl Mats for () {
    type Values = ();

    fn values(self) {}
}

impl<M: Send + 'static> Mats for Mat<M> {
    type Values = M;

    fn values(mut self) -> M {
        self.0.try_recv().expect("a graph can keep only the values of its own streams")
    }
}

impl<M: Mats> Mats for Vec<M> {
    type Values = Vec<M::Values>;

    fn values(self) -> Self::Values {
        self.into_iter().map(M::values).collect()
    }
}

impl<M: Mats, const N: usize> Mats for [M; N] {
    type Values = [M::Values; N];

    fn values(self) -> Self::Values {
        self.map(M::values)
    }
}

macro_rules! tuples {
    ($(($($member:ident $index:tt),*))*) => {$(
        impl<$($member: Mats),*> Mats for ($($member,)*) {
            type Values = ($($member::Values,)*);

            fn values(self) -> Self::Values {
                ($(self.$index.values(),)*)
            }
        }
    )*};
}

tuples! {
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
}
