//! Builds a bug's program against one release, and runs it.

use std::{
    fmt, fs, io,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A bug's program. It stands for one release until the bug is built with the other.
pub struct Release(PathBuf);

impl Release {
    pub fn build(bug: &str, package: &str, version: &str) -> io::Result<Self> {
        let target = Path::new(ROOT).join("target");
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--quiet", "--bin", bug]);
        cargo.arg("--manifest-path").arg(find_manifest(bug, package, version)?);
        let built = cargo.arg("--target-dir").arg(&target).output()?;
        if !built.status.success() {
            eprintln!("{}", String::from_utf8_lossy(&built.stderr));
            return Err(io::Error::other(format!("{bug} does not build with {package} {version}")));
        }
        Ok(Self(target.join("debug").join(bug)))
    }

    /// Runs the kit's call. `in_full` lets its findings through.
    pub fn check(&self, in_full: bool) -> io::Result<Finding> {
        let output = self.run("check", in_full)?;
        let answer = String::from_utf8_lossy(&output.stdout);
        Ok(match answer.split_whitespace().collect::<Vec<_>>()[..] {
            ["conformant"] => Finding::Conformant,
            ["breaks", ref rules @ ..] if !rules.is_empty() => {
                Finding::Breaks(rules.iter().map(ToString::to_string).collect())
            }
            _ => Finding::NoVerdict,
        })
    }

    /// Looks for the fault without the kit.
    pub fn has_fault(&self) -> io::Result<bool> {
        let output = self.run("confirm", false)?;
        String::from_utf8_lossy(&output.stdout).trim().parse().map_err(|_| {
            let stderr = String::from_utf8_lossy(&output.stderr);
            io::Error::other(format!("the confirmation crashed: {stderr}"))
        })
    }

    /// Each run has its own process, because a bad release may spin or corrupt memory.
    fn run(&self, mode: &str, shows_stderr: bool) -> io::Result<Output> {
        let stderr = if shows_stderr { Stdio::inherit() } else { Stdio::piped() };
        Command::new(&self.0).arg(mode).stderr(stderr).output()
    }
}

fn find_manifest(bug: &str, package: &str, version: &str) -> io::Result<PathBuf> {
    let (program, pin) = (format!("/{bug}.rs"), format!("\"={version}\""));
    let is_pin = |line: &str| line.starts_with(&format!("{package} =")) && line.contains(&pin);
    for folder in fs::read_dir(Path::new(ROOT).join("pins"))? {
        let manifest = folder?.path().join("Cargo.toml");
        let text = fs::read_to_string(&manifest)?;
        if text.contains(&program) && text.lines().any(is_pin) {
            return Ok(manifest);
        }
    }
    Err(io::Error::other(format!("no manifest builds {bug} with {package} {version}")))
}

/// What the kit says of one release.
pub enum Finding {
    Conformant,
    Breaks(Vec<String>),
    /// The process died, or the kit checked nothing.
    NoVerdict,
}

impl Finding {
    pub fn rules(&self) -> &[String] {
        if let Self::Breaks(rules) = self { rules } else { &[] }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Conformant => f.write_str("conformant"),
            Self::Breaks(rules) => write!(f, "breaks {}", rules.join(", ")),
            Self::NoVerdict => f.write_str("no verdict"),
        }
    }
}
