//! A blocking `Iterator`, for code that has no executor. The way in is
//! [`Source::from_blocking_iter`].

use std::{iter, panic::catch_unwind};

use futures_executor::{block_on, enter};
use futures_util::{FutureExt, StreamExt};
use rs_impl::prelude::*;
use tokio::{runtime::Handle, sync::Mutex};

use crate::stream::to_stream;

/// Subscribes to `publisher` now, and reads it as an iterator whose `next` blocks. A failure is the
/// last item, and dropping the iterator cancels.
///
/// On a thread that is running asynchronous code, of Tokio or of futures, to block could stall the
/// very stream that it waits for. There the only item is an error that says so, and Tokio prints a
/// message too. `spawn_blocking` is fine. If the publisher needs Tokio, call this under
/// `Runtime::enter` of a runtime that has worker threads.
///
/// ```
/// use rs_impl::prelude::*;
///
/// let numbers = rs_interop::blocking::to_iter(Source::from_iter(1..=3));
/// assert_eq!(numbers.sum::<Result<u8, _>>().unwrap(), 6);
/// ```
pub fn to_iter<P: Publisher>(publisher: P) -> impl Iterator<Item = Result<P::Item, Error>> {
    let mut stream = to_stream(publisher);
    stream.subscribe();
    let (mut stream, mut is_first) = (Some(stream), true);
    iter::from_fn(move || {
        let items = stream.as_mut()?;
        // The first call is checked even if it need not wait, so that the mistake always shows.
        if !std::mem::take(&mut is_first)
            && let Some(item) = items.next().now_or_never()
        {
            return item;
        }
        if may_block() {
            return block_on(items.next());
        }
        stream = None;
        let message =
            "`to_iter` cannot block inside an executor; use `to_stream`, or `spawn_blocking`";
        Some(Err(Error::new(message)))
    })
}

/// Tokio tells its workers from its blocking pool only by the panic of a blocking call.
fn may_block() -> bool {
    let returns_at_once = || drop(Mutex::new(()).blocking_lock());
    enter().is_ok() && (Handle::try_current().is_err() || catch_unwind(returns_at_once).is_ok())
}
