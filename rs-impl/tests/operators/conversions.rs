//! Blueprints to the four traits, and back.

use rs_api::{BoxProcessor, BoxPublisher, BoxSubscriber};
use rs_impl::prelude::*;

use crate::support::{Case, Probe, Status, Tap, every_operator, in_time, settle};

#[tokio::test]
async fn a_source_is_a_publisher_and_back() {
    let (publisher, mat) = Source::from_iter(1..=3).map_mat(|()| 'm').into_publisher();
    let source = Source::from_publisher(BoxPublisher::new(publisher));
    assert_eq!((source.run_collect::<Vec<_>>().await.unwrap(), mat), (vec![1, 2, 3], 'm'));
}

#[tokio::test]
async fn a_sink_is_a_subscriber_and_back() {
    let sink = Flow::<u8>::new().async_boundary(2).to_mat(Sink::collect::<Vec<_>>(), Keep::right);
    let (subscriber, result) = sink.into_subscriber();
    Source::from_iter(1..=3).run_with(Sink::from_subscriber(BoxSubscriber::new(subscriber)));
    assert_eq!(result.await.unwrap(), [1, 2, 3]);
}

#[tokio::test(start_paused = true)]
async fn a_flow_is_a_processor_and_back() {
    for Case { name, flow, .. } in every_operator() {
        let (processor, ()) = flow.into_processor();
        let flow = Flow::from_processor(BoxProcessor::new(processor));
        let items = in_time(Source::from_iter(0..500).via(flow).run_collect::<Vec<_>>()).await;
        assert_eq!(items.unwrap(), Vec::from_iter(0..500), "{name}");
    }
}

#[test]
fn nothing_stands_between_a_foreign_publisher_and_subscriber() {
    let (tap, (probe, subscriber)) = (Tap::default(), Probe::starting_with(|it| it.request(7)));
    Source::from_publisher(tap.clone()).run_with(Sink::from_subscriber(subscriber));
    tap.send_batch(0..5);
    assert_eq!((tap.requested(), probe.batches()), (7, vec![5]));
}

#[tokio::test(start_paused = true)]
async fn either_half_of_a_processor_may_be_connected_first() {
    for Case { name, flow, .. } in every_operator() {
        let (input, output) = flow.clone().split();
        Source::from_iter(0..3).subscribe(input);
        settle().await;
        let input_first = Probe::on(output);
        input_first.request(3);

        let (input, output) = flow.split();
        let output_first = Probe::on(output);
        output_first.request(3);
        settle().await;
        Source::from_iter(0..3).subscribe(input);

        settle().await;
        for probe in [input_first, output_first] {
            assert_eq!(
                (probe.take(), probe.status()),
                (vec![0, 1, 2], Status::Completed),
                "{name}"
            );
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_processor_keeps_an_early_failure_for_its_subscriber() {
    for Case { name, flow, .. } in every_operator().into_iter().filter(|case| !case.leads) {
        let (input, output) = flow.split();
        Source::failed("broken").subscribe(input);
        let probe = Probe::on(output);
        settle().await;
        assert_eq!(probe.status(), Status::Failed(ErrorKind::User, "broken".into()), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn dropping_one_half_of_a_processor_ends_the_other() {
    for Case { name, flow, .. } in every_operator() {
        let (tap, (input, output)) = (Tap::default(), flow.clone().split());
        tap.clone().subscribe(input);
        drop(output);
        assert!(tap.is_cancelled(), "{name}");

        let (input, output) = flow.split();
        let result = Source::from_publisher(output).run_with(Sink::for_each(drop));
        drop(input);
        assert_eq!(in_time(result).await.unwrap_err().kind(), ErrorKind::Abandoned, "{name}");
    }
}
