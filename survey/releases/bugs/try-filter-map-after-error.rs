//! After its closure's future fails, `try_filter_map` polls that future again.
//!
//! <https://github.com/rust-lang/futures-rs/pull/2250>

use futures_util::{StreamExt, TryStreamExt, stream};
use rs_tck::{Element, Report, StreamTck};
use support::{panics, ready_now};

fn check() -> Report {
    StreamTck::adaptor(|input| input.map(Ok::<_, ()>).try_filter_map(async |it| Ok(Some(it))))
        .outputs(|n| n)
        .expecting(|index| Ok(Element::new(index)))
        .run()
}

fn has_fault() -> bool {
    let failing = stream::iter([Ok(0), Ok(1)]).try_filter_map(async |it| Err::<Option<()>, _>(it));
    panics(|| _ = ready_now(failing.collect::<Vec<_>>()))
}

fn main() {
    support::main(Some(check), has_fault);
}
