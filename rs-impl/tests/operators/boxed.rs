//! Blueprints whose types can be written down.

use std::cell::Cell;

use rs_impl::prelude::*;

use crate::support::{Probe, Tap};

#[tokio::test]
async fn boxed_parts_keep_their_elements_and_values() {
    /// Neither `Clone` nor `Sync`.
    struct Plain(Cell<u8>);

    let offset = Plain(Cell::new(10));
    let source: BoxSource<Plain, char> =
        Source::from_iter([1, 2].map(|x| Plain(Cell::new(x)))).map_mat(|()| 's').boxed();
    let flow: BoxFlow<Plain, u8, char> = Flow::<Plain>::new()
        .async_boundary(1)
        .map(move |x| x.0.get() + offset.0.get())
        .map_mat(|()| 'f')
        .boxed();
    let sink: BoxSink<u8, Completion<Vec<u8>>> = Sink::collect().boxed();
    let stream: BoxRunnable<_> = source.via_mat(flow, Keep::both).to_mat(sink, Keep::both).boxed();

    let (mats, items) = stream.run();
    assert_eq!((mats, items.await.unwrap()), (('s', 'f'), vec![11, 12]));
}

#[tokio::test]
async fn a_boxed_clone_runs_again_with_fresh_state() {
    let source: BoxCloneSource<u8> = Source::from_iter(1..).boxed_clone();
    let flow: BoxCloneFlow<u8, u8> = Flow::new().take(2).boxed_clone();
    let sink: BoxCloneSink<u8, Completion<Vec<u8>>> = Sink::collect().boxed_clone();
    let stream: BoxCloneRunnable<_> = source.via(flow).to_mat(sink, Keep::right).boxed_clone();
    for result in [stream.clone().run(), stream.run()] {
        assert_eq!(result.await.unwrap(), [1, 2]);
    }
}

#[test]
fn a_batch_stays_a_batch() {
    let tap = Tap::default();
    let probe = Probe::on(tap.source().via(Flow::<u64>::new().map(|x| x + 1).boxed()).boxed());
    probe.request(5);
    tap.send_batch(0..5);
    assert_eq!((probe.take(), probe.batches()), (vec![1, 2, 3, 4, 5], vec![5]));
}

#[tokio::test]
async fn a_boxed_source_can_be_recursive() {
    fn leaves(depth: u32) -> BoxSource<()> {
        match depth {
            0 => Source::from_iter([()]).boxed(),
            _ => Source::from_iter([depth - 1; 2]).flat_map_merge(2, leaves).boxed(),
        }
    }
    assert_eq!(leaves(8).run_fold(0, |count, ()| count + 1).await.unwrap(), 256);
}
