//! The Rust objects that Java can call. Java has their numbers and never their addresses, so a late
//! or repeated call finds nothing, and harms nothing.

use std::{
    any::Any,
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use jni::{
    Env, EnvUnowned, NativeMethod,
    errors::LogErrorAndDefault,
    jni_str,
    objects::{JClass, JObject},
};
use rs_impl::prelude::*;
use tokio::runtime::Handle;

use super::exception;

/// In the order of the Java enum of the same name.
#[derive(Clone, Copy)]
pub enum Call {
    Subscribe,
    Request,
    Cancel,
    OnSubscribe,
    OnNext,
    OnError,
    OnComplete,
}

pub trait Native: Any + Send + Sync {
    /// An error or a panic is thrown in Java.
    fn call(
        &self,
        env: &mut Env<'_>,
        call: Call,
        object: &JObject<'_>,
        number: i64,
    ) -> Result<(), Error>;
}

#[derive(Clone)]
struct Entry {
    native: Arc<dyn Native>,
    runtime: Option<Handle>,
}

struct Registry {
    entries: BTreeMap<i64, Entry>,
    last_id: i64,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> =
        Mutex::new(Registry { entries: BTreeMap::new(), last_id: 0 });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Registers `native`, for the Java object that `make` gives its number to.
pub fn hand_over<R>(
    native: impl Native,
    make: impl FnOnce(i64) -> Result<R, Error>,
) -> Result<R, Error> {
    let (entry, mut registry) =
        (Entry { native: Arc::new(native), runtime: Handle::try_current().ok() }, registry());
    registry.last_id += 1;
    let id = registry.last_id;
    registry.entries.insert(id, entry);
    drop(registry);
    make(id).inspect_err(|_| remove(id))
}

pub fn find<N: Native + Clone>(id: i64) -> Option<N> {
    let native: Arc<dyn Any> = registry().entries.get(&id)?.native.clone();
    native.downcast_ref().cloned()
}

fn remove(id: i64) {
    // Dropped with the lock released: it may run a user's code.
    let entry = registry().entries.remove(&id);
    drop(entry);
}

/// Gives the class `Handle` its two native methods.
#[expect(unsafe_code, reason = "the JVM cannot check a native method's signature")]
pub fn bind(env: &mut Env<'_>, handle: &JClass<'_>) -> jni::errors::Result<()> {
    // SAFETY: both are static, and each function's parameters are those of its signature here.
    unsafe {
        let methods = [
            NativeMethod::from_raw_parts(
                jni_str!("call"),
                jni_str!("(JILjava/lang/Object;J)V"),
                call as _,
            ),
            NativeMethod::from_raw_parts(jni_str!("release"), jni_str!("(J)V"), release as _),
        ];
        env.register_native_methods(handle, &methods)
    }
}

extern "system" fn call<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
    id: i64,
    call: i32,
    object: JObject<'local>,
    number: i64,
) {
    use Call::*;
    let dispatch = |env: &mut Env<'_>| {
        let Some(Entry { native, runtime }) = registry().entries.get(&id).cloned() else {
            return Ok(());
        };
        let _inside = runtime.as_ref().map(Handle::enter);
        let call =
            [Subscribe, Request, Cancel, OnSubscribe, OnNext, OnError, OnComplete][call as usize];
        native.call(env, call, &object, number)
    };
    let outcome = env.with_env(|env| {
        let result = catch_unwind(AssertUnwindSafe(|| dispatch(env)));
        if let Err(error) = result.unwrap_or_else(|panic| Err(Error::from_panic(panic))) {
            tracing::error!(%error, "a call from Java has failed");
            exception::throw(env, &error);
        }
        Ok::<_, jni::errors::Error>(())
    });
    outcome.into_outcome();
}

extern "system" fn release<'local>(mut env: EnvUnowned<'local>, _: JClass<'local>, id: i64) {
    let outcome = env.with_env(|_| {
        remove(id);
        Ok::<_, jni::errors::Error>(())
    });
    outcome.resolve::<LogErrorAndDefault>();
}
