//! The parts of the JVM's specification that our own kit has no way to ask.

use futures::executor::block_on;
use rs_impl::prelude::*;
use rs_interop::jvm::{to_publisher, to_repeatable_publisher, to_subscriber};

use crate::{seen, turn};

fn of_numbers(method: &str, count: i64) -> String {
    seen(method, |env| Ok(to_repeatable_publisher(env, Source::from_iter(0..count))?))
}

#[test]
fn a_second_subscriber_is_served_or_refused() {
    let _turn = turn();
    assert_eq!(of_numbers("readTwice", 2), "[[0, 1, done], [0, 1, done]]");
    let once = seen("readTwice", |env| Ok(to_publisher(env, Source::single(7))?));
    assert_eq!(
        once,
        "[[7, done], [rs.interop.RustException: this publisher serves only one subscriber]]"
    );
}

#[test]
fn nulls_and_negative_demand_are_refused_in_javas_way() {
    let _turn = turn();
    let refusal =
        "[java.lang.IllegalArgumentException: a request must be for at least 1 element (rule 3.9)]";
    assert_eq!(
        of_numbers("badArguments", 2),
        format!("[NullPointerException, {refusal}, {refusal}]")
    );

    let (subscriber, result) = Sink::<i64>::count().into_subscriber();
    let nulls = ["NullPointerException"; 3].join(", ");
    assert_eq!(
        seen("misuse", |env| Ok(to_subscriber::<i64>(env, subscriber)?)),
        format!("[[request, cancel], [cancel], [{nulls}]]")
    );
    assert_eq!(block_on(result).unwrap_err().kind(), ErrorKind::Protocol);
}

#[test]
fn a_cancel_or_an_exception_stops_a_batch_at_once() {
    let _turn = turn();
    assert_eq!(of_numbers("cancelInsideABatch", i64::MAX), "[0]");
    assert_eq!(of_numbers("isCollectedAfterACancel", 9), "true");
    let (numbers, watched) =
        Source::from_iter(0..9).watch_termination(Keep::right).pre_materialize();
    assert_eq!(seen("throwInsideABatch", |env| Ok(to_publisher(env, numbers)?)), "[0]");
    assert_eq!(
        block_on(watched).unwrap_err().to_string(),
        "java.lang.ArithmeticException: careless"
    );
}

#[test]
fn a_panic_is_an_exception_and_elements_have_their_classes() {
    let _turn = turn();
    let panicking = Source::from_iter(0..9).inspect(|x| assert!(*x < 1, "too large"));
    let both = seen("readTwice", |env| Ok(to_repeatable_publisher(env, panicking)?));
    assert!(both.starts_with("[[0, rs.interop.RustException: panicked: too large]"), "{both}");
    let classes = [
        seen("classes", |env| Ok(to_publisher(env, Source::single(1_i64))?)),
        seen("classes", |env| Ok(to_publisher(env, Source::single(1_i32))?)),
        seen("classes", |env| Ok(to_publisher(env, Source::single(String::new()))?)),
        seen("classes", |env| Ok(to_publisher(env, Source::single(Bytes::new()))?)),
    ];
    assert_eq!(classes, ["Long", "Integer", "String", "byte[]"]);
}
