//! Which value a run hands back, and when it is made.

use std::sync::mpsc;

use rs_impl::prelude::*;

use crate::support::Tap;

fn source() -> Source<u64, impl SourceDef<Item = u64, Mat = &'static str> + Clone> {
    Source::from_iter(1..=3).map_mat(|()| "source")
}

fn flow(mat: u8) -> Flow<u64, u64, impl FlowDef<u64, Item = u64, Mat = u8> + Clone> {
    Flow::<u64>::new().map_mat(move |()| mat).map(|x| x * 10)
}

fn sum() -> Sink<u64, impl SinkDef<u64, Mat = Completion<u64>> + Clone> {
    Sink::fold(0, |sum, x| sum + x)
}

fn sink() -> Sink<u64, impl SinkDef<u64, Mat = char>> {
    sum().map_mat(|_| 'k')
}

/// Checks every way to combine two values, on one way to join two parts.
macro_rules! assert_combines {
    ($left:expr, $right:expr, |$combine:ident| $mat:expr) => {
        assert_combines!(@ $combine = Keep::left, $mat, $left);
        assert_combines!(@ $combine = Keep::right, $mat, $right);
        assert_combines!(@ $combine = Keep::both, $mat, ($left, $right));
        assert_combines!(@ $combine = Keep::none, $mat, ());
        assert_combines!(@ $combine = |left, right| (right, left), $mat, ($right, $left));
    };
    (@ $combine:ident = $with:expr, $mat:expr, $expected:expr) => {
        let $combine = $with;
        assert_eq!(Some($mat), Some($expected));
    };
}

#[test]
fn via_mat_and_to_mat_combine_as_told() {
    assert_combines!("source", 1, |keep| source().via_mat(flow(1), keep).into_publisher().1);
    assert_combines!("source", 'k', |keep| source().to_mat(sink(), keep).run());
    assert_combines!(1, 2, |keep| flow(1).via_mat(flow(2), keep).into_processor().1);
    assert_combines!(1, 'k', |keep| flow(1).to_mat(sink(), keep).into_subscriber().1);
}

#[test]
fn via_to_and_operators_keep_the_left_value_and_run_with_the_sinks() {
    assert_eq!(source().via(flow(1)).take(1).to(sink()).run(), "source");
    assert_eq!(source().run_with(flow(1).via(flow(2)).take(1).to(sink())), 1);
    assert_eq!(source().via(flow(1)).run_with(sink()), 'k');
}

#[tokio::test]
async fn the_elements_pass_through_every_part_however_it_is_grouped() {
    let plus_one = || Flow::<u64>::new().map(|x| x + 1);
    let results = [
        source().via(flow(1)).via(plus_one()).run_with(sum()),
        source().via(flow(1).via(plus_one())).to_mat(sum(), Keep::right).run(),
        source().run_with(flow(1).to_mat(plus_one().to_mat(sum(), Keep::right), Keep::right)),
    ];
    for result in results {
        assert_eq!(result.await.unwrap(), 63);
    }
}

#[tokio::test]
async fn every_value_is_made_before_anything_runs() {
    let (sender, events) = mpsc::channel();
    let note = |event| {
        let sender = sender.clone();
        move || sender.send(event).unwrap()
    };
    let [element, source, flow, sink, combine] =
        ["element", "source", "flow", "sink", "combine"].map(note);
    let stream = Source::from_iter([()])
        .map(move |()| element())
        .map_mat(move |()| source())
        .via(Flow::new().map_mat(move |()| flow()))
        .to_mat(Sink::for_each(drop).map_mat(move |_| sink()), move |(), ()| combine());
    assert_eq!(events.try_iter().count(), 0);
    stream.run();
    assert_eq!(Vec::from_iter(events.try_iter()), ["source", "flow", "sink", "combine", "element"]);
}

#[test]
fn a_blueprint_that_is_dropped_has_done_nothing() {
    let tap = Tap::default();
    drop(tap.source().async_boundary(1).to(sum()));
    assert!(!tap.is_subscribed());
}

#[tokio::test]
async fn each_run_of_a_clone_has_fresh_state() {
    let mut count = 0;
    let numbered = source().map(move |_| {
        count += 1;
        count
    });
    let stream = numbered.take(2).async_boundary(1).to_mat(sum(), Keep::right);
    for result in [stream.clone().run(), stream.run()] {
        assert_eq!(result.await.unwrap(), 1 + 2);
    }
}
