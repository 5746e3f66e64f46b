//! Settings and shutdown reach exactly the streams that they were given to.

use std::{
    sync::{Arc, mpsc},
    time::Duration,
};

use rs_api::BoxPublisher;
use rs_impl::prelude::*;

use crate::support::{Case, Tap, every_closure, every_operator, in_time, settle};

const SECOND: Duration = Duration::from_secs(1);

fn ticks() -> BoxSource<u64> {
    Source::tick(SECOND, SECOND, 1).map_mat(drop).boxed()
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_reaches_a_source_that_was_built_before_its_stream() {
    let ways: [fn(BoxSource<u64>) -> BoxSource<u64>; 4] = [
        |source| source.pre_materialize().0.boxed(),
        |source| Source::from_publisher(source.into_publisher().0).boxed(),
        |source| Source::empty().recover_with(0, |_| None::<BoxSource<u64>>).concat(source).boxed(),
        |source| Source::lazy(|| BoxPublisher::new(source.into_publisher().0)).boxed(),
    ];
    for Case { name, flow, .. } in every_operator() {
        for built in ways {
            let (source, materializer) =
                (built(ticks().merge(ticks()).via(flow.clone()).boxed()), Materializer::new());
            let count = materializer.run(source.to_mat(Sink::count(), Keep::right));
            tokio::time::sleep(SECOND * 3 / 2).await;
            in_time(materializer.shutdown()).await;
            assert_eq!(in_time(count).await.unwrap(), 2, "{name}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_setting_reaches_the_parts_that_were_built_before_their_stream() {
    fn refuse_one(x: &u64) {
        if *x == 1 {
            std::panic::resume_unwind(Box::new("one"));
        }
    }
    for Case { name, flow, .. } in every_closure(refuse_one).into_iter().filter(|it| it.supervised)
    {
        let (source, ()) = Source::from_iter(0..3).via(flow.clone()).pre_materialize();
        let items = source.supervised(|_| Directive::Resume).run_collect::<Vec<_>>();
        assert_eq!(in_time(items).await.unwrap(), [0, 2], "{name}");

        let (sink, items) = flow.to_mat(Sink::collect::<Vec<_>>(), Keep::right).pre_materialize();
        Source::from_iter(0..3).to(sink).supervised(|_| Directive::Resume).run();
        assert_eq!(in_time(items).await.unwrap(), [0, 2], "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_stream_that_a_closure_starts_is_not_part_of_the_closures_stream() {
    for Case { name, flow, .. } in every_operator() {
        let (started, results) = mpsc::channel();
        let start = move |_| {
            let (subscriber, count) = Sink::<u64>::count().into_subscriber();
            ticks().take(20).subscribe(subscriber);
            started.send(count).unwrap();
        };
        let materializer = Materializer::new();
        // It delivers from inside `subscribe`, if it has been asked by then.
        let foreign = Tap::default();
        foreign.send([0]);
        let source = foreign.source().via(flow).map(start);
        drop(materializer.run(source.to_mat(Sink::first(), Keep::right)));
        tokio::time::sleep(SECOND * 3 / 2).await;
        drop(materializer.shutdown());
        assert_eq!(in_time(results.recv().unwrap()).await.unwrap(), 20, "{name}");
    }
}

/// Wraps its subscriber, as a library's own operator would.
struct Wrapping<P>(P);

struct Wrapper<S>(S);

impl<P: Publisher> Publisher for Wrapping<P> {
    type Item = P::Item;

    fn subscribe<S: Subscriber<P::Item>>(self, subscriber: S) {
        self.0.subscribe(Wrapper(subscriber));
    }
}

impl<T, S: Subscriber<T>> Subscriber<T> for Wrapper<S> {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.0.on_subscribe(subscription);
    }

    fn on_next(&mut self, item: T) {
        self.0.on_next(item);
    }

    fn on_error(self, error: Error) {
        self.0.on_error(error);
    }

    fn on_complete(self) {
        self.0.on_complete();
    }
}

#[tokio::test(start_paused = true)]
async fn a_shutdown_ends_a_source_behind_another_librarys_operator() {
    let sources = [
        Source::from_publisher(Wrapping(ticks())).boxed(),
        Source::lazy(|| Wrapping(ticks())).boxed(),
        Source::failed("first").recover_with(1, |_| Some(Wrapping(ticks()))).boxed(),
        Source::restart(Backoff::new(SECOND, SECOND), || Wrapping(ticks())).boxed(),
        Source::merge_all([Wrapping(ticks())]).boxed(),
    ];
    for (index, source) in sources.into_iter().enumerate() {
        let materializer = Materializer::new();
        let count = materializer.run(source.to_mat(Sink::count(), Keep::right));
        settle().await;
        in_time(materializer.shutdown()).await;
        assert_eq!(in_time(count).await.unwrap(), 0, "source {index}");
    }
}
