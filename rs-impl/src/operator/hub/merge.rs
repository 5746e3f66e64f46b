use std::sync::Arc;

use rs_api::{Error, Subscriber, Subscription};

use super::registration::{Registrant, Registrar, Registrations};
use crate::{
    Completion, Sink, Source,
    blueprint::{Plan, at_least_one},
    engine::{
        Context, Ending, Feeder, HookSubscriber, Hooked, Inlet, InletSet, Operator, Scope, Scoped,
        Stage, Starter, Starting, Step, Stopper, Streams, TerminationHook,
    },
    running::Promise,
};

/// The materialized value of [`Source::merge_hub`]. Each stream that runs into a clone of it is a
/// producer.
///
/// It materializes how that stream has ended. The result is the stream's failure, or
/// [`Cancelled`](rs_api::ErrorKind::Cancelled) if the hub stopped first.
pub type HubSink<T> = Sink<
    T,
    Plan<Registrar<Inlet<T>>, Starting<HookSubscriber<Producer, Feeder<T>>>, Completion<()>>,
>;

impl<T: Send + 'static> Source<T> {
    /// Materializes a [`HubSink`], and merges the streams that run into it. It reads `buffer`
    /// elements ahead from each. One that fails only leaves, behind its elements.
    ///
    /// A graceful shutdown refuses new producers, and waits for the others.
    ///
    /// - **Emits** when any producer does.
    /// - **Backpressures** when downstream does.
    /// - **Completes** when every producer has ended, and every clone of the sink is gone.
    /// - **Fails** never of its own accord.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let (inbox, count) = Source::merge_hub(16).to_mat(Sink::count(), Keep::both).run();
    /// Source::from_iter(1..=3).run_with(inbox.clone()).await?;
    /// Source::single(4).run_with(inbox).await?;
    /// assert_eq!(count.await?, 4);
    /// # Ok(()) }
    /// ```
    ///
    /// # Panics
    ///
    /// If `buffer` is 0.
    #[doc(alias = "MergeHub")]
    #[track_caller]
    pub fn merge_hub(buffer: usize) -> Source<T, Plan<usize, Scoped<MergeHub<T>>, HubSink<T>>> {
        let buffer = at_least_one("Source::merge_hub", "buffer", buffer);
        Source::from_def(Plan::new("merge_hub", buffer, |buffer, scope| {
            let (registrar, registrations) = Registrations::new();
            let hub =
                MergeHub { registrations, producers: InletSet::of(Streams::Independent(buffer)) };
            (Scoped(hub, scope.clone()), Sink::from_def(Plan::new("hub", registrar, producer)))
        }))
    }
}

fn producer<T: Send + 'static>(
    registrar: Registrar<Inlet<T>>,
    scope: &Scope,
) -> (Starting<HookSubscriber<Producer, Feeder<T>>>, Completion<()>) {
    let ((feeder, inlet), (promise, completion)) = (Inlet::new(), Promise::new());
    let subscriber = Scoped(Hooked(Producer(promise)), scope.clone()).wrap(feeder);
    (Starter::new(move || registrar.enter(inlet)).before(subscriber), completion)
}

pub struct MergeHub<T: Send + 'static> {
    registrations: Registrations<Inlet<T>>,
    producers: InletSet<T>,
}

impl<T: Send + 'static> Stage for MergeHub<T> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        let (newcomers, is_open) = self.registrations.admit(cx);
        self.producers.adopt(cx, newcomers);
        self.producers.emit(cx);
        Ok(if is_open || self.producers.len() > 0 { Step::Wait } else { Step::Complete })
    }

    fn halted(&mut self, cause: &Error) {
        self.registrations.close(Err(cause.clone()));
    }

    fn wind_down(&mut self, end: &Result<(), Error>) -> bool {
        self.registrations.close(end.clone());
        end.is_err()
    }
}

impl<T: Send + 'static> Drop for MergeHub<T> {
    fn drop(&mut self) {
        self.registrations.close(Ok(()));
    }
}

impl<T: Send + 'static> Registrant for Inlet<T> {
    fn refuse(mut self, end: Result<(), Error>) {
        self.shut(end);
    }
}

/// Tells a producer's owner how its stream has ended.
pub struct Producer(Promise<()>);

impl TerminationHook for Producer {
    type Guard = ();

    fn start(&mut self, stopper: &Arc<Stopper>, scope: &Scope) {
        self.0.start(stopper, scope);
    }

    fn end(self, ending: &mut Ending, scope: &Scope) {
        match ending {
            // A promise that is dropped after a cancel says so.
            Ending::Cancelled(None) => self.0.upstream.cancel(),
            _ => self.0.end(ending, scope),
        }
    }
}
