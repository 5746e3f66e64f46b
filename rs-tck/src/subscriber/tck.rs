//! What a user tells the kit about a subscriber.

use std::{fmt, future::ready, sync::Arc};

use rs_api::{BoxSubscriber, Subscriber};

use super::{MakeElement, Subject, checks, erased};
use crate::{
    Element, Fixture, Owner, Report,
    fixture::{Factory, factory},
    harness::{Harness, ScriptResult, run_suite},
    report::Suite,
    settings::{Settings, settings_methods},
};

/// Checks a [`Subscriber`] of `T`.
///
/// ```
/// use rs_tck::SubscriberTck;
/// # mod sum { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/../rs-api/samples/sum.rs")); }
/// # use sum::Sum;
///
/// let report = SubscriberTck::new(|| Sum::new().0, |index| index).run();
/// assert!(report.is_conformant(), "{report}");
/// ```
#[must_use = "nothing is checked until `run` is called"]
pub struct SubscriberTck<T> {
    fixture: Subscribers<T>,
    counted: bool,
    settings: Settings,
}

struct Subscribers<T> {
    make: Factory<(), BoxSubscriber<T>>,
    element: MakeElement<T>,
}

impl<T: 'static> SubscriberTck<T> {
    /// `make` gives a fresh subscriber, and `element` the element at an index, from 0. Both are
    /// called many times, from several threads, inside a Tokio runtime.
    ///
    /// The subscriber must go on requesting until it cancels. If it waits for someone to take its
    /// elements, use [`with_owner`](Self::with_owner).
    pub fn new<S: Subscriber<T>>(
        make: impl Fn() -> S + Send + Sync + 'static,
        element: impl Fn(u64) -> T + Send + Sync + 'static,
    ) -> Self {
        Self::with_owner(move || (make(), ()), element)
    }

    /// As [`new`](Self::new), with an [`Owner`] for each subscriber, whose hooks enable more checks.
    pub fn with_owner<S: Subscriber<T>, O: Owner>(
        make: impl Fn() -> (S, O) + Send + Sync + 'static,
        element: impl Fn(u64) -> T + Send + Sync + 'static,
    ) -> Self {
        let fixture = |(subscriber, owner): (S, O)| Fixture::new(subscriber).owner(owner);
        Self::with_setup(move || ready(fixture(make())), element)
    }

    /// As [`new`](Self::new), with an asynchronous set-up, and perhaps an owner and a tear-down.
    pub fn with_setup<S: Subscriber<T>, F: Future<Output = Fixture<S>> + 'static>(
        set_up: impl Fn() -> F + Send + Sync + 'static,
        element: impl Fn(u64) -> T + Send + Sync + 'static,
    ) -> Self {
        let make = factory(move |()| {
            let fixture = set_up();
            async { fixture.await.map(BoxSubscriber::new) }
        });
        let fixture = Subscribers { make, element: Arc::new(move |it| element(it.index())) };
        Self { fixture, counted: false, settings: Settings::new("the subscriber") }
    }

    /// Makes each element out of one that the kit counts, to find those that leak (rule R4).
    pub fn counting(mut self, element: impl Fn(Element) -> T + Send + Sync + 'static) -> Self {
        self.fixture.element = Arc::new(element);
        self.counted = true;
        self
    }

    settings_methods!();

    /// Runs the checks. It blocks, and needs no runtime from the caller.
    ///
    /// # Panics
    ///
    /// If one of the kit's environment variables has a value that cannot be used.
    pub fn run(self) -> Report {
        run_suite(
            Suite::Subscriber,
            &self.settings,
            checks::all(Arc::new(self.fixture), self.counted),
        )
    }
}

impl<T: 'static> Subject for Subscribers<T> {
    fn open(&self, harness: &Harness) -> ScriptResult<(BoxSubscriber<Element>, Arc<dyn Owner>)> {
        let (subscriber, owner) = harness.set_up(|| (self.make)(()))?;
        Ok((erased(subscriber, &self.element), owner))
    }
}

impl<T> fmt::Debug for SubscriberTck<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SubscriberTck").field("name", &self.settings.name).finish_non_exhaustive()
    }
}
