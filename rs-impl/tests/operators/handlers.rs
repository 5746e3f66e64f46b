//! An error goes to the nearest handler downstream of it, and fails a graph only at a sink.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use rs_impl::prelude::*;

use crate::support::{Log, Probe, Status, Tap, failed, in_time, outcome, settle};

const SECOND: Duration = Duration::from_secs(1);

type Branch = BoxCloneFlow<u64, u64>;
type Collected = Completion<Vec<u64>>;

fn flow() -> Flow<u64> {
    Flow::new()
}

fn fail_from(bad: u64) -> Branch {
    flow().try_map(move |x| if x >= bad { Err("broken") } else { Ok(x) }).boxed_clone()
}

/// Of all its runs, only the first to see a 1 fails.
fn flaky() -> Branch {
    let has_failed = Arc::new(AtomicBool::new(false));
    let check =
        move |x| if x == 1 && !has_failed.swap(true, Relaxed) { Err("once") } else { Ok(x) };
    flow().try_map(check).boxed_clone()
}

fn backoff() -> Backoff {
    Backoff::new(SECOND, SECOND).max_restarts(1)
}

fn resume(_: &Error) -> Directive {
    Directive::Resume
}

fn three() -> BoxCloneSource<u64> {
    Source::from_iter(0..3).boxed_clone()
}

