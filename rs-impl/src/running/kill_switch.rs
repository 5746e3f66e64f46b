use std::{fmt, sync::Arc, time::Duration};

use rs_api::{Error, ErrorKind};

use crate::{
    Flow,
    blueprint::Plan,
    engine::{Ending, Hooked, Membership, Reach, Scope, Stopper, Switch, TerminationHook},
};

/// Ends streams from outside, at the points where its flows stand. Clones are the same switch.
///
/// After a [`shutdown`](Self::shutdown), all that upstream has accepted still goes through. To cut a
/// stream at once, use [`abort`](Self::abort).
///
/// ```
/// # use rs_impl::prelude::*;
/// # #[tokio::main] async fn main() -> Result<(), Error> {
/// let switch = KillSwitch::new();
/// let count = Source::from_iter(0_u64..).via(switch.flow()).run_with(Sink::count());
/// switch.shutdown();
/// assert!(count.await.is_ok());
/// # Ok(()) }
/// ```
#[derive(Clone, Default)]
#[doc(alias("Cancellable", "KillSwitches", "SharedKillSwitch", "UniqueKillSwitch"))]
pub struct KillSwitch(Arc<Switch>);

pub type Killable<A> = Plan<A, Hooked<Switched>, KillSwitch>;

impl KillSwitch {
    /// A switch for any number of streams.
    pub fn new() -> Self {
        Self::default()
    }

    /// A flow that this switch ends. If the switch has been used, it ends at once.
    pub fn flow<T>(&self) -> Flow<T, T, Killable<Self>> {
        Flow::from_def(Plan::new("KillSwitch", self.clone(), Self::build))
    }

    /// A flow that materializes a new switch for each run.
    ///
    /// ```
    /// # use rs_impl::prelude::*;
    /// # #[tokio::main] async fn main() -> Result<(), Error> {
    /// let stream = Source::<u8>::never().via_mat(KillSwitch::single(), Keep::right);
    /// let (switch, done) = stream.to_mat(Sink::ignore(), Keep::both).run();
    /// switch.abort("out of patience");
    /// assert_eq!(done.await.unwrap_err().to_string(), "out of patience");
    /// # Ok(()) }
    /// ```
    pub fn single<T>() -> Flow<T, T, Killable<()>> {
        Flow::from_def(Plan::new("KillSwitch", (), |()| Self::new().build()))
    }

    /// Stops what is upstream of the flows gracefully, as
    /// [`Materializer::shutdown`](crate::Materializer::shutdown) does, but for three things:
    ///
    /// - A stream that was made of an element finishes, unless it is known to be endless, as a `tick`
    ///   is: then it completes. An iterator or a cursor that has not ended after 10,000 more elements
    ///   fails with [`Stopped`](ErrorKind::Stopped), and so does a `Stream` of unknown length at once.
    /// - A junction or a hub whose other branches go on is not stopped. Only this branch completes.
    /// - A flow inside a loop cuts the loop there.
    #[doc(alias = "drain")]
    pub fn shutdown(&self) {
        self.0.trigger(Ok(()));
    }

    /// Like [`shutdown`](Self::shutdown), with a future that is ready when the end has passed every
    /// flow, whatever that end is. If that takes longer than `limit`, it aborts the streams and gives
    /// [`TimedOut`](ErrorKind::TimedOut). Await it inside Tokio.
    pub fn shutdown_within(
        &self,
        limit: Duration,
    ) -> impl Future<Output = Result<(), Error>> + Send + use<> {
        self.shutdown();
        abort_after(self.0.clone(), limit)
    }

    /// Cancels upstream, which drops what it holds, and fails the streams with `error`. It may follow
    /// a shutdown. Only the first abort counts.
    pub fn abort(&self, error: impl Into<Box<dyn std::error::Error + Send + Sync>>) {
        self.0.trigger(Err(Error::new(error)));
    }

    pub(crate) fn build(self) -> (Hooked<Switched>, Self) {
        let hook = Switched { switch: self.0.clone(), triggers: false };
        (Hooked(hook), self)
    }
}

/// Waits for the members of `switch` to end, and aborts those that are late.
pub(super) async fn abort_after(switch: Arc<Switch>, limit: Duration) -> Result<(), Error> {
    tokio::time::timeout(limit, switch.idle()).await.map_err(|_elapsed| {
        let message = format!("a shutdown took longer than {limit:?}, and became an abort");
        switch.trigger(Err(Error::with_kind(ErrorKind::Aborted, message.clone())));
        Error::with_kind(ErrorKind::TimedOut, message)
    })
}

impl fmt::Debug for KillSwitch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KillSwitch").finish_non_exhaustive()
    }
}

/// A point of a stream that a switch can end.
#[derive(Clone)]
pub struct Switched {
    switch: Arc<Switch>,
    triggers: bool,
}

impl Switched {
    /// One whose own end triggers the switch.
    pub fn coupling(switch: Arc<Switch>) -> Self {
        Self { switch, triggers: true }
    }
}

impl TerminationHook for Switched {
    type Guard = Option<Membership>;

    /// A switch in a loop is there to cut the loop.
    fn drains(&self, scope: &Scope) -> Option<Reach> {
        scope.get().in_loop.is_none().then(|| Reach::from(scope))
    }

    fn start(&mut self, stopper: &Arc<Stopper>, _: &Scope) -> Self::Guard {
        Some(self.switch.join(Arc::downgrade(stopper) as _))
    }

    fn end(self, ending: &mut Ending, _: &Scope) {
        if self.triggers {
            self.switch.trigger(ending.clone().into_result());
        }
    }
}
