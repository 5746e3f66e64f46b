use std::{pin::pin, task::Context};

use futures::FutureExt;
use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt, BufWriter},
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

#[test]
fn dropped_write_all_leaves_a_part() {
    let (mut near, mut far) = io::duplex(1);
    assert!(near.write_all(b"14\n").now_or_never().is_none());
    drop(near);
    let mut arrived = String::new();
    far.read_to_string(&mut arrived).now_or_never().unwrap().unwrap();
    assert_eq!(arrived, "1");
}

#[test]
fn buf_writer_holds_no_more_than_its_capacity() {
    let (near, _far) = io::duplex(10_000);
    let mut writer = BufWriter::with_capacity(8192, near);
    while writer.write(&[0; 512]).now_or_never().is_some() {
        assert!(writer.buffer().len() <= 8192);
    }
}

#[test]
fn oneshot_ends_only_after_its_send() {
    let (sender, mut receiver) = oneshot::channel();
    assert_eq!((&mut receiver).now_or_never(), None);
    assert!(!receiver.is_terminated());
    // This takes the sender by value, so none is left at the end.
    sender.send(7).unwrap();
    assert_eq!((&mut receiver).now_or_never(), Some(Ok(7)));
    assert!(receiver.is_terminated());
}
