//! Random streams through random chains of bridges.

use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngAlgorithm, TestRng, TestRunner},
};
use rs_impl::prelude::*;
use rs_tck::Element;

use crate::{Snag, eventually, one_thread, outcome, then_a_snag, trips, two_threads};

#[test]
fn elements_and_the_type_of_a_failure_survive_any_chain() {
    let trips = trips::all();
    for runtime in [one_thread(), two_threads()] {
        let numbers = prop_oneof![vec(any::<u64>(), 0..4), vec(any::<u64>(), 0..600)];
        let cases = (numbers, any::<bool>(), vec(0..trips.len(), 1..5));
        let config = Config { cases: 150, failure_persistence: None, ..Config::default() };
        let mut runner =
            TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
        let result = runner.run(&cases, |(numbers, fails, chain)| {
            let elements = Vec::from_iter(numbers.into_iter().map(Element::new));
            let (seen, failure) = runtime.block_on(async {
                let source = if fails {
                    then_a_snag(elements.clone())
                } else {
                    Source::from_iter(elements.clone()).boxed()
                };
                let seen = outcome(
                    chain.iter().fold(source, |source, &trip| (trips[trip].there_and_back)(source)),
                )
                .await;
                eventually(|| runtime.metrics().num_alive_tasks() == 0).await;
                seen
            });
            prop_assert_eq!(seen, elements);
            prop_assert_eq!(
                failure.map(|it| it.downcast_ref::<Snag>().is_some()),
                fails.then_some(true)
            );
            Ok(())
        });
        result.unwrap_or_else(|failure| panic!("{failure}"));
    }
}

#[tokio::test]
async fn a_failure_keeps_its_kind() {
    for trip in trips::all() {
        let failed = Source::failed(Error::with_kind(ErrorKind::TimedOut, Snag)).boxed();
        let failure = outcome((trip.there_and_back)(failed)).await.1.unwrap();
        assert_eq!(failure.kind(), ErrorKind::TimedOut, "{}", trip.name);
    }
}

#[test]
fn a_runtime_that_shuts_down_is_no_completion() {
    for trip in trips::all().into_iter().filter(|trip| trip.name != "iterator") {
        let runtime = one_thread();
        let endless = Source::<Element>::never().async_boundary(1).boxed();
        let result = runtime.block_on(async {
            let result = (trip.there_and_back)(endless).run_with(Sink::ignore());
            tokio::task::yield_now().await;
            (result,)
        });
        drop(runtime);
        assert!(futures::executor::block_on(result.0).is_err(), "{}", trip.name);
    }
}
