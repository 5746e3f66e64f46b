//! A Java publisher, seen from Rust.

use std::{fmt, marker::PhantomData, time::Duration};

use jni::{JValue, jni_sig, jni_str};
use rs_impl::prelude::*;

use super::{
    JavaElement, JavaObject, to_subscriber,
    vm::{Classes, attached, catching},
};

/// A Java publisher of `T`. Made by [`from_publisher`](super::from_publisher). A clone subscribes
/// to the same object.
#[must_use = "a publisher does nothing until it is subscribed to"]
pub struct JavaPublisher<T> {
    object: JavaObject,
    linger: Duration,
    _items: PhantomData<fn() -> T>,
}

impl<T> JavaPublisher<T> {
    pub(super) fn new(object: JavaObject) -> Self {
        Self { object, linger: Duration::ZERO, _items: PhantomData }
    }

    /// For tests: shows what the publisher does after its end or a cancel, which is otherwise
    /// dropped.
    ///
    /// The subscriber is kept until the publisher has been silent for `silence`. Until then it gets
    /// the elements that follow a cancel, and a signal after the end turns that end into an error.
    pub fn lingering(self, silence: Duration) -> Self {
        Self { linger: silence, ..self }
    }
}

impl<T: JavaElement> Publisher for JavaPublisher<T> {
    type Item = T;

    fn subscribe<S: Subscriber<T>>(self, subscriber: S) {
        let linger = i64::try_from(self.linger.as_nanos()).unwrap_or(i64::MAX);
        let subscribed = attached(|env| {
            let (class, subscriber) =
                (&Classes::get(env)?.adapters, to_subscriber(env, subscriber)?);
            let signature =
                jni_sig!("(Ljava/util/concurrent/Flow$Publisher;Lrs/interop/RustSubscriber;J)V");
            let arguments =
                [JValue::Object(self.object.as_ref()), JValue::Object(&subscriber), linger.into()];
            catching(env, |env| {
                env.call_static_method(class, jni_str!("subscribe"), signature, &arguments)
                    .map(drop)
            })
        });
        // The subscriber has been dropped, which it reports as a failure (rule R1).
        subscribed.unwrap_or_else(|error| tracing::error!(%error, "the JVM could not be called"));
    }
}

impl<T> Clone for JavaPublisher<T> {
    fn clone(&self) -> Self {
        Self { object: self.object.clone(), ..*self }
    }
}

impl<T> fmt::Debug for JavaPublisher<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JavaPublisher").finish_non_exhaustive()
    }
}
