//! Specimens that are polled: streams, sinks, channels, futures, collections and carriers of bytes.

mod adaptor;
mod and_then;
mod batcher;
mod body;
mod channels;
mod join;
mod latch;
mod merge;
mod method;
mod mpmc;
mod prefetcher;
mod reader;
mod relay;
mod set;
mod sinks;
mod streams;
mod writer;

use std::io;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};

use futures::Sink;
use futures::stream::FusedStream;
use rs_tck::Element;

use super::Specimen;
use channels::{Receiver, Sender};

pub use and_then::{AndThen, and_thens};
pub use batcher::{Batcher, batchers};
pub use body::{Cutter, bodies};
pub use channels::{faulty_channels, legal_channels};
pub use join::{Join, joins};
pub use latch::{Latch, LatchSpecimen, latches};
pub use merge::{Merge, merges};
pub use method::{Worker, methods};
pub use mpmc::{Handle, MpmcSpecimen, classic_races, mpmc_channels};
pub use reader::{Reader, buf_readers, readers};
pub use relay::relays;
pub use set::{Set, SetSpecimen, sets};
pub use sinks::{faulty_sinks, hoarding_sink, legal_sinks};
pub use streams::{faulty_adaptors, hoarding_adaptor, legal_adaptors};
pub use writer::{Writer, writers};

pub type BoxStream = Pin<Box<dyn FusedStream<Item = Element> + Send>>;
pub type BoxSink = Pin<Box<dyn Sink<Element, Error = io::Error> + Send>>;

/// A specimen that makes an `S` of the input `I`.
pub type Wraps<I, S> = Specimen<Arc<dyn Fn(I) -> S + Send + Sync>>;
pub type AdaptorSpecimen = Wraps<BoxStream, BoxStream>;
pub type ChannelSpecimen = Specimen<Arc<dyn Fn() -> (Sender, Receiver) + Send + Sync>>;
pub type SinkSpecimen = Wraps<BoxSink, BoxSink>;

/// The legal way to yield.
fn yield_now<T>(cx: &Context<'_>) -> Poll<T> {
    cx.waker().wake_by_ref();
    Poll::Pending
}

/// Wakes the waker of the previous poll if it has been replaced, which is needless but legal.
fn wake_replaced(old: &mut Option<Waker>, cx: &Context<'_>) {
    // A clone need not compare equal to its original, so compare only the data pointers: a false
    // "replaced" on every poll would keep the task awake for ever.
    if let Some(old) = old.replace(cx.waker().clone()).filter(|w| w.data() != cx.waker().data()) {
        old.wake();
    }
}

/// Parks the thread until `future` is ready. Unlike an executor's, it does not panic when nested.
fn block_on<T>(future: impl Future<Output = T>) -> T {
    struct Unpark(Thread);

    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }

    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    let mut future = pin!(future);
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => thread::park(),
        }
    }
}
