use std::fmt;

use crate::Rule;

/// Something that the rules forbid, and the rules that it breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    /// Never empty.
    rules: Vec<Rule>,
    /// The rule that the event breaks by itself. The others follow from the stream's history.
    root: Rule,
    message: String,
    /// What to do if it is the fixture that is wrong.
    pub(crate) help: Option<&'static str>,
}

impl Breach {
    /// The rule that describes it best.
    pub fn rule(&self) -> Rule {
        self.rules[0]
    }

    /// Every rule that it breaks, the best first.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// What happened.
    pub fn message(&self) -> &str {
        &self.message
    }

    pub(crate) fn new(rule: Rule, message: impl Into<String>) -> Self {
        Self { rules: vec![rule], root: rule, message: message.into(), help: None }
    }

    /// The first help stands.
    pub(crate) fn or_help(self, help: &'static str) -> Self {
        Self { help: self.help.or(Some(help)), ..self }
    }

    /// Puts what the kit has seen of the cause before the message.
    pub(crate) fn caused_by(self, cause: &str) -> Self {
        Self { message: format!("{cause}: {}", self.message), ..self }
    }

    pub(crate) fn also(self, rule: Rule) -> Self {
        self.also_if(true, rule)
    }

    pub(crate) fn also_if(mut self, condition: bool, rule: Rule) -> Self {
        if condition && !self.rules.contains(&rule) {
            self.rules.push(rule);
        }
        self
    }

    /// If `other` is the same breach without one of this one's rules, that rule was not the cause.
    pub(crate) fn narrow_by(&mut self, other: &Self) {
        if self.root == other.root {
            self.rules.retain(|rule| other.rules.contains(rule));
        }
    }

    /// Puts `rule` first.
    pub(crate) fn chiefly_if(mut self, condition: bool, rule: Rule) -> Self {
        if condition {
            self.rules.retain(|&other| other != rule);
            self.rules.insert(0, rule);
        }
        self
    }
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (rule {})", self.message, self.rule())
    }
}

impl std::error::Error for Breach {}
