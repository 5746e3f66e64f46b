//! `stream::select` ends when one input does, if the other is pending.
//!
//! <https://github.com/rust-lang/futures-rs/pull/2635>

use futures_util::{StreamExt, stream};
use rs_tck::{Report, StreamTck};
use support::Task;

fn check() -> Report {
    StreamTck::adaptor(|input| stream::select(input, stream::empty())).identity().fused().run()
}

fn has_fault() -> bool {
    let mut both = stream::select(stream::pending::<()>(), stream::empty());
    Task::default().poll(both.next()).is_ready()
}

fn main() {
    support::main(check, has_fault);
}
