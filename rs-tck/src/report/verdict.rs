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
    /// It could not be made, for this reason.
    NotChecked(String),
    /// It ran out of time, which makes the report [inconclusive](crate::Report::is_inconclusive).
    /// This says why, and what to do.
    Inconclusive(String),
    /// It ran, but the kit cannot judge such a subject, for this reason. Its rules do not pass,
    /// and the report may still be conformant.
    Undecidable(String),
    /// The fixture's set-up or tear-down panicked.
    FixtureFailed(String),
}

impl Verdict {
    /// Whether it found a fault, in the subject or in its fixture.
    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::FixtureFailed(_))
    }

    /// Whether it ran to its end, and found no breach.
    pub(crate) fn is_pass(&self) -> bool {
        matches!(self, Self::Passed(_) | Self::Advice(_))
    }

    pub(super) fn label(&self) -> &'static str {
        match self {
            Self::Passed(_) => "passed",
            Self::Advice(_) => "advice",
            Self::Failed(_) => "failed",
            Self::NotChecked(_) => "not checked",
            Self::Inconclusive(_) => "inconclusive",
            Self::Undecidable(_) => "undecidable",
            Self::FixtureFailed(_) => "fixture failed",
        }
    }

    pub(super) fn message(&self) -> Option<&str> {
        match self {
            Self::Passed(note) => note.as_deref(),
            Self::Failed(failure) => Some(failure.breach.message()),
            Self::Advice(text)
            | Self::NotChecked(text)
            | Self::Inconclusive(text)
            | Self::Undecidable(text)
            | Self::FixtureFailed(text) => Some(text),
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
