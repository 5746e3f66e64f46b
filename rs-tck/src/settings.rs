//! What every suite can be told, in code or through the environment.

use std::{env, str::FromStr, time::Duration};

/// The Tokio runtime that each check gives its subject.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Runtime {
    /// Two worker threads.
    #[default]
    MultiThread,
    /// One thread, which runs tasks while the kit waits.
    CurrentThread,
    /// One thread, and a clock that jumps to the next timer whenever nothing else can run.
    PausedClock,
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub name: String,
    pub runtime: Runtime,
    /// The start of the names of the checks to run.
    pub only: String,
    pub seed: u64,
    pub depth: f64,
    pub time_scale: f64,
}

impl Settings {
    pub fn new(name: &str) -> Self {
        let (name, only) = (name.to_owned(), String::new());
        Self { name, runtime: Runtime::default(), only, seed: 0, depth: 1.0, time_scale: 1.0 }
    }

    /// Panics if a variable has a value that cannot be used.
    pub fn with_environment(&self) -> Self {
        let factor = |name| variable(name, "a number from 0.001 to 100000", is_factor);
        Self {
            seed: variable("RS_TCK_SEED", "a whole number", |_| true).unwrap_or(self.seed),
            depth: self.depth * factor("RS_TCK_DEPTH").unwrap_or(1.0),
            time_scale: self.time_scale * factor("RS_TCK_TIME_SCALE").unwrap_or(1.0),
            ..self.clone()
        }
    }

    pub fn millis(&self, millis: u64) -> Duration {
        Duration::from_millis(millis).mul_f64(self.time_scale)
    }

    /// How long the subject may make no progress while it owes something.
    pub fn timeout(&self) -> Duration {
        self.millis(2_000)
    }

    /// How long the kit watches for something that must not happen.
    pub fn quiet(&self) -> Duration {
        match self.runtime {
            Runtime::PausedClock => Duration::from_secs(5),
            _ => self.millis(10),
        }
    }

    /// After this, one portion of a search starts no more rounds.
    pub fn search_time(&self) -> Duration {
        self.millis(200)
    }

    /// `usual` times the depth, in portions of at most `usual`, so that memory does not grow.
    pub fn portions(&self, usual: usize) -> impl Iterator<Item = usize> + use<> {
        let total = (usual as f64 * self.depth).ceil() as usize;
        (0..total).step_by(usual).map(move |done| usual.min(total - done))
    }

    pub fn for_replay(self) -> Self {
        Self { only: String::new(), ..self }
    }
}

pub fn is_factor(factor: &f64) -> bool {
    (0.001..=100_000.0).contains(factor)
}

fn variable<T: FromStr>(name: &str, expected: &str, valid: fn(&T) -> bool) -> Option<T> {
    let text = env::var_os(name).filter(|text| !text.is_empty())?;
    let value = text.to_string_lossy().trim().parse().ok().filter(valid);
    Some(value.unwrap_or_else(|| panic!("{name} must be {expected}, and is {text:?}")))
}

/// The methods that the suites share. Each has a field `settings`.
macro_rules! settings_methods {
    () => {
        /// Names the subject in the report.
        pub fn name(mut self, name: impl Into<String>) -> Self {
            self.settings.name = name.into();
            self
        }

        /// Chooses the runtime that the subject is made and run in.
        pub fn runtime(mut self, runtime: crate::Runtime) -> Self {
            self.settings.runtime = runtime;
            self
        }

        /// Runs only the checks whose names start with `prefix`, such as `"cancel"`. Several
        /// prefixes are separated by commas.
        pub fn only(mut self, prefix: impl Into<String>) -> Self {
            self.settings.only = prefix.into();
            self
        }

        /// Seeds the generated schedules, which the suite for subscribers does not have. The
        /// default is 0, and `RS_TCK_SEED` overrides this.
        pub fn seed(mut self, seed: u64) -> Self {
            self.settings.seed = seed;
            self
        }

        /// Multiplies the number of generated schedules and races, as `RS_TCK_DEPTH` does.
        ///
        /// # Panics
        ///
        /// Unless `factor` is from 0.001 to 100,000.
        #[track_caller]
        pub fn depth(mut self, factor: f64) -> Self {
            assert!(crate::settings::is_factor(&factor), "`depth` must be from 0.001 to 100000");
            self.settings.depth = factor;
            self
        }

        /// Multiplies every time limit, as `RS_TCK_TIME_SCALE` does. At 1, a subject that owes a
        /// signal may be silent for 2 seconds.
        ///
        /// # Panics
        ///
        /// Unless `factor` is from 0.001 to 100,000.
        #[track_caller]
        pub fn time_scale(mut self, factor: f64) -> Self {
            let valid = crate::settings::is_factor(&factor);
            assert!(valid, "`time_scale` must be from 0.001 to 100000");
            self.settings.time_scale = factor;
            self
        }
    };
}

pub(crate) use settings_methods;
