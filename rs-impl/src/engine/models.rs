//! The engine's races, which loom runs in the orders that the memory model allows.

use std::{
    future::poll_fn,
    ops::Range,
    sync::{Arc, Mutex},
    task::Poll,
};

use loom::{future::block_on, model::Builder, thread};
use rs_api::{Error, ErrorKind, Processor, Publisher, Subscriber, Subscription};

use super::input::relay::Relay;
use crate::engine::{
    Arbiter, Arbitrated, Context, Driven, Driver, Feeder, Inlet, Junction, Operator, Outlet, Ports,
    ReadySet, RunState, Scope, Stage, Step, Transform, Verdict, task,
};
use crate::{Flow, FlowDef, Graph};

/// What the two ends of a stream saw. Behind the standard mutex, which loom does not see, so that
/// keeping the record orders nothing.
#[derive(Default)]
struct Record {
    subscription: Option<Arc<dyn Subscription>>,
    items: Vec<u8>,
    end: Option<Result<(), ErrorKind>>,
    subscriber_dropped: bool,
    /// What the subscriber is to request inside its next `on_next`.
    follow_up: Option<u64>,
    requested_upstream: u64,
    /// The cause of each cancel that reached upstream.
    cancels: Vec<Option<ErrorKind>>,
}

#[derive(Clone, Default)]
struct Ends(Arc<Mutex<Record>>);

impl Ends {
    fn with<R>(&self, f: impl FnOnce(&mut Record) -> R) -> R {
        f(&mut self.0.lock().unwrap())
    }

    /// The record, once every thread is done. Taking it breaks the cycle through the subscription.
    fn close(self) -> Record {
        self.with(std::mem::take)
    }

    fn subscription(&self) -> Arc<dyn Subscription> {
        self.with(|record| record.subscription.clone().unwrap())
    }

    /// Subscribes to the numbers below `end`.
    fn counting(end: u8) -> (Self, Arc<dyn Subscription>) {
        let ends = Self::default();
        Driven(Count(0..end)).subscribe(Downstream(ends.clone()));
        (ends.clone(), ends.subscription())
    }

    /// Subscribes to a relay, and returns its input.
    fn relaying() -> (Self, Feeder<u8>, Arc<dyn Subscription>) {
        let (ends, (mut feeder, inlet)) = (Self::default(), Inlet::new());
        feeder.on_subscribe(Arc::new(ends.clone()));
        inlet.subscribe(Downstream(ends.clone()));
        (ends.clone(), feeder, ends.subscription())
    }
}

/// The upstream end.
impl Subscription for Ends {
    fn request(&self, n: u64) {
        self.with(|record| record.requested_upstream += n);
    }

    fn cancel(&self) {
        self.with(|record| record.cancels.push(None));
    }

    fn cancel_with(&self, cause: Error) {
        self.with(|record| record.cancels.push(Some(cause.kind())));
    }
}

struct Downstream(Ends);

impl Subscriber<u8> for Downstream {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.0.with(|record| record.subscription = Some(subscription));
    }

    fn on_next(&mut self, item: u8) {
        self.0.with(|record| record.items.push(item));
        if let Some(n) = self.0.with(|record| record.follow_up.take()) {
            self.0.subscription().request(n);
        }
    }

    fn on_error(self, error: Error) {
        self.0.with(|record| record.end = Some(Err(error.kind())));
    }

    fn on_complete(self) {
        self.0.with(|record| record.end = Some(Ok(())));
    }
}

impl Drop for Downstream {
    fn drop(&mut self) {
        self.0.with(|record| record.subscriber_dropped = true);
    }
}

struct Count(Range<u8>);

impl Stage for Count {
    type Item = u8;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<u8>>) -> Result<Step, Error> {
        Ok(if cx.emit(&mut self.0) { Step::Complete } else { Step::Wait })
    }
}

/// Tries every order with up to four forced switches of thread. With no limit it takes minutes.
fn model(scenario: impl Fn() + Send + Sync + 'static) {
    model_up_to(3 + long_trials(), scenario);
}

