use std::task::Context;

use futures::{StreamExt, stream::Empty};
use futures_concurrency::stream::Zip;

use super::Task;

#[test]
fn zip_of_nothing_never_ends() {
    let (task, waker) = Task::with_waker();
    let mut zip = Zip::zip(Vec::<Empty<u8>>::new());
    assert!(zip.poll_next_unpin(&mut Context::from_waker(&waker)).is_pending());
    assert!(!task.was_woken());
}
