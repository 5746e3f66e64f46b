//! Subjects from `async-channel`, `async-broadcast`, `async-lock` and `piper`.

use std::sync::Arc;

use async_lock::{Mutex, OnceCell, RwLock, Semaphore};
use futures::{FutureExt, StreamExt};
use rs_tck::{AsyncReadTck, AsyncWriteTck, ChannelTck, Report, StreamTck};

use crate::{Row, support::shared};

fn channel(capacity: Option<usize>) -> Report {
    let tck = ChannelTck::new(
        move || capacity.map_or_else(async_channel::unbounded, async_channel::bounded),
        async |sender, it| sender.send(it).await,
        async |receiver| receiver.recv().await.ok(),
    );
    tck.many_senders().many_receivers().closed_by(|sender| sender.close()).run()
}

fn pipe() -> (piper::Writer, piper::Reader) {
    let (reader, writer) = piper::pipe(1024);
    (writer, reader)
}

pub const ROWS: &[Row] = &[
    ("async-channel bounded", &[], || channel(Some(4))),
    ("async-channel bounded, capacity 1", &[], || channel(Some(1))),
    ("async-channel unbounded", &[], || channel(None)),
    ("async-channel Receiver", &[], || {
        let channel = || async_channel::bounded(4);
        let tck = StreamTck::channel(channel, async |sender, it| _ = sender.send(it).await);
        tck.identity().fused().run()
    }),
    ("async-broadcast recv", &[], || {
        let tck = ChannelTck::new(
            || async_broadcast::broadcast(4),
            async |sender, it| sender.broadcast(it).await,
            async |receiver| receiver.recv().await.ok(),
        );
        tck.many_senders().broadcast(Clone::clone).closed_by(|sender| sender.close()).run()
    }),
    ("async-broadcast Receiver", &[], || {
        let tck = ChannelTck::new(
            || async_broadcast::broadcast(1),
            async |sender, it| sender.broadcast(it).await,
            async |receiver| receiver.next().await,
        );
        tck.many_senders().broadcast(Clone::clone).run()
    }),
    ("async-lock Mutex", &[], || {
        let locked = || {
            let mutex = Arc::new(Mutex::new(()));
            (mutex.try_lock_arc(), mutex)
        };
        ChannelTck::signal(locked, drop, async |it| drop(it.lock().await))
            .broadcast(Arc::clone)
            .run()
    }),
    ("async-lock RwLock::read", &[], || {
        let locked = || {
            let lock = Arc::new(RwLock::new(()));
            (lock.try_write_arc(), lock)
        };
        ChannelTck::signal(locked, drop, async |it| drop(it.read().await))
            .broadcast(Arc::clone)
            .run()
    }),
    ("async-lock RwLock::write", &[], || {
        let locked = || {
            let lock = Arc::new(RwLock::new(()));
            (lock.try_read_arc(), lock)
        };
        ChannelTck::signal(locked, drop, async |it| drop(it.write().await))
            .broadcast(Arc::clone)
            .run()
    }),
    ("async-lock Semaphore", &[], || {
        let ends = || shared(Semaphore::new(0));
        ChannelTck::signal(ends, |it| it.add_permits(1), async |it| it.acquire().await.forget())
            .many_receivers()
            .run()
    }),
    ("async-lock OnceCell", &[], || {
        let tck = ChannelTck::signal(
            || shared(OnceCell::new()),
            |it| it.set(()).now_or_never().is_some(),
            async |it| *it.wait().await,
        );
        tck.broadcast(Arc::clone).run()
    }),
    ("piper Reader", &[], || AsyncReadTck::futures_pipe(pipe).run()),
    ("piper Writer", &[], || AsyncWriteTck::futures_pipe(pipe).run()),
];
