//! Graphs that lead back into themselves.

use std::{future::ready, sync::Arc, thread, time::Duration};

use futures::{FutureExt, executor::block_on};
use rs_impl::prelude::*;
use tokio::runtime::Handle;

use crate::support::{
    Probe, Status, Stop, Tap, every_operator_of, in_time, one_thread, outcome, settle, two_threads,
};

type WayBack = BoxCloneFlow<(u64, u64), (u64, u64)>;

/// Sends each number round as many times as it says, and then emits it.
fn countdown(way_back: WayBack) -> BoxFlow<u64, u64> {
    let graph = Graph::build(|g| {
        let ([new, again], all) = g.merge(["new", "again"]);
        let (sort, [done, unfinished]) =
            g.partition(["done", "unfinished"], |it: &(u64, u64)| usize::from(it.1 > 0));
        g.add(all.to(sort));
        g.add(unfinished.map(|(x, left)| (x, left - 1)).via(way_back).to(again));
        (Flow::new().map(|x| (x, x)).to(new), done.map(|it| it.0), ())
    });
    graph.unwrap().boxed()
}

/// Emits its one element for ever, until `inside` or downstream ends it.
fn carousel<T: Clone + Send + 'static>(seed: T, inside: BoxFlow<T, T>) -> BoxSource<T> {
    let graph = Graph::build_once(|g| {
        let ([new, again], all) = g.merge(["new", "again"]);
        let (copy, [out, back]) = g.broadcast(["out", "back"]);
        g.add(Source::single(seed).to(new));
        g.add(all.via(inside).to(copy));
        g.add(back.to(again));
        (out, ())
    });
    graph.unwrap().boxed()
}

