//! A panic and a producer that goes away are failures: never completion, never a hang.

use rs_impl::prelude::*;

use crate::support::{
    Case, Log, Probe, Status, Tap, every_closure, every_operator, in_time, settle,
};

fn refuse_five(x: &u64) {
    assert!(*x != 5, "not five");
}

fn refused() -> Status {
    Status::Failed(ErrorKind::Panic, "panicked: not five".into())
}

#[tokio::test(start_paused = true)]
async fn a_panic_fails_the_stream_after_the_elements_before_it() {
    for Case { name, flow, .. } in every_closure(refuse_five) {
        for demand in [1, u64::MAX] {
            let probe = Probe::on(Source::from_iter(0..).via(flow.clone()));
            for _ in 0..6 {
                probe.request(demand);
                settle().await;
            }
            assert_eq!((probe.take(), probe.status()), (vec![0, 1, 2, 3, 4], refused()), "{name}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_panic_cancels_upstream_and_says_why() {
    for Case { name, flow, .. } in every_closure(refuse_five) {
        let tap = Tap::default();
        let probe = Probe::on(tap.source().via(flow));
        probe.request(10);
        settle().await;
        tap.send(4..8);
        settle().await;
        assert_eq!((probe.take(), probe.status()), (vec![4], refused()), "{name}");
        assert_eq!(tap.cause().as_ref().map(Status::failed), Some(refused()), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_panic_in_a_sink_fails_its_result_and_reaches_the_source() {
    #[derive(Default)]
    struct Picky;

    impl Extend<u64> for Picky {
        fn extend<I: IntoIterator<Item = u64>>(&mut self, items: I) {
            items.into_iter().for_each(|x| refuse_five(&x));
        }
    }

    async fn check<R>(
        name: &str,
        source: BoxSource<u64>,
        tap: &Tap,
        sink: BoxSink<u64, Completion<R>>,
    ) where
        R: Send + 'static,
    {
        let result = source.run_with(sink);
        settle().await;
        tap.send(5..7);
        let failure = in_time(result).await.err();
        settle().await;
        assert_eq!(failure.as_ref().map(Status::failed), Some(refused()), "{name}");
        assert_eq!(tap.cause().as_ref().map(Status::failed), Some(refused()), "{name}");
    }

    for Case { name, flow, .. } in every_operator() {
        let [a, b, c] = [(); 3].map(|()| Tap::default());
        let source = |tap: &Tap| tap.source().via(flow.clone()).boxed();
        check(name, source(&a), &a, Sink::fold((), |(), x| refuse_five(&x)).boxed()).await;
        check(name, source(&b), &b, Sink::for_each(|x| refuse_five(&x)).boxed()).await;
        check(name, source(&c), &c, Sink::collect::<Picky>().boxed()).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_producer_that_goes_away_is_a_failure() {
    for Case { name, flow, .. } in every_operator() {
        let tap = Tap::default();
        let result = tap.source().via(flow).run_with(Sink::collect::<Vec<_>>());
        settle().await;
        tap.send(0..2);
        tap.vanish();
        assert_eq!(in_time(result).await.unwrap_err().kind(), ErrorKind::Abandoned, "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_subscriber_that_panics_is_cancelled_and_logged() {
    struct Clumsy(&'static str);

    impl Subscriber<u64> for Clumsy {
        fn on_subscribe(&mut self, subscription: std::sync::Arc<dyn Subscription>) {
            subscription.request(1);
        }

        fn on_next(&mut self, _: u64) {
            panic!("clumsy behind <{}>", self.0);
        }

        fn on_error(self, _: Error) {
            panic!("clumsy behind <{}> again", self.0);
        }

        fn on_complete(self) {
            panic!("clumsy behind <{}> again", self.0);
        }
    }

    let log = Log::start();
    for Case { name, flow, .. } in every_operator() {
        let token = std::sync::Arc::new(());
        let source = Source::from_iter(std::iter::repeat(token.clone())).map(|_| 0);
        source.via(flow).subscribe(Clumsy(name));
        settle().await;
        assert_eq!(
            log.mentions(&format!("is cancelled panicked: clumsy behind <{name}>")),
            1,
            "{name}"
        );
        assert_eq!(std::sync::Arc::strong_count(&token), 1, "{name}");
    }
}
