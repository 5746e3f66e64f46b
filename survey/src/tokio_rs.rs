//! Subjects from `tokio`.

use std::sync::Arc;

use rs_tck::{
    AsyncBufReadTck, AsyncReadTck, AsyncWriteTck, ChannelTck, FutureTck, Runtime::PausedClock,
};
use tokio::{
    io::{self, AsyncReadExt, BufReader, BufStream, BufWriter},
    sync::{Mutex, Notify, RwLock, Semaphore, SetOnce, broadcast, mpsc, oneshot, watch},
    time,
};

use crate::{
    Row,
    support::{TICK, first_1000, shared, with_tail},
};

pub const ROWS: &[Row] = &[
    ("tokio mpsc::channel", &[], || {
        let tck = ChannelTck::new(
            || mpsc::channel(4),
            async |sender, it| sender.send(it).await,
            async |receiver| receiver.recv().await,
        );
        tck.many_senders().run()
    }),
    ("tokio mpsc reserve, recv_many", &[], || {
        let tck = ChannelTck::new(
            || mpsc::channel(1),
            async |sender, it| sender.reserve().await.map(|permit| permit.send(it)),
            async |receiver| {
                let mut batch = Vec::new();
                receiver.recv_many(&mut batch, 1).await;
                batch.pop()
            },
        );
        tck.many_senders().run()
    }),
    ("tokio mpsc::unbounded_channel", &[], || {
        let tck = ChannelTck::new(
            mpsc::unbounded_channel,
            async |sender, it| sender.send(it),
            async |receiver| receiver.recv().await,
        );
        tck.many_senders().run()
    }),
    ("tokio broadcast", &[], || {
        let tck = ChannelTck::new(
            || broadcast::channel(16),
            async |sender, it| sender.send(it),
            async |receiver| receiver.recv().await.ok(),
        );
        tck.many_senders().broadcast(broadcast::Receiver::resubscribe).max_len(16).run()
    }),
    ("tokio oneshot", &[], || {
        let channel = || {
            let (sender, receiver) = oneshot::channel();
            (Some(sender), receiver)
        };
        let tck = ChannelTck::new(
            channel,
            async |sender, it| sender.take().map(|sender| sender.send(it)),
            async |receiver| if receiver.is_terminated() { None } else { receiver.await.ok() },
        );
        tck.max_len(1).run()
    }),
    ("tokio watch", &[], || {
        let ends = || watch::channel(false);
        let tck = ChannelTck::signal(ends, |it| it.send(true), async |it| it.changed().await);
        tck.broadcast(Clone::clone).run()
    }),
    ("tokio mpsc::Sender::closed", &[], || {
        let ends = || {
            let (sender, receiver) = mpsc::channel::<()>(1);
            (receiver, sender)
        };
        ChannelTck::signal(ends, drop, async |it| it.closed().await).broadcast(Clone::clone).run()
    }),
    ("tokio Notify", &[], || {
        let ends = || shared(Notify::new());
        ChannelTck::signal(ends, |it| it.notify_one(), async |it| it.notified().await)
            .many_receivers()
            .run()
    }),
    ("tokio Semaphore", &[], || {
        let tck = ChannelTck::signal(
            || shared(Semaphore::new(0)),
            |it| it.add_permits(1),
            async |it| it.acquire().await.map(|permit| permit.forget()),
        );
        tck.many_receivers().run()
    }),
    ("tokio Mutex", &[], || {
        let locked = || {
            let mutex = Arc::new(Mutex::new(()));
            (mutex.clone().try_lock_owned(), mutex)
        };
        ChannelTck::signal(locked, drop, async |it| drop(it.lock().await))
            .broadcast(Arc::clone)
            .run()
    }),
    ("tokio RwLock", &[], || {
        let locked = || {
            let lock = Arc::new(RwLock::new(()));
            (lock.clone().try_write_owned(), lock)
        };
        ChannelTck::signal(locked, drop, async |it| drop(it.read().await))
            .broadcast(Arc::clone)
            .run()
    }),
    ("tokio SetOnce", &[], || {
        let ends = || shared(SetOnce::new());
        let tck = ChannelTck::signal(ends, |it| it.set(()), async |it| *it.wait().await);
        tck.broadcast(Arc::clone).run()
    }),
    ("tokio timeout", &[], || {
        FutureTck::adaptor(|input| time::timeout(TICK, input)).runtime(PausedClock).run()
    }),
    ("tokio sleep", &[], || FutureTck::new(|| time::sleep(TICK)).runtime(PausedClock).run()),
    ("tokio spawn", &["P5"], || FutureTck::adaptor(tokio::spawn).run()),
    ("tokio BufReader", &[], || AsyncBufReadTck::tokio(BufReader::new).run()),
    ("tokio Take", &[], || {
        AsyncBufReadTck::tokio(|input| input.take(1000)).expecting(first_1000).run()
    }),
    ("tokio Chain", &[], || {
        AsyncBufReadTck::tokio(|input| input.chain(&b"tail"[..])).expecting(with_tail).run()
    }),
    ("tokio BufWriter", &[], || AsyncWriteTck::tokio(BufWriter::new).run()),
    ("tokio BufWriter, bounded", &[], || {
        AsyncWriteTck::tokio(|inner| BufWriter::with_capacity(8192, inner))
            .max_read_ahead(8192)
            .run()
    }),
    ("tokio BufStream", &[], || {
        AsyncWriteTck::tokio(|inner| BufStream::new(io::join(io::empty(), inner))).run()
    }),
    ("tokio duplex, reader", &[], || AsyncReadTck::tokio_pipe(|| io::duplex(64)).run()),
    ("tokio duplex, writer", &[], || AsyncWriteTck::tokio_pipe(|| io::duplex(64)).run()),
    ("tokio simplex", &["P1"], || {
        let ends = || {
            #[expect(deprecated)]
            let (reader, writer) = io::simplex(1024);
            (writer, reader)
        };
        AsyncWriteTck::tokio_pipe(ends).run()
    }),
];
