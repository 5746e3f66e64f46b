//! Users' stages, careful and careless.

use std::{
    iter,
    sync::{Arc, Mutex},
    task::Waker,
    thread,
    time::Duration,
};

use futures::executor::block_on;
use rs_impl::{prelude::*, stage::*};

use crate::support::{
    Probe, Status, Tap, failed, in_time, one_thread, outcome, settle, two_threads,
};

/// A stage whose step is a closure. It tries to emit all that the closure puts in its argument.
struct Script<F>(F);

impl<F: FnMut(&mut Vec<u64>) -> Result<Step, Error> + Send + 'static> Stage for Script<F> {
    type Item = u64;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<u64>>) -> Result<Step, Error> {
        let mut items = Vec::new();
        let step = self.0(&mut items);
        cx.emit(&mut items.into_iter());
        step
    }
}

/// Emits once after each second.
#[derive(Default)]
struct Metronome(Alarm);

impl Stage for Metronome {
    type Item = ();

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<()>>) -> Result<Step, Error> {
        if cx.demand() > 0 && self.0.has_waited(cx, Duration::from_secs(1)) {
            cx.emit(&mut iter::once(()));
            self.0.clear();
        }
        Ok(Step::Wait)
    }
}

#[tokio::test]
async fn a_stage_that_floods_and_spins_keeps_to_demand_and_lets_others_run() {
    let token = Arc::new(());
    let held = token.clone();
    let probe = Probe::on(Source::from_stage(|| {
        Script(move |items: &mut Vec<u64>| {
            items.extend([Arc::strong_count(&held) as u64; 9]);
            Ok(Step::Again)
        })
    }));
    probe.request(2);
    settle().await;
    probe.subscription().cancel();
    settle().await;
    assert_eq!(
        (probe.take(), probe.status(), Arc::strong_count(&token)),
        (vec![2, 2], Status::Dropped, 1)
    );
}

#[test]
fn a_panic_in_a_step_or_in_the_making_fails_both_neighbours() {
    let (made, unmade) = (Tap::default(), Tap::default());
    let holding =
        |input: Inlet<u64>| Script(move |_: &mut Vec<u64>| panic!("careless with {}", input.len()));
    let never_made = |_: Inlet<u64>| -> Metronome { panic!("careless") };
    let probes = [
        Probe::on(made.source().via(Flow::from_stage(holding))),
        Probe::on(unmade.source().via(Flow::from_stage(never_made)).map(|()| 0)),
    ];
    assert_eq!(probes.map(|probe| probe.status().kind()), [Some(ErrorKind::Panic); 2]);
    assert_eq!(
        (made.cause_text().as_deref(), unmade.is_cancelled()),
        (Some("panicked: careless with 0"), true)
    );
}

#[test]
fn a_stage_that_stops_pulling_does_not_spin() {
    struct PullsOnce(Inlet<u64>, u32);

    impl Stage for PullsOnce {
        type Item = u64;

        fn step(&mut self, cx: &mut Context<'_, impl Subscriber<u64>>) -> Result<Step, Error> {
            if self.1 < 2 {
                self.0.pull(cx);
            }
            self.1 += 1;
            assert!(self.1 < 100, "it spins");
            self.0.next();
            Ok(self.0.outcome())
        }
    }
    let probe = Probe::on(Source::repeat(0).via(Flow::from_stage(|input| PullsOnce(input, 0))));
    assert_eq!(probe.status(), Status::Open);
    probe.subscription().cancel();
}

#[tokio::test(start_paused = true)]
async fn an_alarm_keeps_time_on_the_paused_clock() {
    let start = tokio::time::Instant::now();
    let times =
        Source::from_stage(Metronome::default).take(3).map(move |()| start.elapsed().as_secs());
    assert_eq!(outcome(times).await.0, [1, 2, 3]);
}

#[test]
fn an_alarm_finds_its_runtime_from_any_thread() {
    let runtime = two_threads();
    let probe = runtime.block_on(async { Probe::on(Source::from_stage(Metronome::default)) });
    thread::scope(|scope| _ = scope.spawn(|| probe.request(1)));
    assert_eq!(probe.wait_for(1), [()]);
    probe.subscription().cancel();
}

