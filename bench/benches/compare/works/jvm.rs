//! The JVM bridge, beside one call through JNI for each element.

#[path = "../../../../interop/examples/jvm_host/mod.rs"]
mod jvm_host;

use std::{
    cell::Cell,
    error::Error,
    sync::{LazyLock, Once},
};

use futures::executor::block_on;
use jvm_host::Host;
use rs_impl::prelude::*;
use rs_interop::jvm::{
    self,
    jni::{
        Env, EnvUnowned, JValue, NativeMethod, jni_sig, jni_str,
        objects::{JClass, JObject},
        sys::jvalue,
    },
};

use crate::{
    element::mix,
    rx_java::WARM_UPS,
    sides::{Role, Side, UNBOUNDED},
    work::{LONG, Work},
};

type Sum = Result<u64, Box<dyn Error>>;

static HOST: LazyLock<Host> = LazyLock::new(|| Host::start(&["java/Ends.java"], &[]).unwrap());

thread_local! {
    static GIVEN: Cell<u64> = const { Cell::new(0) };
}

pub fn singles() -> Vec<Work> {
    let side = |name, role, run: fn(&mut Env<'_>, u64) -> Sum| {
        let (run, warm_up) = (move |n| HOST.with(|env| run(env, n)), Once::new());
        Side::blocking(name, role, move |n| {
            warm_up.call_once(|| (0..WARM_UPS).for_each(|_| _ = run(LONG)));
            run(n)
        })
    };
    let work = |name, ours, bare| {
        let ours = side("rs-interop", Role::Ours(UNBOUNDED), ours);
        Work::single(name, "u64", LONG, vec![ours, side("a JNI call for each", Role::Peer, bare)])
    };
    vec![work("to Java", to_java, bare_to_java), work("from Java", from_java, bare_from_java)]
}

fn sum_of(env: &mut Env<'_>, ends: &JObject<'_>) -> Sum {
    Ok(env.get_field(ends, jni_str!("sum"), jni_sig!("J"))?.j()? as u64)
}

fn to_java(env: &mut Env<'_>, n: u64) -> Sum {
    let ends = env.new_object(jni_str!("Ends"), jni_sig!("()V"), &[])?;
    Source::from_iter(0..n as i64).subscribe(jvm::from_subscriber::<i64>(env, &ends)?);
    sum_of(env, &ends)
}

/// The fastest that JNI offers: the method is looked up once, and nothing is boxed or checked.
#[expect(unsafe_code, reason = "the safe call looks the method up each time")]
fn bare_to_java(env: &mut Env<'_>, n: u64) -> Sum {
    let ends = env.new_object(jni_str!("Ends"), jni_sig!("()V"), &[])?;
    let take = env.get_method_id(jni_str!("Ends"), jni_str!("take"), jni_sig!("(J)V"))?.into_raw();
    let raw = env.get_raw();
    for j in 0..n as i64 {
        // SAFETY: `take` is a method of `ends` that takes one long, returns nothing and never throws.
        unsafe { ((**raw).v1_1.CallVoidMethodA)(raw, ends.as_raw(), take, &jvalue { j }) };
    }
    sum_of(env, &ends)
}

fn from_java(env: &mut Env<'_>, n: u64) -> Sum {
    let (signature, length) =
        (jni_sig!("(J)Ljava/util/concurrent/Flow$Publisher;"), [JValue::Long(n as i64)]);
    let numbers =
        env.call_static_method(jni_str!("Ends"), jni_str!("count"), signature, &length)?;
    let numbers = Source::from_publisher(jvm::from_publisher::<i64>(env, &numbers.l()?)?);
    Ok(block_on(numbers.run_fold(0, |sum, x| mix(sum, x as u64)))?)
}

#[expect(unsafe_code, reason = "the JVM cannot check a native method's signature")]
fn bare_from_java(env: &mut Env<'_>, n: u64) -> Sum {
    extern "system" fn give(_: EnvUnowned<'_>, _: JClass<'_>, x: i64) {
        GIVEN.set(mix(GIVEN.get(), x as u64));
    }
    // SAFETY: `Ends.give` is static, takes one long and returns nothing.
    unsafe {
        let give = NativeMethod::from_raw_parts(jni_str!("give"), jni_str!("(J)V"), give as _);
        env.register_native_methods(jni_str!("Ends"), &[give])?;
    }
    let (name, length) = (jni_str!("countWithACallForEach"), [JValue::Long(n as i64)]);
    env.call_static_method(jni_str!("Ends"), name, jni_sig!("(J)V"), &length)?;
    Ok(GIVEN.take())
}
