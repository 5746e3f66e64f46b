//! Runs the polling suites on their part of the gallery.

use std::{collections::BTreeSet, sync::Arc};

use rs_tck::{
    AsyncBufReadTck, AsyncReadTck, AsyncWriteTck, BodyFeed, BodyTck, ByNext, ByteFeed, BytePipe,
    ChannelTck, CollectionTck, Element, Feed, FutureTck, PollStep::*, Pollable, Report, Runtime,
    SinkTck, StreamTck, TryFeed, TryLater, Verdict,
};

use super::{
    THREADS, UNTIL_FOUND, assert_each_check_caught_one, assert_sample_covers, names, try_all,
};
use crate::{IMPATIENT, failed_checks, gallery::polled::*, named, patiently, side_by_side};

/// The specimens of a plain `cargo test`.
pub const SAMPLE: &[&str] = &[
    "prefetches_on_an_aborted_task",
    "keeps_its_first_waker",
    "plain_channel",
    "recv_sees_the_close_before_the_queue",
    "plain_sink",
    "close_skips_the_buffer",
    "and_then_polls_a_failed_future",
    "merge_ignores_a_wake_during_a_poll",
    "batcher_never_polls_its_timer",
    "relay_grows_while_full",
    "plain_mpmc",
    "mpmc_sends_pile_up_without_receivers",
    "latch_is_open_when_polled_again",
    "set_emptied_by_remove_wakes_nobody",
    "join_leaks_its_outputs_if_cancelled",
    "method_starts_its_next_work_first",
    "reader_takes_an_error_for_the_end",
    "buf_reader_consumes_all",
    "writer_takes_bytes_on_an_error",
    "body_hint_omits_what_it_holds",
];

/// Runs the kit on the chosen ones of some specimens, each with the fixture that `$tck` makes.
macro_rules! try_with {
    ($tck:ident, $specimens:expr) => {
        try_all($specimens, |specimen, depth, time_scale| {
            $tck(specimen).name(specimen.name).depth(depth).time_scale(time_scale).run()
        })
    };
}

/// A check, and a call that runs it alone on the specimen of that name.
macro_rules! alone {
    ($check:expr, $tck:ident, $specimens:expr, $name:expr) => {{
        let specimen = named($specimens, $name);
        let tck = move || $tck(&specimen).only($check).depth(UNTIL_FOUND);
        let run = move |scale| tck().time_scale(scale).run();
        ($check, Box::new(run) as Run)
    }};
}

/// From a time scale.
type Run = Box<dyn Fn(f64) -> Report + Send>;

fn adaptor(specimen: &AdaptorSpecimen) -> StreamTck<BoxStream> {
    let make = specimen.make.clone();
    StreamTck::adaptor(move |input| make(Box::pin(input))).identity().fused()
}

fn channel(specimen: &ChannelSpecimen) -> StreamTck<ByNext<Element>> {
    let make = specimen.make.clone();
    let channel = move || {
        let (sender, receiver) = make();
        (sender, ByNext::new(receiver, async |it| it.recv().await))
    };
    StreamTck::channel(channel, async |sender, element| sender.send(element).await).identity()
}

fn and_then(specimen: &Wraps<TryFeed, AndThen>) -> StreamTck<impl Pollable + use<>> {
    let make = specimen.make.clone();
    StreamTck::try_adaptor(move |input| make(input)).identity()
}

fn merge(specimen: &Wraps<Vec<Feed>, Merge>) -> StreamTck<Merge> {
    let make = specimen.make.clone();
    StreamTck::fan_in(move |inputs| make(inputs)).any_order()
}

fn batcher(specimen: &Wraps<Feed, Batcher>) -> StreamTck<Batcher> {
    let make = specimen.make.clone();
    let tck = StreamTck::adaptor(move |input| make(input)).identity().emits_while_silent();
    tck.between_polls(|mut it| it.top_up()).runtime(Runtime::PausedClock)
}

fn sink(specimen: &SinkSpecimen) -> SinkTck<impl Pollable + use<>> {
    let make = specimen.make.clone();
    SinkTck::adaptor(move |inner| make(Box::pin(inner)), |element| element).identity()
}

fn mpmc(specimen: &MpmcSpecimen) -> ChannelTck<Handle, Handle> {
    let make = specimen.make.clone();
    let tck = ChannelTck::new(
        move || make(),
        async |sender, element| sender.send(element).await,
        async |receiver| receiver.recv().await,
    );
    tck.many_senders().many_receivers().closed_by(|sender| sender.close())
}

