//! What a user tells the kit about a publisher.

use std::{fmt, future::ready, sync::Arc};

use rs_api::Publisher;

use super::{
    Case, Ending, Expectation, Profile, Sharing, Step, Stream, Subject,
    at_hand::{self, AtHand},
    checks, expectation, subscribe_fn,
};
use crate::{
    Elements, Fixture, Report,
    fixture::{Factory, factory},
    harness::{Harness, ScriptResult, run_suite},
    oracle::Scenario,
    report::Suite,
    settings::{Settings, settings_methods},
};

/// Checks a [`Publisher`] and its subscriptions.
///
/// ```
/// use rs_tck::PublisherTck;
/// # mod count { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/../rs-api/samples/count.rs")); }
/// # use count::Count;
///
/// let report = PublisherTck::new(Count).expecting(|index| index).run();
/// assert!(report.is_conformant(), "{report}");
/// ```
#[must_use = "nothing is checked until `run` is called"]
pub struct PublisherTck<P: Publisher> {
    fixture: Publishers<P>,
    settings: Settings,
}

struct Publishers<P: Publisher> {
    profile: Profile,
    plain: Factory<Elements, P>,
    failing: Option<Other<P::Item>>,
    stalling: Option<Other<P::Item>>,
    expectation: Option<Expectation<P::Item>>,
    clone: Option<fn(&P) -> P>,
}

/// A publisher that fails or stalls, which may be of another type.
type Other<T> = Factory<(Elements, Option<Expectation<T>>), super::Subscribe>;

fn other<Q: Publisher + 'static, F: Future<Output = Fixture<Q>> + 'static>(
    set_up: impl Fn(Elements) -> F + Send + Sync + 'static,
) -> Other<Q::Item> {
    factory(move |(elements, expectation)| {
        let fixture = set_up(elements);
        async { fixture.await.map(|publisher| subscribe_fn(publisher, expectation)) }
    })
}

