//! The bridge to the JVM, under `-Xcheck:jni`. A binary of its own, since it needs a JDK.

mod from_java;
#[path = "../../examples/jvm_host/mod.rs"]
mod jvm_host;
mod programs;
mod round_trips;
mod seen_from_java;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use jvm_host::Host;
use rs_interop::jvm::jni::{
    Env, jni_sig, jni_str,
    objects::{JObject, JString},
    strings::JNIString,
};

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

static HOST: LazyLock<Host> =
    LazyLock::new(|| Host::start(&["tests/jvm/Probes.java"], &["-Xcheck:jni"]).unwrap());

/// One test measures the heaps, which the others would disturb.
fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Calls a method of `Probes.java`.
fn probe<'local>(
    env: &mut Env<'local>,
    method: &str,
    argument: &JObject<'_>,
) -> Fallible<JObject<'local>> {
    let signature = jni_sig!("(Ljava/lang/Object;)Ljava/lang/Object;");
    Ok(env
        .call_static_method(
            jni_str!("Probes"),
            JNIString::from(method),
            signature,
            &[argument.into()],
        )?
        .l()?)
}

/// What a method of `Probes.java` says of the object that `make` gives it.
fn seen(
    method: &str,
    make: impl for<'local> FnOnce(&mut Env<'local>) -> Fallible<JObject<'local>>,
) -> String {
    HOST.with(|env| {
        let argument = make(env)?;
        let seen = probe(env, method, &argument)?;
        let text = env
            .call_method(&seen, jni_str!("toString"), jni_sig!("()Ljava/lang/String;"), &[])?
            .l()?;
        Ok(env.cast_local::<JString<'_>>(text)?.try_to_string(env)?)
    })
}
