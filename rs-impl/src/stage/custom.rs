//! Blueprints of a user's stages.

use std::any::type_name;

use rs_api::{Error, Publisher, Subscriber};
use tokio::runtime::Handle;

use crate::{
    Completion, Flow, Keep, Sink, Source,
    blueprint::{Join, Plan, picture::Label},
    engine::{
        Context, Driver, Feeder, Home, Inlet, InletHandle, Length, Operator, Scope,
        ScopedPublisher, Stage, Step, WindDown, guarded, stall, subscribe_in_its_scope,
    },
    sink::{Last, last, required},
};

type CustomSource<T, F, G, M = ()> = Source<T, Plan<F, Unfed<G>, M>>;
type CustomFlow<I, O, F, G, M = ()> = Flow<I, O, Plan<F, Prepared<I, G>, M>>;
type CustomSink<T, R, F, G> =
    Join<Plan<F, Prepared<T, G>>, Last<R, R>, fn((), Completion<R>) -> Completion<R>>;

impl<T: Send + 'static> Source<T> {
    /// Emits what a [`Stage`] does. Each run calls `make` for a fresh one. The
    /// [`stage`](crate::stage) module has an example.
    pub fn from_stage<G, F>(make: F) -> CustomSource<T, F, G>
    where
        G: Stage<Item = T>,
        F: FnOnce() -> G + Send + 'static,
    {
        Source::from_def(Plan::new(label::<G>(), make, |make| (Unfed(Made(guarded(make))), ())))
    }

    /// Like [`from_stage`](Self::from_stage), and `make` also returns the materialized value.
    pub fn from_stage_mat<G, M, F>(make: F) -> CustomSource<T, F, G, M>
    where
        G: Stage<Item = T>,
        F: FnOnce() -> (G, M) + Send + 'static,
    {
        Source::from_def(Plan::new(label::<G>(), make, |make| {
            let (stage, mat) = make();
            (Unfed(Made(Ok(stage))), mat)
        }))
    }
}

impl<I: Send + 'static> Flow<I> {
    /// Passes the stream through a [`Stage`]. Each run calls `make` with its input, for a fresh
    /// one.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// use rs_impl::stage::*;
    ///
    /// struct Negate(Inlet<i8>);
    ///
    /// impl Stage for Negate {
    ///     type Item = i8;
    ///
    ///     fn step(&mut self, cx: &mut Context<'_, impl Subscriber<i8>>) -> Result<Step, Error> {
    ///         self.0.pull(cx);
    ///         cx.emit_each(|| self.0.next().map(|x| -x));
    ///         Ok(self.0.outcome())
    ///     }
    /// }
    ///
    /// assert_eq!(Source::from_iter(1..=2).via(Flow::from_stage(Negate)).run_collect::<Vec<_>>().await?, [-1, -2]);
    /// # Ok(()) }
    /// ```
    pub fn from_stage<G, F>(make: F) -> CustomFlow<I, G::Item, F, G>
    where
        G: Stage,
        F: FnOnce(Inlet<I>) -> G + Send + 'static,
    {
        Flow::from_def(Plan::new(label::<G>(), make, |make| {
            Prepared::new(|input| (guarded(|| make(input)), ()))
        }))
    }

    /// Like [`from_stage`](Self::from_stage), and `make` also returns the materialized value.
    pub fn from_stage_mat<G, M, F>(make: F) -> CustomFlow<I, G::Item, F, G, M>
    where
        G: Stage,
        F: FnOnce(Inlet<I>) -> (G, M) + Send + 'static,
    {
        Flow::from_def(Plan::new(label::<G>(), make, |make| {
            Prepared::new(|input| {
                let (stage, mat) = make(input);
                (Ok(stage), mat)
            })
        }))
    }
}

impl<T: Send + 'static> Sink<T> {
    /// Ends the stream in a [`Stage`], and materializes the last element that the stage emits: its
    /// result. If there is none, that is an [`Empty`](rs_api::ErrorKind::Empty) error.
    ///
    /// For a further value, connect a [`Flow::from_stage_mat`] to [`Sink::last`].
    pub fn from_stage<G, F>(make: F) -> Sink<T, CustomSink<T, G::Item, F, G>>
    where
        G: Stage,
        F: FnOnce(Inlet<T>) -> G + Send + 'static,
    {
        let result = last(Label::UNSEEN, required);
        Sink::from_def(Join(Flow::from_stage(make).def, result, Keep::right as _))
    }
}

/// The name of the stage's type, without its path and parameters.
pub(super) fn label<G>() -> Label {
    Label::seeding(stall::short_type_name(type_name::<G>()))
}

/// A stage, or the panic that came in its place, which `subscribe` may not pass on (1.9).
struct Made<G>(Result<G, Error>);

impl<G: Stage> Stage for Made<G> {
    type Item = G::Item;

    #[inline]
    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<G::Item>>) -> Result<Step, Error> {
        // Whichever thread brings a change, what the stage polls may need the runtime.
        let _inside = cx.scope().get().runtime.as_ref().map(Handle::enter);
        self.0.as_mut().map_err(|panic| panic.clone())?.step(cx)
    }

    fn halted(&mut self, cause: &Error) {
        self.0.iter_mut().for_each(|stage| stage.halted(cause));
    }

    fn home(&self) -> Home {
        self.0.as_ref().map_or(Home::Caller, G::home)
    }

    fn wind_down(&mut self, end: &Result<(), Error>) -> WindDown {
        self.0.as_mut().map_or(WindDown::Ignore, |stage| stage.wind_down(end))
    }

    fn length(&self) -> Length {
        self.0.as_ref().map_or(Length::Finite, G::length)
    }

    fn name() -> Option<String> {
        G::name()
    }
}

/// A user's source.
pub struct Unfed<G>(Made<G>);

impl<G: Stage> ScopedPublisher for Unfed<G> {
    fn subscribe_in<S: Subscriber<G::Item>>(self, subscriber: S, scope: &Scope) {
        Driver::new(scope.pinned(), &[]).start(self.0, subscriber);
    }
}

impl<G: Stage> Publisher for Unfed<G> {
    subscribe_in_its_scope!(G::Item);
}

/// A user's flow.
pub struct Prepared<I, G> {
    feeder: Feeder<I>,
    handle: InletHandle,
    stage: Made<G>,
}

impl<I: Send + 'static, G> Prepared<I, G> {
    fn new<M>(make: impl FnOnce(Inlet<I>) -> (Result<G, Error>, M)) -> (Self, M) {
        let (feeder, input) = Inlet::new();
        let handle = input.handle();
        let (stage, mat) = make(input);
        (Self { feeder, handle, stage: Made(stage) }, mat)
    }
}

impl<I: Send + 'static, G: Stage> Operator<I> for Prepared<I, G> {
    type Item = G::Item;
    type Input<S: Subscriber<G::Item>> = Feeder<I>;

    fn wrap<S: Subscriber<G::Item>>(self, downstream: S, scope: &Scope) -> Feeder<I> {
        Driver::new(scope.pinned(), &[self.handle]).start(self.stage, downstream);
        self.feeder
    }
}