#[test]
fn an_alarm_fails_its_stream_when_there_is_no_runtime_or_it_shuts_down() {
    let ticks = || Source::from_stage(Metronome::default).run_with(Sink::ignore());
    assert_eq!(block_on(ticks()).unwrap_err().kind(), ErrorKind::NoRuntime);
    for runtime in [one_thread(), two_threads()] {
        let running = runtime.block_on(async { (ticks(),) }).0;
        drop(runtime);
        assert_eq!(block_on(running).unwrap_err().kind(), ErrorKind::Abandoned);
    }
}

#[tokio::test(start_paused = true)]
async fn a_callback_is_closed_when_its_stage_ends() {
    struct Echo(Inlet<u64>);

    impl Stage for Echo {
        type Item = u64;

        fn step(&mut self, cx: &mut Context<'_, impl Subscriber<u64>>) -> Result<Step, Error> {
            self.0.relay(cx);
            Ok(self.0.outcome())
        }
    }
    let echo = Source::from_stage_mat(|| {
        let (callback, calls) = Inlet::callback(1);
        (Echo(calls), callback)
    });
    let (callback, first) = echo.to_mat(Sink::first(), Keep::both).run();
    callback.offer(7).await.unwrap();
    assert_eq!(in_time(first).await.unwrap(), 7);
    settle().await;
    assert!(matches!(callback.offer(8).await, Err(OfferError::Closed(8, _))));
}

#[test]
fn a_junction_that_neglects_its_ports_still_ends_them() {
    /// It never pulls and never emits.
    struct Idle(
        #[expect(dead_code, reason = "held open")] Inlet<u64>,
        Vec<Outlet<u64>>,
        Option<Result<(), Error>>,
    );

    impl Junction for Idle {
        fn step(&mut self, _: &mut Context<'_>) -> Result<Step, Error> {
            self.1.truncate(1);
            Ok(self.2.take().map_or(Step::Wait, Step::from))
        }
    }
    let ends = [
        (Some(Ok(())), Status::Completed),
        (Some(Err(Error::new("no"))), failed("no")),
        (None, Status::Dropped),
    ];
    for (end, status) in ends {
        let (tap, (dropped, subscriber)) =
            (Tap::default(), Probe::starting_with(|it| it.request(1)));
        let graph = Graph::build_once(|g| {
            let (input, kept, lost) = g.junction("idle", |ports| {
                let ((input, inlet), (a, kept), (b, lost)) =
                    (ports.input("in"), ports.output("a"), ports.output("b"));
                (Idle(inlet, vec![a, b], end), (input, kept, lost))
            });
            g.add(tap.source().to(input));
            let kind = lost.map(|_: u64| None).recover(|error| Some(Some(error.kind())));
            g.add(kind.to(Sink::from_subscriber(subscriber)));
            (kept, ())
        });
        let kept = Probe::on(graph.unwrap());
        kept.subscription().cancel();
        assert_eq!((kept.status(), dropped.take()), (status, vec![Some(ErrorKind::Abandoned)]));
        assert!(tap.is_cancelled());
    }
}

/// Polls a channel that wakes it under the lock which the poll takes.
struct Locked(Arc<Mutex<(Option<u64>, Option<Waker>)>>);

impl Stage for Locked {
    type Item = u64;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<u64>>) -> Result<Step, Error> {
        let (item, waker) = &mut *self.0.lock().unwrap();
        *waker = Some(cx.waker().clone());
        Ok(if item.is_some() && cx.emit_held(item) { Step::Complete } else { Step::Wait })
    }
}

#[test]
fn a_stage_may_be_woken_under_a_lock_by_default() {
    let run = || {
        let channel = Arc::default();
        let stage = Locked(Arc::clone(&channel));
        let first = Source::from_stage(|| stage).run_with(Sink::first());
        let (item, waker) = &mut *channel.lock().unwrap();
        *item = Some(7);
        waker.take().unwrap().wake();
        first
    };
    assert_eq!(block_on(run()).unwrap(), 7);
    assert_eq!(one_thread().block_on(async { run().await }).unwrap(), 7);
}
