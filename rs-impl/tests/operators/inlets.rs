//! How a stage's inputs are read.

use std::iter;

use rs_impl::{prelude::*, stage::*};

use crate::support::{Probe, Tap, outcome, settle};

/// In one step, takes so many elements after each pull. It emits how many each pull left it.
struct Taking(Inlet<u64>, &'static [usize], Tap);

/// In the place of a count: upstream has nothing for this pull.
const DRY: usize = usize::MAX;

impl Stage for Taking {
    type Item = Vec<usize>;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<Vec<usize>>>) -> Result<Step, Error> {
        let lengths = Vec::from_iter(self.1.iter().map(|&count| {
            if count == DRY {
                self.2.take_back()
            } else {
                self.2.send(0..999)
            }
            self.0.pull(cx);
            let length = self.0.len();
            assert_eq!(format!("{:?}", self.0), format!("Inlet {{ waiting: {length}, .. }}"));
            self.0.by_ref().take(count).for_each(drop);
            length
        }));
        cx.emit(&mut iter::once(lengths));
        Ok(Step::Complete)
    }
}

#[tokio::test]
async fn the_window_doubles_while_a_stage_keeps_up_and_halves_while_it_takes_nothing() {
    let cases: [(&[_], &[_]); 5] = [
        (&[999; 10], &[1, 2, 4, 8, 16, 32, 64, 128, 256, 256]),
        (&[1, 2, 4, 4, 4, 5, 0], &[1, 2, 4, 8, 8, 8, 16]),
        (&[1, 2, 4, 8, 0, 16, 0], &[1, 2, 4, 8, 16, 16, 16]),
        (&[1, 2, 4, 8, 0, 0, 0, 16, 0], &[1, 2, 4, 8, 16, 16, 16, 16, 4]),
        (&[1, 2, 4, DRY, DRY, DRY, 8, 0], &[1, 2, 4, 0, 0, 0, 8, 16]),
    ];
    for (takes, lengths) in cases {
        let tap = Tap::default();
        let stage =
            Source::from_stage(move || Taking(Inlet::from_publisher(tap.clone()), takes, tap));
        assert_eq!(outcome(stage).await.0, [lengths]);
    }
}

/// Emits how many elements each pull has brought.
struct Bounded(Inlet<u64>);

impl Stage for Bounded {
    type Item = Vec<usize>;

    fn step(&mut self, cx: &mut Context<'_, impl Subscriber<Vec<usize>>>) -> Result<Step, Error> {
        let lengths = Vec::from_iter([5, 5, 5, 5, 5, 2].map(|most| {
            self.0.pull_at_most(cx, most);
            self.0.by_ref().count()
        }));
        cx.emit(&mut iter::once(lengths));
        Ok(Step::Complete)
    }
}

#[tokio::test]
async fn the_window_grows_no_further_than_a_stage_says() {
    let tap = Tap::default();
    tap.send(0..99);
    let input = Inlet::from_publisher(tap.clone());
    let stage = Source::from_stage(|| Bounded(input));
    assert_eq!(outcome(stage).await.0, [[1, 2, 4, 5, 5, 2]]);
}

#[tokio::test(start_paused = true)]
async fn a_batch_longer_than_our_own_is_read_to_its_first_none() {
    let tap = Tap::default();
    let probe = Probe::on(tap.source().async_boundary(5_000));
    probe.request(u64::MAX);
    settle().await;
    let mut numbers = 0..4_000;
    // It is not fused.
    tap.send_batch(iter::from_fn(|| numbers.next().filter(|&it| it != 3_000)));
    settle().await;
    assert_eq!(probe.take(), Vec::from_iter(0..3_000));
}

#[tokio::test(start_paused = true)]
async fn the_cause_of_a_cancel_reaches_every_one_of_many_inputs() {
    let taps = Vec::from_iter(iter::repeat_with(Tap::default).take(20));
    let probe = Probe::on(Source::merge_all(taps.iter().map(Tap::source)));
    settle().await;
    probe.subscription().cancel_with(Error::new("enough"));
    assert!(taps.iter().all(|tap| tap.cause_text().as_deref() == Some("enough")));
}

#[tokio::test]
async fn a_group_is_allocated_once() {
    let groups = outcome(Source::from_iter(0..300).grouped(100)).await.0;
    assert_eq!(Vec::from_iter(groups.iter().map(Vec::capacity)), [100; 3]);
}

#[tokio::test]
async fn the_two_sides_of_a_boundary_are_two_tasks() {
    let upstream = Source::from_iter(0..9).map(|_| tokio::task::try_id());
    let sides = upstream.async_boundary(1).map(|it| (it, tokio::task::try_id()));
    let sides = outcome(sides).await.0;
    assert!(sides.len() == 9 && sides.iter().all(|(upstream, downstream)| upstream != downstream));
}
