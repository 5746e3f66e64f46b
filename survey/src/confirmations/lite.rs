use std::{future::ready, io::IoSliceMut, pin::pin, task::Poll};

use futures::FutureExt;
use futures_lite::{AsyncReadExt, Stream, StreamExt, stream};

use super::context;

#[test]
fn race_ends_while_one_side_is_pending() {
    // The order of the two polls is random, so a seed is fixed.
    let mut race = stream::race_with_seed(stream::pending::<u8>(), stream::empty(), 7);
    assert!((0..64).any(|_| race.poll_next(&mut context()) == Poll::Ready(None)));
}

#[test]
fn or_ends_while_its_first_side_is_pending() {
    let mut or = stream::pending::<u8>().or(stream::empty());
    assert_eq!(or.poll_next(&mut context()), Poll::Ready(None));
}

#[test]
#[should_panic = "must not be polled after it returned"]
fn or_polls_its_first_side_after_the_end() {
    let ended = futures::stream::unfold((), |()| ready(None));
    let mut or = pin!(ended.or(stream::iter([1, 2])));
    assert_eq!(or.as_mut().poll_next(&mut context()), Poll::Ready(Some(1)));
    _ = or.as_mut().poll_next(&mut context());
}

#[test]
fn chain_skips_its_first_reader() {
    let mut chain = b"head".chain(&b"tail"[..]);
    let read = chain.read_vectored(&mut [IoSliceMut::new(&mut [])]).now_or_never();
    assert_eq!(read.unwrap().unwrap(), 0);
    let mut rest = String::new();
    chain.read_to_string(&mut rest).now_or_never().unwrap().unwrap();
    assert_eq!(rest, "tail");
}
