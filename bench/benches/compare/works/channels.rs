//! The bridges to Tokio's channels.

use futures::StreamExt;
use rs_impl::prelude::*;
use rs_interop::{broadcast, mpsc, watch};
use tokio::sync;
use tokio_stream::wrappers::{BroadcastStream, ReceiverStream};

use super::queue;
use crate::{
    element::{Element, Form, Typed, add, source},
    sides::{Side, folding},
    work::{LONG, Work},
};

const SLOTS: usize = 256;

pub fn from_mpsc<E: Element, F: Form>() -> Vec<Side> {
    folding::<F, _>(add)
        .ours(|n| mpsc::from_receiver(queue::channel::<E>(n, 1, SLOTS)))
        .stream("tokio-stream", |n| ReceiverStream::new(queue::channel::<E>(n, 1, SLOTS)))
        .into()
}

pub fn to_mpsc<E: Element, F: Form>() -> Vec<Side> {
    let ours = Side::ours(|n| {
        let results = ReceiverStream::new(mpsc::to_receiver(source::<E, F>(E::below(n)), SLOTS));
        tokio_stream::StreamExt::fold(results, 0, |sum, item| add(sum, item.unwrap().key()))
    });
    folding::<F, _>(add)
        .and([ours])
        .stream("a task that sends", |n| ReceiverStream::new(queue::channel::<E>(n, 1, SLOTS)))
        .into()
}

pub fn singles() -> Vec<Work> {
    vec![
        Work::single("from a broadcast channel", "u64", LONG / 10, from_broadcast()),
        Work::single("to a watch channel", "u64", LONG, to_watch()),
    ]
}

/// It holds all the elements, so that none is missed.
fn from_broadcast() -> Vec<Side> {
    let filled = |n| {
        let (sender, receiver) = sync::broadcast::channel(n as usize);
        (0..n).for_each(|x| _ = sender.send(x));
        receiver
    };
    folding::<Typed, _>(add)
        .ours(move |n| broadcast::from_receiver(filled(n)))
        .stream("tokio-stream", move |n| BroadcastStream::new(filled(n)).map(Result::unwrap))
        .into()
}

/// The result is the last element.
fn to_watch() -> Vec<Side> {
    vec![
        Side::ours(|n| async move {
            let (sender, receiver) = sync::watch::channel(0);
            Source::from_iter(0..n).run_with(watch::from_sender(sender)).await.unwrap();
            *receiver.borrow()
        }),
        Side::peer("a loop that sends", |n| async move {
            let (sender, receiver) = sync::watch::channel(0);
            (0..n).for_each(|x| sender.send(x).unwrap());
            *receiver.borrow()
        }),
    ]
}
