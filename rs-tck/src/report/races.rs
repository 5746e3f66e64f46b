//! A rule that has races, and passed without any of them, says so.

use super::{Report, Status, Verdict};
use crate::Rule;

/// The name and the rules of a check that races two threads.
pub type Race = (&'static str, &'static [Rule]);

impl Report {
    /// If `rule` [passed](Status::Passed) although none of its races ran, the reason why they did
    /// not. Every form of the report then says "passed, without races".
    pub fn without_races(&self, rule: Rule) -> Option<&str> {
        let races = self.races.iter().filter(|(_, rules)| rules.contains(&rule));
        let reasons = races.map(|&(name, _)| self.why_not_run(name)).collect::<Option<Vec<_>>>()?;
        reasons.first().copied().filter(|_| self.status(rule) == Status::Passed)
    }

    /// `None` if the check ran.
    fn why_not_run(&self, name: &str) -> Option<&str> {
        match self.checks.iter().find(|check| check.name == name).map(|check| &check.verdict) {
            None => Some("they were left out by `only`"),
            Some(Verdict::NotChecked(reason) | Verdict::FixtureFailed(reason)) => Some(reason),
            Some(_) => None,
        }
    }

    /// The status of `rule` and its note, as every form of the report words them.
    pub(super) fn standing(&self, rule: Rule) -> (String, Option<String>) {
        let status = self.status(rule);
        match self.without_races(rule) {
            Some(reason) => (format!("{status}, without races"), Some(reason.to_owned())),
            None => (status.to_string(), status.note().map(str::to_owned)),
        }
    }
}
