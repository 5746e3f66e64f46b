//! Many futures at a time.

use futures::StreamExt;
use futures_buffered::BufferedStreamExt;
use rs_impl::prelude::*;

use crate::{
    element::{Element, Form, mix, source, stream},
    sides::{Side, folding},
};

const PARALLELISM: usize = 16;

pub fn ready_futures<E: Element, F: Form>() -> Vec<Side> {
    sides::<E, F, _>(std::future::ready)
}

pub fn waiting_futures<E: Element, F: Form>() -> Vec<Side> {
    sides::<E, F, _>(|item| async {
        tokio::task::yield_now().await;
        item
    })
}

fn sides<E: Element, F: Form, R: Future<Output = E> + Send + 'static>(
    call: impl Fn(E) -> R + Copy + Send + Sync + 'static,
) -> Vec<Side> {
    let calls = move |n| stream::<E, F>(E::below(n)).map(call);
    folding::<F, _>(mix)
        .ours(move |n| source::<E, F>(E::below(n)).map_async(PARALLELISM, call))
        .stream("futures buffered", move |n| calls(n).buffered(PARALLELISM))
        .stream("futures-buffered", move |n| calls(n).buffered_ordered(PARALLELISM))
        .plain(E::below)
        .into()
}
