use std::{
    future::{pending, ready},
    mem::replace,
    time::Duration,
};

use futures::FutureExt;
use rs_impl::prelude::*;
use rs_tck::{Element, PublisherTck, Runtime};

use super::{
    super::fixtures::{Items, backoff, single, source, source_for_one},
    Row,
};

pub fn rows() -> Vec<Row> {
    rows![
        "Source::from_iter" => source(Source::from_iter),
        "Source::from_blocking_iter" => source(Source::from_blocking_iter),
        "Source::empty" => PublisherTck::new(|_| Source::<u8>::empty()).fixed_len(0).unicast(),
        "Source::failed" =>
            PublisherTck::new(|_| Source::<u8>::failed("no")).fixed_len(0).always_fails().unicast(),
        // The kit has no claim for a stream that stays silent, so this one is cut off.
        "Source::never" => PublisherTck::new(|_| Source::<u8>::never().take_within(TICK))
            .fixed_len(0)
            .unicast()
            .runtime(Runtime::PausedClock),
        "Source::single" => single(Source::single),
        "Source::repeat" =>
            PublisherTck::new(|_| Source::repeat(7)).expecting(|_| 7).endless().unicast(),
        "Source::cycle" =>
            PublisherTck::new(|_| Source::cycle(0..3)).expecting(|n| n % 3).endless().unicast(),
        "Source::iterate" =>
            PublisherTck::new(|_| Source::iterate(0, |n| n + 1))
                .expecting(|n| n)
                .endless()
                .unicast(),
        "Source::unfold" => source(|items| Source::unfold(items, next)),
        "Source::try_unfold_async" =>
            source(|items| Source::try_unfold_async(items, |it| ready(ok(next(it))))),
        "Source::paginate" => source(|items| Source::paginate(items, |it| ready(ok(page(it)))))
            .stalling(|_| Source::paginate((), |()| pending::<Result<(Option<_>, _), Error>>())),
        "Source::future" => single(|element| Source::future(ready(element))),
        "Source::try_future" => single(|element| Source::try_future(ready(ok(element))))
            .failing(|_| Source::try_future(ready(Err("no")))),
        "Source::maybe" => single(|element| Source::maybe().map_mat(|it| drop(it.send(element)))),
        "Source::unfold_resource" =>
            source(|items| Source::unfold_resource(|| ok(items), |it| Ok(it.next()), |_| Ok(()))),
        "Source::unfold_resource_async" => source(|items| Source::unfold_resource_async(
            || ready(ok(items)),
            |items| ready(Ok(items.next())).boxed(),
            |_| ready(Ok(())),
        )),
        "Source::lazy" => source(|items| Source::lazy(|| Source::from_iter(items))),
        "Source::tick" => PublisherTck::new(|_| Source::tick(TICK, TICK, 7))
            .expecting(|_| 7)
            .hot()
            .runtime(Runtime::PausedClock),
        "Source::queue" => source(|items| {
            Source::queue(4, Overflow::Backpressure).map_mat(|it| tokio::spawn(offer(items, it)))
        }),
        "Source::direct_queue" => source(|items| {
            let queue = Source::direct_queue(4, Overflow::Backpressure);
            queue.map_mat(|it| tokio::spawn(offer(items, it)))
        }),
        "Source::from_publisher" =>
            source(|items| Source::from_publisher(Source::from_iter(items))),
        "Source::as_subscriber" => source(|items| {
            Source::as_subscriber().map_mat(|it| Source::from_iter(items).subscribe(it))
        }),
        "Source::merge_all" => source(|items| {
            let items = Source::from_iter(items).boxed_clone();
            Source::merge_all([Source::empty().boxed_clone(), items])
        }),
        "Source::pre_materialize" =>
            source_for_one(|items| Source::from_iter(items).pre_materialize().0),
        "Source::watch_termination" =>
            source(|items| Source::from_iter(items).watch_termination(Keep::none)),
        "Source::retry" => source(|items| {
            let good = Source::from_iter(items);
            Source::failed("no").retry(3).recover_with(1, move |_| Some(good.clone()))
        }),
        "Source::restart" => source(|items| {
            let mut failed = false;
            Source::restart(backoff().max_restarts(1), move || match replace(&mut failed, true) {
                false => Source::failed("once").boxed(),
                true => Source::from_iter(items.clone()).boxed(),
            })
        })
        .runtime(Runtime::PausedClock),
    ]
}

const TICK: Duration = Duration::from_millis(10);

fn ok<T>(value: T) -> Result<T, Error> {
    Ok(value)
}

fn next(mut items: Items) -> Option<(Element, Items)> {
    Some((items.next()?, items))
}

/// A panic of `items` drops the sender, which fails the stream.
async fn offer(items: Items, queue: QueueSender<Element>) -> Result<(), Error> {
    for item in items {
        queue.offer(item).await?;
    }
    queue.complete();
    Ok(())
}

/// Up to three elements, and the rest unless that page is short.
fn page(mut items: Items) -> (Vec<Element>, Option<Items>) {
    let page = Vec::from_iter(items.by_ref().take(3));
    let rest = (page.len() == 3).then_some(items);
    (page, rest)
}
