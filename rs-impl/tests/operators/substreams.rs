//! Substreams that are read late, in part or not at all.

use std::{collections::BTreeMap, convert::identity, time::Duration};

use rs_impl::prelude::*;
use tokio::time::Instant;

use crate::support::{Probe, Status, Tap, failed, in_time, one_thread, outcome, two_threads};

type Divide = fn(BoxSource<u64>) -> BoxSource<Substream<u64>>;

/// Each makes one substream of the whole.
const WHOLE: [(&str, Divide); 4] = [
    ("group_by", |source| source.group_by(1, |_| ()).map(|it| it.1).boxed()),
    ("split_when", |source| source.split_when(|_| false).boxed()),
    ("split_after", |source| source.split_after(|_| false).boxed()),
    ("prefix_and_tail", |source| source.prefix_and_tail(0).map(|it| it.1).boxed()),
];

fn gathered(part: Substream<u64>) -> impl Publisher<Item = Vec<u64>> {
    part.fold(Vec::new(), |mut all, x| {
        all.push(x);
        all
    })
}

#[test]
fn groups_and_parts_are_those_of_a_slice() {
    for runtime in [one_thread(), two_threads()] {
        for (length, modulus) in [(0, 1), (1, 1), (9, 1), (9, 4), (5_000, 3), (5_000, 700)] {
            let numbers = Vec::from_iter((0..length).map(|x: u64| x * x / 3));
            let source = Source::from_iter(numbers.clone()).async_boundary(50);
            let (key, cuts) =
                (move |x: &u64| x % modulus, move |x: &u64| x.is_multiple_of(modulus));
            let mut groups = BTreeMap::<_, Vec<_>>::new();
            numbers.iter().for_each(|x| groups.entry(key(x)).or_default().push(*x));

            runtime.block_on(async {
                let grouped = source.clone().group_by(modulus as usize, key);
                let mut seen = outcome(grouped.merge_substreams(|it| gathered(it.1))).await.0;
                seen.sort_by_key(|group| key(&group[0]));
                assert_eq!(seen, Vec::from_iter(groups.into_values()));
                let before =
                    outcome(source.clone().split_when(cuts).concat_substreams(gathered)).await.0;
                assert_eq!(before, Vec::from_iter(numbers.chunk_by(|_, next| !cuts(next))));
                let after = outcome(source.split_after(cuts).flat_map_concat(gathered)).await.0;
                assert_eq!(after, Vec::from_iter(numbers.split_inclusive(cuts)));
            });
        }
    }
}

#[tokio::test]
async fn a_prefix_may_be_short_and_a_tail_empty() -> Result<(), Error> {
    for (length, size) in [(0, 0), (0, 2), (1, 2), (2, 2), (500, 2), (500, 0), (3, usize::MAX)] {
        let (prefix, tail) =
            Source::from_iter(0..length).prefix_and_tail(size).run_with(Sink::first()).await?;
        assert_eq!(prefix, Vec::from_iter(0..size.min(length)));
        assert_eq!(outcome(tail).await, (Vec::from_iter(size..length), Status::Completed));
    }
    let short = Source::single(1).concat(Source::failed("no")).prefix_and_tail(2);
    assert_eq!(outcome(short.map(|it| it.0)).await, (vec![], failed("no")));
    let heads = Source::from_iter(0..).prefix_and_tail(2).map(|it| it.0);
    assert_eq!(outcome(heads).await, (vec![vec![0, 1]], Status::Completed));
    Ok(())
}

#[tokio::test]
async fn too_many_keys_name_the_limit() {
    let tap = Tap::default();
    let probe = Probe::on(tap.source().group_by(3, |x| *x).merge_substreams(|it| it.1));
    probe.request(9);
    tap.send(0..4);
    assert_eq!(
        (probe.take(), probe.status().kind()),
        (vec![0, 1, 2], Some(ErrorKind::LimitExceeded))
    );
    assert_eq!(tap.cause_text().unwrap(), "`group_by` has met more keys than its `max_keys` of 3");
}

