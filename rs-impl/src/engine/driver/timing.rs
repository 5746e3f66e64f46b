//! How batches are sized, on a clock that the tests move.

use std::{
    cell::Cell,
    iter,
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use rs_api::{Error, Publisher, Subscriber, Subscription};

use crate::engine::{Context, Driven, Runner, Stage, Step, TimeBudget};

thread_local! {
    pub static NOW: Cell<Instant> = Cell::new(Instant::now());
}

fn pass(nanos: usize) {
    NOW.set(NOW.get() + Duration::from_nanos(nanos as u64));
}

/// Uses up a lap on elements of so many nanoseconds each. False once the budget is spent.
fn lap(budget: &mut TimeBudget, nanos: usize) -> bool {
    pass(budget.batch_limit() * nanos);
    budget.step(budget.batch_limit())
}

/// A budget after its first timed lap.
fn measured(nanos: usize) -> TimeBudget {
    let mut budget = TimeBudget::default();
    (0..2).for_each(|_| _ = lap(&mut budget, nanos));
    budget
}

#[test]
fn a_batch_takes_twenty_microseconds() {
    assert_eq!(
        [0, 19, 100, 7_000, 90_000].map(|it| measured(it).batch_limit()),
        [1_024, 1_024, 200, 2, 1]
    );
}

/// The fewest elements that are long work, after each of some laps of such elements.
fn long_work(budget: &mut TimeBudget, nanos: &[usize]) -> Vec<Option<usize>> {
    Vec::from_iter(nanos.iter().map(|&nanos| {
        lap(budget, nanos);
        (0..=1_024).find(|&count| budget.is_long(count))
    }))
}

#[test]
fn four_microseconds_are_long_work_unless_the_elements_are_cheap() {
    for (nanos, fewest) in [(19, None), (80, None), (81, Some(50)), (100, Some(41))] {
        assert_eq!(long_work(&mut TimeBudget::default(), &[nanos; 9])[8], fewest);
    }
    assert_eq!(long_work(&mut TimeBudget::one_by_one(), &[9_000; 20])[19], None);
}

#[test]
fn it_takes_several_slow_laps_to_make_long_work_and_one_fast_lap_to_end_it() {
    let after_each = long_work(&mut measured(1), &[400, 400, 400, 400, 400, 400, 1]);
    assert_eq!(after_each, [None, None, Some(33), Some(17), Some(11), Some(11), None]);
}

#[test]
fn the_budget_is_ten_batches() {
    let mut budget = measured(100);
    budget.resume(Runner::Task);
    assert_eq!(iter::repeat_with(|| lap(&mut budget, 100)).position(|fits| !fits), Some(9));
}

#[test]
fn a_caller_does_eight_steps_however_long_they_take() {
    let mut budget = measured(900_000);
    budget.resume(Runner::Caller);
    assert_eq!(iter::repeat_with(|| lap(&mut budget, 900_000)).position(|fits| !fits), Some(7));
}

#[test]
fn a_batch_of_one_grows_if_the_time_is_not_that_of_its_elements() {
    let mut budget = measured(30_000);
    let batches = [(); 3].map(|()| {
        pass(30_000);
        budget.step(budget.batch_limit());
        budget.batch_limit()
    });
    assert_eq!(batches, [2, 5, 12]);
}

#[test]
fn steps_that_emit_nothing_only_shrink_a_batch() {
    for (nanos, batch) in [(1, 200), (400, 50)] {
        let mut budget = measured(100);
        pass(200 * nanos);
        (0..200).for_each(|_| _ = budget.step(0));
        assert_eq!(budget.batch_limit(), batch);
    }
}

#[test]
fn the_time_of_a_pause_is_not_counted() {
    let mut budget = measured(100);
    pass(10 * 200);
    budget.step(10);
    budget.pause();
    assert_eq!(budget.batch_limit(), 100);

    // The lap after a pause is not timed, until half of it is gone.
    for (emitted, batch_limit) in [(49, 51), (1, 100)] {
        budget.step(emitted);
        budget.pause();
        pass(1_000_000);
        budget.resume(Runner::Task);
        assert_eq!(budget.batch_limit(), batch_limit);
    }
    lap(&mut budget, 400);
    assert_eq!(budget.batch_limit(), 50);
}

#[test]
fn a_timed_lap_that_emits_nothing_is_timed_again() {
    let mut budget = measured(100);
    pass(1_000_000);
    budget.pause();
    budget.resume(Runner::Task);
    assert_eq!(budget.batch_limit(), 200);
    lap(&mut budget, 400);
    assert_eq!(budget.batch_limit(), 50);
}

/// Says in its ninth step how much it may emit, when it shares a buffer of 16.
struct Sharing {
    nanos: usize,
    waiting: usize,
    steps: u8,
    demand: mpsc::Sender<usize>,
}

impl Stage for Sharing {
    type Item = ();

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<()>>) -> Result<Step, Error> {
        self.steps += 1;
        if self.steps == 9 {
            cx.share_buffer(16, self.waiting);
            self.demand.send(cx.demand()).unwrap();
            return Ok(Step::Complete);
        }
        cx.emit(&mut iter::repeat_with(|| pass(self.nanos)));
        Ok(Step::Wait)
    }
}

struct Greedy;

impl Subscriber<()> for Greedy {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        subscription.request(u64::MAX);
    }

    fn on_next(&mut self, (): ()) {}

    fn on_error(self, _: Error) {}

    fn on_complete(self) {}
}

#[test]
fn a_buffer_of_costly_elements_is_done_in_parts() {
    for (nanos, waiting, expected) in [(400, 16, 5), (400, 4, 50), (100, 16, 200)] {
        loom::model(move || {
            let (demand, said) = mpsc::channel();
            Driven(Sharing { nanos, waiting, steps: 0, demand }).subscribe(Greedy);
            assert_eq!(said.try_recv(), Ok(expected));
        });
    }
}
