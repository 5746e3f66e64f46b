use std::{fmt, sync::Arc};

use rs_api::Error;

use crate::{
    Flow,
    blueprint::Plan,
    engine::{Ending, Hooked, Membership, Scope, Stopper, Switch, TerminationHook},
};

/// Ends streams from outside, at the points where its flows stand. Clones are the same switch.
///
/// Upstream of such a point is cancelled, and drops what it holds. Downstream gets the end behind
/// the elements that have passed. So to lose nothing, put the flow right after the source.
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

    /// Completes the streams. Only the first use of a switch counts.
    #[doc(alias = "drain")]
    pub fn shutdown(&self) {
        self.0.trigger(Ok(()));
    }

    /// Fails the streams with `error`. Only the first use of a switch counts.
    pub fn abort(&self, error: impl Into<Box<dyn std::error::Error + Send + Sync>>) {
        self.0.trigger(Err(Error::new(error)));
    }

    pub(crate) fn build(self) -> (Hooked<Switched>, Self) {
        let hook = Switched { switch: self.0.clone(), triggers: false };
        (Hooked(hook), self)
    }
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

    fn start(&mut self, stopper: &Arc<Stopper>, _: &Scope) -> Self::Guard {
        Some(self.switch.join(Arc::downgrade(stopper) as _))
    }

    fn end(self, ending: &mut Ending, _: &Scope) {
        if self.triggers {
            self.switch.trigger(ending.clone().into_result());
        }
    }
}
