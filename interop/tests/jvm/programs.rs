//! The examples, run as their users run them.

use std::{
    env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX},
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use crate::{jvm_host::tool, turn};

/// `cargo test --test jvm` does not build them, and would leave old ones in place.
static PROGRAMS: LazyLock<PathBuf> = LazyLock::new(|| {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap());
    cargo.args([
        "build",
        "--quiet",
        "--features=jvm",
        "--example=jvm_embedded",
        "--example=jvm_library",
    ]);
    let built = cargo.arg("--target-dir").arg(target).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    target.join("debug/examples")
});

/// The checker's warnings go to standard output too.
fn output(program: &mut Command) -> String {
    let options = "-Xcheck:jni --illegal-native-access=deny";
    let output = program.env("JAVA_TOOL_OPTIONS", options).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().replace('\r', "")
}

#[test]
fn rust_starts_a_jvm() {
    let _turn = turn();
    let program = PROGRAMS.join(format!("jvm_embedded{EXE_SUFFIX}"));
    assert_eq!(output(&mut Command::new(program)), "made in Java\nread in Rust\n");
}

#[test]
fn java_loads_a_rust_library_and_still_exits() {
    let _turn = turn();
    let library = PROGRAMS.join(format!("{DLL_PREFIX}jvm_library{DLL_SUFFIX}"));
    let mut java = tool("java");
    java.arg("--enable-native-access=ALL-UNNAMED");
    let printed = output(java.arg("examples/jvm_library/Main.java").arg(library));
    assert_eq!(printed, "0: demand\n1: crosses\n2: both\n3: ways\n");
}
