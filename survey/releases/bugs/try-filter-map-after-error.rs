//! After its closure's future fails, `try_filter_map` polls that future again.
//!
//! <https://github.com/rust-lang/futures-rs/pull/2250>

use futures_util::{StreamExt, TryStreamExt, stream};
use rs_tck::{Report, StreamTck};
use support::{panics, ready_now};

fn check() -> Report {
    StreamTck::try_adaptor(|input| input.try_filter_map(async |it| it.attempt().map(Some)))
        .identity()
        .run()
}

fn has_fault() -> bool {
    let failing = stream::iter([Ok(0), Ok(1)]).try_filter_map(async |it| Err::<Option<()>, _>(it));
    panics(|| _ = ready_now(failing.collect::<Vec<_>>()))
}

fn main() {
    support::main(check, has_fault);
}
