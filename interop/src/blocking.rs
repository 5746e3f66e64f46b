//! A blocking `Iterator`, for code that has no executor. The way in is
//! [`Source::from_blocking_iter`].

use std::iter;

use futures_executor::{block_on, enter};
use futures_util::{FutureExt, StreamExt};
use rs_impl::prelude::*;
use tokio::{runtime::Handle, task::coop::consume_budget};

use crate::stream::to_stream;

/// Subscribes to `publisher` now, and reads it as an iterator whose `next` blocks. A failure is the
/// last item, and dropping the iterator cancels.
///
/// On a thread that is running asynchronous code, of Tokio or of futures, to block could stall the
/// very stream that it waits for. There the only item is an error that says so, except under
/// `tokio::task::unconstrained`, which hides the runtime. `spawn_blocking` and `block_in_place` are
/// fine. If the publisher needs Tokio, call this under `Runtime::enter` of a runtime that has worker
/// threads.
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

fn may_block() -> bool {
    enter().is_ok() && (Handle::try_current().is_err() || !is_polled_by_tokio())
}

/// Tokio has no call that tells. But it gives a budget to what it polls, and none to blocking code.
fn is_polled_by_tokio() -> bool {
    // A budget is 128 units.
    const MORE_THAN_A_BUDGET: usize = 512;
    (0..MORE_THAN_A_BUDGET).any(|_| consume_budget().now_or_never().is_none())
}
