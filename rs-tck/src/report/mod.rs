//! What a suite found, rule by rule.

#[cfg(feature = "json")]
mod json;
#[cfg(feature = "junit")]
mod junit;
mod markdown;
mod races;
mod text;
mod verdict;

use std::{fmt, time::Duration};

use races::Race;
pub use verdict::{CheckResult, Failure, Verdict};

use crate::{Breach, Method, Rule, rule::Party, settings::Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Suite {
    Publisher,
    Subscriber,
    Processor,
    /// With the kind of its subject, such as `"stream"`.
    Polled(&'static str),
}

/// What a suite found. `Display` gives the whole report as plain text.
#[derive(Clone, Debug)]
#[must_use = "a report fails no test by itself; see `assert_conformant`"]
pub struct Report {
    suite: Suite,
    name: String,
    seed: u64,
    checks: Vec<CheckResult>,
    /// Also those that `only` left out.
    races: Vec<Race>,
    elapsed: Duration,
}

/// Where a rule stands after a run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// At least one check of it passed, and none found it broken or could not tell. It may have passed
    /// [without races](Report::without_races).
    Passed,
    /// A check found it broken.
    Broken,
    /// The types or the shape of the traits leave no way to break it.
    Proved,
    /// It grants something, and so asks nothing.
    Permitted,
    /// It is advice, and this is what was measured.
    Advice(String),
    /// No check of it ran, or one was [undecidable](Verdict::Undecidable), for this reason.
    NotChecked(String),
    /// A check of it ran out of time, for this reason.
    Inconclusive(String),
}

impl Report {
    pub(crate) fn new(
        suite: Suite,
        settings: &Settings,
        mut checks: Vec<CheckResult>,
        races: Vec<Race>,
        elapsed: Duration,
    ) -> Self {
        let mut breaches: Vec<_> = checks
            .iter_mut()
            .filter_map(|check| match &mut check.verdict {
                Verdict::Failed(failure) => Some(&mut failure.breach),
                _ => None,
            })
            .collect();
        for other in breaches.iter().map(|breach| Breach::clone(breach)).collect::<Vec<_>>() {
            breaches.iter_mut().for_each(|breach| breach.narrow_by(&other));
        }
        Self { suite, name: settings.name.clone(), seed: settings.seed, checks, races, elapsed }
    }

    /// Whether something was checked, nothing failed, and no check ran out of time.
    pub fn is_conformant(&self) -> bool {
        self.any(Verdict::is_pass) && !self.any(Verdict::is_failure) && !self.is_inconclusive()
    }

    /// Whether nothing failed, but a check ran out of time: the subject, its fixture or the machine
    /// was too slow. Such a report is not conformant, and its [`findings`](Self::findings) say
    /// what to do.
    pub fn is_inconclusive(&self) -> bool {
        self.any(|it| matches!(it, Verdict::Inconclusive(_))) && !self.any(Verdict::is_failure)
    }

    /// # Panics
    ///
    /// Unless the report [is conformant](Self::is_conformant), with what went wrong and what to do.
    #[track_caller]
    pub fn assert_conformant(&self) {
        assert!(self.is_conformant(), "\n{}", self.findings());
    }

    /// The rules that were found broken, in the order of the specification.
    pub fn broken_rules(&self) -> Vec<Rule> {
        self.rules().filter(|&rule| self.is_broken(rule)).collect()
    }

    /// The rules that the report accounts for. Few of the specification's bind what is polled.
    fn rules(&self) -> impl Iterator<Item = Rule> {
        Rule::EVERY.iter().copied().filter(|rule| match self.suite {
            Suite::Polled(_) => {
                self.is_broken(*rule) || self.checks.iter().any(|it| it.rules.contains(rule))
            }
            _ => Rule::SPEC.contains(rule),
        })
    }

    /// Where `rule` stands.
    pub fn status(&self, rule: Rule) -> Status {
        let of_rule = self.checks.iter().filter(|check| check.rules.contains(&rule));
        let verdicts: Vec<_> = of_rule.map(|check| &check.verdict).collect();
        let passes = || verdicts.iter().filter(|verdict| verdict.is_pass());
        let notes = || passes().filter_map(|verdict| verdict.message());
        let doubts = verdicts.iter().filter_map(|verdict| match verdict {
            Verdict::Inconclusive(reason) => Some(Status::Inconclusive(reason.clone())),
            Verdict::Undecidable(reason) => Some(Status::NotChecked(reason.clone())),
            _ => None,
        });
        let doubt = doubts.max_by_key(|status| matches!(status, Status::Inconclusive(_)));
        match rule.method() {
            _ if self.is_broken(rule) => Status::Broken,
            Method::Types | Method::Construction => Status::Proved,
            Method::Permission => Status::Permitted,
            _ if passes().next().is_none() => doubt.unwrap_or_else(|| {
                Status::NotChecked(self.why_not(rule, verdicts.first().copied()).to_owned())
            }),
            Method::Advice => doubt.unwrap_or(Status::Advice(Vec::from_iter(notes()).join("; "))),
            Method::Test => doubt.unwrap_or(Status::Passed),
        }
    }

    /// Every check of the suite.
    pub fn checks(&self) -> &[CheckResult] {
        &self.checks
    }

    /// The subject's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How long the run took.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// One line: the outcome and the count of checks.
    pub fn summary(&self) -> String {
        let broken: Vec<_> = self.broken_rules().iter().map(Rule::to_string).collect();
        let outcome = match &broken[..] {
            [] if self.is_conformant() => "conformant".to_owned(),
            [] if self.is_inconclusive() => "inconclusive: some checks ran out of time".to_owned(),
            [] if self.count("fixture failed") > 0 => "not conformant: its fixture failed".into(),
            [] => "not conformant: nothing was checked".to_owned(),
            _ => format!("not conformant: it breaks {}", broken.join(", ")),
        };
        let labels = [
            "passed",
            "failed",
            "fixture failed",
            "inconclusive",
            "advice",
            "undecidable",
            "not checked",
        ];
        let counts = labels.into_iter().filter(|label| *label == "passed" || self.count(label) > 0);
        let counts: Vec<_> = counts.map(|label| format!("{} {label}", self.count(label))).collect();
        format!("{} is {outcome} (checks: {})", self.name, counts.join(", "))
    }

    fn any(&self, wanted: fn(&Verdict) -> bool) -> bool {
        self.checks.iter().any(|check| wanted(&check.verdict))
    }

    fn count(&self, label: &str) -> usize {
        self.checks.iter().filter(|check| check.verdict.label() == label).count()
    }

    fn failures(&self) -> impl Iterator<Item = (&CheckResult, &Failure)> {
        self.checks.iter().filter_map(|check| match &check.verdict {
            Verdict::Failed(failure) => Some((check, &**failure)),
            _ => None,
        })
    }

    fn is_broken(&self, rule: Rule) -> bool {
        self.failures().any(|(_, failure)| failure.breach.rules().contains(&rule))
    }

    fn why_not<'a>(&self, rule: Rule, verdict: Option<&'a Verdict>) -> &'a str {
        match (verdict, self.suite, rule.number()) {
            (Some(Verdict::NotChecked(reason)), ..) => reason,
            (Some(_), ..) => "its checks stopped at another fault",
            (_, Suite::Polled(_), _) => "no check that was run is about it",
            _ if Rule::POLLING.contains(&rule) => "it binds what is polled; see `StreamTck`",
            (.., "R7") => "it binds only a publisher that is at hand",
            (_, Suite::Publisher | Suite::Subscriber, "4.1" | "4.2") => {
                "it binds processors; see `ProcessorTck`"
            }
            (_, Suite::Publisher, _) if rule.binds(Party::Publisher) => LEFT_OUT,
            (_, Suite::Publisher, _) => "it binds subscribers; see `SubscriberTck`",
            (_, Suite::Subscriber, _) if !rule.binds(Party::Subscriber) => {
                "it binds publishers; see `PublisherTck`"
            }
            _ => LEFT_OUT,
        }
    }
}

const LEFT_OUT: &str = "its checks were left out, by `only` or `replay`";

impl Status {
    /// What there is to say besides the word that `Display` prints.
    pub fn note(&self) -> Option<&str> {
        match self {
            Self::Advice(note) | Self::NotChecked(note) | Self::Inconclusive(note) => Some(note),
            _ => None,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Broken => "broken",
            Self::Proved => "proved",
            Self::Permitted => "permitted",
            Self::Advice(_) => "advice",
            Self::NotChecked(_) => "not checked",
            Self::Inconclusive(_) => "inconclusive",
        })
    }
}

impl fmt::Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Publisher => "publisher",
            Self::Subscriber => "subscriber",
            Self::Processor => "processor",
            Self::Polled(kind) => kind,
        })
    }
}
