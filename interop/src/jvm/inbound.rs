//! Rust's side of a stream that comes from Java. `Inbound.java` has put the signals in a row.

use std::{
    marker::PhantomData,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use jni::{
    Env, JValue, jni_sig, jni_str, objects::JObject, signature::MethodSignature, strings::JNIStr,
};
use rs_impl::prelude::*;

use super::{
    JavaElement, JavaException, JavaObject,
    element::Carried,
    exception,
    registry::{Call, Native},
    vm::{attached, call, catching},
};

pub struct Receiving<T, S> {
    /// Taken out for each signal, so that a panic drops it.
    state: Mutex<Option<State<S>>>,
    _items: PhantomData<fn(T)>,
}

struct State<S> {
    subscriber: S,
    subscription: Option<Arc<JavaSubscription>>,
}

impl<T, S> Receiving<T, S> {
    pub fn new(subscriber: S) -> Self {
        Self {
            state: Mutex::new(Some(State { subscriber, subscription: None })),
            _items: PhantomData,
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<State<S>>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: JavaElement, S: Subscriber<T>> Native for Receiving<T, S> {
    fn call(
        &self,
        env: &mut Env<'_>,
        call: Call,
        object: &JObject<'_>,
        count: i64,
    ) -> Result<(), Error> {
        let Some(mut state) = self.lock().take() else { return Ok(()) };
        let end = match call {
            Call::OnSubscribe => {
                let inbound = catching(env, |env| JavaObject::new(env, object))?;
                let subscription =
                    Arc::new(JavaSubscription { inbound, has_requested_zero: false.into() });
                state.subscriber.on_subscribe(state.subscription.insert(subscription).clone());
                None
            }
            Call::OnNext => state.deliver(env, object, count as usize).err().map(Err),
            Call::OnError => Some(Err(state.failure(exception::to_error(env, object)))),
            _ => Some(Ok(())),
        };
        match end {
            Some(Ok(())) => state.subscriber.on_complete(),
            Some(Err(error)) => state.subscriber.on_error(error),
            None => *self.lock() = Some(state),
        }
        Ok(())
    }
}

impl<S> State<S> {
    /// An error is that of an element which cannot be converted. Java has been cancelled then.
    fn deliver<T: JavaElement>(
        &mut self,
        env: &mut Env<'_>,
        array: &JObject<'_>,
        count: usize,
    ) -> Result<(), Error>
    where
        S: Subscriber<T>,
    {
        let result = catching(env, |env| T::Wire::read(env, array, count)).and_then(|wires| {
            let mut result = Ok(());
            let convert = |wire| T::from_wire(wire).map_err(|error| result = Err(error)).ok();
            let items = Vec::from_iter(wires.into_iter().map_while(convert));
            self.subscriber.on_next_batch(items.into_iter());
            result
        });
        result.inspect_err(|_| self.subscription.iter().for_each(|it| it.cancel()))
    }

    /// Java's answer to a request for 0 has a class where ours has a kind (rule 3.9).
    fn failure(&self, error: Error) -> Error {
        let was_asked_for = self.subscription.iter().any(|it| it.has_requested_zero.load(Relaxed));
        match error.downcast_ref::<JavaException>() {
            Some(exception)
                if was_asked_for && exception.class() == "java.lang.IllegalArgumentException" =>
            {
                Error::with_kind(ErrorKind::InvalidDemand, exception.clone())
            }
            _ => error,
        }
    }
}

struct JavaSubscription {
    inbound: JavaObject,
    has_requested_zero: AtomicBool,
}

impl JavaSubscription {
    /// `Inbound` catches what the publisher throws, so only the JVM itself can fail here.
    fn call(&self, name: &JNIStr, signature: MethodSignature<'_, '_>, arguments: &[JValue<'_>]) {
        let result = attached(|env| call(env, self.inbound.as_ref(), name, signature, arguments));
        result.unwrap_or_else(|error| tracing::error!(%error, "the JVM could not be called"));
    }
}

impl Subscription for JavaSubscription {
    fn request(&self, n: u64) {
        self.has_requested_zero.fetch_or(n == 0, Relaxed);
        let n = i64::try_from(n).unwrap_or(i64::MAX);
        self.call(jni_str!("request"), jni_sig!("(J)V"), &[n.into()]);
    }

    fn cancel(&self) {
        self.call(jni_str!("cancel"), jni_sig!("()V"), &[]);
    }
}
