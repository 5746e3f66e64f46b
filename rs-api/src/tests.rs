//! What the doctests leave out: the boxed forms, the default methods, and an error's source.

use std::{
    error::Error as StdError,
    fmt,
    sync::{Arc, mpsc},
};

use crate::{
    BoxProcessor, BoxPublisher, BoxSubscriber, Error, Processor, Publisher, Subscriber,
    Subscription,
};

/// Writes down each call. It has none of the optional methods.
#[derive(Clone)]
struct Log(mpsc::Sender<String>);

impl Log {
    fn write(&self, call: impl ToString) {
        self.0.send(call.to_string()).unwrap();
    }
}

impl Subscriber<u8> for Log {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        subscription.cancel_with(Error::new("enough"));
    }

    fn on_next(&mut self, item: u8) {
        self.write(item);
    }

    fn on_error(self, error: Error) {
        self.write(error);
    }

    fn on_complete(self) {
        self.write("complete");
    }
}

impl Subscription for Log {
    fn request(&self, _: u64) {}

    fn cancel(&self) {
        self.write("cancel");
    }
}

/// Gives every signal but `on_error`.
impl Publisher for Log {
    type Item = u8;

    fn subscribe<S: Subscriber<u8>>(self, mut subscriber: S) {
        subscriber.on_subscribe(Arc::new(self));
        subscriber.on_next(1);
        subscriber.on_next_batch(2..=3);
        subscriber.on_complete();
    }
}

impl Processor<u8> for Log {
    type Item = u8;
    type Input = Self;
    type Output = Self;

    fn split(self) -> (Self, Self) {
        (self.clone(), self)
    }
}

#[test]
fn a_box_passes_every_signal_on() {
    let (sender, calls) = mpsc::channel();
    let (log, names) =
        (Log(sender), "BoxProcessor { .. } BoxSubscriber { .. } BoxPublisher { .. }");
    let processor = BoxProcessor::new(log.clone());
    let (input, output) = (BoxSubscriber::new(log.clone()), BoxPublisher::new(log.clone()));
    assert_eq!(format!("{processor:?} {input:?} {output:?}"), names);

    let (input, output) = processor.split();
    output.subscribe(log);
    input.on_error(Error::new("failed"));
    assert_eq!(Vec::from_iter(calls.try_iter()), ["cancel", "1", "2", "3", "complete", "failed"]);
}

#[derive(Debug)]
struct Outer(fmt::Error);

impl fmt::Display for Outer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("outer")
    }
}

impl StdError for Outer {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(&self.0)
    }
}

#[test]
fn an_error_shows_what_is_inside_it() {
    let error = Error::new(Outer(fmt::Error)).in_section("parser");
    assert!(StdError::source(&error).unwrap().is::<fmt::Error>());
    let debug = r#"Error { kind: User, cause: Outer(Error), section: "parser" }"#;
    assert_eq!(format!("{error:?}"), debug);
}
