use std::{collections::VecDeque, sync::Arc};

use rs_api::{Error, Subscriber, Subscription};

use super::registration::{Registrant, Registrar, Registrations};
use crate::{
    Completion, Sink, Source,
    blueprint::{
        Plan, at_least_one,
        part::{Chain, Starter, Unscoped},
    },
    engine::{
        Context, Driven, Ending, Feeder, Hooked, Inlet, InletSet, Scope, Stage, Step, Stopper,
        Streams, TerminationHook, WindDown,
    },
    running::Promise,
};

/// The materialized value of [`Source::merge_hub`]. Each stream that runs into a clone of it is a
/// producer.
///
/// It materializes how that stream has ended. The result is the stream's failure, or
/// [`Cancelled`](rs_api::ErrorKind::Cancelled) if the hub stopped first.
pub type HubSink<T> = Sink<T, Plan<Registrar<Inlet<T>>, Producing<T>, Completion<()>>>;

type Producing<T> = Chain<Chain<Starter, Hooked<Producer>>, Unscoped<Feeder<T>>>;

impl<T: Send + 'static> Source<T> {
    /// Materializes a [`HubSink`], and merges the streams that run into it. It prefetches
    /// `buffer` elements from each. One that fails only leaves, behind its elements. While
    /// [256](crate::Attributes::prefetch) have ended and their elements wait, new ones wait too.
    ///
    /// A graceful shutdown refuses new producers, and waits for the others. A kill switch downstream
    /// cancels them, and what they have delivered still goes through.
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
    pub fn merge_hub(buffer: usize) -> Source<T, Plan<usize, Driven<MergeHub<T>>, HubSink<T>>> {
        let buffer = at_least_one("Source::merge_hub", "buffer", buffer);
        Source::from_def(Plan::new("merge_hub", buffer, |buffer| {
            let (registrar, registrations) = Registrations::new();
            let hub = MergeHub {
                registrations,
                waiting: VecDeque::new(),
                producers: InletSet::of(Streams::Independent(buffer)),
            };
            (Driven(hub), Sink::from_def(Plan::new("hub", registrar, producer)))
        }))
    }
}

fn producer<T: Send + 'static>(registrar: Registrar<Inlet<T>>) -> (Producing<T>, Completion<()>) {
    let ((feeder, inlet), (promise, completion)) = (Inlet::new(), Promise::new());
    let start = Starter::new(move |(), _| registrar.enter(inlet));
    (Chain(Chain(start, Hooked(Producer(promise))), Unscoped(feeder)), completion)
}

pub struct MergeHub<T: Send + 'static> {
    registrations: Registrations<Inlet<T>>,
    /// The producers that have joined, and have not been asked for anything yet.
    waiting: VecDeque<Inlet<T>>,
    producers: InletSet<T>,
}

impl<T: Send + 'static> Stage for MergeHub<T> {
    type Item = T;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<T>>) -> Result<Step, Error> {
        let (newcomers, is_open) = self.registrations.admit(cx);
        self.waiting.extend(newcomers);
        self.producers.poll_ready_set(cx);
        let prefetch = cx.scope().prefetch();
        while self.producers.ended() < prefetch
            && let Some(producer) = self.waiting.pop_front()
        {
            self.producers.adopt(cx, vec![producer]);
        }
        self.producers.emit_in_turns(cx, &[]);
        if !self.waiting.is_empty() {
            return Ok(if self.producers.ended() < prefetch { Step::Again } else { Step::Wait });
        }
        Ok(if is_open || self.producers.len() > 0 { Step::Wait } else { Step::Complete })
    }

    fn halted(&mut self, cause: &Error) {
        self.registrations.close(Err(cause.clone()));
        self.waiting.drain(..).for_each(|producer| producer.refuse(Err(cause.clone())));
    }

    fn wind_down(&mut self, end: &Result<(), Error>) -> WindDown {
        self.registrations.close(end.clone());
        if end.is_err() { WindDown::Complete } else { WindDown::Drain }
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
    const IS_A_BORDER: bool = true;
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
