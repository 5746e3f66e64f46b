//! What holds for every operator holds for every bridge: bounded prefetch, and a scope of its own.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use rs_impl::prelude::*;
use rs_tck::Element;

use crate::{in_time, trips};

/// The most that any bridge's page allows it, with the element that is on its way back.
const PREFETCH: u64 = 256 + 4 + 1;

#[tokio::test(start_paused = true)]
async fn a_stream_that_stops_has_taken_no_more_than_its_bridges_prefetch() {
    for trip in trips::all().into_iter().filter(|trip| !trip.is_greedy) {
        let taken = Arc::new(AtomicU64::new(0));
        let counter = taken.clone();
        let source = Source::repeat(()).map(move |()| Element::new(counter.fetch_add(1, Relaxed)));
        let back = (trip.there_and_back)(source.boxed()).recover(|_| None);
        let count = back.take_while(|it| it.index() < 3_000).run_with(Sink::count());
        assert_eq!(in_time(count).await.unwrap(), 3_000, "{}", trip.name);
        let most = 3_001 + if trip.name == "writer" { 2 * PREFETCH } else { PREFETCH };
        assert!(taken.load(Relaxed) <= most, "{} took {taken:?}", trip.name);
    }
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_reaches_a_bridge_that_was_built_before_its_stream() {
    for trip in trips::all().into_iter().filter(|trip| trip.name != "iterator") {
        let (source, ()) = (trip.there_and_back)(Source::never().boxed()).pre_materialize();
        let materializer = Materializer::new();
        let count = materializer.run(source.to_mat(Sink::count(), Keep::right));
        tokio::time::sleep(Duration::from_secs(1)).await;
        in_time(materializer.shutdown()).await;
        assert_eq!(in_time(count).await.unwrap(), 0, "{}", trip.name);
    }
}
