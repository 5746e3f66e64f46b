//! A writing encoder's flush is done too early if its output overflows the encoder's buffer.
//!
//! The fixed release still has the fault of `encoder-repeats-on-retry`, and is rightly blamed for it.
//!
//! async-compression's changelog, 0.4.21.

use std::io::Read;

use async_compression::tokio::write::DeflateEncoder;
use flate2::read::DeflateDecoder;
use rs_tck::{AsyncWriteTck, Report};
use support::{noise, ready_now};
use tokio::io::AsyncWriteExt;

fn check() -> Report {
    AsyncWriteTck::tokio(DeflateEncoder::new).decoded_by(DeflateDecoder::new).run()
}

fn has_fault() -> bool {
    let (input, mut encoder) = (noise(20_000), DeflateEncoder::new(Vec::new()));
    ready_now(encoder.write_all(&input)).unwrap();
    ready_now(encoder.flush()).unwrap();
    DeflateDecoder::new(&encoder.get_ref()[..]).read_exact(&mut vec![0; input.len()]).is_err()
}

fn main() {
    support::main(check, has_fault);
}
