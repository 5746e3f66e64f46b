//! The builder, and what its junctions do when a branch is slow, leaves or fails.

use std::time::Duration;

use rs_impl::prelude::*;

use crate::support::{Probe, Status, Tap, failed, in_time, outcome, settle};

type FanOut = fn(&mut Graph) -> (Input<u64>, [Output<u64>; 2]);

const FAN_OUTS: [(&str, FanOut); 4] = [
    ("broadcast", |g| g.broadcast(["a", "b"])),
    ("balance", |g| g.balance(["a", "b"])),
    ("partition", |g| g.partition(["a", "b"], |x| *x as usize % 2)),
    ("unzip", |g| {
        let (input, outputs) = g.unzip_with(|x| (x, x));
        (input, outputs.into())
    }),
];

/// The two branches of a junction, under the test's control.
fn probed(source: BoxSource<u64>, junction: FanOut) -> [Probe<u64>; 2] {
    let [(a, first), (b, second)] = [(); 2].map(|()| Probe::starting_with(|_| {}));
    let graph = Graph::build_once(|g| {
        let (input, [left, right]) = junction(g);
        g.add(source.to(input));
        g.add(left.to(Sink::from_subscriber(first)));
        g.add(right.to(Sink::from_subscriber(second)));
    });
    graph.unwrap().run();
    [a, b]
}

fn fail_at(bad: u64) -> impl Fn(u64) -> Result<u64, &'static str> + Clone {
    move |x| if x >= bad { Err("broken") } else { Ok(x) }
}

#[test]
fn every_open_port_is_named_and_nothing_runs() {
    let (tap, line) = (Tap::default(), line!());
    let graph = Graph::build_once(|g| {
        let (input, [used, _forgotten]) = g.broadcast(["used", "forgotten"]);
        let (mut inputs, output) = g.merge(2);
        g.add(tap.source().to(input));
        g.add(used.to(inputs.remove(0)));
        (output, ())
    });
    let (error, file) = (graph.unwrap_err().to_string(), file!());
    let output = format!("the output `forgotten` of `broadcast` at {file}:{}:", line + 2);
    let input = format!("the input `1` of `merge` at {file}:{}:", line + 3);
    assert!(
        error.contains(&output) && error.contains(&input) && !error.contains("`used`"),
        "{error}"
    );
    assert!(!tap.is_subscribed());
}

#[tokio::test]
async fn graphs_nest_keep_their_values_and_run_many_times() -> Result<(), Error> {
    let counted = Graph::build(|g| {
        let (input, [through, side]) = g.broadcast::<u64, _>(["through", "side"]);
        (input, through, g.add(side.to_mat(Sink::count(), Keep::right)))
    })?;
    let both = Graph::build(move |g| {
        let (input, [even, odd]) = g.partition(["even", "odd"], |x| *x as usize % 2);
        let mut sum = |part: Output<u64>| {
            g.add(
                part.via_mat(counted.clone(), Keep::right)
                    .to_mat(Sink::fold(0, |a, b| a + b), Keep::both),
            )
        };
        (input, ([sum(even), sum(odd)], Mat::ready("label")))
    })?;
    for (n, expected) in [(5, [(3, 6), (2, 4)]), (2, [(1, 0), (1, 1)])] {
        let (parts, label) = Source::from_iter(0..n).run_with(both.clone());
        for ((count, sum), expected) in parts.into_iter().zip(expected) {
            assert_eq!(((count.await?, sum.await?), label), (expected, "label"));
        }
    }
    Ok(())
}

#[test]
fn a_failing_branch_fails_the_other_and_the_source_with_its_cause() {
    for (name, junction) in FAN_OUTS {
        for failing in 0..2 {
            let tap = Tap::default();
            let probes = probed(tap.source(), junction);
            probes[failing].subscription().cancel_with(Error::new("broken"));
            assert_eq!(probes[1 - failing].status(), failed("broken"), "{name}");
            assert_eq!(tap.cause_text().as_deref(), Some("broken"), "{name}");
        }
    }
}

#[test]
fn a_branch_that_cancels_only_leaves() {
    for (name, junction) in FAN_OUTS {
        let tap = Tap::default();
        let [a, b] = probed(tap.source(), junction);
        a.subscription().cancel();
        b.request(9);
        tap.send(0..4);
        assert_eq!(
            b.take(),
            if name == "partition" { vec![1, 3] } else { vec![0, 1, 2, 3] },
            "{name}"
        );
        assert!(!tap.is_cancelled(), "{name}");
        b.subscription().cancel();
        assert_eq!((tap.is_cancelled(), tap.cause_text()), (true, None), "{name}");
    }
}

