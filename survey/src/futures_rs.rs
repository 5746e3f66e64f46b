//! Channels, collections, futures, readers and writers from `futures`.

use std::sync::Arc;

use futures::{
    AsyncReadExt, FutureExt, SinkExt, StreamExt, TryFutureExt, TryStreamExt,
    channel::{mpsc, oneshot},
    future::{self, AbortHandle, Abortable},
    io::{BufReader, BufWriter, LineWriter},
    lock::Mutex,
    stream::{self, FuturesOrdered, FuturesUnordered, SelectAll},
};
use rs_tck::{
    AsyncBufReadTck, AsyncReadTck, AsyncWriteTck, ChannelTck, CollectionTck, Element, FutureTck,
};

use crate::{
    Row,
    support::{all, first_1000, of_two, with_tail},
};

pub const ROWS: &[Row] = &[
    ("futures mpsc::channel", &[], || {
        let tck = ChannelTck::new(
            || mpsc::channel(4),
            async |sender, it| sender.send(it).await,
            async |receiver| receiver.recv().await.ok(),
        );
        tck.many_senders().closed_by(mpsc::Sender::close_channel).run()
    }),
    ("futures mpsc::channel, capacity 0", &[], || {
        let tck = ChannelTck::new(
            || mpsc::channel(0),
            async |sender, it| sender.send(it).await,
            async |receiver| receiver.next().await,
        );
        tck.many_senders().run()
    }),
    ("futures mpsc::unbounded", &[], || {
        let tck = ChannelTck::new(
            mpsc::unbounded,
            async |sender, it| sender.unbounded_send(it),
            async |receiver| receiver.next().await,
        );
        tck.many_senders().closed_by(|sender| sender.close_channel()).run()
    }),
    ("futures oneshot", &[], || {
        ChannelTck::signal(oneshot::channel, |it| it.send(()), async |it| it.await).run()
    }),
    ("futures oneshot::Sender::cancellation", &[], || {
        let ends = || {
            let (sender, receiver) = oneshot::channel::<()>();
            (receiver, sender)
        };
        ChannelTck::signal(ends, drop, async |it| it.cancellation().await).run()
    }),
    ("futures lock::Mutex", &[], || {
        let locked = || {
            let mutex = Arc::new(Mutex::new(()));
            (mutex.try_lock_owned(), mutex)
        };
        ChannelTck::signal(locked, drop, async |it| drop(it.lock().await))
            .broadcast(Arc::clone)
            .run()
    }),
    ("futures Abortable", &[], || {
        let ends = || {
            let (handle, registration) = AbortHandle::new_pair();
            (handle, Abortable::new(future::pending::<()>(), registration))
        };
        ChannelTck::signal(ends, |it| it.abort(), async |it| it.await).run()
    }),
    ("futures Shared, many waiters", &[], || {
        let ends = || {
            let (sender, receiver) = oneshot::channel();
            (sender, receiver.shared())
        };
        let tck = ChannelTck::signal(ends, |it| it.send(()), async |it| it.clone().await);
        tck.broadcast(Clone::clone).run()
    }),
    ("futures FuturesUnordered::push", &[], || {
        let tck =
            CollectionTck::new(FuturesUnordered::new, |set, it| set.push(it.later()), |it| it);
        tck.clear(FuturesUnordered::clear).run()
    }),
    ("futures FuturesOrdered::push_back", &[], || {
        CollectionTck::new(FuturesOrdered::new, |set, it| set.push_back(it.later()), |it| it).run()
    }),
    ("futures SelectAll::push", &[], || {
        let push = |set: &mut SelectAll<_>, it: Element| set.push(stream::once(it.later()));
        CollectionTck::new(SelectAll::new, push, |it| it).clear(SelectAll::clear).run()
    }),
    ("futures join_all", &[], || FutureTck::fan_in(future::join_all).expecting(all).run()),
    ("futures try_join_all", &[], || {
        FutureTck::try_fan_in(future::try_join_all).expecting(all).run()
    }),
    ("futures try_join", &[], || {
        FutureTck::try_fan_in(of_two(future::try_join)).inputs(2..=2).run()
    }),
    ("futures future::select", &[], || {
        FutureTck::fan_in(of_two(future::select)).inputs(2..=2).fused().run()
    }),
    ("futures future::select_all", &[], || FutureTck::fan_in(future::select_all).inputs(1..).run()),
    ("futures select_ok", &[], || {
        FutureTck::try_fan_in(future::select_ok).inputs(1..).may_recover().run()
    }),
    ("futures Shared", &[], || FutureTck::adaptor(FutureExt::shared).fused().run()),
    ("futures TryFutureExt::and_then", &[], || {
        FutureTck::try_adaptor(|input| input.and_then(Element::try_later)).fused().run()
    }),
    ("futures collect", &[], || {
        FutureTck::consumer(StreamExt::collect).expecting(all).fused().run()
    }),
    ("futures try_collect", &[], || {
        FutureTck::try_consumer(TryStreamExt::try_collect).expecting(all).fused().run()
    }),
    ("futures fold", &[], || {
        let tck =
            FutureTck::consumer(|input| input.fold(0, |n, it| it.later().map(move |_| n + 1)));
        tck.expecting(|n| n).fused().run()
    }),
    ("futures for_each_concurrent", &[], || {
        let each = |it: Element| it.later().map(drop);
        FutureTck::consumer(move |input| input.for_each_concurrent(4, each)).fused().run()
    }),
    ("futures try_for_each_concurrent", &[], || {
        let each = |it: Element| it.try_later().map_ok(drop);
        FutureTck::try_consumer(move |input| input.try_for_each_concurrent(4, each)).fused().run()
    }),
    ("futures Peekable::next_if", &[], || {
        let peekable = |input| Box::pin(StreamExt::peekable(input));
        FutureTck::cancel_safe(peekable, async |it| it.as_mut().next_if(|_| true).await).run()
    }),
    ("futures io::BufReader", &[], || AsyncBufReadTck::futures(BufReader::new).run()),
    ("futures io::Take", &[], || {
        AsyncBufReadTck::futures(|input| input.take(1000)).expecting(first_1000).run()
    }),
    ("futures io::Chain", &[], || {
        AsyncReadTck::futures(|input| input.chain(&b"tail"[..])).expecting(with_tail).run()
    }),
    ("futures into_async_read", &[], || {
        AsyncBufReadTck::futures(|input| input.into_chunks().into_async_read()).run()
    }),
    ("futures io::BufWriter", &[], || AsyncWriteTck::futures(BufWriter::new).run()),
    ("futures io::LineWriter", &[], || AsyncWriteTck::futures(LineWriter::new).run()),
];
