use std::{fmt, pin::Pin, sync::Arc};

use crate::Owner;

pub(crate) type LocalFuture<T> = Pin<Box<dyn Future<Output = T>>>;

/// The subject of one stream, with what to do after it. An asynchronous set-up returns this.
///
/// ```
/// use rs_tck::{Fixture, PublisherTck};
/// # mod count { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/../rs-api/samples/count.rs")); }
/// # use count::Count;
///
/// let tck = PublisherTck::with_setup(|n| async move {
///     let server = tokio::spawn(std::future::pending::<()>());
///     Fixture::new(Count(n)).tear_down(async move { server.abort() })
/// });
/// tck.run().assert_conformant();
/// ```
#[must_use]
pub struct Fixture<S> {
    pub(crate) subject: S,
    pub(crate) owner: Arc<dyn Owner>,
    pub(crate) tear_down: Option<LocalFuture<()>>,
}

impl<S> Fixture<S> {
    /// A publisher, subscriber or processor that needs no tear-down.
    pub fn new(subject: S) -> Self {
        Self { subject, owner: Arc::new(()), tear_down: None }
    }

    /// Runs `tear_down` after the stream, also if the check fails. A panic in it fails the run.
    pub fn tear_down(self, tear_down: impl Future<Output = ()> + 'static) -> Self {
        Self { tear_down: Some(Box::pin(tear_down)), ..self }
    }

    /// Gives a subscriber its [`Owner`]. The other suites have no use for one.
    pub fn owner(self, owner: impl Owner) -> Self {
        Self { owner: Arc::new(owner), ..self }
    }

    pub(crate) fn map<U>(self, f: impl FnOnce(S) -> U) -> Fixture<U> {
        Fixture { subject: f(self.subject), owner: self.owner, tear_down: self.tear_down }
    }
}

impl<S> fmt::Debug for Fixture<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fixture").finish_non_exhaustive()
    }
}

/// A user's factory, in the one form that the suites keep.
pub(crate) type Factory<A, S> = Arc<dyn Fn(A) -> LocalFuture<Fixture<S>> + Send + Sync>;

pub(crate) fn factory<A, S, F>(set_up: impl Fn(A) -> F + Send + Sync + 'static) -> Factory<A, S>
where
    F: Future<Output = Fixture<S>> + 'static,
{
    Arc::new(move |argument| Box::pin(set_up(argument)))
}
