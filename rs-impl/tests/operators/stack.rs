//! A million synchronous streams, one after another, need no more stack than one.

use std::thread;

use futures::executor::block_on;
use rs_impl::prelude::*;

use crate::support::Log;

const MILLION: u64 = 1_000_000;

fn count_on_a_small_stack(source: BoxSource<u64>) -> Result<u64, Error> {
    let small_stack = thread::Builder::new().stack_size(128 * 1024);
    small_stack.spawn(|| block_on(source.run_with(Sink::count()))).unwrap().join().unwrap()
}

#[test]
fn a_million_retries() {
    let (log, source) = (Log::start(), Source::failed("a millionth").retry(MILLION));
    assert!(count_on_a_small_stack(source.boxed()).is_err());
    assert_eq!(log.mentions("a millionth") as u64, MILLION);
}

#[test]
fn a_million_concatenated_sources() {
    let source = Source::from_iter(0..MILLION).flat_map_concat(Source::single);
    assert_eq!(count_on_a_small_stack(source.boxed()).unwrap(), MILLION);
}

#[test]
fn a_million_empty_iterators() {
    let source = Source::from_iter(0..=MILLION).map_concat(|x| MILLION..=x);
    assert_eq!(count_on_a_small_stack(source.boxed()).unwrap(), 1);
}
