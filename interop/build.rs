//! With the feature `jvm`, compiles the classes in `java`, and lists them for `include!`.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

fn main() {
    println!("cargo::rerun-if-changed=java");
    if env::var_os("CARGO_FEATURE_JVM").is_some()
        && let Err(error) = compile()
    {
        println!("cargo::error={error}");
    }
}

fn compile() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed=JAVA_HOME");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let classes = out.join("classes");
    // The classes of an earlier build may be gone from the source.
    _ = fs::remove_dir_all(&classes);

    let javac =
        env::var_os("JAVA_HOME").map_or("javac".into(), |home| Path::new(&home).join("bin/javac"));
    let mut command = Command::new(&javac);
    command
        .args(["--release", "25", "-encoding", "UTF-8", "-d"])
        .arg(&classes)
        .args(files(Path::new("java"))?);
    let output = command.output().map_err(|error| {
        format!(
            "the feature `jvm` needs a JDK, 25 or later, and `{}` cannot be run ({error}); \
             install one, or set JAVA_HOME",
            javac.display()
        )
    })?;
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr).replace('\n', " ");
        return Err(format!(
            "the feature `jvm` needs a JDK, 25 or later, and javac said: {message}"
        )
        .into());
    }

    let entry = |class: PathBuf| {
        format!("({:?}, include_bytes!({class:?})),", class.file_stem().unwrap_or_default())
    };
    let entries = String::from_iter(files(&classes.join("rs/interop"))?.into_iter().map(entry));
    Ok(fs::write(out.join("classes.rs"), format!("&[{entries}]"))?)
}

/// In reverse order, which puts `RustSubscriber` before its subclass `RustProcessor`.
fn files(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut files: Vec<_> =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
    files.sort_by(|a, b| b.cmp(a));
    Ok(files)
}
