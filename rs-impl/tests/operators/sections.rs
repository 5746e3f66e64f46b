//! Attributes: a section's name, its log level, and where it runs.

use std::{sync::mpsc, thread, time::Duration};

use futures::executor::block_on;
use rs_impl::prelude::*;
use tokio::runtime::{Builder, Runtime};
use tracing::Level;

use crate::support::{Case, Log, PATIENCE, Tap, every_closure, every_operator, in_time};

async fn section_of(source: Source<u64, impl SourceDef<Item = u64>>) -> Option<String> {
    let error = in_time(source.boxed().run_with(Sink::ignore())).await.unwrap_err();
    error.section().map(str::to_owned)
}

#[tokio::test(start_paused = true)]
async fn a_panic_names_the_innermost_section_that_it_arose_in() {
    for Case { name, flow, .. } in every_closure(|_| panic!("clumsy")) {
        let source = Source::single(0).named("before").via(flow.named("inner")).named("outer");
        assert_eq!(section_of(source).await.as_deref(), Some("outer/inner"), "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_failure_that_only_passes_through_a_section_does_not_name_it() {
    for Case { name, flow, .. } in every_operator().into_iter().filter(|it| it.name != "map_error")
    {
        let source = Source::failed("broken").via(flow.named("innocent"));
        assert_eq!(section_of(source).await, None, "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn every_other_kind_of_failure_names_its_section() {
    let (all, foreign) = (|| Source::from_iter(0..), Tap::default());
    foreign.end(Err(Error::new("broken")));
    let rate = Rate::new(1, Duration::MAX).enforcing();
    let sources = [
        ("failed", Source::failed("broken").boxed()),
        ("try_future", Source::try_future(async { Err("broken") }).boxed()),
        ("queue", Source::queue(1, Overflow::Fail).map_mat(drop).boxed()),
        ("from_publisher", foreign.source()),
        ("as_subscriber", Source::as_subscriber().map_mat(drop).boxed()),
        ("limit", all().limit(1).boxed()),
        ("idle_timeout", Source::never().idle_timeout(Duration::ZERO).boxed()),
        ("throttle", all().throttle_with(rate, |_| 1).boxed()),
        ("concat", Source::empty().concat(Source::failed("broken")).boxed()),
        ("map_error", Source::failed("broken").map_error(|_| "mapped").boxed()),
    ];
    for (name, source) in sources {
        assert_eq!(section_of(source.named(name)).await.as_deref(), Some(name));
    }
    let first = Source::<u64>::empty().run_with(Sink::first().named("sink")).await;
    assert_eq!(first.unwrap_err().section(), Some("sink"));
}

#[tokio::test(start_paused = true)]
async fn a_closures_events_are_in_the_span_of_its_section() {
    let log = Log::start();
    for Case { name, flow, .. } in every_closure(|_| tracing::info!("at work")) {
        // A call on the blocking pool is no stage of the section.
        if name != "map_blocking" {
            let source = Source::from_iter(0..3).via(flow).named(name);
            source.run_with(Sink::ignore()).await.unwrap();
            assert_eq!(log.mentions(&format!("INFO [{name}] at work")), 3, "{name}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn log_reports_elements_and_ends_at_the_level_of_its_section() {
    let log = Log::start();
    let two = || Source::from_iter([7, 8]);
    let sources = [
        two().log("usual").named("a").boxed(),
        two().log("loud").log_level(Level::WARN).log_level(Level::ERROR).take(1).boxed(),
        two().log("quiet").log_level(Level::TRACE).boxed(),
        Source::failed("broken").log("failing").log_level(Level::TRACE).boxed(),
    ];
    for source in sources {
        _ = source.run_with(Sink::ignore()).await;
    }
    for line in [
        r#"DEBUG [a] element "usual" 7"#,
        r#"DEBUG [a] element "usual" 8"#,
        r#"DEBUG [a] completed "usual""#,
        r#"WARN [] element "loud" 7"#,
        r#"WARN [] cancelled "loud""#,
        r#"ERROR [] failed "failing" broken"#,
    ] {
        assert_eq!(log.mentions(line), 1, "{line}");
    }
    assert_eq!(log.mentions(r#""quiet""#), 0);
}

fn runtime_called(name: &str) -> Runtime {
    Builder::new_multi_thread().worker_threads(1).thread_name(name).enable_time().build().unwrap()
}

fn is_on(name: &'static str) -> impl Fn(&u64) + Copy {
    move |_| assert_eq!(thread::current().name(), Some(name))
}

#[test]
fn a_section_runs_on_its_runtime_and_the_rest_does_not() {
    let (home, away) = (runtime_called("home"), runtime_called("away"));
    let materializer = Materializer::new().runtime(home.handle().clone());
    for Case { name, flow, .. } in
        every_operator().into_iter().filter(|it| it.name != "on_blocking_pool")
    {
        let section = Flow::new().inspect(is_on("away")).via(flow).inspect(is_on("away"));
        let source = Source::from_iter(0..300).inspect(is_on("home"));
        let source = source.via(section.on_runtime(away.handle().clone())).inspect(is_on("home"));
        let count = materializer.run(source.to_mat(Sink::count(), Keep::right));
        assert_eq!(block_on(count).map_err(|error| error.to_string()), Ok(300), "{name}");
    }
}

#[test]
fn a_section_with_a_runtime_needs_none_from_its_caller() {
    let runtime = runtime_called("away");
    let (away, all) = (|| runtime.handle().clone(), || Source::from_iter(0..300));
    let flow = || Flow::new().inspect(is_on("away"));
    let counts = [
        all().via(flow()).on_runtime(away()).run_with(Sink::count()),
        all().via(flow().on_runtime(away())).run_with(Sink::count()),
        all().run_with(flow().to_mat(Sink::count(), Keep::right).on_runtime(away())),
        all().via(flow()).to_mat(Sink::count(), Keep::right).on_runtime(away()).run(),
    ];
    assert_eq!(counts.map(|count| block_on(count).unwrap()), [300; 4]);
}

#[tokio::test]
async fn a_section_on_the_blocking_pool_may_wait_for_the_thread_that_started_it() {
    type Wait = Box<dyn FnMut(&u64) + Send>;
    let streams: [fn(Wait) -> Completion<u64>; 4] = [
        |wait| Source::single(0).inspect(wait).on_blocking_pool().run_with(Sink::count()),
        |wait| {
            Source::single(0)
                .via(Flow::new().inspect(wait).on_blocking_pool())
                .run_with(Sink::count())
        },
        |wait| {
            Source::single(0).run_with(
                Flow::new().inspect(wait).to_mat(Sink::count(), Keep::right).on_blocking_pool(),
            )
        },
        |wait| Source::from_blocking_iter((0..1).inspect(wait)).run_with(Sink::count()),
    ];
    for stream in streams {
        let ((asks, mut asked), (answer, answers)) =
            (tokio::sync::mpsc::unbounded_channel(), mpsc::channel());
        let count = stream(Box::new(move |_| {
            asks.send(()).unwrap();
            answers.recv_timeout(PATIENCE).unwrap()
        }));
        in_time(asked.recv()).await;
        answer.send(()).unwrap();
        assert_eq!(in_time(count).await.unwrap(), 1);
    }
}