impl<P: Publisher + 'static> PublisherTck<P> {
    /// `make(n)` gives a publisher of exactly `n` elements, which then completes. It is called many
    /// times, from several threads, inside a Tokio runtime, with `n` up to about a million.
    pub fn new(make: impl Fn(u64) -> P + Send + Sync + 'static) -> Self {
        Self::with_setup(move |n| ready(Fixture::new(make(n))))
    }

    /// As [`new`](Self::new), with an asynchronous set-up and perhaps a tear-down.
    pub fn with_setup<F>(set_up: impl Fn(u64) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Fixture<P>> + 'static,
    {
        Self::of(factory(move |elements: Elements| set_up(elements.length())))
    }

    /// As [`new`](Self::new), for a publisher that can be made from an iterator. The kit counts
    /// these elements, and so finds those that are kept after the end (rules 1.6 and R4).
    pub fn counting(make: impl Fn(Elements) -> P + Send + Sync + 'static) -> Self {
        let mut tck = Self::of(factory(move |elements| ready(Fixture::new(make(elements)))));
        tck.fixture.profile.counts_elements = true;
        tck
    }

    fn of(plain: Factory<Elements, P>) -> Self {
        let profile = Profile::default();
        let fixture = Publishers {
            profile,
            plain,
            failing: None,
            stalling: None,
            expectation: None,
            clone: None,
        };
        Self { fixture, settings: Settings::new("the publisher") }
    }

    /// `make(n)` gives a publisher that fails after `n` elements. It may drop some of them.
    pub fn failing<Q>(self, make: impl Fn(u64) -> Q + Send + Sync + 'static) -> Self
    where
        Q: Publisher<Item = P::Item> + 'static,
    {
        self.failing_with_setup(move |n| ready(Fixture::new(make(n))))
    }

    /// As [`failing`](Self::failing), with an asynchronous set-up and perhaps a tear-down.
    pub fn failing_with_setup<Q, F>(self, set_up: impl Fn(u64) -> F + Send + Sync + 'static) -> Self
    where
        Q: Publisher<Item = P::Item> + 'static,
        F: Future<Output = Fixture<Q>> + 'static,
    {
        self.failing_of(move |elements| set_up(elements.length()))
    }

    /// As [`failing`](Self::failing), from elements that the kit [counts](Self::counting).
    pub fn failing_counting<Q>(self, make: impl Fn(Elements) -> Q + Send + Sync + 'static) -> Self
    where
        Q: Publisher<Item = P::Item> + 'static,
    {
        self.failing_of(move |elements| ready(Fixture::new(make(elements))))
    }

    fn failing_of<Q, F>(mut self, set_up: impl Fn(Elements) -> F + Send + Sync + 'static) -> Self
    where
        Q: Publisher<Item = P::Item> + 'static,
        F: Future<Output = Fixture<Q>> + 'static,
    {
        self.fixture.failing = Some(other(set_up));
        self.fixture.profile.can_fail = true;
        self
    }

    /// `make(n)` gives a publisher that emits `n` elements and then waits for ever, as for a server
    /// that does not answer. The kit then finds one that does not hear a cancel while it waits.
    pub fn stalling<Q>(mut self, make: impl Fn(u64) -> Q + Send + Sync + 'static) -> Self
    where
        Q: Publisher<Item = P::Item> + 'static,
    {
        self.fixture.stalling =
            Some(other(move |elements| ready(Fixture::new(make(elements.length())))));
        self.fixture.profile.can_stall = true;
        self
    }

    /// Says what the element at each index, from 0, must be. The kit then finds elements that are
    /// lost, repeated or out of order (rule R4).
    pub fn expecting(mut self, element: impl Fn(u64) -> P::Item + Send + Sync + 'static) -> Self
    where
        P::Item: PartialEq + fmt::Debug,
    {
        self.fixture.expectation = Some(expectation(element));
        self.fixture.profile.knows_elements = true;
        self
    }

    /// Never asks the factory for more than `length` elements.
    pub fn max_len(mut self, length: u64) -> Self {
        self.fixture.profile.lengths = 0..=length;
        self
    }

    /// Says that every stream has exactly `length` elements.
    pub fn fixed_len(mut self, length: u64) -> Self {
        self.fixture.profile.lengths = length..=length;
        self
    }

    /// Says that every stream ends in a failure, after its elements.
    pub fn always_fails(mut self) -> Self {
        self.fixture.profile.can_fail = true;
        self.ending(Ending::Fails)
    }

    /// Says that the streams never end. The kit cancels each after the `n` that it gave the factory.
    pub fn endless(self) -> Self {
        self.ending(Ending::Never)
    }

    /// Says that the streams never end and keep their own pace, as ticks or a broadcast do. One may
    /// fail when its subscriber falls behind. The kit takes at most 32 elements of each.
    pub fn hot(self) -> Self {
        self.ending(Ending::Hot)
    }

    fn ending(mut self, ending: Ending) -> Self {
        self.fixture.profile.ending = ending;
        self
    }

    /// Says that each clone of a publisher gives its subscriber a whole stream of its own.
    pub fn unicast(self) -> Self
    where
        P: Clone,
    {
        self.shared(Sharing::Unicast)
    }

    /// Says that the clones of a publisher share one stream, which may wait for its slowest
    /// subscriber. Those that join before anyone has requested get all of it.
    pub fn multicast(self) -> Self
    where
        P: Clone,
    {
        self.shared(Sharing::Multicast)
    }

    /// Says that the clones of a publisher serve one subscriber, and refuse others with `on_error`.
    pub fn first_only(self) -> Self
    where
        P: Clone,
    {
        self.shared(Sharing::FirstOnly)
    }

    fn shared(mut self, sharing: Sharing) -> Self
    where
        P: Clone,
    {
        self.fixture.profile.sharing = Some(sharing);
        self.fixture.clone = Some(P::clone);
        self
    }

    settings_methods!();

    /// Runs the checks. It blocks, and needs no runtime from the caller.
    ///
    /// # Panics
    ///
    /// If one of the kit's environment variables has a value that cannot be used.
    pub fn run(self) -> Report {
        let fixture = Arc::new(self.fixture);
        let mut checks = checks::all(fixture.clone());
        checks.extend(P::IS_AT_HAND.then(|| at_hand::check(fixture)));
        run_suite(Suite::Publisher, &self.settings, checks)
    }

    /// Runs one schedule against a stream of `length` elements, as a failure's snippet does.
    pub fn replay(self, length: u64, steps: &[Step]) -> Report {
        let check =
            checks::replay(Arc::new(self.fixture), Case::new(length, steps.iter().copied()));
        run_suite(Suite::Publisher, &self.settings.for_replay(), vec![check])
    }
}

impl<P: Publisher + 'static> Subject for Publishers<P> {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    fn open(&self, harness: &Harness, case: &Case, subscribers: usize) -> ScriptResult<Stream> {
        let (elements, leaks) = Elements::new(case.length, &harness.recorder);
        let (length, expectation) = (Some(case.length), self.expectation.clone());
        let failing = self.failing.as_ref().filter(|_| case.has(Step::Failing));
        let stalling = self.stalling.as_ref().filter(|_| case.has(Step::Stalling));
        // One that stalls may give up, with a time-out of its own.
        let stalls = Scenario { answers: false, ..Scenario::fails(length) };
        let (scenario, subscribe_fns) =
            match failing.zip(Some(Scenario::fails(length))).or(stalling.zip(Some(stalls))) {
                Some((make, scenario)) => {
                    (scenario, vec![harness.set_up_unowned(|| make((elements, expectation)))?])
                }
                None => {
                    let publisher = harness.set_up_unowned(|| (self.plain)(elements))?;
                    let clones = (1..subscribers).filter_map(|_| Some(self.clone?(&publisher)));
                    let publishers = clones.collect::<Vec<_>>().into_iter().chain([publisher]);
                    let scenario = match self.profile.ending {
                        Ending::Completes => Scenario::completes(length),
                        Ending::Fails => Scenario::fails(length),
                        Ending::Never => Scenario::ENDLESS,
                        Ending::Hot => Scenario::fails(None),
                    };
                    (scenario, publishers.map(|it| subscribe_fn(it, expectation.clone())).collect())
                }
            };
        Ok(Stream { scenario, leaks: Some(leaks), subscribe_fns, final_check: None })
    }
}

impl<P: Publisher + 'static> AtHand for Publishers<P> {
    fn steps(&self, harness: &Harness, elements: Elements) -> ScriptResult<at_hand::Steps> {
        let publisher = harness.set_up_unowned(|| (self.plain)(elements))?;
        let (expectation, mut indices) = (self.expectation.clone(), 0..);
        let mut compare = move |item| expectation.as_ref()?(indices.next()?, item);
        let steps = at_hand::call(harness, || publisher.into_steps())?;
        Ok(Box::new(steps.map(move |step| step.map(|item| item.map(&mut compare)))))
    }
}

impl<P: Publisher> fmt::Debug for PublisherTck<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PublisherTck").field("name", &self.settings.name).finish_non_exhaustive()
    }
}