/// `.ci/run` allows one more switch between threads, which takes several times as long.
fn long_trials() -> usize {
    std::env::var_os("LONG_TRIALS").is_some().into()
}

fn model_up_to(switches: usize, scenario: impl Fn() + Send + Sync + 'static) {
    let mut builder = Builder::new();
    builder.preemption_bound.get_or_insert(switches);
    builder.max_branches = 10_000;
    builder.check(scenario);
}

/// Loom's own stacks are too small for a graph.
fn with_a_deep_stack(work: impl FnOnce() + Send + 'static) -> thread::JoinHandle<()> {
    thread::Builder::new().stack_size(1 << 15).spawn(work).unwrap()
}

fn race(first: impl FnOnce() + 'static, second: impl FnOnce()) {
    let first = thread::spawn(first);
    second();
    first.join().unwrap();
}

#[test]
fn a_request_against_a_drain_is_neither_lost_nor_doubled() {
    model(|| {
        let (ends, subscription) = Ends::counting(9);
        let other = subscription.clone();
        race(move || other.request(1), || (0..2).for_each(|_| subscription.request(1)));
        let record = ends.close();
        assert_eq!((record.items, record.end), (vec![0, 1, 2], None));
    });
}

#[test]
fn a_request_inside_a_signal_adds_to_one_from_outside() {
    model(|| {
        let (ends, subscription) = Ends::counting(9);
        ends.with(|record| record.follow_up = Some(1));
        let other = subscription.clone();
        race(move || other.request(1), || subscription.request(1));
        assert_eq!(ends.close().items, [0, 1, 2]);
    });
}

#[test]
fn a_cancel_against_a_delivery_drops_the_subscriber() {
    model(|| {
        let (ends, subscription) = Ends::counting(9);
        let other = subscription.clone();
        race(move || other.cancel(), || subscription.request(2));
        let record = ends.close();
        assert_eq!((record.subscriber_dropped, record.end), (true, None));
    });
}

#[test]
fn a_cancel_against_an_arrival_reaches_upstream_once_with_its_cause() {
    model(|| {
        let (ends, mut feeder, subscription) = Ends::relaying();
        subscription.request(1);
        race(move || subscription.cancel_with(Error::new("enough")), || feeder.on_next(0));
        let record = ends.close();
        assert_eq!(record.cancels, [Some(ErrorKind::User)]);
        assert_eq!((record.subscriber_dropped, record.end), (true, None));
    });
}

#[test]
fn an_arrival_does_not_change_why_an_inlet_is_closed() {
    let closings: [(fn(Inlet<u8>), _); 2] =
        [(drop, None), (|mut inlet| inlet.shut(Err(Error::new("enough"))), Some(ErrorKind::User))];
    for (close, cause) in closings {
        model(move || {
            let (ends, (mut feeder, mut inlet)) = (Ends::default(), Inlet::new());
            feeder.on_subscribe(Arc::new(ends.clone()));
            inlet.refill(1);
            race(move || close(inlet), || feeder.on_next(0));
            assert_eq!(ends.close().cancels, [cause]);
        });
    }
}

#[test]
fn completion_does_not_overtake_the_last_element() {
    model(|| {
        let (ends, mut feeder, subscription) = Ends::relaying();
        subscription.request(1);
        let upstream = move || {
            feeder.on_next(0);
            feeder.on_complete();
        };
        race(upstream, || subscription.request(1));
        let record = ends.close();
        assert_eq!((record.items, record.end), (vec![0], Some(Ok(()))));
    });
}

#[test]
fn a_request_against_on_subscribe_reaches_upstream() {
    model(|| {
        let (ends, (mut feeder, inlet)) = (Ends::default(), Inlet::<u8>::new());
        inlet.subscribe(Downstream(ends.clone()));
        let subscription = ends.subscription();
        race(move || subscription.request(1), || feeder.on_subscribe(Arc::new(ends.clone())));
        assert_eq!(ends.close().requested_upstream, 1);
    });
}

