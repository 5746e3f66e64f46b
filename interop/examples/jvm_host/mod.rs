//! Starts a JVM, with Java sources of the program's own.

#![allow(dead_code, reason = "no program needs all of it")]

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

use rs_impl::Error;
use rs_interop::jvm::jni::{Env, InitArgsBuilder, JavaVM};
use tempfile::TempDir;

pub struct Host {
    vm: JavaVM,
    _classes: TempDir,
}

/// Those in `CLASSPATH`, and where Debian puts RxJava and the Reactive Streams interfaces.
pub fn jars() -> Vec<PathBuf> {
    let given = env::var_os("CLASSPATH").unwrap_or_default();
    let usual =
        ["rxjava.jar", "reactive-streams.jar"].map(|jar| Path::new("/usr/share/java").join(jar));
    env::split_paths(&given).chain(usual).filter(|jar| jar.exists()).collect()
}

/// A program of the JDK.
pub fn tool(name: &str) -> Command {
    Command::new(
        env::var_os("JAVA_HOME")
            .map_or(name.into(), |home| Path::new(&home).join("bin").join(name)),
    )
}

impl Host {
    /// `sources` are relative to the package.
    pub fn start(sources: &[&str], options: &[&str]) -> Result<Self, Error> {
        let classes = TempDir::new()?;
        let path = env::join_paths(jars().into_iter().chain([classes.path().into()]))
            .map_err(Error::new)?;
        let mut javac = tool("javac");
        javac
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .args(["-encoding", "UTF-8", "-cp"])
            .arg(&path);
        if !javac.arg("-d").arg(classes.path()).args(sources).status()?.success() {
            return Err(Error::new("javac has failed"));
        }
        let arguments =
            InitArgsBuilder::new().option(format!("-Djava.class.path={}", path.display()));
        let arguments = options.iter().fold(arguments, |all, &option| all.option(option));
        let vm = JavaVM::new(arguments.build().map_err(Error::new)?).map_err(Error::new)?;
        Ok(Self { vm, _classes: classes })
    }

    /// # Panics
    ///
    /// If `calls` fail.
    pub fn with<R>(
        &self,
        calls: impl FnOnce(&mut Env<'_>) -> Result<R, Box<dyn std::error::Error>>,
    ) -> R {
        self.vm.attach_current_thread(calls).unwrap()
    }
}
