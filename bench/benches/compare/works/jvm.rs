//! The JVM bridge, beside one call through JNI for each element.

#[path = "../../../../interop/examples/jvm_host/mod.rs"]
mod jvm_host;

use std::{
    cell::Cell,
    error::Error,
    ffi::CString,
    sync::{LazyLock, Once},
};

use futures::executor::block_on;
use jvm_host::Host;
use rs_impl::prelude::*;
use rs_interop::jvm::{
    self, JavaPublisher,
    jni::{
        Env, EnvUnowned, JValue, NativeMethod, jni_sig, jni_str,
        objects::{JClass, JObject},
        strings::JNIStr,
        sys::jvalue,
    },
};

use crate::{
    element::{Element, mix},
    rx_java::WARM_UPS,
    sides::{Role, Side, UNBOUNDED},
    windowed::in_windows,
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
            warm_up.call_once(|| (0..WARM_UPS).for_each(|_| _ = run(n)));
            run(n)
        })
    };
    let ours = |run| side("rs-interop", Role::Ours(UNBOUNDED), run);
    let bare = |run| side("a JNI call for each", Role::Peer, run);
    let on_demand = vec![
        ours(|env, n| from_java_in_windows(env, n, UNBOUNDED)),
        side("request(16)", Role::Ours(16), |env, n| from_java_in_windows(env, n, 16)),
        side("request(1)", Role::Ours(1), |env, n| from_java_in_windows(env, n, 1)),
        bare(bare_from_java),
    ];
    let strings = vec![ours(strings_to_java), bare(bare_strings_to_java)];
    vec![
        Work::single("to Java", "u64", LONG, vec![ours(to_java), bare(bare_to_java)]),
        Work::single("from Java", "u64", LONG, vec![ours(from_java), bare(bare_from_java)]),
        Work::single("from Java, on demand", "u64", LONG / 10, on_demand),
        Work::single("strings to Java", "String", LONG / 10, strings),
    ]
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

fn strings_to_java(env: &mut Env<'_>, n: u64) -> Sum {
    let ends = env.new_object(jni_str!("Ends$OfStrings"), jni_sig!("()V"), &[])?;
    Source::from_iter(String::below(n)).subscribe(jvm::from_subscriber::<String>(env, &ends)?);
    sum_of(env, &ends)
}

#[expect(unsafe_code, reason = "the safe calls look the method up each time, and recode the text")]
fn bare_strings_to_java(env: &mut Env<'_>, n: u64) -> Sum {
    let ends = env.new_object(jni_str!("Ends$OfStrings"), jni_sig!("()V"), &[])?;
    let (name, signature) = (jni_str!("onNext"), jni_sig!("(Ljava/lang/String;)V"));
    let on_next = env.get_method_id(jni_str!("Ends$OfStrings"), name, signature)?.into_raw();
    let raw = env.get_raw();
    for text in String::below(n) {
        let text = CString::new(text)?;
        // SAFETY: the text is ASCII, and `onNext` is a method of `ends` that takes one string,
        // returns nothing and never throws.
        unsafe {
            let l = ((**raw).v1_1.NewStringUTF)(raw, text.as_ptr());
            ((**raw).v1_1.CallVoidMethodA)(raw, ends.as_raw(), on_next, &jvalue { l });
            ((**raw).v1_1.DeleteLocalRef)(raw, l);
        }
    }
    sum_of(env, &ends)
}

fn numbers(
    env: &mut Env<'_>,
    method: &JNIStr,
    n: u64,
) -> Result<JavaPublisher<i64>, Box<dyn Error>> {
    let (signature, length) =
        (jni_sig!("(J)Ljava/util/concurrent/Flow$Publisher;"), [JValue::Long(n as i64)]);
    let numbers = env.call_static_method(jni_str!("Ends"), method, signature, &length)?;
    Ok(jvm::from_publisher(env, &numbers.l()?)?)
}

fn from_java(env: &mut Env<'_>, n: u64) -> Sum {
    let numbers = Source::from_publisher(numbers(env, jni_str!("count"), n)?);
    Ok(block_on(numbers.run_fold(0, |sum, x| mix(sum, x as u64)))?)
}

fn from_java_in_windows(env: &mut Env<'_>, n: u64, window: u64) -> Sum {
    let numbers = numbers(env, jni_str!("countOnDemand"), n)?;
    Ok(block_on(in_windows(window, numbers, |sum, x| mix(sum, x as u64))))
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