fn latch(specimen: &LatchSpecimen) -> ChannelTck<Option<Arc<Latch>>, Arc<Latch>> {
    let make = specimen.make.clone();
    let ends = move || {
        let latch = Arc::new(make());
        (latch.clone(), latch)
    };
    ChannelTck::signal(ends, |it| it.open(), async |it| it.wait().await)
}

fn set(specimen: &SetSpecimen) -> CollectionTck<Set, usize> {
    let make = specimen.make.clone();
    let tck = CollectionTck::new(move || make(), Set::insert, |element| element);
    tck.remove(|set, key| set.remove(*key)).update(|set, key| set.demote(*key)).clear(Set::clear)
}

fn join(specimen: &Wraps<Vec<TryLater>, Join>) -> FutureTck<impl Pollable + use<>> {
    let make = specimen.make.clone();
    let all = |n| (0..n).map(Element::new).collect();
    FutureTck::try_fan_in(move |inputs| make(inputs)).expecting(all).fused()
}

fn method(specimen: &Wraps<Feed, Worker>) -> FutureTck<ByNext<Element>> {
    let make = specimen.make.clone();
    FutureTck::cancel_safe(move |input| make(input), async |it| it.next().await)
}

fn reader(specimen: &Wraps<ByteFeed, Reader>) -> AsyncReadTck {
    let make = specimen.make.clone();
    AsyncReadTck::tokio(move |input| make(input))
}

fn buf_reader(specimen: &Wraps<ByteFeed, Reader>) -> AsyncBufReadTck {
    let make = specimen.make.clone();
    AsyncBufReadTck::tokio(move |input| make(input))
}

fn writer(specimen: &Wraps<BytePipe, Writer>) -> AsyncWriteTck {
    let make = specimen.make.clone();
    AsyncWriteTck::tokio(move |inner| make(inner))
}

fn body(specimen: &Wraps<BodyFeed, Cutter>) -> BodyTck {
    let make = specimen.make.clone();
    BodyTck::adaptor(move |input| make(input))
}

/// The later phases run only once the other checks pass, so they have tests of their own.
fn assert_each_early_check_caught_one(reports: &[Vec<Report>]) {
    let reports = reports.concat();
    // A report also lists the checks that do not apply to its kind of subject.
    let checks = reports.iter().flat_map(Report::checks);
    let made = checks.filter(|check| !matches!(check.verdict, Verdict::NotChecked(_)));
    let made: BTreeSet<_> = made.map(|check| check.name).collect();
    let is_late = |name: &str| name.starts_with("generated::") || name.starts_with("race::");
    assert_each_check_caught_one(&reports, |name| made.contains(name) && !is_late(name));
}

fn assert_each_fails_its_check(runs: Vec<(&str, Run)>) {
    side_by_side(THREADS, runs, |(check, run)| {
        let report = patiently(|scale| run(scale * IMPATIENT));
        assert_eq!(failed_checks(&report), [check], "{report}");
    });
}

#[test]
fn each_list_of_specimens_is_in_the_sample() {
    let lists = [
        names(legal_adaptors()),
        names(faulty_adaptors()),
        names(and_thens()),
        names(merges()),
        names(batchers()),
        names(legal_sinks()),
        names(faulty_sinks()),
        names(relays()),
        names(legal_channels()),
        names(faulty_channels()),
        names(latches()),
        names(mpmc_channels()),
        names(sets()),
        names(joins()),
        names(methods()),
        names(readers()),
        names(buf_readers()),
        names(bodies()),
        names(writers()),
    ];
    assert_sample_covers(SAMPLE, &lists);
}

#[test]
fn verdicts_on_streams_are_right() {
    assert_each_early_check_caught_one(&[
        try_with!(adaptor, legal_adaptors()),
        try_with!(adaptor, faulty_adaptors()),
        try_with!(and_then, and_thens()),
        try_with!(merge, merges()),
        try_with!(batcher, batchers()),
    ]);
}

#[test]
fn verdicts_on_sinks_are_right() {
    assert_each_early_check_caught_one(&[
        try_with!(sink, legal_sinks()),
        try_with!(sink, faulty_sinks()),
        try_with!(sink, relays()),
    ]);
}

#[test]
fn verdicts_on_channels_are_right() {
    assert_each_early_check_caught_one(&[
        try_with!(channel, legal_channels()),
        try_with!(channel, faulty_channels()),
        try_with!(latch, latches()),
        try_with!(mpmc, mpmc_channels()),
    ]);
}