#[tokio::test(start_paused = true)]
async fn a_substream_that_is_held_unread_times_out() {
    for (name, divide) in WHOLE {
        let (tap, start) = (Tap::default(), Instant::now());
        let parts = divide(tap.source()).substream_timeout(Duration::from_secs(9));
        let part = parts.run_with(Sink::first());
        tap.send(0..100);
        let part = part.await.unwrap();
        tokio::time::sleep_until(start + Duration::from_secs(8)).await;
        assert!(!tap.is_cancelled(), "{name}");
        tokio::time::sleep_until(start + Duration::from_secs(10)).await;
        let cause = tap.cause_text().unwrap();
        assert!(cause.contains(&format!("`{name}` in 9s, the `substream_timeout`")), "{cause}");
        let (seen, status) = outcome(part).await;
        assert_eq!((seen.len(), status.kind()), (64, Some(ErrorKind::TimedOut)), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn more_groups_than_the_breadth_of_a_merge_is_an_error() {
    for keys in [3, 500] {
        let groups = Source::from_iter(0..100_000).group_by(500, move |x| x % keys);
        let narrow = outcome(groups.clone().flat_map_merge(2, |it| it.1)).await.1;
        let in_a_row = outcome(groups.concat_substreams(|it| it.1)).await.1;
        assert_eq!([narrow.kind(), in_a_row.kind()], [Some(ErrorKind::Stalled); 2]);
    }
    let small = Source::from_iter(0..6).group_by(2, |x| x % 2).concat_substreams(|it| it.1);
    assert_eq!(outcome(small).await, (vec![0, 2, 4, 1, 3, 5], Status::Completed));
}

#[tokio::test(start_paused = true)]
async fn slow_readers_are_not_mistaken_for_none() {
    let minute = Duration::from_secs(60);
    let parts = Source::from_iter(0..600).split_when(|x| x % 200 == 0);
    let slow = parts.concat_substreams(move |part| {
        part.initial_delay(minute).fold(0, |n, _| n + 1).delay(minute)
    });
    assert_eq!(slow.run_collect::<Vec<_>>().await.unwrap(), [200; 3]);
    let paused = Source::from_iter(0..600).group_by(2, |x| x % 2).initial_delay(minute);
    assert_eq!(outcome(paused.merge_substreams(|it| it.1)).await.0.len(), 600);
}

#[tokio::test]
async fn a_substream_that_is_dropped_unread_fails_the_stream() {
    for (name, divide) in &WHOLE[..3] {
        for length in [1, 1_000] {
            let dropped = divide(Source::from_iter(0..length).boxed()).run_with(Sink::ignore());
            assert!(dropped.await.unwrap_err().to_string().contains("dropped unread"), "{name}");
            let discarded =
                divide(Source::from_iter(0..length).boxed()).merge_substreams(|it| it.take(0));
            assert_eq!(outcome(discarded).await, (vec![], Status::Completed), "{name}");
        }
    }
}

#[tokio::test]
async fn substreams_outlive_their_stream_and_the_last_cancels_upstream() {
    for (name, divide) in WHOLE {
        for cause in [None, Some("broken")] {
            let tap = Tap::default();
            let part = divide(tap.source()).run_with(Sink::first());
            tap.send([0]);
            let probe = Probe::on(in_time(part).await.unwrap());
            probe.request(9);
            tap.send([1]);
            assert_eq!((probe.take(), tap.is_cancelled()), (vec![0, 1], false), "{name}");
            let subscription = probe.subscription();
            cause.map_or_else(
                || subscription.cancel(),
                |it| subscription.cancel_with(Error::new(it)),
            );
            assert_eq!((tap.is_cancelled(), tap.cause_text().as_deref()), (true, cause), "{name}");
        }
    }
}

#[tokio::test]
async fn a_failure_follows_the_elements_into_the_substream() {
    for (name, divide) in WHOLE {
        let source = Source::from_iter(0..200).concat(Source::failed("no")).boxed();
        let seen = outcome(divide(source).concat_substreams(identity)).await;
        assert_eq!(seen, (Vec::from_iter(0..200), failed("no")), "{name}");
    }
}

#[tokio::test]
async fn a_cancelled_substream_holds_up_no_other() {
    let firsts =
        Source::from_iter(0..1_000).group_by(3, |x| x % 3).merge_substreams(|it| it.1.take(1));
    assert_eq!(outcome(firsts).await, (vec![0, 1, 2], Status::Completed));
    let firsts =
        Source::from_iter(0..1_000).split_when(|x| x % 400 == 0).concat_substreams(|it| it.take(1));
    assert_eq!(outcome(firsts).await, (vec![0, 400, 800], Status::Completed));
}
