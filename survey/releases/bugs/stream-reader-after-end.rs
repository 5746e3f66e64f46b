//! A second read at the end of a `StreamReader` polls the stream that has ended.
//!
//! <https://github.com/tokio-rs/tokio/pull/8332>

use std::{io, task::Poll};

use futures_util::stream;
use rs_tck::{AsyncReadTck, Report};
use support::ready_now;
use tokio::io::AsyncReadExt;
use tokio_util::io::StreamReader;

fn check() -> Report {
    AsyncReadTck::tokio(|input| StreamReader::new(input.into_chunks())).run()
}

fn has_fault() -> bool {
    let mut polls = 0;
    let mut reader = StreamReader::new(stream::poll_fn(|_| {
        polls += 1;
        Poll::Ready(None::<io::Result<&[u8]>>)
    }));
    assert!((0..2).all(|_| ready_now(reader.read(&mut [0])).unwrap() == 0));
    polls > 1
}

fn main() {
    support::main(check, has_fault);
}