#[test]
fn far_more_elements_than_a_loop_has_room_for_go_through_it() {
    let flow = Flow::<(u64, u64)>::new;
    for runtime in [one_thread(), two_threads()] {
        let ways_back = [
            flow().boxed_clone(),
            flow().async_boundary(256).boxed_clone(),
            flow().map_async(8, ready).boxed_clone(),
        ];
        for way_back in ways_back {
            let numbers = Source::from_iter(0..8_000).map(|x| x % 7).via(countdown(way_back));
            let sum = runtime.block_on(async { in_time(numbers.run_fold(0, |a, b| a + b)).await });
            assert_eq!(sum.unwrap(), (0..8_000).map(|x| x % 7).sum::<u64>());
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_way_back_does_not_fill_the_loop() {
    let way_back = Flow::new().delay(Duration::from_millis(1)).boxed_clone();
    let numbers = Source::repeat(3).take(10_000).via(countdown(way_back)).take(10_000);
    assert_eq!(outcome(numbers).await.0.len(), 10_000);
}

#[test]
fn a_loop_runs_in_constant_stack_with_no_runtime() {
    let rounds = carousel((), Flow::new().boxed()).take(100_000);
    let small_stack = thread::Builder::new().stack_size(128 * 1024);
    let count = small_stack.spawn(|| block_on(rounds.run_with(Sink::count()))).unwrap().join();
    assert_eq!(count.unwrap().unwrap(), 100_000);
}

#[tokio::test(start_paused = true)]
async fn however_a_loop_ends_nothing_is_left() {
    for ending in ["cancel", "take", "kill switch", "failure", "shutdown", "abort"] {
        let (token, switch, materializer) = (Arc::new(()), KillSwitch::new(), Materializer::new());
        let limit = if ending == "take" { 5 } else { u64::MAX };
        let inside = Flow::new().delay(Duration::from_millis(1)).take(limit).via(switch.flow());
        let done = materializer
            .run(carousel(token.clone(), inside.boxed()).to_mat(Sink::ignore(), Keep::right));
        tokio::time::sleep(Duration::from_millis(20)).await;
        match ending {
            "cancel" => done.cancel(),
            "kill switch" => switch.shutdown(),
            "failure" => switch.abort("broken"),
            "shutdown" => {
                let late = materializer.shutdown_within(Duration::from_secs(1)).await;
                assert_eq!(late.unwrap_err().kind(), ErrorKind::TimedOut);
            }
            "abort" => in_time(materializer.abort()).await,
            _ => {}
        }
        let completes = ["take", "kill switch"].contains(&ending);
        assert_eq!(in_time(done).await.is_ok(), completes, "{ending}");
        settle().await;
        assert_eq!(Arc::strong_count(&token), 1, "{ending}");
        assert_eq!(Handle::current().metrics().num_alive_tasks(), 0, "{ending}");
    }
}

#[test]
fn a_loop_goes_on_while_any_exit_is_open() {
    let token = Arc::new(());
    let [(a, first), (b, second)] = [(); 2].map(|()| Probe::starting_with(|it| it.request(1)));
    let graph = Graph::build_once(|g| {
        let ([new, again], all) = g.merge(["new", "again"]);
        let [(copy, [out, on]), (copy_again, [out_again, back])] =
            [(); 2].map(|()| g.broadcast(["out", "on"]));
        g.add(Source::single(token.clone()).to(new));
        g.add(all.to(copy));
        g.add(on.to(copy_again));
        g.add(back.to(again));
        g.add(out.to(Sink::from_subscriber(first)));
        g.add(out_again.to(Sink::from_subscriber(second)));
    });
    graph.unwrap().run();
    a.subscription().cancel();
    b.request(9);
    assert_eq!((a.take().len(), b.take().len()), (1, 10));
    b.subscription().cancel();
    assert_eq!(Arc::strong_count(&token), 1);
}

/// Adds to each number the output that `feedback` brings round.
fn running_sum(feedback: BoxFlow<u64, u64>) -> Result<BoxFlow<u64, u64>, Error> {
    let graph = Graph::build_once(|g| {
        let ((input, earlier), sums) = g.zip_with(|a: u64, b: u64| a + b);
        let (copy, [out, back]) = g.broadcast(["out", "back"]);
        g.add(sums.to(copy));
        g.add(back.via(feedback).to(earlier));
        (input, out, ())
    });
    graph.map(Flow::boxed)
}

#[tokio::test(start_paused = true)]
async fn a_loop_through_a_zip_moves_once_it_has_first_elements() -> Result<(), Error> {
    let seeded = |seeds| Flow::new().prepend(Source::repeat(0).take(seeds)).boxed();
    let scanned = Flow::new().scan(0, |_, x| x).boxed();
    let cases = [
        (seeded(1), [1, 3, 6, 10, 15]),
        (scanned, [1, 3, 6, 10, 15]),
        (seeded(3), [1, 2, 3, 5, 7]),
        (seeded(50), [1, 2, 3, 4, 5]),
    ];
    for (feedback, expected) in cases {
        let sums = Source::from_iter(1..=500).via(running_sum(feedback)?);
        let sums = in_time(sums.run_collect::<Vec<_>>()).await?;
        assert_eq!((sums.len(), &sums[..5]), (500, &expected[..]));
    }
    Ok(())
}

#[test]
fn a_loop_that_can_never_move_is_refused_with_a_remedy() {
    let flow = Flow::<u64>::new;
    let stuck = [
        flow().boxed(),
        flow().map(|x| x).buffer(9, Overflow::DropHead).async_boundary(1).boxed(),
        flow().concat(Source::single(0)).boxed(),
    ];
    for feedback in stuck {
        let error = running_sum(feedback).unwrap_err().to_string();
        assert!(error.contains("can never move") && error.contains("`prepend`"), "{error}");
        assert!(error.contains(&format!("`zip_with` at {}", file!())), "{error}");
    }

    let sealed = Graph::build(|g| {
        let (copy, [out, back]) = g.broadcast::<u64, _>(["out", "back"]);
        g.add(back.to(copy));
        (out, ())
    });
    assert!(sealed.unwrap_err().to_string().contains("nothing enters the one through `broadcast`"));

    let cramped = Graph::build(|g| {
        let (copy, [out, back]) = g.broadcast(["out", "back"]);
        g.add(Source::single(0).merge(back).to(copy));
        (out, ())
    });
    assert!(cramped.unwrap_err().to_string().contains("Use the junction `Graph::merge`"));
}

#[tokio::test(start_paused = true)]
async fn a_failing_buffer_reports_a_loop_that_multiplies() {
    let way_back = Flow::new().map_concat(|it| [it, it]).buffer(1_000, Overflow::Fail);
    let (_, status) = outcome(Source::single(40).via(countdown(way_back.boxed_clone()))).await;
    assert_eq!(status.kind(), Some(ErrorKind::LimitExceeded));
}

#[tokio::test(start_paused = true)]
async fn a_loop_that_fills_up_fails() {
    let way_back = Flow::new().map_concat(|it| [it, it]).boxed_clone();
    let (_, status) = outcome(Source::single(40).via(countdown(way_back))).await;
    assert_eq!(status.kind(), Some(ErrorKind::Stalled));
}

#[tokio::test(start_paused = true)]
async fn a_zip_loop_that_loses_its_element_fails() {
    let feedback = Flow::new().filter(|&sum| sum < 10).prepend(Source::single(0)).boxed();
    let (sums, status) = outcome(Source::from_iter(1..).via(running_sum(feedback).unwrap())).await;
    assert_eq!((sums, status.kind()), (vec![1, 3, 6, 10], Some(ErrorKind::Stalled)));
}

/// Ways back that hold elements for a time, or move them to other tasks.
fn ways_back() -> Vec<(&'static str, WayBack)> {
    let (flow, moment) = (Flow::<(u64, u64)>::new, Duration::from_millis(1));
    let slow = move |it| tokio::time::sleep(moment).map(move |()| it);
    let others = [
        ("delay", flow().delay(moment).boxed_clone()),
        ("slow map_async", flow().map_async(4, slow).boxed_clone()),
        ("grouped_within", flow().grouped_within(7, moment).map_concat(|it| it).boxed_clone()),
        (
            "inner futures",
            flow().flat_map_merge(2, move |it| Source::future(slow(it))).boxed_clone(),
        ),
        ("slow throttle", flow().throttle(10, moment).boxed_clone()),
    ];
    let cases = every_operator_of()
        .into_iter()
        .filter(|case| !["keep_alive", "merge", "merge_sorted", "interleave"].contains(&case.name));
    cases.map(|case| (case.name, case.flow)).chain(others).collect()
}

async fn check_that_loops_complete() {
    for (name, way_back) in ways_back() {
        let numbers = Source::from_iter(0..30).map(|x| x % 4).via(countdown(way_back));
        let (mut items, status) = outcome(numbers).await;
        items.sort_unstable();
        let mut all = Vec::from_iter((0..30).map(|x| x % 4));
        all.sort_unstable();
        assert_eq!((items, status), (all, Status::Completed), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_loop_completes_once_its_source_has_ended_and_nothing_goes_round() {
    check_that_loops_complete().await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_loop_completes_on_two_threads() {
    check_that_loops_complete().await;
}

#[test]
fn a_loop_completes_with_no_runtime() {
    let numbers = Source::from_iter(0..100).via(countdown(Flow::new().boxed_clone()));
    assert_eq!(block_on(numbers.run_with(Sink::count())).unwrap(), 100);
}

#[tokio::test(start_paused = true)]
async fn a_loop_within_a_loop_completes() {
    let inner = || Flow::new().map(|it: (u64, u64)| it);
    let graph =
        Graph::build(move |g| {
            let ([new, again], outer) = g.merge(["new", "again"]);
            let ([entering, at_once], all) = g.merge(["entering", "at once"]);
            let (sort, [done, odd, even]) =
                g.partition(["done", "odd", "even"], |it: &(u64, u64)| {
                    if it.1 == 0 { 0 } else { 2 - it.1 as usize % 2 }
                });
            g.add(outer.via(inner()).to(entering));
            g.add(all.to(sort));
            g.add(odd.map(|(x, left)| (x, left - 1)).delay(Duration::from_millis(1)).to(again));
            g.add(even.map(|(x, left)| (x, left - 1)).to(at_once));
            (new, done, ())
        });
    let (items, status) =
        outcome(Source::from_iter(0..20).map(|x| (x, x)).via(graph.unwrap())).await;
    assert_eq!((items.len(), status), (20, Status::Completed));
}

#[tokio::test(start_paused = true)]
async fn an_element_that_an_operator_holds_until_the_end_of_the_loop_fails_it() {
    let pairs = Flow::new().grouped(2).map_concat(|it| it).delay(Duration::from_millis(5));
    let (_, status) = outcome(Source::single(1).via(countdown(pairs.boxed_clone()))).await;
    assert!(matches!(status, Status::Failed(_, it) if it.contains("`grouped_within`")));
}

#[tokio::test(start_paused = true)]
async fn a_stop_lets_a_loop_finish_what_it_has_accepted() {
    for stop in Stop::both() {
        let way_back = Flow::new().delay(Duration::from_millis(10)).boxed_clone();
        let (source, queue) = Source::queue(10, Overflow::Fail).pre_materialize();
        let count = stop.run(source.via(countdown(way_back)), Sink::count());
        (0..10).for_each(|x| queue.try_offer(x).unwrap());
        settle().await;
        stop.now();
        assert_eq!(in_time(count).await.unwrap(), 10, "{stop:?}");
    }
}

#[test]
fn a_stop_fails_a_loop_that_would_go_on_for_ever() {
    let switch = KillSwitch::new();
    let probe = Probe::on(carousel((), Flow::new().boxed()).via(switch.flow()));
    probe.request(10);
    switch.shutdown();
    probe.request(u64::MAX);
    assert_eq!(probe.status().kind(), Some(ErrorKind::Stopped));
}

#[tokio::test(start_paused = true)]
async fn a_stop_completes_a_loop_that_takes_nothing_in() {
    for stop in Stop::both() {
        let counter = Graph::build(|g| {
            let (copy, [out, back]) = g.broadcast(["out", "back"]);
            g.add(back.map(|x: u64| x + 1).prepend(Source::single(0)).to(copy));
            (out, ())
        });
        let count = stop.run(counter.unwrap().throttle(1, Duration::from_secs(1)), Sink::count());
        settle().await;
        stop.now();
        assert!(in_time(count).await.unwrap() < 5, "{stop:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_ends_a_loop_that_has_yet_to_get_its_first_element() {
    for by_junction in [false, true] {
        let sums = Graph::build(move |g| {
            let ((new, so_far), sums) = g.zip_with(|a: u64, b: u64| a + b);
            let (fork, [out, back]) = g.broadcast(["out", "back"]);
            let zero = Source::single(0).initial_delay(Duration::from_secs(1));
            g.add(sums.to(fork));
            if by_junction {
                let ([first, then], all) = g.concat(["first", "then"]);
                g.add(zero.to(first));
                g.add(back.to(then));
                g.add(all.to(so_far));
            } else {
                g.add(back.prepend(zero).to(so_far));
            }
            (new, out, ())
        });
        let (materializer, numbers) = (Materializer::new(), Source::repeat(1).via(sums.unwrap()));
        let count = materializer.run(numbers.to_mat(Sink::count(), Keep::right));
        in_time(materializer.shutdown()).await;
        assert!(count.await.unwrap() <= 1);
    }
}

#[test]
fn what_goes_round_for_ever_does_not_keep_new_elements_out() {
    let graph = Graph::build_once(|g| {
        let ([new, again], all) = g.merge(["new", "again"]);
        let (copy, [out, back]) = g.broadcast(["out", "back"]);
        g.add(all.to(copy));
        g.add(back.to(again));
        (new, out, ())
    });
    let tap = Tap::default();
    let probe = Probe::on(tap.source().via(graph.unwrap()));
    // Enough to fill the loop's other buffers, so that some always wait at the merge.
    tap.send([0; 800]);
    probe.request(5_000);
    tap.send([1]);
    probe.request(5_000);
    assert!(probe.take().contains(&1));
}
