//! Errors as exceptions, and exceptions as errors. Each comes back as the original.

use std::fmt;

use jni::{
    Env, JValue, jni_sig, jni_str,
    objects::{JObject, JString, JThrowable},
};
use rs_impl::prelude::*;

use super::{
    JavaObject,
    registry::{self, Call, Native},
    vm::{Classes, catching},
};

/// The error inside an [`Error`] that was a Java exception.
#[derive(Clone, Debug)]
pub struct JavaException {
    class: String,
    message: Option<String>,
    original: JavaObject,
}

impl JavaException {
    /// The name of its class, such as `java.io.IOException`.
    pub fn class(&self) -> &str {
        &self.class
    }

    /// Its message, if it has one.
    pub fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    /// The `Throwable` itself.
    pub fn original(&self) -> &JavaObject {
        &self.original
    }

    fn of(env: &mut Env<'_>, throwable: &JObject<'_>) -> jni::errors::Result<Self> {
        let text = |env: &mut Env<'_>, object: &JObject<'_>, method| {
            let text =
                env.call_method(object, method, jni_sig!("()Ljava/lang/String;"), &[])?.l()?;
            (!text.is_null())
                .then(|| env.cast_local::<JString<'_>>(text)?.try_to_string(env))
                .transpose()
        };
        let class = env.get_object_class(throwable)?;
        let class = text(env, &class, jni_str!("getName"))?.unwrap_or_default();
        // A subclass may throw even from here.
        let message =
            text(env, throwable, jni_str!("getMessage")).inspect_err(|_| env.exception_clear());
        Ok(Self {
            class,
            message: message.ok().flatten(),
            original: JavaObject::new(env, throwable)?,
        })
    }
}

impl fmt::Display for JavaException {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.class)?;
        self.message().map_or(Ok(()), |message| write!(f, ": {message}"))
    }
}

impl std::error::Error for JavaException {}

/// What a `RustException` stands for. Java only holds it.
impl Native for Error {
    fn call(&self, _: &mut Env<'_>, _: Call, _: &JObject<'_>, _: i64) -> Result<(), Error> {
        Ok(())
    }
}

pub fn take_pending(env: &mut Env<'_>) -> Option<Error> {
    let throwable = env.exception_occurred()?;
    env.exception_clear();
    let error = to_error(env, &throwable);
    env.delete_local_ref(throwable);
    Some(error)
}

pub fn to_error(env: &mut Env<'_>, throwable: &JObject<'_>) -> Error {
    let converted = env.with_local_frame(8, |env| {
        let mut kind = ErrorKind::User;
        if let Some(classes) = Classes::defined() {
            if env.is_instance_of(throwable, &classes.exception)?
                && let Some(original) =
                    registry::find(env.get_field(throwable, jni_str!("id"), jni_sig!("J"))?.j()?)
            {
                return Ok(original);
            }
            if env.is_instance_of(throwable, &classes.breach)? {
                kind = ErrorKind::Protocol;
            }
        }
        Ok(Error::with_kind(kind, JavaException::of(env, throwable)?))
    });
    converted.unwrap_or_else(|error: jni::errors::Error| {
        env.exception_clear();
        Error::new(error)
    })
}

pub fn to_throwable<'local>(
    env: &mut Env<'local>,
    error: &Error,
) -> Result<JObject<'local>, Error> {
    if let Some(JavaException { original, .. }) = error.downcast_ref() {
        return catching(env, |env| env.new_local_ref(original.as_ref()));
    }
    let message = catching(env, |env| env.new_string(error.to_string()))?;
    if error.kind() == ErrorKind::InvalidDemand {
        // Rule 3.9 names the class.
        let class = jni_str!("java/lang/IllegalArgumentException");
        return catching(env, |env| {
            env.new_object(class, jni_sig!("(Ljava/lang/String;)V"), &[JValue::Object(&message)])
        });
    }
    let class = &Classes::get(env)?.exception;
    registry::hand_over(error.clone(), |id| {
        catching(env, |env| {
            env.new_object(
                class,
                jni_sig!("(Ljava/lang/String;J)V"),
                &[JValue::Object(&message), id.into()],
            )
        })
    })
}

/// Leaves `error` pending as an exception, for a native method to fail with. Return the result from
/// `EnvUnowned::with_env`.
pub fn throw(env: &mut Env<'_>, error: &Error) -> jni::errors::Error {
    if let Ok(Ok(throwable)) =
        to_throwable(env, error).map(|it| env.cast_local::<JThrowable<'_>>(it))
    {
        // Its "error" is that an exception is now pending.
        _ = env.throw(throwable);
    }
    jni::errors::Error::JavaException
}