/// A lost wake-up leaves the task asleep, which loom reports as a deadlock.
#[test]
fn a_sleeping_task_is_woken_for_every_signal() {
    model(|| {
        let (ends, (mut feeder, mut input)) = (Ends::default(), Inlet::new());
        feeder.on_subscribe(Arc::new(ends.clone()));
        input.refill(2);
        let driver = Driver::new(Scope::default(), &[input.handle()]);
        driver.install(Relay(input), Downstream(ends.clone()));
        driver.request(2);
        let upstream = move || {
            feeder.on_next(0);
            feeder.on_complete();
        };
        race(upstream, || block_on(task::dedicated(driver, false)));
        let record = ends.close();
        assert_eq!((record.items, record.end), (vec![0], Some(Ok(()))));
    });
}

#[test]
fn a_notification_that_the_runner_has_seen_keeps_the_stage_running() {
    model(|| {
        let state = Arc::new(RunState::running());
        let other = state.clone();
        assert!(!state.is_notified());
        race(move || _ = other.notify(), || assert!(!state.is_notified() || !state.release()));
        assert!(state.is_notified());
    });
}

#[test]
fn no_slot_is_woken_in_vain() {
    model(|| {
        let (mut ready, mut woken) = (None::<(ReadySet, Vec<_>)>, Vec::new());
        let threads = block_on(poll_fn(|cx| {
            let (ready, threads) = ready.get_or_insert_with(|| {
                let mut ready = ReadySet::default();
                let wakers = [ready.add_slot(cx.waker()), ready.add_slot(cx.waker())];
                (ready, wakers.map(|waker| thread::spawn(|| waker.wake())).into())
            });
            ready.collect();
            woken.extend(std::iter::from_fn(|| ready.next()));
            // If a wake-up is lost this waits for ever, which loom reports as a deadlock.
            if woken.len() < 2 { Poll::Pending } else { Poll::Ready(std::mem::take(threads)) }
        }));
        threads.into_iter().for_each(|thread| thread.join().unwrap());
        woken.sort();
        assert_eq!(woken, [0, 1]);
    });
}

/// Sends its numbers to both outlets.
struct Twins(Range<u8>, [Outlet<u8>; 2]);

impl Junction for Twins {
    fn step(&mut self, cx: &mut Context<'_>) -> Result<Step, Error> {
        if self.1.iter_mut().all(|outlet| outlet.demand(cx) > 0) {
            let item = self.0.next();
            self.1.iter_mut().for_each(|outlet| _ = outlet.emit_held(cx, &mut item.clone()));
        }
        Ok(if self.0.is_empty() { Step::Complete } else { Step::Wait })
    }
}

fn twins() -> [Ends; 2] {
    let (mut ports, ends) = (Ports::default(), <[Ends; 2]>::default());
    let outlets = ends.clone().map(|ends| {
        let (outlet, emitter) = ports.outlet();
        emitter.subscribe(Downstream(ends));
        outlet
    });
    ports.start(Box::new(Twins(0..1, outlets)), &Scope::default());
    ends
}

#[test]
fn a_junction_completes_after_requests_at_both_outputs() {
    model_up_to(2, || {
        let ends = twins();
        let [first, second] = ends.each_ref().map(Ends::subscription);
        race(move || first.request(1), || second.request(1));
        for record in ends.map(Ends::close) {
            assert_eq!((record.items, record.end), (vec![0], Some(Ok(()))));
        }
    });
}

#[test]
fn the_failure_of_one_output_reaches_the_other() {
    model_up_to(2, || {
        let ends = twins();
        let [first, second] = ends.each_ref().map(Ends::subscription);
        race(move || first.request(1), || second.cancel_with(Error::new("broken")));
        assert_eq!(ends.map(Ends::close)[0].end, Some(Err(ErrorKind::User)));
    });
}

