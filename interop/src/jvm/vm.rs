//! Calls into the JVM, from any thread.

use std::{
    ptr,
    sync::{Mutex, OnceLock, PoisonError},
};

use jni::{
    Env, JValue, JavaVM, jni_sig, jni_str,
    objects::{JClass, JClassLoader, JObject},
    refs::Global,
    signature::MethodSignature,
    strings::{JNIStr, JNIString},
};
use rs_impl::prelude::*;

use super::{exception, registry};

/// Each class's name, and its code.
const CODE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/classes.rs"));

type Class = Global<JClass<'static>>;

/// The classes in the folder `java` that Rust names.
pub struct Classes {
    pub adapters: Class,
    pub breach: Class,
    pub exception: Class,
    pub outbound: Class,
    pub processor: Class,
    pub publisher: Class,
    pub subscriber: Class,
}

static CLASSES: OnceLock<Classes> = OnceLock::new();

impl Classes {
    pub fn get(env: &mut Env<'_>) -> Result<&'static Self, Error> {
        static DEFINING: Mutex<()> = Mutex::new(());
        if let Some(classes) = CLASSES.get() {
            return Ok(classes);
        }
        let _alone = DEFINING.lock().unwrap_or_else(PoisonError::into_inner);
        if CLASSES.get().is_none() {
            _ = CLASSES
                .set(catching(env, |env| env.with_local_frame(CODE.len() + 8, Self::define))?);
        }
        Ok(CLASSES.wait())
    }

    /// `None` while they are being defined.
    pub fn defined() -> Option<&'static Self> {
        CLASSES.get()
    }

    /// In a loader of their own, so that two Rust libraries in one JVM each have theirs.
    fn define(env: &mut Env<'_>) -> jni::errors::Result<Self> {
        let no_urls = env.new_object_array(0, jni_str!("java/net/URL"), JObject::null())?;
        let loader = env.new_object(
            jni_str!("java/net/URLClassLoader"),
            jni_sig!("([Ljava/net/URL;)V"),
            &[JValue::Object(&no_urls)],
        )?;
        let loader = env.cast_local::<JClassLoader<'_>>(loader)?;
        let mut classes = std::collections::HashMap::new();
        for (name, code) in CODE {
            let path = JNIString::from(format!("rs/interop/{name}"));
            classes.insert(*name, env.define_class(Some(path), &loader, code)?);
        }
        registry::bind(env, &classes["Handle"])?;
        let class = |name| env.new_global_ref(&classes[name]);
        Ok(Self {
            adapters: class("Adapters")?,
            breach: class("Breach")?,
            exception: class("RustException")?,
            outbound: class("Outbound")?,
            processor: class("RustProcessor")?,
            publisher: class("RustPublisher")?,
            subscriber: class("RustSubscriber")?,
        })
    }
}

/// Runs `calls`, and turns the exception that they leave pending into an error.
pub fn catching<'local, R>(
    env: &mut Env<'local>,
    calls: impl FnOnce(&mut Env<'local>) -> jni::errors::Result<R>,
) -> Result<R, Error> {
    calls(env).map_err(|error| exception::take_pending(env).unwrap_or_else(|| Error::new(error)))
}

/// Calls a method that returns nothing.
pub fn call(
    env: &mut Env<'_>,
    object: &JObject<'_>,
    name: &JNIStr,
    signature: MethodSignature<'_, '_>,
    arguments: &[JValue<'_>],
) -> Result<(), Error> {
    catching(env, |env| env.call_method(object, name, signature, arguments).map(drop))
}

/// Runs `calls` on this thread, in a frame of their own for local references.
pub fn attached<R>(calls: impl FnOnce(&mut Env<'_>) -> Result<R, Error>) -> Result<R, Error> {
    let vm = JavaVM::singleton().map_err(Error::new)?;
    // The thread is ending if that has been dropped, and then a passing attachment will do.
    _ = DAEMON.try_with(|_| ());
    vm.attach_current_thread_for_scope(|env| Ok::<_, jni::errors::Error>(calls(env)))
        .map_err(Error::new)?
}

thread_local! {
    static DAEMON: Option<Daemon> = Daemon::attach();
}

/// A thread that this crate has attached. `jni` attaches threads only in a way that keeps the JVM
/// from exiting, and a Tokio worker may live as long as the process.
struct Daemon(JavaVM);

#[expect(unsafe_code, reason = "`jni` has no call for a daemon thread")]
impl Daemon {
    fn attach() -> Option<Self> {
        let vm =
            JavaVM::singleton().ok().filter(|vm| matches!(vm.is_thread_attached(), Ok(false)))?;
        let (raw, mut env) = (vm.get_raw(), ptr::null_mut());
        // SAFETY: `raw` is the running JVM, whose version `jni` has checked to be 1.4 or later.
        // The arguments are a place for the result, and a null for the default settings.
        let status =
            unsafe { ((**raw).v1_4.AttachCurrentThreadAsDaemon)(raw, &mut env, ptr::null_mut()) };
        (status == jni::sys::JNI_OK).then_some(Self(vm))
    }
}

#[expect(unsafe_code, reason = "`jni` detaches only the threads that it has attached")]
impl Drop for Daemon {
    fn drop(&mut self) {
        let raw = self.0.get_raw();
        // SAFETY: the thread is ending, so it has no Java frame and no `Env` left.
        unsafe { ((**raw).v1_1.DetachCurrentThread)(raw) };
    }
}
