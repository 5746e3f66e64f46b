//! A writing encoder fails a write of which it has taken a part, so a retry repeats that part.
//!
//! <https://github.com/Nullus157/async-compression/pull/543>

use std::{
    io::{self, ErrorKind, Read},
    pin::Pin,
    task::{Context, Poll},
};

use async_compression::tokio::write::DeflateEncoder;
use flate2::read::DeflateDecoder;
use rs_tck::{AsyncWriteTck, Report};
use support::{noise, ready_now};
use tokio::io::{AsyncWrite, AsyncWriteExt};

/// A writer that fails once, on its first write.
struct Flaky(Option<ErrorKind>, Vec<u8>);

impl AsyncWrite for Flaky {
    fn poll_write(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Poll::Ready(match self.0.take() {
            Some(kind) => Err(kind.into()),
            None => io::Write::write(&mut self.1, bytes),
        })
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_flush(cx)
    }
}

fn check() -> Report {
    AsyncWriteTck::tokio(DeflateEncoder::new).decoded_by(DeflateDecoder::new).run()
}

fn has_fault() -> bool {
    let input = noise(200_000);
    let mut encoder = DeflateEncoder::new(Flaky(Some(ErrorKind::Interrupted), Vec::new()));
    let mut rest = &input[..];
    while !rest.is_empty() {
        // An error means that nothing was written.
        rest = &rest[ready_now(encoder.write(rest)).unwrap_or(0)..];
    }
    ready_now(encoder.shutdown()).unwrap();
    let decoded = DeflateDecoder::new(&encoder.get_ref().1[..]).read_to_end(&mut Vec::new());
    decoded.unwrap() > input.len()
}

fn main() {
    support::main(check, has_fault);
}
