use std::{
    iter,
    sync::{Arc, Mutex, mpsc},
    thread,
    time::Duration,
};

use rs_impl::prelude::*;
use tokio::runtime::Handle;

use crate::support::{PATIENCE, Probe, Tap, in_time, one_thread, settle};

#[tokio::test(start_paused = true)]
async fn it_fills_its_buffer_and_no_more() {
    for buffer in [1, 2, 16, 5_000] {
        let (sender, reads) = mpsc::channel();
        let source = Source::from_iter(0..).map(move |x: u64| sender.send(x).unwrap());
        let _probe = Probe::on(source.async_boundary(buffer));
        settle().await;
        assert_eq!(reads.try_iter().count(), buffer);
    }
}

#[tokio::test(start_paused = true)]
async fn a_lone_element_does_not_wait_for_a_batch() {
    let tap = Tap::default();
    let probe = Probe::on(tap.source().async_boundary(256));
    probe.request(u64::MAX);
    for x in 0..3 {
        settle().await;
        tap.send([x]);
        settle().await;
        assert_eq!(probe.take(), [x]);
    }
}

#[test]
fn the_largest_buffer_rests_while_upstream_is_silent() {
    let (sender, rested) = mpsc::channel();
    thread::spawn(move || {
        one_thread().block_on(async {
            tokio::time::pause();
            let tap = Tap::default();
            let _probe = Probe::on(tap.source().async_boundary(usize::MAX));
            settle().await;
            sender.send(tap.requested() > 0).unwrap();
        });
    });
    assert_eq!(rested.recv_timeout(PATIENCE), Ok(true));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn slow_work_on_its_two_sides_overlaps_and_leaves_no_task_behind() {
    let desk = Arc::new(Mutex::new(()));
    // True if the other side is at work.
    let finds_desk_taken = move || {
        let seat = desk.try_lock();
        thread::sleep(Duration::from_micros(100));
        seat.is_err()
    };
    let upstream = Source::from_iter(iter::repeat_with(finds_desk_taken.clone()));
    let overlaps = upstream.async_boundary(16).filter(move |&met| finds_desk_taken() || met);
    assert_eq!(in_time(overlaps.take(50).run_fold(0, |count, _| count + 1)).await.unwrap(), 50);

    in_time(async {
        while Handle::current().metrics().num_alive_tasks() > 0 {
            tokio::task::yield_now().await;
        }
    })
    .await;
}
