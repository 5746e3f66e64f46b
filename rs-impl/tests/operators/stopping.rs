//! A graceful stop loses nothing that was accepted, and makes nothing up.

use std::{
    fs,
    future::pending,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
    time::Duration,
};

use rs_impl::prelude::*;
use tempfile::tempdir;

use crate::support::{Case, Probe, Status, Stop, Tap, every_operator, in_time, scaled, settle};

const MOMENT: Duration = Duration::from_millis(1);

/// A queue that has accepted `0..count`, and its sender, which must be kept.
fn filled(count: u64) -> (BoxSource<u64>, QueueSender<u64>) {
    let (source, queue) = Source::queue(1_000, Overflow::Fail).pre_materialize();
    (0..count).for_each(|x| queue.try_offer(x).unwrap());
    (source.boxed(), queue)
}

fn slowly<T: Send + 'static>() -> BoxSink<T, Completion<Vec<T>>> {
    Flow::new().throttle(1, MOMENT).to_mat(Sink::collect(), Keep::right).boxed()
}

#[tokio::test(start_paused = true)]
async fn all_that_a_queue_has_accepted_goes_through_any_operator() {
    for Case { name, flow, .. } in every_operator() {
        for (stop, is_early) in
            [true, false].into_iter().flat_map(|it| Stop::both().map(|s| (s, it)))
        {
            let (source, queue) = filled(100);
            is_early.then(|| stop.now());
            let all = stop.run(source.via(flow.clone()), slowly());
            settle().await;
            stop.now();
            assert_eq!(in_time(all).await.unwrap(), Vec::from_iter(0..100), "{name}, {stop:?}");
            assert!(queue.try_offer(0).is_err(), "{name}, {stop:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn what_was_accepted_still_gets_its_partners_in_a_zip() {
    let partners = [
        Source::from_iter(0..).boxed_clone(),
        Source::tick(MOMENT, MOMENT, 0).map_mat(drop).boxed_clone(),
    ];
    for (partner, stop) in partners.iter().flat_map(|it| Stop::both().map(|stop| (it, stop))) {
        let (source, _queue) = filled(1_000);
        let all = stop.run(source.zip(partner.clone()), slowly());
        stop.now();
        assert_eq!(in_time(all).await.unwrap().len(), 1_000, "{stop:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn zip_all_makes_up_no_fillers_for_an_input_that_was_stopped() {
    for stop in Stop::both() {
        let ((long, _queue), (short, _other)) = (filled(5), filled(2));
        let mut pairs = stop.run(long.zip_all(short, 99, 99), Sink::queue(8));
        stop.now();
        assert_eq!(
            [pairs.next().await.unwrap(), pairs.next().await.unwrap()],
            [Some((0, 0)), Some((1, 1))]
        );
        assert_eq!(in_time(pairs.next()).await.unwrap_err().kind(), ErrorKind::Stopped);
    }
}

type Inner = fn(u64) -> BoxSource<u64>;

/// How many elements come of 20 accepted ones, when their streams are merged and concatenated.
async fn flattened_and_switched(inner: Inner) -> [usize; 2] {
    let [(first, _queue), (second, _other)] = [filled(20), filled(20)];
    let stop = Stop::Switch(KillSwitch::new());
    let merged = stop.run(first.flat_map_merge(3, inner), slowly());
    let concatenated = stop.run(second.flat_map_concat(inner), slowly());
    settle().await;
    stop.now();
    [in_time(merged).await.unwrap().len(), in_time(concatenated).await.unwrap().len()]
}

#[tokio::test(start_paused = true)]
async fn a_switch_lets_inner_streams_finish() {
    let inners: [Inner; 9] = [
        |x| Source::from_iter(x..).take_while(move |&y| y < x + 2).boxed(),
        |x| Source::from_iter("a,b".split(',')).map(move |_| x).boxed(),
        |_| {
            Source::paginate(
                0,
                |page| async move { Ok::<_, Error>(([page], (page == 0).then_some(1))) },
            )
            .boxed()
        },
        |x| {
            Source::unfold_resource(
                || Ok::<_, Error>(0..2),
                move |it| Ok(it.next().map(|_| x)),
                |_| Ok(()),
            )
            .boxed()
        },
        |x| {
            let mut attempts =
                [Source::failed("busy").boxed(), Source::from_iter([x, x]).boxed()].into_iter();
            Source::restart(Backoff::new(MOMENT, MOMENT).max_restarts(1), move || {
                attempts.next().unwrap()
            })
            .boxed()
        },
        |x| Source::from_iter([x, x]).delay(MOMENT).boxed(),
        |x| Source::repeat(x).take(2).boxed(),
        |x| Source::future(async move { x }).concat(Source::single(x)).boxed(),
        |x| Source::lazy(move || Source::from_iter(vec![x; 2])).boxed(),
    ];
    for inner in inners {
        assert_eq!(flattened_and_switched(inner).await, [40; 2]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_switch_ends_inner_streams_that_are_endless() {
    let inners: [Inner; 8] = [
        |x| Source::single(x).map_concat(|x| x..).boxed(),
        |_| Source::never().take(1).boxed(),
        |x| Source::repeat(x).boxed(),
        |x| Source::from_iter(x..u64::MAX).async_boundary(4).boxed(),
        |_| Source::never().boxed(),
        |x| Source::tick(MOMENT, MOMENT, x).map_mat(drop).boxed(),
        |_| Box::leak(Box::<Tap>::default()).source(),
        |x| {
            Source::restart(Backoff::new(MOMENT, MOMENT).also_on_completion(), move || {
                Source::single(x)
            })
            .boxed()
        },
    ];
    for inner in inners {
        assert!(flattened_and_switched(inner).await.iter().all(|&count| count < 1_000));
    }
}

#[test]
fn a_switch_that_must_cut_an_inner_stream_of_unknown_length_says_so() {
    let inners: [Inner; 3] = [
        |x| Source::unfold(x, |x| Some((x, x))).boxed(),
        // Too long to wait for, and yet it has an end.
        |x| Source::from_iter(x..3_000_000_000).boxed(),
        |x| Source::repeat(x).filter(|_| false).take(1).boxed(),
    ];
    for inner in inners {
        let switch = KillSwitch::new();
        let (source, queue) = Source::direct_queue(1, Overflow::Fail).pre_materialize();
        let probe = Probe::on(source.flat_map_concat(inner).via(switch.flow()));
        queue.try_offer(0).unwrap();
        switch.shutdown();
        probe.request(u64::MAX);
        assert_eq!(probe.status().kind(), Some(ErrorKind::Stopped));
    }
}

#[tokio::test(start_paused = true)]
async fn a_switch_on_one_branch_leaves_the_others_running() {
    let ((source, queue), switch) = (filled(10), KillSwitch::new());
    let switched = switch.flow().to_mat(Sink::count(), Keep::right);
    let (stopped, other) = source.run_with(Sink::combine(switched, Sink::count()));
    settle().await;
    switch.shutdown();
    assert_eq!(in_time(stopped).await.unwrap(), 10);
    queue.try_offer(10).unwrap();
    queue.complete();
    assert_eq!(in_time(other).await.unwrap(), 11);
}

#[tokio::test(start_paused = true)]
async fn a_switch_on_every_branch_drains_the_source() {
    let ((source, _queue), switch) = (filled(100), KillSwitch::new());
    let branches = [(); 3].map(|()| switch.flow().to_mat(slowly(), Keep::right));
    let results = source.run_with(Sink::broadcast(branches));
    settle().await;
    switch.shutdown();
    for all in results {
        assert_eq!(in_time(all).await.unwrap().len(), 100);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_consumer_that_a_switch_takes_from_a_balance_loses_nothing() {
    for _ in 0..scaled(300) {
        let switch = KillSwitch::new();
        let sinks = [switch.clone(), KillSwitch::new()].map(|it| {
            Flow::new().async_boundary(2).via(it.flow()).to_mat(Sink::count(), Keep::right)
        });
        let numbers =
            Source::from_iter(0..500).inspect(move |&x| _ = (x == 250).then(|| switch.shutdown()));
        let counts =
            futures::future::try_join_all(numbers.async_boundary(8).run_with(Sink::balance(sinks)));
        assert_eq!(in_time(counts).await.unwrap().iter().sum::<u64>(), 500);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn all_that_is_taken_from_a_blocking_iterator_is_delivered() {
    for stop in Stop::both() {
        let taken = Arc::new(AtomicU64::new(0));
        let counted = taken.clone();
        let numbers = Source::from_blocking_iter(std::iter::repeat_with(move || {
            counted.fetch_add(1, SeqCst)
        }));
        let mut queue = stop.run(numbers, Sink::queue(1));
        let mut delivered = 0;
        while in_time(queue.next()).await.unwrap().is_some() {
            delivered += 1;
            (delivered == 10).then(|| stop.now());
        }
        assert_eq!(delivered, taken.load(SeqCst), "{stop:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_that_is_late_aborts_and_says_so() {
    for stop in Stop::both() {
        let stuck = stop.run(Source::single(1).map_async(1, |_| pending::<()>()), Sink::ignore());
        let idle = stop.run(Source::<u8>::never(), Sink::ignore());
        settle().await;
        let late = match &stop {
            Stop::Shutdown(it) => it.shutdown_within(MOMENT).await,
            Stop::Switch(it) => it.shutdown_within(MOMENT).await,
        };
        assert_eq!(late.unwrap_err().kind(), ErrorKind::TimedOut);
        assert_eq!(in_time(stuck).await.unwrap_err().kind(), ErrorKind::Aborted);
        in_time(idle).await.unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn a_switch_that_is_on_time_says_so() {
    let ((source, _queue), switch) = (filled(5), KillSwitch::new());
    let all = source.via(switch.flow()).run_with(slowly());
    switch.shutdown_within(Duration::from_secs(1)).await.unwrap();
    assert_eq!(all.await.unwrap().len(), 5);
}

#[test]
fn a_piece_of_a_frame_is_not_passed_off_as_one_whatever_the_source() {
    type Decode = fn() -> BoxFlow<&'static str, Bytes>;
    let decoders: [Decode; 3] = [
        || Flow::new().lines().map(Bytes::from).boxed(),
        || Flow::new().decode_frames(Framing::delimiter("\n")).boxed(),
        || {
            Flow::new()
                .buffer(4, Overflow::Backpressure)
                .decode_frames(Framing::delimiter_or_end("\n"))
                .boxed()
        },
    ];
    for (decode, is_ours, is_first) in decoders
        .into_iter()
        .flat_map(|it| [(it, true, true), (it, true, false), (it, false, true), (it, false, false)])
    {
        let (switch, tap) = (KillSwitch::new(), Tap::default());
        let (ours, queue) = Source::direct_queue(4, Overflow::Fail).pre_materialize();
        let chunks = if is_ours { ours.boxed() } else { tap.source() }.map(|_| "pay 1\npay 10");
        let probe = match is_first {
            true => Probe::on(chunks.via(switch.flow()).via(decode())),
            false => Probe::on(chunks.via(decode()).via(switch.flow())),
        };
        probe.request(9);
        _ = queue.try_offer(0);
        (!is_ours).then(|| tap.send([0]));
        switch.shutdown();
        drop(tap);
        assert_eq!((probe.take(), probe.status()), (vec!["pay 1".into()], Status::Completed));
    }
}

#[test]
fn a_last_line_with_no_newline_is_kept_if_its_source_ended_before_the_stop() {
    let (switch, (chunks, queue)) =
        (KillSwitch::new(), Source::direct_queue(4, Overflow::Fail).pre_materialize());
    let probe = Probe::on(chunks.via(switch.flow()).lines());
    queue.try_offer("a\nb").unwrap();
    queue.complete();
    switch.shutdown();
    probe.request(9);
    assert_eq!((probe.take(), probe.status()), (vec!["a".into(), "b".into()], Status::Completed));
}

/// Too much to be read ahead, also when it is compressed.
fn payments() -> String {
    String::from_iter(
        (0..400_000_u64).map(|x| format!("pay {};\n", x.wrapping_mul(0x9e37_79b9_7f4a_7c15))),
    )
}

/// A flow that stops its stream at the first element.
fn stopping<T: Send + 'static>(stop: &Arc<Stop>) -> BoxFlow<T, T> {
    let stop = stop.clone();
    Flow::new().inspect(move |_| stop.now()).boxed()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_file_gives_only_whole_lines() -> Result<(), Error> {
    let (folder, text) = (tempdir()?, payments());
    let (plain, packed) = (folder.path().join("plain"), folder.path().join("packed"));
    fs::write(&plain, &text)?;
    let start = text[..text.len() / 8].to_owned();
    Source::single(start).gzip_with(Gzip::new().level(0)).run_with(Sink::file(&packed)).await?;
    for is_packed in [false, true] {
        for stop in Stop::both().map(Arc::new) {
            let chunks =
                Source::file(if is_packed { &packed } else { &plain }).via(stopping(&stop));
            let chunks = if is_packed { chunks.gunzip().boxed() } else { chunks.boxed() };
            let lines = in_time(stop.run(chunks.lines(), Sink::collect::<Vec<_>>())).await?;
            assert!((1..40_000).contains(&lines.len()));
            assert!(text.lines().take(lines.len()).eq(lines));
        }
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_copy_that_is_stopped_says_so() -> Result<(), Error> {
    let folder = tempdir()?;
    let (from, to) = (folder.path().join("from"), folder.path().join("to"));
    fs::write(&from, payments())?;
    for stop in Stop::both().map(Arc::new) {
        let packed = Source::file(&from).via(stopping(&stop)).gzip();
        let error = in_time(stop.run(packed, Sink::file(&to))).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Stopped);
        assert!(Source::file(&to).gunzip().run_with(Sink::ignore()).await.is_err());
        fs::remove_file(&to)?;
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_stop_does_not_replace_a_file_with_a_part_or_with_nothing() -> Result<(), Error> {
    let (folder, text) = (tempdir()?, payments());
    let path = folder.path().join("payments");
    fs::write(&path, &text)?;
    for stop in Stop::both().map(Arc::new) {
        let rewritten = Source::file(&path).lines().via(stopping(&stop)).map(|line| line + "\n");
        let part = in_time(stop.run(rewritten, Sink::file(&path))).await;
        let lines = Source::from_blocking_iter(std::iter::from_fn(|| Some("a line\n")));
        let unread = in_time(stop.run(lines, Sink::file(&path))).await;
        let nothing = in_time(stop.run(Source::<Bytes>::never(), Sink::file(&path))).await;
        assert_eq!(
            [part, unread, nothing].map(|it| it.unwrap_err().kind()),
            [ErrorKind::Stopped; 3]
        );
        assert!(fs::read_to_string(&path)? == text);
    }
    for stop in Stop::both() {
        let (records, _queue) = filled(3);
        let written = stop.run(records.map(|x| x.to_string()), Sink::file(&path));
        stop.now();
        assert_eq!((in_time(written).await?, fs::read_to_string(&path)?), (3, "012".into()));
    }
    Ok(())
}
