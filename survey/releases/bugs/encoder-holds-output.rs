//! A reading encoder holds back what it has read while its input waits.
//!
//! <https://github.com/Nullus157/async-compression/pull/456>

use async_compression::tokio::bufread::DeflateEncoder;
use flate2::read::DeflateDecoder;
use rs_tck::{AsyncReadTck, Report};
use support::{Task, ready_now};
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader, duplex};

fn check() -> Report {
    AsyncReadTck::tokio(DeflateEncoder::new).decoded_by(DeflateDecoder::new).run()
}

fn has_fault() -> bool {
    let (mut writer, input) = duplex(64);
    ready_now(writer.write_all(b"so far")).unwrap();
    let (task, mut encoder) = (Task::default(), DeflateEncoder::new(BufReader::new(input)));
    task.poll(encoder.read(&mut [0; 64])).is_pending() && !task.take_wake_up()
}

fn main() {
    support::main(check, has_fault);
}
