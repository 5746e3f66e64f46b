use serde_json::{Value, json};

use super::{CheckResult, Report, Verdict};
use crate::Rule;

impl Report {
    /// The report as a JSON object, with these fields:
    ///
    /// | field | holds |
    /// |---|---|
    /// | `name`, `suite`, `conformant`, `inconclusive`, `seconds` | the run as a whole |
    /// | `seed` | the seed as a string, since it may not fit a double |
    /// | `rules` | for each rule: `rule`, `asks`, `status`, `note` |
    /// | `checks` | for each check: `name`, `rules`, `verdict`, `message`, `failure` |
    ///
    /// A `failure` is null or has `rules`, `trace` and `replay`.
    pub fn to_json(&self) -> String {
        let rule = |rule: Rule| {
            let (status, note) = self.standing(rule);
            json!({
                "rule": rule.number(),
                "asks": rule.asks(),
                "status": status,
                "note": note,
            })
        };
        let report = json!({
            "name": self.name,
            "suite": self.suite.to_string(),
            "conformant": self.is_conformant(),
            "inconclusive": self.is_inconclusive(),
            "seconds": self.elapsed.as_secs_f64(),
            "seed": self.seed.to_string(),
            "rules": self.rules().map(rule).collect::<Value>(),
            "checks": self.checks.iter().map(check).collect::<Value>(),
        });
        format!("{report:#}")
    }
}

fn check(check: &CheckResult) -> Value {
    let failure = match &check.verdict {
        Verdict::Failed(failure) => json!({
            "rules": numbers(failure.breach.rules()),
            "trace": failure.trace,
            "replay": failure.replay,
        }),
        _ => Value::Null,
    };
    json!({
        "name": check.name,
        "rules": numbers(check.rules),
        "verdict": check.verdict.label(),
        "message": check.verdict.message(),
        "failure": failure,
    })
}

fn numbers(rules: &[Rule]) -> Value {
    rules.iter().map(|rule| rule.number()).collect()
}
