//! What a user tells the kit about a processor.

use std::{fmt, future::ready, sync::Arc};

use rs_api::Processor;

use super::{
    checks,
    halves::{Claims, Halves},
};
use crate::{
    Element, Fixture, Report, Step,
    fixture::{Factory, factory},
    harness::{ANY_BUFFER, Harness, run_suite},
    publisher::{self, Case, Expectation, Profile, expectation, subscribe_fn},
    report::Suite,
    settings::{Settings, settings_methods},
    subscriber::{MakeElement, erased},
};

/// Checks a [`Processor`] of `T`: its output as a publisher, its input as a subscriber, and what
/// must cross between them.
///
/// Unless told otherwise, the kit lets it transform, drop, multiply and hold elements, and recover
/// from a failure. Each claim that the fixture makes lets the kit find more.
#[must_use = "nothing is checked until `run` is called"]
pub struct ProcessorTck<T, P: Processor<T>> {
    make: Factory<(), P>,
    element: MakeElement<T>,
    expectation: Option<Expectation<P::Item>>,
    profile: Profile,
    claims: Claims,
    settings: Settings,
}

impl<T: 'static, P: Processor<T, Output: 'static> + 'static> ProcessorTck<T, P> {
    /// `make` gives a fresh processor, and `element` the input at an index, from 0. Both are called
    /// many times, from several threads, inside a Tokio runtime.
    pub fn new(
        make: impl Fn() -> P + Send + Sync + 'static,
        element: impl Fn(u64) -> T + Send + Sync + 'static,
    ) -> Self {
        Self::with_setup(move || ready(Fixture::new(make())), element)
    }

    /// As [`new`](Self::new), with an asynchronous set-up and perhaps a tear-down.
    pub fn with_setup<F: Future<Output = Fixture<P>> + 'static>(
        set_up: impl Fn() -> F + Send + Sync + 'static,
        element: impl Fn(u64) -> T + Send + Sync + 'static,
    ) -> Self {
        Self {
            make: factory(move |()| set_up()),
            element: Arc::new(move |it| element(it.index())),
            expectation: None,
            profile: Profile { can_fail: true, is_processor: true, ..Profile::default() },
            claims: Claims {
                outputs: None,
                may_fail: false,
                may_recover: true,
                max_read_ahead: ANY_BUFFER,
            },
            settings: Settings::new("the processor"),
        }
    }

    /// Makes each input out of an element that the kit counts, to find those that leak (rule R4).
    pub fn counting(mut self, element: impl Fn(Element) -> T + Send + Sync + 'static) -> Self {
        self.element = Arc::new(element);
        self.profile.counts_elements = true;
        self
    }

    /// Says how many elements come out when `n` go in and the input completes.
    pub fn outputs(mut self, count: impl Fn(u64) -> u64 + Send + Sync + 'static) -> Self {
        self.claims.outputs = Some(Arc::new(count));
        self
    }

    /// Says what the output at each index, from 0, must be.
    pub fn expecting(mut self, element: impl Fn(u64) -> P::Item + Send + Sync + 'static) -> Self
    where
        P::Item: PartialEq + fmt::Debug,
    {
        self.expectation = Some(expectation(element));
        self.profile.knows_elements = true;
        self
    }

    /// Says that every element is passed on, unchanged and in order.
    pub fn identity(self) -> Self
    where
        P: Processor<T, Item = T>,
        T: PartialEq + fmt::Debug + Send,
    {
        let element = self.element.clone();
        self.outputs(|n| n).expecting(move |index| element(Element::new(index)))
    }

    /// Says that a failure of the input always ends the output with a failure. Without this, the
    /// kit must take a completion for a recovery (rule 4.2).
    pub fn never_recovers(mut self) -> Self {
        self.claims.may_recover = false;
        self
    }

    /// Says that it may fail by itself, as a time-out or a buffer that overflows does.
    pub fn may_fail(mut self) -> Self {
        self.claims.may_fail = true;
        self
    }

    /// Sets how many elements it may hold that nobody has requested. The default is 70,000.
    pub fn max_read_ahead(mut self, elements: u64) -> Self {
        self.claims.max_read_ahead = elements;
        self
    }

    settings_methods!();

    /// Runs the checks. It blocks, and needs no runtime from the caller.
    ///
    /// # Panics
    ///
    /// If one of the kit's environment variables has a value that cannot be used.
    pub fn run(self) -> Report {
        let (halves, settings) = self.into_parts();
        run_suite(Suite::Processor, &settings, checks::all(halves))
    }

    /// Runs one schedule with an input of `length` elements, as a failure's snippet does.
    pub fn replay(self, length: u64, steps: &[Step]) -> Report {
        let (halves, settings) = self.into_parts();
        let case = Case::new(length, steps.iter().copied());
        let check = publisher::checks::replay(Arc::new(halves), case);
        run_suite(Suite::Processor, &settings.for_replay(), vec![check])
    }

    fn into_parts(self) -> (Halves, Settings) {
        let Self { make, element, expectation, profile, claims, settings } = self;
        let split = Box::new(move |harness: &Harness| {
            let fixture = || {
                let processor = make(());
                Box::pin(async { processor.await.map(P::split) }) as _
            };
            let (input, output) = harness.set_up_unowned(fixture)?;
            Ok((erased(input, &element), subscribe_fn(output, expectation.clone())))
        });
        (Halves { split, profile, claims }, settings)
    }
}

impl<T, P: Processor<T>> fmt::Debug for ProcessorTck<T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProcessorTck").field("name", &self.settings.name).finish_non_exhaustive()
    }
}
