//! The result of one check.

use crate::{Breach, Rule};

/// One check of a suite, and how it went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckResult {
    /// Such as `cancel::twice`.
    pub name: &'static str,
    /// The rules that a pass is evidence for. A failure may name others.
    pub rules: &'static [Rule],
    /// How it went.
    pub verdict: Verdict,
}

/// How a check went.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// It found no fault. Some checks say what they measured.
    Passed(Option<String>),
    /// It found something legal that had better be changed.
    Advice(String),
    /// It found a breach.
    Failed(Box<Failure>),
    /// It could not be made, or it ran and could not tell, for this reason.
    NotChecked(String),
    /// The fixture's set-up or tear-down panicked.
    FixtureFailed(String),
}

/// Starts the reason of a check that ran and could not tell.
const INCONCLUSIVE: &str = "inconclusive: ";

impl Verdict {
    /// Whether it keeps the report from being conformant.
    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::FixtureFailed(_))
    }

    pub(crate) fn inconclusive(reason: &str) -> Self {
        Self::NotChecked(format!("{INCONCLUSIVE}{reason}"))
    }

    pub(super) fn is_inconclusive(&self) -> bool {
        matches!(self, Self::NotChecked(reason) if reason.starts_with(INCONCLUSIVE))
    }

    pub(super) fn label(&self) -> &'static str {
        match self {
            Self::Passed(_) => "passed",
            Self::Advice(_) => "advice",
            Self::Failed(_) => "failed",
            Self::NotChecked(_) => "not checked",
            Self::FixtureFailed(_) => "fixture failed",
        }
    }

    pub(super) fn message(&self) -> Option<&str> {
        match self {
            Self::Passed(note) => note.as_deref(),
            Self::Failed(failure) => Some(failure.breach.message()),
            Self::Advice(text) | Self::NotChecked(text) | Self::FixtureFailed(text) => Some(text),
        }
    }
}

/// A breach, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// What was wrong.
    pub breach: Breach,
    /// The signals (`->`) and calls (`<-`) that led to it. The last line is the offending one.
    pub trace: Vec<String>,
    /// For a generated schedule, Rust code that replays it.
    pub replay: Option<String>,
}

impl Failure {
    pub(crate) fn new(breach: Breach, trace: Vec<String>) -> Self {
        Self { breach, trace, replay: None }
    }
}
