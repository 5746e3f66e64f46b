//! `stream::race` stays pending after both of its inputs have ended.
//!
//! The fixed release has another fault, for which the kit may rightly blame it: it can end while
//! one input is only pending.
//!
//! <https://github.com/smol-rs/futures-lite/pull/138>

use futures_lite::{StreamExt, stream};
use rs_tck::{Report, StreamTck};
use support::Task;

fn check() -> Report {
    StreamTck::adaptor(|input| stream::race(input, stream::empty())).identity().run()
}

fn has_fault() -> bool {
    let mut both = stream::race(stream::empty::<()>(), stream::empty());
    Task::default().poll(both.next()).is_pending()
}

fn main() {
    support::main(check, has_fault);
}
