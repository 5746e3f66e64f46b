use std::{pin::pin, task::Context};

use futures::{FutureExt, SinkExt};
use tokio::sync::mpsc;
use tokio_util::sync::PollSender;

use super::Task;

#[test]
fn poll_sender_keeps_its_slot_until_abort_send() {
    let (sender, mut receiver) = mpsc::channel(1);
    sender.try_send(1).unwrap();
    let mut quitter = PollSender::new(sender.clone());
    assert!(quitter.send(2).now_or_never().is_none());

    let (task, waker) = Task::with_waker();
    let mut send = pin!(sender.send(3));
    assert!(send.as_mut().poll(&mut Context::from_waker(&waker)).is_pending());
    assert_eq!(receiver.try_recv(), Ok(1));
    assert!(!task.was_woken());
    assert!(quitter.abort_send());
    assert!(task.was_woken());
}
