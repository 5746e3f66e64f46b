//! Java's `java.util.concurrent.Flow`, and `org.reactivestreams`, in one process.
//!
//! It works whether Rust starts the JVM or Java loads a Rust library, and needs nothing on the class
//! path. The `from_` functions take either family of interfaces. The `to_` functions give `Flow`'s,
//! which [`to_reactive_streams`] converts.
//!
//! Rust code that Java calls runs in the Tokio runtime that was current in the `to_` function.
//!
//! ```no_run
//! use rs_impl::prelude::*;
//! use rs_interop::jvm::{self, jni::{Env, objects::JObject}};
//!
//! /// From a `Flow.Publisher<String>` to a `Flow.Publisher<Long>`.
//! fn lengths<'local>(env: &mut Env<'local>, words: &JObject<'_>) -> Result<JObject<'local>, Error> {
//!     let words = jvm::from_publisher::<String>(env, words)?;
//!     jvm::to_publisher(env, Source::from_publisher(words).map(|word| word.len() as i64))
//! }
//! ```

mod element;
mod exception;
mod inbound;
mod outbound;
mod publisher;
mod registry;
mod vm;

use std::sync::Mutex;

pub use element::{JavaElement, JavaObject, Wire};
pub use exception::{JavaException, throw};
/// The version of `jni` whose types the functions take.
pub use jni;
use jni::{Env, JValue, jni_sig, jni_str, objects::JObject};
pub use outbound::JavaSubscriber;
use outbound::Subscribing;
pub use publisher::JavaPublisher;
use rs_impl::prelude::*;
use vm::{Classes, catching};

/// Makes a [`Publisher`] of a Java publisher. Demand passes through as it is requested.
///
/// A breach of the rules that shows in its signals cancels it, and fails the stream with
/// [`Protocol`](ErrorKind::Protocol).
///
/// # Errors
///
/// If `publisher` is null, or no publisher.
pub fn from_publisher<T: JavaElement>(
    env: &mut Env<'_>,
    publisher: &JObject<'_>,
) -> Result<JavaPublisher<T>, Error> {
    as_flow(env, publisher, "Publisher").map(JavaPublisher::new)
}

/// Makes a [`Subscriber`] of a Java subscriber. If that throws, it is cancelled with the exception
/// as the cause, which is logged.
///
/// # Errors
///
/// If `subscriber` is null, or no subscriber.
pub fn from_subscriber<T: JavaElement>(
    env: &mut Env<'_>,
    subscriber: &JObject<'_>,
) -> Result<JavaSubscriber<T>, Error> {
    let subscriber = as_flow(env, subscriber, "Subscriber")?;
    JavaSubscriber::new(env, subscriber.as_ref())
}

/// Makes a [`Flow`], which is a [`Processor`], of a Java processor.
///
/// # Errors
///
/// If `processor` is null, or no processor.
pub fn from_processor<I: JavaElement, O: JavaElement>(
    env: &mut Env<'_>,
    processor: &JObject<'_>,
) -> Result<Flow<I, O, impl FlowDef<I, Item = O, Mat = ()> + use<I, O>>, Error> {
    let processor = as_flow(env, processor, "Processor")?;
    let input = Sink::from_subscriber(JavaSubscriber::new(env, processor.as_ref())?);
    let output = Source::from_publisher(JavaPublisher::new(processor));
    Ok(Flow::from_sink_and_source(input, output).map_mat(drop))
}

/// Makes a `Flow.Publisher` that serves one subscriber, and refuses later ones with `onError`.
///
/// # Errors
///
/// If the JVM does not make the object.
pub fn to_publisher<'local, P>(
    env: &mut Env<'local>,
    publisher: P,
) -> Result<JObject<'local>, Error>
where
    P: Publisher<Item: JavaElement> + Send + 'static,
{
    let publisher = Mutex::new(Some(publisher));
    new_publisher(env, Subscribing(move || publisher.lock().ok()?.take()))
}

/// Like [`to_publisher`], and serves each subscriber from a clone of `publisher`.
///
/// # Errors
///
/// If the JVM does not make the object.
pub fn to_repeatable_publisher<'local, P>(
    env: &mut Env<'local>,
    publisher: P,
) -> Result<JObject<'local>, Error>
where
    P: Publisher<Item: JavaElement> + Clone + Send + 'static,
{
    let publisher = Mutex::new(publisher);
    new_publisher(env, Subscribing(move || Some(publisher.lock().ok()?.clone())))
}

/// Makes a `Flow.Subscriber`. If Java lets it be collected before the end, `subscriber` is dropped.
///
/// # Errors
///
/// If the JVM does not make the object.
pub fn to_subscriber<'local, T: JavaElement>(
    env: &mut Env<'local>,
    subscriber: impl Subscriber<T>,
) -> Result<JObject<'local>, Error> {
    let class = &Classes::get(env)?.subscriber;
    registry::hand_over(inbound::Receiving::new(subscriber), |id| {
        catching(env, |env| {
            env.new_object(class, jni_sig!("(JI)V"), &[id.into(), element::kind::<T>()])
        })
    })
}

/// Makes a `Flow.Processor` that serves one subscriber.
///
/// # Errors
///
/// If the JVM does not make the object.
pub fn to_processor<'local, T, P>(
    env: &mut Env<'local>,
    processor: P,
) -> Result<JObject<'local>, Error>
where
    T: JavaElement,
    P: Processor<T, Item: JavaElement, Output: Send + 'static>,
{
    let ((input, output), class) = (processor.split(), &Classes::get(env)?.processor);
    let output = to_publisher(env, output)?;
    registry::hand_over(inbound::Receiving::new(input), |id| {
        let arguments = [id.into(), element::kind::<T>(), JValue::Object(&output)];
        catching(env, |env| {
            env.new_object(
                class,
                jni_sig!("(JILjava/util/concurrent/Flow$Publisher;)V"),
                &arguments,
            )
        })
    })
}

/// Turns the result of a `to_` function into its counterpart in `org.reactivestreams`, which RxJava,
/// Reactor and Akka take.
///
/// # Errors
///
/// If that jar, in version 1.0.3 or later, is not on the class path.
pub fn to_reactive_streams<'local>(
    env: &mut Env<'local>,
    flow: &JObject<'_>,
) -> Result<JObject<'local>, Error> {
    let class = &Classes::get(env)?.adapters;
    catching(env, |env| {
        env.call_static_method(
            class,
            jni_str!("fromFlow"),
            jni_sig!("(Ljava/lang/Object;)Ljava/lang/Object;"),
            &[flow.into()],
        )?
        .l()
    })
}

fn new_publisher<'local>(
    env: &mut Env<'local>,
    native: impl registry::Native,
) -> Result<JObject<'local>, Error> {
    let class = &Classes::get(env)?.publisher;
    registry::hand_over(native, |id| {
        catching(env, |env| env.new_object(class, jni_sig!("(J)V"), &[id.into()]))
    })
}

/// `object` as the interface of `Flow` that is named `role`.
fn as_flow(env: &mut Env<'_>, object: &JObject<'_>, role: &str) -> Result<JavaObject, Error> {
    let class = &Classes::get(env)?.adapters;
    catching(env, |env| {
        env.with_local_frame(4, |env| {
            let (role, signature) = (
                env.new_string(role)?,
                jni_sig!("(Ljava/lang/Object;Ljava/lang/String;)Ljava/lang/Object;"),
            );
            let flow = env
                .call_static_method(
                    class,
                    jni_str!("toFlow"),
                    signature,
                    &[object.into(), JValue::Object(&role)],
                )?
                .l()?;
            JavaObject::new(env, &flow)
        })
    })
}