#[test]
fn a_stalled_branch_holds_up_all_but_a_balance() {
    for (name, junction) in FAN_OUTS {
        let [stalled, eager] = probed(Source::from_iter(0..100).boxed(), junction);
        eager.request(u64::MAX);
        assert_eq!(
            (stalled.take().len(), eager.take().len()),
            (0, if name == "balance" { 100 } else { 0 }),
            "{name}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_failure_at_the_very_last_element_fails_every_result() {
    for (name, junction) in FAN_OUTS {
        for failing in 0..2 {
            let graph = Graph::build(move |g| {
                let (input, mut outputs) = junction(g);
                outputs.rotate_left(failing);
                let [bad, good] = outputs;
                g.add(Source::from_iter(0..2).to(input));
                let bad = g.add(bad.try_map(fail_at(0)).to_mat(Sink::count(), Keep::right));
                [bad, g.add(good.to_mat(Sink::count(), Keep::right))]
            });
            for result in graph.unwrap().run() {
                assert_eq!(in_time(result).await.unwrap_err().to_string(), "broken", "{name}");
            }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_failure_reaches_branches_that_no_junction_ties_to_it_any_more() {
    let second = Duration::from_secs(1);
    let graph = Graph::build(move |g| {
        let (input, [bad, slow]) = g.broadcast(["bad", "slow"]);
        g.add(Source::single(0).to(input));
        [
            g.add(bad.delay(second).try_map(fail_at(0)).to_mat(Sink::count(), Keep::right)),
            g.add(slow.delay(9 * second).to_mat(Sink::count(), Keep::right)),
            g.add(Source::<u64>::never().to_mat(Sink::count(), Keep::right)),
            g.add(
                Source::from_publisher(Source::<u64>::never()).to_mat(Sink::count(), Keep::right),
            ),
        ]
    });
    for result in graph.unwrap().run() {
        assert_eq!(in_time(result).await.unwrap_err().to_string(), "broken");
    }
}

#[tokio::test(start_paused = true)]
async fn a_failure_waits_behind_the_elements_of_a_slow_branch() {
    let graph = Graph::build(|g| {
        let (input, [fast, slow]) = g.broadcast(["fast", "slow"]);
        g.add(Source::from_iter(0..).try_map(fail_at(9)).to(input));
        g.add(fast.to(Sink::ignore()));
        (slow.delay(Duration::from_secs(1)), ())
    });
    assert_eq!(outcome(graph.unwrap()).await, (Vec::from_iter(0..9), failed("broken")));
}

#[test]
fn a_wrong_index_names_the_partition() {
    let [a, b] =
        probed(Source::from_iter(0..9).boxed(), |g| g.partition(["a", "b"], |x| *x as usize));
    [&a, &b].iter().for_each(|probe| probe.request(9));
    let message = "the function of `partition` chose the index 2, which is not below 2";
    assert_eq!((a.take(), b.take(), b.status()), (vec![0], vec![1], failed(message)));
}

#[test]
fn preferences_and_weights_hold_at_any_demand() {
    for demand in [1, 7, 4_000] {
        let take_4000 = |source: BoxSource<u64>| {
            let probe = Probe::on(source);
            (0..4_000_u64.div_ceil(demand)).for_each(|_| probe.request(demand));
            probe.take().into_iter().take(4_000).sum::<u64>()
        };
        let preferred = Graph::build(|g| {
            let (preferred, [other], merged) = g.merge_preferred(["other"]);
            g.add(Source::repeat(0).to(other));
            g.add(Source::repeat(1).to(preferred));
            (merged, ())
        });
        let weighted = Graph::build(|g| {
            let ([heavy, light], merged) = g.merge_prioritized(["heavy", "light"], &[3, 1]);
            g.add(Source::repeat(1).to(heavy));
            g.add(Source::repeat(0).to(light));
            (merged, ())
        });
        assert_eq!(
            [preferred.unwrap().boxed(), weighted.unwrap().boxed()].map(take_4000),
            [4_000, 3_000]
        );
    }
}

#[test]
fn a_wire_tap_keeps_the_latest_and_holds_up_nothing() {
    let (tapped, subscriber) = Probe::starting_with(|_| {});
    let main = Probe::on(Source::from_iter(0..1_000).wire_tap(Sink::from_subscriber(subscriber)));
    main.request(u64::MAX);
    assert_eq!((main.take().len(), main.status()), (1_000, Status::Completed));
    tapped.request(u64::MAX);
    assert_eq!((tapped.take(), tapped.status()), (Vec::from_iter(936..1_000), Status::Completed));
}

#[tokio::test]
async fn a_wire_tap_that_keeps_up_misses_nothing() {
    let tapped = Source::from_iter(0..50_000).wire_tap_mat(Sink::count(), Keep::right);
    assert_eq!(tapped.to(Sink::ignore()).run().await.unwrap(), 50_000);
}

#[tokio::test(start_paused = true)]
async fn a_sink_on_the_side_ends_with_the_stream() -> Result<(), Error> {
    let endless = || Source::from_iter(0_u64..);
    let seen = endless().also_to_mat(Sink::count(), Keep::right).take(3).to(Sink::ignore()).run();
    assert_eq!(in_time(seen).await?, 3);
    assert_eq!(outcome(endless().also_to(Sink::first())).await, (vec![0], Status::Completed));
    assert_eq!(outcome(endless().divert_to(Sink::first(), |x| *x == 2)).await.1, Status::Completed);
    let failing = Flow::new().try_map(fail_at(2)).to(Sink::ignore());
    assert_eq!(outcome(Source::from_iter(0..3).also_to(failing)).await.1, failed("broken"));
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_materializer_drains_or_aborts_a_graph() {
    let graph = Graph::build(|g| {
        let (input, [now, later]) = g.broadcast(["now", "later"]);
        let count = g
            .add(now.merge(later.delay(Duration::from_secs(1))).to_mat(Sink::count(), Keep::right));
        (g.add(Source::queue(4, Overflow::Backpressure).to(input)), count)
    });
    for (aborts, expected) in [(false, Ok(6)), (true, Err(ErrorKind::Aborted))] {
        let materializer = Materializer::new();
        let (queue, count) = materializer.run(graph.clone().unwrap());
        (0..3_u8).for_each(|x| queue.try_offer(x).unwrap());
        settle().await;
        if aborts {
            in_time(materializer.abort()).await
        } else {
            in_time(materializer.shutdown()).await
        }
        assert_eq!(count.await.map_err(|error| error.kind()), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_stream_waits_for_a_sink_whose_result_nobody_has() {
    let minute = Duration::from_secs(60);
    let late = |bad| Flow::new().delay(minute).try_map(fail_at(bad)).to(Sink::ignore());
    for (bad, status) in [(0, failed("broken")), (9, Status::Completed)] {
        let (start, source) = (tokio::time::Instant::now(), Source::single(1));
        assert_eq!(outcome(source.clone().also_to(late(bad))).await, (vec![1], status.clone()));
        assert_eq!(outcome(source.divert_to(late(bad), |_| true)).await, (vec![], status));
        assert!(start.elapsed() >= 2 * minute);
    }
    let unwritable = Source::single("text").also_to(Sink::file("no/such/folder"));
    assert!(unwritable.run_with(Sink::count()).await.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_buffer_of_the_difference_lets_one_branch_get_ahead() {
    for lead in [1, 2, 5, 200] {
        let flow = Flow::<u64>::new;
        let skipping = (flow().skip(lead as u64).boxed(), 1_000 - lead);
        for (ahead, count) in [skipping, (flow().grouped(lead).map_concat(|it| it).boxed(), 1_000)]
        {
            let pairs = Graph::build_once(|g| {
                let (input, [waits, leads]) = g.broadcast(["waits", "leads"]);
                (input, waits.buffer(lead, Overflow::Backpressure).zip(leads.via(ahead)), ())
            });
            assert_eq!(
                outcome(Source::from_iter(0..1_000).via(pairs.unwrap())).await.0.len(),
                count
            );
        }
    }
}

#[tokio::test(start_paused = true)]
async fn one_branch_before_a_zip_may_get_ahead_of_the_other() {
    let flow = Flow::<u64>::new;
    let branches = [
        (flow().scan(0, |sum, x| sum + x).boxed(), 500),
        (flow().prepend(Source::from_iter(0..60)).boxed(), 500),
        (flow().skip(60).boxed(), 440),
        (flow().sliding(60, 1).map(|window| window[0]).boxed(), 441),
        (flow().grouped(60).map_concat(|group| group).boxed(), 500),
    ];
    for (branch, pairs) in branches {
        let diamond = Graph::build_once(|g| {
            let (input, [changed, plain]) = g.broadcast(["changed", "plain"]);
            (input, changed.via(branch).zip(plain), ())
        });
        let count = Source::from_iter(0..500).via(diamond.unwrap()).run_with(Sink::count());
        assert_eq!(in_time(count).await.unwrap(), pairs);
    }
}
