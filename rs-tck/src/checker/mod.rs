//! Runs the oracle on live traffic.

mod watch;

use std::{fmt, sync::Arc};

use rs_api::{Publisher, Subscriber};

use crate::Breach;
use watch::Watched;

/// Wraps a publisher or a subscriber, and reports the first breach by either end of its stream.
///
/// It passes everything on unchanged, in constant memory. It has no clock, so it finds what must
/// not happen and not what fails to: rules 1.1, 1.9, 2.3, 2.12, 2.13, 3.9, R1, R2 and R3.
///
/// ```
/// use rs_api::Publisher;
/// use rs_tck::Checker;
/// # mod count { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/../rs-api/samples/count.rs")); }
/// # mod sum { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/../rs-api/samples/sum.rs")); }
/// # use {count::Count, sum::Sum};
///
/// let (subscriber, total) = Sum::new();
/// Checker::calling(|breach| panic!("{breach}")).publisher(Count(5)).subscribe(subscriber);
/// assert_eq!(total().unwrap(), 10);
/// ```
#[derive(Clone)]
pub struct Checker(Arc<dyn Fn(Breach) + Send + Sync>);

impl Checker {
    /// Reports a breach as a `tracing` error, with the fields `stream` and `rule`.
    pub fn logging(stream: impl Into<String>) -> Self {
        let stream = stream.into();
        Self::calling(move |breach| {
            tracing::error!(stream, rule = breach.rule().number(), "{breach}")
        })
    }

    /// Reports a breach to `report`, on the thread where it happens. It may be called from a
    /// `Drop` during a panic, where a second panic aborts the process.
    pub fn calling(report: impl Fn(Breach) + Send + Sync + 'static) -> Self {
        Self(Arc::new(report))
    }

    /// Watches each stream of `publisher`.
    pub fn publisher<P: Publisher>(&self, publisher: P) -> Checked<P> {
        Checked { publisher, checker: self.clone() }
    }

    /// Watches the stream of `subscriber`.
    pub fn subscriber<T, S: Subscriber<T>>(&self, subscriber: S) -> impl Subscriber<T> + use<T, S> {
        Watched::new(subscriber, self.clone(), false)
    }
}

/// A publisher under a [`Checker`].
#[derive(Clone, Debug)]
#[must_use = "a publisher does nothing until it is subscribed to"]
pub struct Checked<P> {
    publisher: P,
    checker: Checker,
}

impl<P: Publisher> Publisher for Checked<P> {
    type Item = P::Item;

    fn subscribe<S: Subscriber<P::Item>>(self, subscriber: S) {
        self.publisher.subscribe(Watched::new(subscriber, self.checker, true));
    }
}

impl fmt::Debug for Checker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Checker").finish_non_exhaustive()
    }
}
