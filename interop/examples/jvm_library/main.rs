//! Java loads this library, and gets a `Flow.Processor` from it.
//!
//! ```sh
//! cargo build -p rs-interop --features jvm --example jvm_library
//! java --enable-native-access=ALL-UNNAMED \
//!     interop/examples/jvm_library/Main.java target/debug/examples/libjvm_library.so
//! ```

use std::{sync::LazyLock, time::Duration};

use rs_impl::prelude::{Flow, RateOps, TransformOps};
use rs_interop::jvm::{
    self,
    jni::{
        EnvUnowned,
        errors::ThrowRuntimeExAndDefault,
        objects::{JClass, JObject},
    },
};
use tokio::runtime::Runtime;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().expect("the runtime starts"));

/// `Main.numbered`
#[expect(unsafe_code, reason = "Java finds the function by its name")]
// SAFETY: no other symbol has this name, and the parameters are those of the Java method.
#[unsafe(no_mangle)]
pub extern "system" fn Java_Main_numbered<'local>(
    mut env: EnvUnowned<'local>,
    _: JClass<'local>,
) -> JObject<'local> {
    let _inside = RUNTIME.enter();
    let paced = Flow::<String>::new().throttle(1, Duration::from_millis(10));
    let numbered = paced.enumerate().map(|(index, word)| format!("{index}: {word}"));
    let made = env
        .with_env(|env| jvm::to_processor(env, numbered).map_err(|error| jvm::throw(env, &error)));
    made.resolve::<ThrowRuntimeExAndDefault>()
}
