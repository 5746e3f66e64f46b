//! Fifty operators in one type, with the compiler's default limits. If the types' names double at
//! each operator, these tests take gigabytes to build.

use std::time::Duration;

use rs_impl::prelude::*;

/// Appends the operators to the blueprint, once for each `*`.
macro_rules! repeat {
    ($blueprint:expr, [], $($operators:tt)*) => { $blueprint };
    ($blueprint:expr, [* $($more:tt)*], $($operators:tt)*) => {
        repeat!($blueprint $($operators)*, [$($more)*], $($operators)*)
    };
}

/// Every inline operator, three times over.
macro_rules! fifty_inline {
    ($blueprint:expr) => {
        repeat!($blueprint, [* * *],
            .map(|x| x + 1)
            .try_map(Ok::<u64, Error>)
            .inspect(|_| {})
            .enumerate()
            .filter_map(|(index, x)| (index != 7).then_some(x))
            .filter(|x| x % 100 != 0)
            .take(1_000)
            .take_while(|&x| x < 900)
            .skip(1)
            .skip_while(|&x| x < 5)
            .skip_within(Duration::ZERO)
            .limit(1_000)
            .dedup()
            .log("chain")
            .map_error(|error| error)
            .via(KillSwitch::single())
            .watch_termination(Keep::none))
    };
}

fn expected() -> Vec<u64> {
    (0..3).fold(Vec::from_iter(0..2_000), |mut items, _| {
        items.remove(7);
        let items = items.into_iter().map(|x| x + 1).filter(|x| x % 100 != 0);
        items.take_while(|&x| x < 900).skip(1).skip_while(|&x| x < 5).collect()
    })
}

#[tokio::test]
async fn fifty_inline_operators_on_a_source() {
    let source = fifty_inline!(Source::from_iter(0..2_000_u64));
    assert_eq!(source.run_collect::<Vec<_>>().await.unwrap(), expected());
}

#[tokio::test]
async fn fifty_inline_operators_on_a_flow() {
    let source = Source::from_iter(0..2_000).via(fifty_inline!(Flow::<u64>::new()));
    assert_eq!(source.run_collect::<Vec<_>>().await.unwrap(), expected());
}

#[tokio::test]
async fn fifty_operators_of_every_kind() {
    let source = repeat!(Source::from_iter(0..100_u64), [* * * * * * * * * *],
        .async_boundary(4)
        .map_async(2, |x| async move { x + 1 })
        .grouped_within(3, Duration::from_secs(1))
        .flat_map_merge(1, Source::from_iter)
        .filter(|_| true));
    assert_eq!(source.run_collect::<Vec<_>>().await.unwrap(), Vec::from_iter(10..110));
}

#[tokio::test]
async fn twenty_five_operators_with_arbiters() {
    let source = repeat!(Source::from_iter(0..100_u64), [* * * * *],
        .grouped(3)
        .map_concat(|group| group)
        .recover(|_| None)
        .concat(Source::single(0))
        .flat_map_concat(Source::single));
    assert_eq!(
        source.run_collect::<Vec<_>>().await.unwrap(),
        Vec::from_iter((0..100).chain([0; 5]))
    );
}
