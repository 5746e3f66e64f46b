use std::sync::Arc;

use rs_api::Error;

use crate::{
    Completion, Flow, FlowDef, Source, SourceDef,
    blueprint::{Join, Plan},
    engine::{Ending, Hooked, Scope, Stopper, TerminationHook},
    running::{Promise, cancelled},
};

type Watch = Plan<(), Hooked<Promise<()>>, Completion<()>>;

fn watch<T>() -> Flow<T, T, Watch> {
    Flow::from_def(Plan::new("watch_termination", (), |()| {
        let (promise, completion) = Promise::new();
        (Hooked(promise), completion)
    }))
}

impl<T: Send + 'static, D: SourceDef<Item = T>> Source<T, D> {
    /// Materializes a [`Completion`] of how the stream ends at this point, and combines it with the
    /// value so far. It succeeds on completion or a plain cancel, and fails with upstream's error
    /// or a cancel's cause.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let watched = Source::from_iter(1..).watch_termination(Keep::right);
    /// let (ended, first) = watched.to_mat(Sink::first(), Keep::both).run();
    /// assert_eq!((ended.await?, first.await?), ((), 1));
    /// # Ok(()) }
    /// ```
    #[doc(alias("watchTermination", "doFinally"))]
    pub fn watch_termination<C, M>(self, combine: C) -> Source<T, Join<D, Watch, C>>
    where
        C: FnOnce(D::Mat, Completion<()>) -> M + Send + 'static,
    {
        self.via_mat(watch(), combine)
    }
}

impl<I, O: Send + 'static, D: FlowDef<I, Item = O>> Flow<I, O, D> {
    /// See [`Source::watch_termination`].
    pub fn watch_termination<C, M>(self, combine: C) -> Flow<I, O, Join<D, Watch, C>>
    where
        C: FnOnce(D::Mat, Completion<()>) -> M + Send + 'static,
    {
        self.via_mat(watch(), combine)
    }
}

impl TerminationHook for Promise<()> {
    type Guard = ();

    fn start(&mut self, stopper: &Arc<Stopper>, _: &Scope) {
        self.upstream.connect(stopper.as_switch(cancelled()));
    }

    fn end(mut self, ending: &mut Ending, _: &Scope) {
        self.upstream.disconnect();
        self.keep(ending.clone().into_result());
    }
}

/// Calls a function at the end.
#[derive(Clone)]
pub struct OnEnd<F>(pub F);

impl<F: FnOnce(Result<(), Error>) + Send + 'static> TerminationHook for OnEnd<F> {
    type Guard = ();

    fn end(self, ending: &mut Ending, _: &Scope) {
        self.0(match ending.clone() {
            Ending::Cancelled(None) => Err(cancelled()),
            ending => ending.into_result(),
        });
    }
}