/// `inner` as the inner stream of each operator that has one, and then a 100.
fn nestings(inner: impl Fn() -> BoxCloneSource<u64>) -> [(&'static str, BoxSource<u64>); 4] {
    let one = || Source::single(inner());
    let as_a_group = one().group_by(1, |_| ());
    [
        ("flat_map_concat", one().flat_map_concat(|it| it).boxed()),
        ("flat_map_merge", one().flat_map_merge(2, |it| it).boxed()),
        ("switch_map", one().switch_map(|it| it).boxed()),
        ("substream", as_a_group.merge_substreams(|it| it.1.flat_map_concat(|it| it)).boxed()),
    ]
    .map(|(name, source)| (name, source.concat(Source::single(100)).supervised(resume).boxed()))
}

async fn assert_nested(inner: impl Fn() -> BoxCloneSource<u64>, expected: &[u64]) {
    for (name, source) in nestings(inner) {
        assert_eq!(
            outcome(source).await,
            ([expected, &[100]].concat(), Status::Completed),
            "{name}"
        );
    }
}

fn restarted_source(run: Branch) -> BoxCloneSource<u64> {
    Source::restart(backoff(), move || three().via(run.clone())).boxed_clone()
}

fn restarted_flow(run: Branch) -> BoxCloneSource<u64> {
    three().via(Flow::restart(backoff(), move || run.clone())).boxed_clone()
}

#[tokio::test(start_paused = true)]
async fn the_handler_of_an_inner_stream_comes_before_an_outer_decider() {
    let (inner, nine) = (|| three().via(flaky()), || Some(Source::single(9)));
    assert_nested(|| inner().retry(1).boxed_clone(), &[0, 0, 1, 2]).await;
    assert_nested(|| inner().recover(|_| Some(9)).boxed_clone(), &[0, 9]).await;
    assert_nested(|| inner().recover_with(1, move |_| nine()).boxed_clone(), &[0, 9]).await;
    assert_nested(|| restarted_source(flaky()), &[0, 0, 1, 2]).await;

    let far = || flow().async_boundary(2).recover(|_| Some(9)).named("far").boxed_clone();
    assert_nested(|| inner().via(far()).boxed_clone(), &[0, 9]).await;
    let deep = || Source::single(inner().boxed_clone()).flat_map_concat(|it| it);
    assert_nested(|| deep().recover(|_| Some(9)).boxed_clone(), &[0, 9]).await;
}

#[tokio::test(start_paused = true)]
async fn a_restart_comes_before_a_decider_around_it() {
    let source = restarted_source(flaky()).supervised(resume);
    assert_eq!(outcome(source).await, (vec![0, 0, 1, 2], Status::Completed));

    let numbered = restarted_flow(flaky().enumerate().map(|it| it.0).boxed_clone());
    assert_eq!(outcome(numbered.supervised(resume)).await, (vec![0, 0], Status::Completed));

    let run = flaky();
    let sink = Sink::restart(backoff(), move || run.clone().to_mat(Sink::count(), Keep::right));
    assert_eq!(three().run_with(sink.supervised(resume)).await.unwrap(), 1);
}

#[tokio::test(start_paused = true)]
async fn an_outer_decider_gets_what_the_inner_stream_does_not_handle() {
    let inner = || three().via(fail_from(1));
    assert_nested(|| three().via(flaky()).boxed_clone(), &[0, 2]).await;
    assert_nested(|| three().recover(|_| Some(9)).via(flaky()).boxed_clone(), &[0, 2]).await;
    assert_nested(|| inner().recover(|_| None).boxed_clone(), &[0]).await;
    assert_nested(|| inner().recover(|_| None).recover(|_| Some(9)).boxed_clone(), &[0, 9]).await;
    assert_nested(|| inner().retry(2).boxed_clone(), &[0, 0, 0]).await;
    assert_nested(|| restarted_source(fail_from(1)), &[0, 0]).await;
    assert_nested(|| restarted_flow(fail_from(1)), &[0]).await;

    let stopped = Source::single(inner().retry(1)).flat_map_concat(|it| it);
    assert_eq!(
        outcome(stopped.supervised(|_| Directive::Stop)).await,
        (vec![0, 0], failed("broken"))
    );
}

#[tokio::test(start_paused = true)]
async fn an_inner_streams_own_decider_comes_before_its_handler() {
    let own = || three().via(flaky()).supervised(resume).recover(|_| Some(9)).boxed_clone();
    assert_nested(own, &[0, 2]).await;
}

/// Runs the source into the branch and a sibling, and gives the sibling's result.
type Fork = fn(BoxSource<u64>, Branch) -> Collected;

type Junction = fn(&mut Graph) -> (Input<u64>, [Output<u64>; 2]);

fn in_a_graph(source: BoxSource<u64>, branch: Branch, junction: Junction) -> Collected {
    let graph = Graph::build_once(|g| {
        let (input, [first, second]) = junction(g);
        g.add(source.to(input));
        g.add(first.via(branch).to(Sink::ignore()));
        g.add(second.to_mat(Sink::collect(), Keep::right))
    });
    graph.unwrap().run()
}

fn collecting(branch: Branch) -> BoxSink<u64, Collected> {
    branch.to_mat(Sink::collect(), Keep::right).boxed()
}

/// Each sibling gets at least the elements from 1,000 up.
const FORKS: [(&str, Fork); 11] = [
    ("broadcast", |it, branch| in_a_graph(it, branch, |g| g.broadcast(["a", "b"]))),
    ("partition", |it, branch| {
        in_a_graph(it, branch, |g| g.partition(["a", "b"], |x| usize::from(*x >= 1_000)))
    }),
    ("unzip", |it, branch| {
        in_a_graph(it, branch, |g| {
            let (input, outputs) = g.unzip_with(|x| (x, x));
            (input, outputs.into())
        })
    }),
    ("also_to", |it, branch| it.also_to(collecting(branch)).run_with(Sink::collect())),
    ("divert_to", |it, branch| {
        it.divert_to(collecting(branch), |x| *x < 1_000).run_with(Sink::collect())
    }),
    ("combine, left", |it, branch| {
        it.run_with(Sink::combine(collecting(branch), Sink::collect())).1
    }),
    ("combine, right", |it, branch| {
        it.run_with(Sink::combine(Sink::collect(), collecting(branch))).0
    }),
    ("Sink::broadcast", |it, branch| {
        it.run_with(Sink::broadcast([branch, flow().boxed_clone()].map(collecting))).remove(1)
    }),
    ("Sink::balance", |it, branch| {
        it.run_with(Sink::balance([branch, flow().boxed_clone()].map(collecting))).remove(1)
    }),
    ("group_by", |it, branch| {
        substreams(it.group_by(2, |x| *x < 1_000).map(|it| it.1).boxed(), branch)
    }),
    ("split_when", |it, branch| substreams(it.split_when(|x| *x == 1_000).boxed(), branch)),
];

/// The first substream is run on its own, so that only its parent can tell the others of it.
fn substreams(parts: BoxSource<Substream<u64>>, branch: Branch) -> Collected {
    let mut branch = Some(branch);
    let others = parts.filter_map(move |part| match branch.take() {
        Some(branch) => {
            part.run_with(collecting(branch));
            None
        }
        None => Some(part),
    });
    others.merge_substreams(|it| it).run_with(Sink::collect())
}

/// The ways from an operator that fails to its handler.
fn ways() -> [Branch; 3] {
    let failing = || fail_from(1);
    [failing(), failing().async_boundary(4).boxed_clone(), failing().delay(SECOND).boxed_clone()]
}

fn recovering(way: Branch) -> [Branch; 3] {
    [
        way.clone().recover(|_| Some(0)).boxed_clone(),
        way.clone().recover_with(1, |_| Some(Source::single(0))).boxed_clone(),
        way.recover(|_| None).via(flow().recover(|_| Some(0)).boxed_clone()).boxed_clone(),
    ]
}

fn not_recovering(way: Branch) -> [Branch; 4] {
    [
        way.clone().recover(|_| None).boxed_clone(),
        way.clone().recover_with(1, |_| Some(Source::failed("broken"))).boxed_clone(),
        way.clone().recover(|_| Some(9)).via(fail_from(9)).boxed_clone(),
        flow().recover(|_| Some(0)).via(way).boxed_clone(),
    ]
}

#[tokio::test(start_paused = true)]
async fn a_branch_that_recovers_saves_its_siblings() {
    for (name, fork) in FORKS {
        for (index, branch) in ways().into_iter().flat_map(recovering).enumerate() {
            // The pauses let the branch ask for elements, and fail before the second half.
            let half = |start| Source::from_iter(start..start + 1_000).initial_delay(SECOND);
            let sibling = in_time(fork(half(0).concat(half(1_000)).boxed(), branch)).await;
            let sibling = sibling.unwrap_or_else(|error| panic!("{name} {index}: {error}"));
            assert!(sibling.ends_with(&Vec::from_iter(1_000..2_000)), "{name} {index}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_failure_that_gets_past_the_handlers_fails_the_siblings_and_an_idle_source() {
    for (name, fork) in FORKS {
        for (index, branch) in ways().into_iter().flat_map(not_recovering).enumerate() {
            let tap = Tap::default();
            let sibling = fork(tap.source(), branch);
            settle().await;
            tap.send(0..9);
            assert_eq!(in_time(sibling).await.unwrap_err().to_string(), "broken", "{name} {index}");
            assert_eq!(tap.cause_text().as_deref(), Some("broken"), "{name} {index}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_declined_failure_stops_an_endless_source() {
    for (name, fork) in FORKS {
        let declined = || fail_from(0).recover(|_| None).boxed_clone();
        let endless = fork(Source::from_iter(0..).boxed(), declined());
        assert_eq!(in_time(endless).await.unwrap_err().to_string(), "broken", "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_merged_substream_that_recovers_saves_the_others() {
    let saved = |part: Substream<u64>| {
        part.try_map(|x| if x == 2 { Err("broken") } else { Ok(x) }).recover(|_| Some(9))
    };
    let numbers = || Source::from_iter(0..6);
    let sources = [
        (
            numbers().group_by(2, |x| x % 2).merge_substreams(move |it| saved(it.1)).boxed(),
            vec![0, 1, 3, 5, 9],
        ),
        (numbers().split_after(|x| *x == 3).concat_substreams(saved).boxed(), vec![0, 1, 4, 5, 9]),
    ];
    for (source, expected) in sources {
        let (mut items, end) = outcome(source).await;
        items.sort_unstable();
        assert_eq!((items, end), (expected, Status::Completed));
    }
}

#[tokio::test(start_paused = true)]
async fn a_tail_tells_upstream_only_of_a_failure_that_is_not_recovered() {
    for (last, cause) in [(Some(9), None), (None, Some("broken"))] {
        let tap = Tap::default();
        let pair = tap.source().prefix_and_tail(0).run_with(Sink::first());
        let tail = in_time(pair).await.unwrap().1;
        tap.send(0..3);
        outcome(tail.via(fail_from(1)).delay(SECOND).recover(move |_| last)).await;
        settle().await;
        assert_eq!((tap.is_cancelled(), tap.cause_text().as_deref()), (true, cause));
    }
}

#[tokio::test(start_paused = true)]
async fn a_sink_on_the_side_is_cut_short_only_by_a_failure_that_is_recovered() {
    for way in ways() {
        for (last, expected) in [(Some(9), Ok(())), (None, Err("broken".to_owned()))] {
            let both = Source::from_iter(0..).also_to_mat(Sink::ignore(), Keep::right);
            let side = both.via(way.clone()).recover(move |_| last).to(Sink::ignore()).run();
            assert_eq!(in_time(side).await.map_err(|error| error.to_string()), expected);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn only_a_run_that_is_retried_spares_its_sink_on_the_side() {
    let (sender, ends) = std::sync::mpsc::channel();
    let side = Sink::on_complete(move |end| sender.send(end.is_ok()).unwrap());
    let retried =
        Source::from_iter(0..).initial_delay(SECOND).also_to(side).via(fail_from(0)).retry(2);
    for source in
        [retried.clone().boxed(), Source::single(retried).flat_map_concat(|it| it).boxed()]
    {
        assert_eq!(outcome(source).await.1, failed("broken"));
        settle().await;
        assert_eq!(Vec::from_iter(ends.try_iter()), [true, true, false]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_failure_that_waits_for_a_sibling_to_end_does_not_hold_it_up() {
    let in_a_row = Graph::build_once(|g| {
        let (input, [first, second]) = g.broadcast(["first", "second"]);
        let ([early, late], output) = g.concat(["early", "late"]);
        g.add(first.to(early));
        g.add(
            second
                .via(fail_from(2))
                .buffer(9, Overflow::Backpressure)
                .recover(|_| Some(9))
                .to(late),
        );
        (input, output, ())
    });
    let expected = (vec![0, 1, 2, 0, 1, 9], Status::Completed);
    assert_eq!(outcome(three().via(in_a_row.unwrap())).await, expected);
}

#[tokio::test(start_paused = true)]
async fn a_failure_at_any_sink_or_the_open_end_fails_the_graph() {
    let late = || three().via(fail_from(1)).recover(|_| Some(9)).delay(SECOND).via(fail_from(9));
    let idle = |g: &mut Graph| g.add(Source::<u64>::never().to_mat(Sink::count(), Keep::right));

    let queued =
        Graph::build_once(|g| (idle(g), g.add(late().to_mat(Sink::queue(9), Keep::right))));
    let (beside_a_queue, _queue) = queued.unwrap().run();
    let (_probe, subscriber) = Probe::starting_with(|it| it.request(9));
    let subscribed = Graph::build_once(|g| {
        g.add(late().to(Sink::from_subscriber(subscriber)));
        idle(g)
    });
    let open = Graph::build_once(|g| (late(), idle(g)));
    for idle in [beside_a_queue, subscribed.unwrap().run(), open.unwrap().to(Sink::ignore()).run()]
    {
        assert_eq!(in_time(idle).await.unwrap_err().to_string(), "broken");
    }
}

#[tokio::test(start_paused = true)]
async fn a_wire_tap_that_fails_is_logged_and_leaves() {
    let log = Log::start();
    let tapped = || {
        let tap = flow().try_map(|_| Err::<u64, _>("a bad tap")).to(Sink::ignore());
        flow().wire_tap(tap).boxed_clone()
    };
    let forks: [fn(Branch) -> BoxFlow<u64, u64>; 3] = [
        |it| it.boxed(),
        |it| flow().also_to(it.to(Sink::ignore())).boxed(),
        |it| {
            let graph = Graph::build_once(|g| {
                let (input, [output]) = g.broadcast(["output"]);
                (input, output.via(it), ())
            });
            graph.unwrap().boxed()
        },
    ];
    for fork in forks {
        let whole = (Vec::from_iter(0..1_000), Status::Completed);
        assert_eq!(outcome(Source::from_iter(0..1_000).via(fork(tapped()))).await, whole);
    }
    settle().await;
    assert_eq!(log.mentions("a wire tap failed, and has left a bad tap"), 3);
}

#[tokio::test(start_paused = true)]
async fn an_exit_that_recovers_ends_its_loop_and_one_that_does_not_fails_it() {
    for (last, expected) in [(Some(9), Ok(())), (None, Err("broken".to_owned()))] {
        let graph = Graph::build_once(|g| {
            let ((input, again), pairs) = g.zip_with(Keep::left);
            let (fork, [exit, back]) = g.broadcast(["exit", "back"]);
            g.add(pairs.to(fork));
            g.add(back.prepend(Source::single(0)).to(again));
            g.add(exit.via(fail_from(1)).delay(SECOND).recover(move |_| last).to(Sink::ignore()));
            (input, ())
        });
        let tap = Tap::default();
        tap.source().to(graph.unwrap()).run();
        tap.send(0..3);
        settle().await;
        assert!(!tap.is_cancelled());
        tokio::time::sleep(SECOND * 2).await;
        assert_eq!(tap.cause_text().map_or(Ok(()), Err), expected);
        assert!(tap.is_cancelled());
    }
}
