//! `map_while` polls its input again after its closure has ended the stream, against its own docs.
//!
//! <https://github.com/tokio-rs/tokio/pull/8233>

use rs_tck::{Element, Report, StreamTck};
use support::ready_now;
use tokio_stream::StreamExt;

fn check() -> Report {
    StreamTck::adaptor(|input| input.map_while(|it| (it.index() < 10).then_some(it)))
        .outputs(|n| n.min(10))
        .expecting(Element::new)
        .run()
}

fn has_fault() -> bool {
    let mut prefix = tokio_stream::iter([None, Some(())]).map_while(|it| it);
    assert_eq!(ready_now(prefix.next()), None);
    ready_now(prefix.next()).is_some()
}

fn main() {
    support::main(check, has_fault);
}
