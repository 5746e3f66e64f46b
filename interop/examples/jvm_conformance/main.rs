//! Runs the kit on Java's publishers, through the bridge.
//!
//! `cargo run -p rs-interop --features jvm --example jvm_conformance [PART OF A NAME]`

#[path = "../jvm_host/mod.rs"]
mod jvm_host;

use std::{env, process::ExitCode, sync::Arc, time::Duration};

use jvm_host::Host;
use rs_impl::prelude::*;
use rs_interop::jvm::{
    self, JavaElement, JavaPublisher,
    jni::{JValue, jni_sig, jni_str, strings::JNIString},
};
use rs_tck::{PublisherTck, Report};

/// A subject's name, and what the report on it must mention. Nothing means that it is conformant.
type Row = (&'static str, &'static str);

/// The body publisher of JDK 25 overlooks `request(0)` for as long as it has demand.
const JDK: [Row; 2] = [("SubmissionPublisher", ""), ("BodyPublishers.ofByteArrays", "error[3.9]")];

const WRITTEN_HERE: [Row; 13] = [
    ("keeps the rules", ""),
    ("delivers one too many", "error[1.1]"),
    ("emits null", "error[2.13]"),
    ("completes twice", "error[1.7]"),
    ("emits after its end", "error[1.7]"),
    ("ignores a cancel", "1.8"),
    ("answers a request after a cancel", "error[3.6]"),
    ("throws from request", "error[3.16]"),
    ("ignores request(0)", "error[3.9]"),
    ("loses a request inside onNext", "3.8"),
    ("never completes", "error[1.5]"),
    ("recurses", "error[3.3]"),
    ("skips an element", "error[R4]"),
];

const RX: [&str; 13] = [
    "rangeLong",
    "fromIterable",
    "generate",
    "filter and map",
    "take",
    "skip",
    "concat",
    "concatMap",
    "flatMap",
    "buffer",
    "zip",
    "observeOn",
    "subscribeOn",
];

fn tck<T: JavaElement>(
    host: &Arc<Host>,
    class: &'static str,
    name: &'static str,
) -> PublisherTck<JavaPublisher<T>> {
    let host = host.clone();
    let make = move |length: u64| {
        host.with(|env| {
            let (name, signature) =
                (env.new_string(name)?, jni_sig!("(Ljava/lang/String;J)Ljava/lang/Object;"));
            let arguments = [JValue::Object(&name), JValue::Long(length as i64)];
            let made = env.call_static_method(
                JNIString::from(class),
                jni_str!("make"),
                signature,
                &arguments,
            )?;
            Ok(jvm::from_publisher(env, &made.l()?)?.lingering(Duration::from_millis(1)))
        })
    };
    PublisherTck::new(make).name(name).depth(0.25)
}

fn report(host: &Arc<Host>, class: &'static str, name: &'static str) -> Report {
    let run = |scale| match name {
        "BodyPublishers.ofByteArrays" => tck::<Bytes>(host, class, name).time_scale(scale).run(),
        _ => tck(host, class, name).expecting(|index| index as i64).time_scale(scale).run(),
    };
    // A slow subject or machine gets more time.
    let conclusive = [1.0, 4.0].into_iter().map(run).find(|report| !report.is_inconclusive());
    conclusive.unwrap_or_else(|| run(16.0))
}

fn main() -> Result<ExitCode, Error> {
    let filter = env::args().nth(1).unwrap_or_default();
    let has_rx = jvm_host::jars().iter().any(|jar| jar.to_string_lossy().contains("rxjava"));
    let sources =
        ["examples/jvm_conformance/Subjects.java", "examples/jvm_conformance/RxSubjects.java"];
    let host = Arc::new(Host::start(&sources[..1 + usize::from(has_rx)], &[])?);

    let mut rows = Vec::from_iter(JDK.into_iter().chain(WRITTEN_HERE).map(|row| ("Subjects", row)));
    match has_rx {
        true => rows.extend(RX.map(|name| ("RxSubjects", (name, "")))),
        false => {
            println!("RxJava is left out: its jar is in neither CLASSPATH nor /usr/share/java")
        }
    }
    rows.retain(|(_, (name, _))| name.contains(&filter));

    let mut surprises = 0;
    for (class, (name, expected)) in &rows {
        let report = report(&host, class, name);
        let is_expected =
            report.is_conformant() == expected.is_empty() && report.findings().contains(expected);
        surprises += usize::from(!is_expected);
        println!(
            "{}",
            if is_expected && rows.len() > 1 { report.summary() } else { report.findings() }
        );
    }
    println!("\n{} of {} verdicts are as expected", rows.len() - surprises, rows.len());
    Ok(if surprises == 0 && !rows.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
