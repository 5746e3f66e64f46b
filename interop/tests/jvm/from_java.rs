//! Java publishers that fail, misbehave or vanish.

use std::{sync::Arc, thread, time::Duration};

use futures::{FutureExt, StreamExt, channel::oneshot, executor::block_on};
use rs_impl::prelude::*;
use rs_interop::{
    jvm::{self, JavaElement, JavaException, JavaPublisher, jni::objects::JObject},
    stream::to_stream,
};

use crate::{HOST, probe, seen, turn};

fn made_by<T: JavaElement>(method: &str) -> JavaPublisher<T> {
    HOST.with(|env| {
        let publisher = probe(env, method, &JObject::null())?;
        Ok(jvm::from_publisher(env, &publisher)?)
    })
}

/// The elements, and the failure.
pub fn outcome<T>(publisher: impl Publisher<Item = T>) -> (Vec<T>, Option<Error>) {
    let mut items = block_on(to_stream(publisher).collect::<Vec<_>>());
    let failure = items.pop_if(|it| it.is_err()).and_then(Result::err);
    (items.into_iter().flatten().collect(), failure)
}

#[test]
fn an_exception_keeps_its_class_its_message_and_itself() {
    let _turn = turn();
    let (items, failure) = outcome(made_by::<i64>("failing"));
    let failure = failure.unwrap();
    let exception = failure.downcast_ref::<JavaException>().unwrap();
    assert_eq!(
        (items, exception.class(), exception.message()),
        (vec![1], "java.io.IOException", Some("disk é"))
    );
    let back = seen("readTwice", |env| {
        Ok(jvm::to_repeatable_publisher(env, Source::<i64>::failed(failure))?)
    });
    assert!(back.starts_with("[[java.io.IOException: disk é]"), "{back}");
}

#[test]
fn a_breach_or_a_wrong_element_fails_the_stream_behind_the_rest() {
    let _turn = turn();
    let text = |failure: Option<Error>| failure.unwrap().to_string();
    let (items, failure) = outcome(made_by::<i64>("throwing"));
    assert!(items == [1] && text(failure).contains("threw from subscribe"));
    let (items, failure) = outcome(made_by::<i64>("flooding"));
    assert!(items.len() <= 512 && text(failure).contains("rule 1.1"));
    let (items, failure) = outcome(made_by::<i64>("mixed"));
    assert!(
        items == [1, 2, 1 << 40] && text(failure).contains("java.lang.String is not an integer")
    );
    let (items, failure) = outcome(made_by::<i32>("mixed"));
    assert!(items == [1, 2] && text(failure).contains("does not fit in an i32"));
    assert_eq!(outcome(made_by::<Bytes>("buffers")).0, [&[1][..], &[2]]);
}

#[test]
fn what_is_no_publisher_is_refused() {
    let _turn = turn();
    HOST.with(|env| {
        let text = env.new_string("")?;
        assert!(
            jvm::from_publisher::<i64>(env, &text)
                .unwrap_err()
                .to_string()
                .contains("is not a Publisher")
        );
        assert!(
            jvm::from_subscriber::<i64>(env, &JObject::null())
                .unwrap_err()
                .to_string()
                .contains("is null")
        );
        assert!(!env.exception_check());
        Ok(())
    });
}

/// Does something with its subscription, and says whether its stream completes.
struct Caller(fn(Arc<dyn Subscription>), oneshot::Sender<()>);

impl Subscriber<i64> for Caller {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        self.0(subscription);
    }

    fn on_next(&mut self, _: i64) {}

    fn on_error(self, _: Error) {}

    fn on_complete(self) {
        _ = self.1.send(());
    }
}

fn completes(publisher: &str, calls: fn(Arc<dyn Subscription>)) -> bool {
    let (_turn, (sender, completed)) = (turn(), oneshot::channel());
    made_by(publisher).subscribe(Caller(calls, sender));
    block_on(completed).is_ok()
}

#[test]
fn requests_from_many_threads_reach_java_in_a_row_and_add_up() {
    assert!(completes("exclusive", |subscription| {
        for subscription in vec![subscription; 4] {
            thread::spawn(move || (0..1_000).for_each(|_| subscription.request(1)));
        }
    }));
}

#[test]
fn a_request_from_another_thread_waits_for_the_end_of_on_subscribe() {
    assert!(completes("unready", |it| thread::spawn(move || it.request(1)).join().unwrap()));
}

#[test]
fn late_signals_are_dropped_unless_the_bridge_lingers() {
    let _turn = turn();
    let heedless = made_by::<i64>("heedless");
    assert!(outcome(heedless.clone()).1.is_none());

    let lingering = heedless.lingering(Duration::from_millis(1));

    assert!(outcome(lingering).1.unwrap().to_string().contains("after the end (rule 1.7)"));
}

#[test]
fn what_java_forgets_is_dropped_once_it_is_collected() {
    let (_turn, token) = (turn(), Arc::new(()));
    let mut result = Source::from_publisher(made_by::<i64>("forgetful")).run_with(Sink::count());
    let held = token.clone();
    HOST.with(|env| {
        Ok(jvm::to_publisher(env, Source::single(0).inspect(move |_| _ = &held)).map(drop)?)
    });
    let mut end = None;
    // The cleaner has a thread of its own, so one collection may not be enough.
    let is_freed = (0..2_000).any(|_| {
        seen("usedHeap", |_| Ok(JObject::null()));
        end = end.take().or_else(|| (&mut result).now_or_never());
        end.is_some() && Arc::strong_count(&token) == 1
    });
    assert!(is_freed && end.unwrap().unwrap_err().kind() == ErrorKind::Abandoned);
}
