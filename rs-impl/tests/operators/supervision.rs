//! A decider says what follows an element that has failed, and no such element goes unmentioned.

use std::future::ready;

use rs_impl::prelude::*;

use crate::support::{Case, Log, Probe, Status, every_closure, failed, outcome, settle};

fn refuse_twos(x: &u64) {
    assert!(x % 3 != 2, "no twos");
}

#[tokio::test(start_paused = true)]
async fn a_panic_is_skipped_and_logged_and_costs_no_demand() {
    let log = Log::start();
    for Case { name, flow, .. } in every_closure(refuse_twos).into_iter().filter(|it| it.supervised)
    {
        for directive in [Directive::Resume, Directive::Restart] {
            let section = format!("{directive:?} in {name}");
            let flow = flow.clone().supervised(move |_| directive).named(&section);
            let probe = Probe::on(Source::from_iter(0..8).via(flow));
            for expected in [0, 1, 3, 4, 6, 7] {
                probe.request(1);
                settle().await;
                assert_eq!(probe.take(), [expected], "{section}");
            }
            assert_eq!(probe.status(), Status::Completed, "{section}");
            let warning = format!("WARN [{section}] an element was dropped panicked: no twos");
            assert_eq!(log.mentions(&warning), 2, "{section}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_stop_and_what_is_not_covered_fail_the_stream() {
    for Case { name, flow, supervised, .. } in every_closure(refuse_twos) {
        let directive = if supervised { Directive::Stop } else { Directive::Resume };
        let (items, end) =
            outcome(Source::from_iter(0..8).via(flow).supervised(move |_| directive)).await;
        assert_eq!((items, end.kind()), (vec![0, 1], Some(ErrorKind::Panic)), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_decider_sees_each_error() {
    let check = |x: u64| match x {
        1 => Err("minor"),
        3 => Err("grave"),
        _ => Ok(x),
    };
    let flow = Flow::<u64>::new;
    let flows = [
        flow().try_map(check).boxed(),
        flow().try_map_async(2, move |x| ready(check(x))).boxed(),
        flow().try_map_async_unordered(2, move |x| ready(check(x))).boxed(),
        flow().try_map_async_by_key(2, |_| (), move |x| ready(check(x))).boxed(),
    ];
    for flow in flows {
        let flow = flow.supervised(|error| match error.to_string().as_str() {
            "minor" => Directive::Resume,
            _ => Directive::Stop,
        });
        assert_eq!(outcome(Source::from_iter(0..).via(flow)).await, (vec![0, 2], failed("grave")));
    }
}

#[tokio::test(start_paused = true)]
async fn a_resume_keeps_the_state_and_a_restart_does_not() {
    fn add(sum: u64, x: u64) -> u64 {
        assert!(x > 0, "no zeros");
        sum + x
    }
    let running_sum = |sum: &mut u64, x| {
        *sum = add(*sum, x);
        *sum
    };
    let flow = Flow::<u64>::new;
    let scans = ([0, 1, 3, 7].as_slice(), [0, 1, 3, 0, 4].as_slice());
    let rows = [
        (flow().scan(0, add).boxed_clone(), scans),
        (flow().scan_async(0, async |sum, x| add(sum, x)).boxed_clone(), scans),
        (
            flow().stateful_map(|| 0, running_sum, Some).boxed_clone(),
            (&[1, 3, 7, 7], &[1, 3, 4, 4]),
        ),
    ];
    for (flow, (resumed, restarted)) in rows {
        for (directive, expected) in [(Directive::Resume, resumed), (Directive::Restart, restarted)]
        {
            let source = Source::from_iter([1, 2, 0, 4]).via(flow.clone());
            let sums = outcome(source.supervised(move |_| directive)).await;
            assert_eq!(sums, (expected.to_vec(), Status::Completed));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_decider_covers_only_its_section_and_the_inner_one_holds() {
    let (picky, all) = (|| Flow::new().inspect(refuse_twos), || Source::from_iter(0..4));
    let resume = |_: &Error| Directive::Resume;
    let sources = [
        all().supervised(resume).via(picky()).boxed(),
        all().via(picky()).via(Flow::new().map(|x| x).supervised(resume)).boxed(),
        all().via(picky().supervised(|_| Directive::Stop)).supervised(resume).boxed(),
        all().via(picky()).supervised(|_| panic!("undecided")).boxed(),
    ];
    for source in sources {
        let (items, end) = outcome(source).await;
        assert_eq!((items, end.kind()), (vec![0, 1], Some(ErrorKind::Panic)));
    }
}

#[tokio::test(start_paused = true)]
async fn a_decider_covers_sinks_and_the_operators_of_inner_streams() {
    let resume = |_: &Error| Directive::Resume;
    let inner = Source::single(4).flat_map_concat(|n| Source::from_iter(0..n).inspect(refuse_twos));
    assert_eq!(outcome(inner.supervised(resume)).await, (vec![0, 1, 3], Status::Completed));

    let sink = Sink::any(|x| {
        refuse_twos(&x);
        x == 3
    });
    assert!(Source::from_iter(0..4).run_with(sink.supervised(resume)).await.unwrap());
}
