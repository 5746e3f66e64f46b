//! Rust starts a JVM, and reads a publisher of the JDK's: the chunks of an HTTP request's body.
//!
//! `cargo run -p rs-interop --features jvm --example jvm_embedded`

use std::error::Error;

use rs_impl::prelude::{ByteOps, Bytes, Source};
use rs_interop::jvm::{
    self,
    jni::{InitArgsBuilder, JValue, JavaVM, jni_sig, jni_str},
};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let vm = JavaVM::new(InitArgsBuilder::new().build()?)?;
    let chunks = vm.attach_current_thread(|env| -> Result<_, Box<dyn Error>> {
        let text = env.new_string("made in Java\nread in Rust\n")?;
        let publisher = env.call_static_method(
            jni_str!("java/net/http/HttpRequest$BodyPublishers"),
            jni_str!("ofString"),
            jni_sig!("(Ljava/lang/String;)Ljava/net/http/HttpRequest$BodyPublisher;"),
            &[JValue::Object(&text)],
        )?;
        Ok(jvm::from_publisher::<Bytes>(env, &publisher.l()?)?)
    })?;
    Ok(Source::from_publisher(chunks).lines().run_for_each(|line| println!("{line}")).await?)
}