#[test]
fn verdicts_on_collections_are_right() {
    assert_each_early_check_caught_one(&[try_with!(set, sets())]);
}

#[test]
fn verdicts_on_futures_are_right() {
    assert_each_early_check_caught_one(&[try_with!(join, joins()), try_with!(method, methods())]);
}

#[test]
fn verdicts_on_readers_and_bodies_are_right() {
    assert_each_early_check_caught_one(&[
        try_with!(reader, readers()),
        try_with!(buf_reader, buf_readers()),
        try_with!(body, bodies()),
    ]);
}

#[test]
fn verdicts_on_writers_are_right() {
    assert_each_early_check_caught_one(&[try_with!(writer, writers())]);
}

#[test]
fn each_generated_check_catches_a_specimen_by_itself() {
    assert_each_fails_its_check(vec![
        alone!("generated::polls", adaptor, faulty_adaptors(), "keeps_its_first_waker"),
        alone!("generated::polls", join, joins(), "join_leaks_its_outputs_on_an_error"),
        alone!("generated::polls", reader, readers(), "reader_loses_the_rest_of_a_chunk"),
        alone!("generated::channel", mpmc, mpmc_channels(), "mpmc_close_discards_the_queue"),
        alone!("generated::changes", set, sets(), "set_removes_the_wrong_entry"),
        alone!("generated::writes", sink, faulty_sinks(), "sink_loses_an_element_on_pending"),
        alone!("generated::writes", writer, writers(), "writer_forgets_its_progress_on_pending"),
    ]);
}

/// These specimens do not widen their windows.
#[test]
fn a_window_with_a_call_of_a_waker_is_met_every_time() {
    const CHECK: &str = "race::at_each_point";
    let classic =
        classic_races().into_iter().map(|it| alone!(CHECK, mpmc, classic_races(), it.name));
    let others = [
        alone!(CHECK, latch, latches(), "latch_registers_after_its_check"),
        alone!(CHECK, latch, latches(), "latch_wakes_before_it_opens"),
        alone!(CHECK, merge, merges(), "merge_registers_after_draining"),
        alone!(CHECK, merge, merges(), "merge_wakes_before_it_queues"),
        alone!(CHECK, sink, relays(), "relay_registers_after_its_check"),
    ];
    assert_each_fails_its_check(classic.chain(others).collect());
}

#[test]
fn a_window_with_no_call_of_the_kit_is_met_by_the_sweep() {
    const CHECK: &str = "race::swept";
    assert_each_fails_its_check(vec![
        alone!(CHECK, mpmc, mpmc_channels(), "mpmc_reads_closed_right_after_the_queue"),
        alone!(CHECK, merge, merges(), "merge_clears_its_queue_after_its_check"),
        alone!(CHECK, sink, relays(), "relay_registers_right_after_its_check"),
    ]);
}

/// Asserts that the check prints this very call, and that the call finds the same breach.
macro_rules! assert_replays {
    ($check:expr, $tck:expr, replay($length:expr, &$steps:expr)) => {
        let tck = |scale| $tck.time_scale(scale * IMPATIENT);
        let found = patiently(|scale| tck(scale).only($check).depth(UNTIL_FOUND).run());
        let call = format!("tck.replay({}, &{:?}).assert_conformant();", $length, $steps);
        assert!(found.findings().contains(&call), "{found}");
        let again = patiently(|scale| tck(scale).replay($length, &$steps));
        assert_eq!(again.broken_rules(), found.broken_rules(), "{again}");
    };
}

#[test]
fn the_snippet_for_a_stream_replays_its_failure() {
    let it = named(faulty_adaptors(), "keeps_its_first_waker");
    assert_replays!("generated::polls", adaptor(&it), replay(2, &[ChangeWaker, InputPending]));
}

#[test]
fn the_snippet_for_a_channel_replays_its_failure() {
    let it = named(mpmc_channels(), "mpmc_close_discards_the_queue");
    assert_replays!("generated::channel", mpmc(&it), replay(3, &[PollSend(0), Close]));
}

#[test]
fn the_snippet_for_a_sink_replays_its_failure() {
    let it = named(faulty_sinks(), "sink_keeps_its_first_waker");
    assert_replays!("generated::writes", sink(&it), replay(5, &[Transfer(1), ChangeWaker]));
}
