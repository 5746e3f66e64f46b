//! Rust's side of a stream that goes to Java.

use std::{fmt, iter, marker::PhantomData, sync::Arc};

use jni::{Env, JValue, jni_sig, jni_str, objects::JObject};
use rs_impl::prelude::*;

use super::{
    JavaElement, JavaObject,
    element::{Carried, kind},
    exception,
    registry::{self, Call, Native},
    vm::{Classes, attached, call, catching},
};

/// The most elements that cross in one call.
const BATCH: usize = 1_024;

/// A Java subscriber of `T`. Made by [`from_subscriber`](super::from_subscriber). If it is dropped
/// with no end and no cancel, Java is told of a failure.
pub struct JavaSubscriber<T> {
    /// Gone once Java is to hear no more.
    outbound: Option<JavaObject>,
    subscription: Option<Arc<dyn Subscription>>,
    _items: PhantomData<fn(T)>,
}

impl<T: JavaElement> JavaSubscriber<T> {
    pub(super) fn new(env: &mut Env<'_>, subscriber: &JObject<'_>) -> Result<Self, Error> {
        let class = &Classes::get(env)?.outbound;
        let outbound = catching(env, |env| {
            env.with_local_frame(2, |env| {
                let signature = jni_sig!("(Ljava/util/concurrent/Flow$Subscriber;I)V");
                let outbound =
                    env.new_object(class, signature, &[subscriber.into(), kind::<T>()])?;
                JavaObject::new(env, &outbound)
            })
        })?;
        Ok(Self { outbound: Some(outbound), subscription: None, _items: PhantomData })
    }
}

impl<T> JavaSubscriber<T> {
    /// Rule 2.13: an exception counts as a cancel, and is not hidden.
    fn signal(&mut self, signal: impl FnOnce(&mut Env<'_>, &JObject<'_>) -> Result<(), Error>) {
        let Some(outbound) = &self.outbound else { return };
        let Err(error) = attached(|env| signal(env, outbound.as_ref())) else { return };
        tracing::error!(%error, "a Java subscriber has thrown, so its stream is cancelled");
        _ = attached(|env| call(env, outbound.as_ref(), jni_str!("silence"), jni_sig!("()V"), &[]));
        self.outbound = None;
        self.subscription.take().inspect(|it| it.cancel_with(error));
    }

    fn end(&mut self, failure: Option<Error>) {
        self.subscription = None; // 2.3
        self.signal(|env, outbound| {
            let throwable =
                failure.map_or(Ok(JObject::null()), |it| exception::to_throwable(env, &it))?;
            let signature = jni_sig!("(Ljava/lang/Throwable;)V");
            call(env, outbound, jni_str!("onEnd"), signature, &[JValue::Object(&throwable)])
        });
        self.outbound = None;
    }
}

impl<T: JavaElement> Subscriber<T> for JavaSubscriber<T> {
    fn on_subscribe(&mut self, subscription: Arc<dyn Subscription>) {
        if self.subscription.is_some() || self.outbound.is_none() {
            return subscription.cancel(); // 2.5
        }
        self.subscription = Some(subscription.clone());
        self.signal(|env, outbound| {
            registry::hand_over(subscription, |id| {
                call(env, outbound, jni_str!("onSubscribe"), jni_sig!("(J)V"), &[id.into()])
            })
        });
    }

    fn on_next(&mut self, item: T) {
        self.on_next_batch(iter::once(item));
    }

    fn on_next_batch(&mut self, mut items: impl Iterator<Item = T>) {
        while self.outbound.is_some() {
            let mut failure = None;
            let convert = |item: T| item.into_wire().map_err(|error| failure = Some(error)).ok();
            let batch = Vec::from_iter(items.by_ref().take(BATCH).map_while(convert));
            let count = batch.len();
            if count > 0 {
                self.signal(|env, outbound| {
                    let array = catching(env, |env| T::Wire::write(env, batch))?;
                    let arguments = [JValue::Object(&array), JValue::Int(count as i32)];
                    call(
                        env,
                        outbound,
                        jni_str!("onNext"),
                        jni_sig!("(Ljava/lang/Object;I)V"),
                        &arguments,
                    )
                });
            }
            if let Some(error) = failure {
                self.subscription.iter().for_each(|it| it.cancel_with(error.clone()));
                self.end(Some(error));
            }
            if count < BATCH {
                return;
            }
        }
    }

    fn on_error(mut self, error: Error) {
        self.end(Some(error));
    }

    fn on_complete(mut self) {
        self.end(None);
    }
}

impl<T> Drop for JavaSubscriber<T> {
    fn drop(&mut self) {
        if self.outbound.is_some() {
            self.end(Some(Error::abandoned())); // R1; after a cancel, Java ignores it.
        }
    }
}

impl<T> fmt::Debug for JavaSubscriber<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JavaSubscriber").finish_non_exhaustive()
    }
}

impl Native for Arc<dyn Subscription> {
    fn call(&self, _: &mut Env<'_>, call: Call, _: &JObject<'_>, n: i64) -> Result<(), Error> {
        match call {
            Call::Request => self.request(n.unsigned_abs()),
            _ => self.cancel(),
        }
        Ok(())
    }
}

/// Gives the publisher for the next subscriber, if there is one.
pub struct Subscribing<F>(pub F);

impl<F, P> Native for Subscribing<F>
where
    F: Fn() -> Option<P> + Send + Sync + 'static,
    P: Publisher<Item: JavaElement> + Send + 'static,
{
    fn call(
        &self,
        env: &mut Env<'_>,
        _: Call,
        subscriber: &JObject<'_>,
        _: i64,
    ) -> Result<(), Error> {
        let subscriber = JavaSubscriber::new(env, subscriber)?;
        // A source catches a panic in `subscribe`, which must return normally (rule 1.9).
        match self.0() {
            Some(publisher) => Source::from_publisher(publisher).subscribe(subscriber),
            None => subscriber.on_error(Error::new("this publisher serves only one subscriber")),
        }
        Ok(())
    }
}
