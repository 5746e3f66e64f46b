//! Tasks that offer elements one by one to a bounded queue.

use std::{ops::Deref, sync::Arc};

use rs_impl::prelude::*;
use tokio::sync::mpsc;

use crate::{
    element::{Element, Form, add},
    sides::{Side, folding},
};

const SLOTS: usize = 256;

/// Starts a task for each share of the elements. The senders have no trait in common.
macro_rules! produce {
    ($n:ident, $tasks:expr, $sender:ident.$send:ident) => {
        for (index, sender) in (0..).zip(vec![$sender; $tasks as usize]) {
            tokio::spawn(async move {
                for item in (index * $n / $tasks..(index + 1) * $n / $tasks).map(E::new) {
                    sender.$send(item).await.unwrap();
                }
            });
        }
    };
}
pub(super) use produce;

/// Ends the stream with the last producer, as a channel does.
struct Completing<E>(QueueSender<E>);

impl<E> Deref for Completing<E> {
    type Target = QueueSender<E>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<E> Drop for Completing<E> {
    fn drop(&mut self) {
        self.complete();
    }
}

pub fn from<E: Element, F: Form>(tasks: u64) -> Vec<Side> {
    let ours = move |n| {
        let (numbers, queue) = Source::queue(SLOTS, Overflow::Backpressure).into_publisher();
        let queue = Arc::new(Completing(queue));
        produce!(n, tasks, queue.offer);
        Source::from_publisher(numbers)
    };
    folding::<F, _>(add)
        .ours(ours)
        .stream("tokio mpsc", move |n| {
            let mut receiver = channel::<E>(n, tasks, SLOTS);
            futures::stream::poll_fn(move |cx| receiver.poll_recv(cx))
        })
        .and([with_recv_many::<E>(tasks, SLOTS)])
        .plain(E::below)
        .into()
}

pub fn channel<E: Element>(n: u64, tasks: u64, slots: usize) -> mpsc::Receiver<E> {
    let (sender, receiver) = mpsc::channel(slots);
    produce!(n, tasks, sender.send);
    receiver
}

pub fn with_recv_many<E: Element>(tasks: u64, slots: usize) -> Side {
    Side::peer("tokio recv_many", move |n| async move {
        let (mut receiver, mut batch, mut sum) = (channel::<E>(n, tasks, slots), Vec::new(), 0);
        while receiver.recv_many(&mut batch, slots).await > 0 {
            sum = batch.drain(..).map(|item| item.key()).fold(sum, add);
        }
        sum
    })
}