#[test]
fn a_cancel_that_races_a_request_reaches_the_input_of_a_balance() {
    model_up_to(2, || {
        let (mut ports, ends) = (Ports::default(), Ends::default());
        let ((mut feeder, inlet), (outlet, emitter)) = (ports.inlet(), ports.outlet());
        feeder.on_subscribe(Arc::new(ends.clone()));
        emitter.subscribe(Downstream(ends.clone()));
        ports.start(
            crate::operator::fan_out::balance().junction(inlet, vec![outlet]),
            &Scope::default(),
        );
        let (one, other) = (ends.subscription(), ends.subscription());
        race(move || one.request(1), || other.cancel());
        assert_eq!(ends.close().cancels, [None]);
    });
}

/// Runs `flow`, and returns the subscriber that feeds it.
fn fed(flow: Flow<u8, u8, impl FlowDef<u8, Item = u8>>) -> (Ends, impl Subscriber<u8>) {
    let (ends, (mut input, output)) = (Ends::default(), flow.split());
    output.subscribe(Downstream(ends.clone()));
    input.on_subscribe(Arc::new(ends.clone()));
    (ends, input)
}

#[test]
#[ignore = "it takes half a minute; `.ci/run` runs it"]
fn a_loop_completes_whichever_thread_pauses_last() {
    let scenario = || {
        let graph = Graph::build_once(|g| {
            let ([new, again], all) = g.merge(["new", "again"]);
            let (sort, [done, back]) = g.partition(["done", "back"], |_| 0);
            g.add(all.to(sort));
            g.add(back.to(again));
            (new, done, ())
        });
        let (ends, input) = fed(graph.unwrap());
        let subscription = ends.subscription();
        let reader = with_a_deep_stack(move || subscription.request(1));
        input.on_complete();
        reader.join().unwrap();
        assert_eq!(ends.close().end, Some(Ok(())));
    };
    model_up_to(1, move || with_a_deep_stack(scenario).join().unwrap());
}

/// Passes upstream on, and then the numbers from 5 to 7.
struct Then(Option<Range<u8>>);

impl Transform<u8> for Then {
    type Item = u8;

    fn apply(&mut self, item: u8) -> Result<Verdict<u8>, Error> {
        Ok(Verdict::Emit(item))
    }

    fn demand(&self, outputs: u64) -> u64 {
        outputs
    }

    fn swap(&mut self, mut arbiter: impl Arbiter<u8>) -> Result<(), Error> {
        if let Some(numbers) = self.0.take_if(|_| arbiter.end().is_some()) {
            arbiter.subscribe(Driven(Count(numbers)));
        }
        Ok(())
    }
}

/// An arbiter that has asked upstream for one element.
fn arbitrating() -> (Ends, impl Subscriber<u8>, Arc<dyn Subscription>) {
    let ends = Ends::default();
    let mut input =
        Arbitrated::of(Then(Some(5..8))).wrap(Downstream(ends.clone()), &Scope::default());
    input.on_subscribe(Arc::new(ends.clone()));
    ends.subscription().request(1);
    (ends.clone(), input, ends.subscription())
}

#[test]
fn a_request_against_a_delivery_reaches_upstream_exactly() {
    model(|| {
        let (ends, mut input, subscription) = arbitrating();
        race(move || subscription.request(2), || input.on_next(0));
        assert_eq!(ends.with(|record| record.requested_upstream), 3);
        input.on_error(Error::new("enough"));
        ends.close();
    });
}

#[test]
fn a_request_against_a_swap_is_neither_lost_nor_doubled() {
    model(|| {
        let (ends, input, subscription) = arbitrating();
        race(move || subscription.request(1), || input.on_complete());
        let record = ends.close();
        assert_eq!((record.items, record.end), (vec![5, 6], None));
    });
}

#[test]
fn a_cancel_against_a_delivery_or_a_swap_lets_go_of_the_subscriber() {
    model(|| {
        let (ends, mut input, subscription) = arbitrating();
        subscription.request(1);
        race(
            move || subscription.cancel(),
            || {
                input.on_next(0);
                input.on_complete();
            },
        );
        let record = ends.close();
        assert!(record.subscriber_dropped && record.end.is_none());
    });
}
