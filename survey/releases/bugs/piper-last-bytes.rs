//! A read races a write and the writer's drop, and reports the end with bytes still in the pipe.
//!
//! piper's changelog, 0.2.5.

use std::task::{Context, Poll, Waker};

use rs_tck::{AsyncReadTck, Report};
use support::loses_a_race;

fn check() -> Report {
    let pipe = || {
        let (reader, writer) = piper::pipe(1024);
        (writer, reader)
    };
    AsyncReadTck::futures_pipe(pipe).run()
}

fn has_fault() -> bool {
    let pipe = || {
        let (reader, writer) = piper::pipe(1);
        (writer, reader)
    };
    let arrives = |mut reader: piper::Reader| loop {
        let cx = &mut Context::from_waker(Waker::noop());
        if let Poll::Ready(length) = reader.poll_drain_bytes(cx, &mut [0]) {
            return length == 1;
        }
    };
    loses_a_race(pipe, |mut writer| assert_eq!(writer.try_fill(&[0]), 1), arrives)
}

fn main() {
    support::main(check, has_fault);
}
