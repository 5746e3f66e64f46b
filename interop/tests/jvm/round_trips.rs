//! From Rust to Java and back, so that both directions are judged at once.

use std::{alloc::System, convert::identity, fmt};

use futures::executor::block_on;
use rs_impl::prelude::*;
use rs_interop::jvm::{self, JavaElement, JavaObject, JavaPublisher, jni::objects::JObject};
use rs_tck::{ProcessorTck, PublisherTck, Report, SubscriberTck};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use crate::{HOST, from_java::outcome, jvm_host, seen, turn};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const DEPTH: f64 = 0.05;

fn there_and_back<T: JavaElement>(source: BoxSource<T>) -> JavaPublisher<T> {
    HOST.with(|env| {
        let publisher = jvm::to_publisher(env, source)?;
        Ok(jvm::from_publisher(env, &publisher)?)
    })
}

/// Tries again with a greater time scale if the machine was too slow.
fn assert_conformant(run: impl Fn(f64) -> Report) {
    let conclusive = [1.0, 4.0].into_iter().map(&run).find(|report| !report.is_inconclusive());
    conclusive.unwrap_or_else(|| run(16.0)).assert_conformant();
}

#[test]
fn each_role_passes_the_kit() {
    let _turn = turn();
    let numbers = |n: u64| Source::from_iter(0..n as i64);
    assert_conformant(|scale| {
        let tck = PublisherTck::new(move |n| there_and_back(numbers(n).boxed()));
        let tck =
            tck.failing(move |n| there_and_back(numbers(n).concat(Source::failed("no")).boxed()));
        tck.expecting(|index| index as i64).depth(DEPTH).time_scale(scale).run()
    });

    let subscriber = || {
        HOST.with(|env| {
            let subscriber =
                jvm::to_subscriber::<i64>(env, Sink::<i64>::ignore().into_subscriber().0)?;
            Ok(jvm::from_subscriber(env, &subscriber)?)
        })
    };
    let tck = || SubscriberTck::new(subscriber, |index| index as i64);
    assert_conformant(|scale| tck().depth(DEPTH).time_scale(scale).run());

    let processor = || {
        HOST.with(|env| {
            let processor = jvm::to_processor(env, Flow::<i64>::new().map(identity))?;
            Ok(jvm::from_processor::<i64, i64>(env, &processor)?)
        })
    };
    let tck = || ProcessorTck::new(processor, |index| index as i64).identity();
    assert_conformant(|scale| tck().depth(DEPTH).time_scale(scale).run());
}

#[test]
fn elements_and_errors_come_back_as_they_went() {
    fn check<T: JavaElement + Clone + PartialEq + fmt::Debug>(items: &[T]) {
        let items = Vec::from_iter(items.iter().cycle().take(3_000).cloned());
        let source = Source::from_iter(items.clone()).concat(Source::failed(fmt::Error));
        let (back, failure) = outcome(there_and_back(source.boxed()));
        assert!(back == items && failure.unwrap().downcast_ref::<fmt::Error>().is_some());
    }
    let _turn = turn();
    check(&[i64::MIN, -1, i64::MAX]);
    check(&[i32::MIN, i32::MAX]);
    check(&["", "\0", "é🦀"].map(String::from));
    check(&[Bytes::new(), Bytes::from_static(&[0, 255])]);

    let object = HOST.with(|env| {
        let text = env.new_string("opaque")?;
        Ok(JavaObject::new(env, &text)?)
    });
    let back = outcome(there_and_back(Source::single(object.clone()).boxed())).0;
    assert!(HOST.with(|env| Ok(env.is_same_object(object.as_ref(), back[0].as_ref())?)));
}

#[test]
fn reactive_streams_types_cross_too() {
    let _turn = turn();
    let has_jar =
        jvm_host::jars().iter().any(|jar| jar.to_string_lossy().contains("reactive-streams"));
    assert!(has_jar, "put the reactive-streams jar in CLASSPATH");
    let (numbers, negating) = HOST.with(|env| {
        let numbers = jvm::to_publisher(env, Source::from_iter(1..=2))?;
        let negating = jvm::to_processor(env, Flow::<i32>::new().map(|x| -x))?;
        let [numbers, negating] =
            [jvm::to_reactive_streams(env, &numbers)?, jvm::to_reactive_streams(env, &negating)?];
        assert!(
            env.is_instance_of(&negating, jvm::jni::jni_str!("org/reactivestreams/Processor"))?
        );
        Ok((
            jvm::from_publisher::<i32>(env, &numbers)?,
            jvm::from_processor::<i32, i32>(env, &negating)?,
        ))
    });
    assert_eq!(outcome(Source::from_publisher(numbers).via(negating)).0, [-1, -2]);
}

#[test]
fn a_hundred_thousand_short_streams_leave_both_heaps_flat() {
    let _turn = turn();
    let heaps = |streams: u32| {
        for index in 0..streams {
            // Half complete, and half are cancelled.
            let numbers = Source::from_publisher(there_and_back(Source::from_iter(0..2).boxed()));
            assert!(
                block_on(numbers.take(1 + 2 * u64::from(index % 2)).run_with(Sink::count()))
                    .is_ok()
            );
        }
        // Publishers are freed by the cleaner's thread, some time after a collection.
        let sample = |_| {
            let java: usize = seen("usedHeap", |_| Ok(JObject::null())).parse().unwrap();
            [java, HEAP.stats().bytes_allocated - HEAP.stats().bytes_deallocated]
        };
        (0..500).map(sample)
    };
    let before = heaps(1_000).next().unwrap();
    let is_flat =
        |after: [usize; 2]| after[0] < before[0] + 500_000 && after[1] < before[1] + 100_000;
    assert!(heaps(100_000).any(is_flat), "{before:?}, then {:?}", heaps(0).next());
}
