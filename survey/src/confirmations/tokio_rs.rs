use std::{pin::pin, task::Context};

use futures::FutureExt;
use tokio::{
    io::{self, AsyncWriteExt},
    sync::oneshot,
};

use super::{Task, until_idle};

#[tokio::test(start_paused = true)]
async fn task_outlives_its_handle() {
    let (sender, receiver) = oneshot::channel::<()>();
    drop(tokio::spawn(receiver));
    until_idle().await;
    assert!(!sender.is_closed());
}

#[test]
fn simplex_writer_waits_for_a_dropped_reader() {
    #[expect(deprecated)]
    let (reader, mut writer) = io::simplex(1);
    let (task, waker) = Task::with_waker();
    let mut write = pin!(writer.write_all(b"ab"));
    assert!(write.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
    drop(reader);
    assert!(!task.was_woken());
    assert!(write.now_or_never().is_none());
}
