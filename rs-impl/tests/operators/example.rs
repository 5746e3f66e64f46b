//! The pipeline that the crate was designed around.

use rs_impl::prelude::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn every_kind_of_operator_in_one_stream() -> Result<(), Error> {
    let total: u64 = Source::from_iter(0..1_000_000u64)
        .map(|x| x + 1)
        .filter(|x| x % 2 == 0)
        .async_boundary(256) // its own task from here on, with a buffer of 256
        .map_async(16, |x| async move { x * 2 })
        .flat_map_merge(8, |x| Source::from_iter(0..x % 4))
        .run_with(Sink::fold(0, |sum, x| sum + x)) // the sink's materialized value: a Completion<u64>
        .await?;

    // Twice an even number divides by 4, so these are half a million empty streams.
    assert_eq!(total, 0);
    Ok(())
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_same_with_inner_streams_that_have_elements() -> Result<(), Error> {
    let total = Source::from_iter(0..100_000u64)
        .map(|x| x + 1)
        .filter(|x| x % 2 == 0)
        .async_boundary(256)
        .map_async(16, |x| async move { x * 2 })
        .flat_map_merge(8, |x| Source::from_iter(0..x % 7))
        .run_with(Sink::fold(0, |sum, x| sum + x))
        .await?;

    let even = (1..=100_000u64).filter(|x| x % 2 == 0);
    assert_eq!(total, even.flat_map(|x| 0..x * 2 % 7).sum::<u64>());
    Ok(())
}
