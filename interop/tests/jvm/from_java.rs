//! Java publishers that fail, misbehave or vanish.

use std::{sync::Arc, thread};

use futures::{FutureExt, StreamExt, executor::block_on};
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

#[test]
fn requests_from_many_threads_reach_java_in_a_row_and_add_up() {
    struct Crowd(futures::channel::oneshot::Sender<bool>);

    impl Subscriber<i64> for Crowd {
        fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
            for subscription in vec![subscription; 4] {
                thread::spawn(move || (0..1_000).for_each(|_| subscription.request(1)));
            }
        }

        fn on_next(&mut self, _: i64) {}

        fn on_error(self, _: Error) {}

        fn on_complete(self) {
            _ = self.0.send(true);
        }
    }
    let (_turn, (sender, completed)) = (turn(), futures::channel::oneshot::channel());
    made_by("exclusive").subscribe(Crowd(sender));
    assert_eq!(block_on(completed), Ok(true));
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
