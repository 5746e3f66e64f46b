//! Streams that are ended, or watched, from outside.

use rs_impl::{MaybeSender, prelude::*};

use crate::support::{Case, Probe, Status, every_operator, failed, in_time, outcome, settle};

#[tokio::test(start_paused = true)]
async fn a_switch_ends_a_stream_behind_the_elements_that_have_passed() {
    for Case { name, flow, .. } in every_operator() {
        for aborts in [false, true] {
            let (switch, (sender, passed)) = (KillSwitch::new(), std::sync::mpsc::channel());
            let (source, watched) =
                Source::from_iter(0..).watch_termination(Keep::right).pre_materialize();
            let source = source.via(switch.flow()).inspect(move |&x| sender.send(x).unwrap());
            let probe = Probe::on(source.via(flow.clone()));
            probe.request(5);
            settle().await;
            if aborts {
                switch.abort("killed")
            } else {
                switch.shutdown()
            }
            assert_eq!(in_time(watched).await.is_err(), aborts, "{name}");
            probe.request(u64::MAX);
            settle().await;
            let end = if aborts { failed("killed") } else { Status::Completed };
            assert_eq!(
                (probe.take(), probe.status()),
                (passed.try_iter().collect(), end),
                "{name}"
            );
        }
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_switch_ends_a_stream_at_full_speed_behind_any_operator() {
    for Case { name, flow, .. } in every_operator() {
        let source = Source::from_iter(0..).via(flow).via_mat(KillSwitch::single(), Keep::right);
        let (switch, result) = source.to_mat(Sink::collect::<Vec<_>>(), Keep::both).run();
        tokio::spawn(async move { switch.shutdown() });
        let items = in_time(result).await.unwrap();
        assert!(items.iter().copied().eq(0..items.len() as u64), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_shared_switch_ends_present_and_later_streams_as_it_was_first_used() {
    let switch = KillSwitch::new();
    let source = Source::repeat(0).via(switch.flow());
    let early = [(); 2].map(|()| Probe::on(source.clone()));
    switch.abort("first");
    switch.shutdown();
    assert_eq!(early.map(|probe| probe.status()), [failed("first"), failed("first")]);
    assert_eq!(outcome(source).await, (vec![], failed("first")));
}

#[tokio::test(start_paused = true)]
async fn a_single_switch_ends_only_its_own_run() {
    let source = Source::<u64>::never().via_mat(KillSwitch::single(), Keep::right);
    let [(a, first), (b, _second)] = [(); 2].map(|()| source.clone().pre_materialize());
    let (a, b) = (Probe::on(a), Probe::on(b));
    first.shutdown();
    assert_eq!((a.status(), b.status()), (Status::Completed, Status::Open));
}

#[tokio::test(start_paused = true)]
async fn a_watcher_learns_how_the_stream_ended() {
    type End = fn(MaybeSender<u64>, &dyn Subscription);
    let ends: [(End, _); 5] = [
        (|source, _| source.complete(), None),
        (|source, _| source.fail("broken"), Some(ErrorKind::User)),
        (|source, _| drop(source), Some(ErrorKind::Abandoned)),
        (|_source, sink| sink.cancel(), None),
        (|_source, sink| sink.cancel_with(Error::new("full")), Some(ErrorKind::User)),
    ];
    for (end, kind) in ends {
        let (source, (sender, watched)) =
            Source::maybe().watch_termination(Keep::both).pre_materialize();
        end(sender, &*Probe::on(source).subscription());
        assert_eq!(in_time(watched).await.err().map(|error| error.kind()), kind);
    }
}

#[tokio::test(start_paused = true)]
async fn a_cancel_of_the_watcher_reaches_the_sink() {
    let source = Source::<u64>::never().watch_termination(Keep::right);
    let (watched, result) = source.to_mat(Sink::ignore(), Keep::both).run();
    watched.cancel();
    for end in [watched, result] {
        assert_eq!(in_time(end).await.unwrap_err().kind(), ErrorKind::Cancelled);
    }
}
