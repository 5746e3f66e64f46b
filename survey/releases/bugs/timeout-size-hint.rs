//! `timeout` passes on its input's upper bound, though it adds errors to the items.
//!
//! <https://github.com/tokio-rs/tokio/pull/3902>

use std::time::Duration;

use rs_tck::{Report, Runtime, StreamTck};
use tokio_stream::{Stream, StreamExt};

const TICK: Duration = Duration::from_millis(1);

fn late<S: Stream>(input: S) -> impl Stream<Item = S::Item> {
    futures_util::StreamExt::then(input, async |it| {
        tokio::time::sleep(TICK * 5).await;
        it
    })
}

fn check() -> Report {
    StreamTck::adaptor(|input| late(input).timeout(TICK)).runtime(Runtime::PausedClock).run()
}

#[tokio::main(flavor = "current_thread", start_paused = true)]
async fn has_fault() -> bool {
    let timed = late(tokio_stream::iter(0..3)).timeout(TICK);
    let most = timed.size_hint().1.unwrap();
    timed.collect::<Vec<_>>().await.len() > most
}

fn main() {
    support::main(check, has_fault);
}
