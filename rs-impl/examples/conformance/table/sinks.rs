use rs_impl::prelude::*;
use rs_tck::Element;

use super::{
    super::fixtures::{backoff, sink},
    Row,
};

pub fn rows() -> Vec<Row> {
    rows![
        "Sink::fold" => sink(|| Sink::fold(0, |count, _| count + 1), Some),
        "Sink::reduce" => sink(|| Sink::reduce(Keep::right), up_to),
        "Sink::collect" => sink(Sink::collect::<Vec<_>>, |all| Some(all.len() as u64)),
        "Sink::count" => sink(Sink::count, Some),
        "Sink::first" => sink(Sink::first, |_| None),
        "Sink::first_option" => sink(Sink::first_option, |_| None),
        "Sink::last" => sink(Sink::last, up_to),
        "Sink::last_option" => sink(Sink::last_option, |last| last.map_or(Some(0), up_to)),
        "Sink::any" => sink(|| Sink::any(|it: Element| it.index() == 5), |_| None),
        "Sink::all" => sink(|| Sink::all(|_| true), |_| None),
        "Sink::for_each" => sink(|| Sink::for_each(drop), |()| None),
        "Sink::for_each_async" => sink(|| Sink::for_each_async(4, async |_| {}), |()| None),
        "Sink::ignore" => sink(Sink::ignore, |()| None),
        "Sink::cancelled" => sink(Sink::cancelled, |()| None),
        "Sink::on_complete" => sink(|| Sink::on_complete(drop), |()| None),
        "Sink::lazy" => sink(|| Sink::lazy(|_| Sink::count()), |count| count.or(Some(0))),
        "Sink::restart" => sink(|| Sink::restart(backoff(), Sink::count), Some),
        "Sink::queue" => sink(|| Sink::queue(4).map_mat(count_received), Some),
        "Sink::as_publisher" => sink(
            || Sink::as_publisher().map_mat(Source::from_publisher).map_mat(count),
            Some,
        ),
        "Sink::from_subscriber" => sink(
            || {
                let (subscriber, count) = Sink::<Element>::count().into_subscriber();
                Sink::from_subscriber(subscriber).map_mat(|()| count)
            },
            Some,
        ),
        "Sink::pre_materialize" => sink(
            || {
                let (sink, count) = Sink::count().pre_materialize();
                sink.map_mat(|()| count)
            },
            Some,
        ),
    ]
}

fn count(source: Source<Element, impl SourceDef<Item = Element>>) -> Completion<u64> {
    source.run_with(Sink::count())
}

fn up_to(last: Element) -> Option<u64> {
    Some(last.index() + 1)
}

fn count_received(queue: QueueReceiver<Element>) -> Completion<u64> {
    let next = async |mut queue: QueueReceiver<_>| queue.next().await.map(|it| Some((it?, queue)));
    count(Source::try_unfold_async(queue, next))
}
