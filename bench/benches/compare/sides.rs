//! The ways in which the libraries do one piece of work.

use std::{hint::black_box, sync::Arc};

use rs_impl::prelude::*;
// Its `fold` is faster than that of futures, which awaits at each element.
use tokio_stream::{Stream, StreamExt};

use crate::{
    element::{Boxed, Form, Key},
    windowed::in_windows,
    work::Runtime,
};

pub const UNBOUNDED: u64 = u64::MAX;

pub struct Side {
    pub name: &'static str,
    pub role: Role,
    /// The result of the last stream, on which all sides must agree. `None` if it sits this one out.
    pub run: Box<dyn Fn(Load) -> Option<u64>>,
}

/// Equal streams, one after the other.
#[derive(Clone, Copy)]
pub struct Load {
    pub length: u64,
    pub streams: u64,
    pub runtime: Runtime,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// With so many elements in each request.
    Ours(u64),
    Peer,
    /// A plain loop, or the stream without what is being timed.
    Limit,
    /// Shown for scale: it does an easier job.
    Reference,
}

impl Side {
    /// `run` takes the length of a stream.
    pub fn blocking(name: &'static str, role: Role, run: impl Fn(u64) -> u64 + 'static) -> Self {
        let run = move |Load { length, streams, .. }| {
            (0..streams).fold(None, |_, _| Some(black_box(run(black_box(length)))))
        };
        Self { name, role, run: Box::new(run) }
    }

    pub fn task<R: Future<Output = u64> + Send>(
        name: &'static str,
        role: Role,
        run: impl Fn(u64) -> R + Send + Sync + 'static,
    ) -> Self {
        let run = Arc::new(run);
        let run = move |Load { length, streams, runtime }| {
            let run = run.clone();
            runtime.run(async move {
                let mut result = None;
                for _ in 0..streams {
                    result = Some(black_box(run(black_box(length)).await));
                }
                result
            })
        };
        Self { name, role, run: Box::new(run) }
    }

    pub fn ours<R: Future<Output = u64> + Send>(
        run: impl Fn(u64) -> R + Send + Sync + 'static,
    ) -> Self {
        Self::task("rs-impl", Role::Ours(UNBOUNDED), run)
    }

    pub fn peer<R: Future<Output = u64> + Send>(
        name: &'static str,
        run: impl Fn(u64) -> R + Send + Sync + 'static,
    ) -> Self {
        Self::task(name, Role::Peer, run)
    }
}

/// Gathers sides that each make a stream of a given length, and folds those streams alike.
pub struct Sides<F, G> {
    sides: Vec<Side>,
    fold: G,
    _form: fn(F),
}

pub fn folding<F: Form, G: Fn(u64, u64) -> u64>(fold: G) -> Sides<F, G> {
    Sides { sides: Vec::new(), fold, _form: drop }
}

impl<F: Form, G: Fn(u64, u64) -> u64 + Copy + Send + Sync + 'static> Sides<F, G> {
    /// Three sides: into a fold, and into a subscriber that requests 16 or 1 at a time.
    pub fn ours<T: Key, D: SourceDef<Item = T>>(
        self,
        make: impl Fn(u64) -> Source<T, D> + Clone + Send + Sync + 'static,
    ) -> Self {
        let (make, fold) = (move |n| F::source(make(n)), self.step());
        let windowed = [("request(16)", 16), ("request(1)", 1)].map(|(name, window)| {
            let make = make.clone();
            Side::task(name, Role::Ours(window), move |n| in_windows(window, make(n), fold))
        });
        let folded = Side::ours(move |n| {
            let sum = make(n).run_fold(0, fold);
            async { sum.await.unwrap() }
        });
        self.and([folded]).and(windowed)
    }

    pub fn stream<S: Stream<Item: Key> + Send + 'static>(
        self,
        name: &'static str,
        make: impl Fn(u64) -> S + Send + Sync + 'static,
    ) -> Self {
        let fold = self.step();
        self.and([match F::NAME {
            Boxed::NAME => Side::peer(name, move |n| {
                black_box(futures::StreamExt::boxed(make(n))).fold(0, fold)
            }),
            _ => Side::peer(name, move |n| make(n).fold(0, fold)),
        }])
    }

    pub fn datum<T: Key>(self, make: impl Fn(u64) -> datum::Source<T> + 'static) -> Self {
        let fold = self.step();
        let run = move |n| make(n).run_fold(0, fold).unwrap().wait().unwrap();
        self.and([Side::blocking("datum-core", Role::Peer, run)])
    }

    pub fn plain<I: Iterator<Item: Key>>(self, make: impl Fn(u64) -> I + 'static) -> Self {
        let fold = self.step();
        self.and([Side::blocking("a plain loop", Role::Limit, move |n| make(n).fold(0, fold))])
    }

    pub fn and(mut self, sides: impl IntoIterator<Item = Side>) -> Self {
        self.sides.extend(sides);
        self
    }

    fn step<T: Key>(&self) -> impl Fn(u64, T) -> u64 + Copy + Send + Sync + use<T, F, G> {
        let fold = self.fold;
        move |sum, item| fold(sum, item.key())
    }
}

impl<F, G> From<Sides<F, G>> for Vec<Side> {
    fn from(sides: Sides<F, G>) -> Self {
        sides.sides
    }
}
