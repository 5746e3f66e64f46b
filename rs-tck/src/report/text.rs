//! The report as text, with each failure in the manner of a compiler's error.

use std::fmt::{self, Display, Formatter};

use anstream::adapter::strip_str;
use anstyle::{AnsiColor, Style};

use super::{CheckResult, Failure, Report, Status, Verdict};

const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default();
const BLUE: Style = AnsiColor::Blue.on_default().bold();
const DIM: Style = Style::new().dimmed();

impl Report {
    /// Prints the whole report, in colour if standard output is a terminal and `NO_COLOR` is unset.
    pub fn print(&self) {
        anstream::println!("{}{}", Rules(self), Findings(self));
    }

    /// The report without its table of rules: failures, advice, checks that ran out of time, and the
    /// summary. If it is conformant, it says what was not checked, and why.
    pub fn findings(&self) -> String {
        plain(Findings(self))
    }

    /// One failure as plain text.
    pub(super) fn diagnosis(&self, check: &CheckResult, failure: &Failure) -> String {
        plain(Diagnosis { report: self, check, failure })
    }

    /// For each chief rule, the failure with the shortest trace.
    pub(super) fn distinct_failures(&self) -> impl Iterator<Item = (&CheckResult, &Failure)> {
        self.rules().filter_map(|rule| {
            let of_rule = self.failures().filter(|(_, failure)| failure.breach.rule() == rule);
            of_rule.min_by_key(|(_, failure)| failure.trace.len())
        })
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", plain(Rules(self)), self.findings())
    }
}

fn plain(text: impl Display) -> String {
    strip_str(&text.to_string()).to_string()
}

/// Text that may come from a user, on one line and with no control over the terminal.
pub(super) struct Printable<'a>(pub &'a str);

impl Display for Printable<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0
            .chars()
            .try_for_each(|c| if c.is_control() { c.escape_default().fmt(f) } else { c.fmt(f) })
    }
}

struct Rules<'a>(&'a Report);

impl Display for Rules<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(report) = self;
        writeln!(f, "{BLUE}{}{BLUE:#}: the {} suite\n", Printable(&report.name), report.suite)?;
        for rule in report.rules() {
            let (status, note) = report.standing(rule);
            let style = match report.status(rule) {
                Status::Passed | Status::Proved | Status::Permitted => GREEN,
                Status::Broken => RED,
                Status::Inconclusive(_) => YELLOW,
                Status::Advice(_) | Status::NotChecked(_) => DIM,
            };
            write!(f, "  {rule:<5} {style}{status:<12}{style:#}  {}", rule.asks())?;
            match &note {
                Some(note) => writeln!(f, " {DIM}({}){DIM:#}", Printable(note))?,
                None => writeln!(f)?,
            }
        }
        writeln!(f)?;
        grouped(f, report, ("note", BLUE), |verdict| matches!(verdict, Verdict::Passed(_)))?;
        if report.is_conformant() { Ok(()) } else { not_checked(f, report) }
    }
}

fn not_checked(f: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    grouped(f, report, ("not checked", BLUE), |it| matches!(it, Verdict::NotChecked(_)))?;
    grouped(f, report, ("undecidable", BLUE), |it| matches!(it, Verdict::Undecidable(_)))
}

/// Each message of the `wanted` verdicts once, with the checks that gave it.
fn grouped(
    f: &mut Formatter<'_>,
    report: &Report,
    (title, style): (&str, Style),
    wanted: fn(&Verdict) -> bool,
) -> fmt::Result {
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    for check in report.checks.iter().filter(|check| wanted(&check.verdict)) {
        let Some(message) = check.verdict.message() else { continue };
        match groups.iter_mut().find(|(known, _)| *known == message) {
            Some((_, names)) => names.push(check.name),
            None => groups.push((message, vec![check.name])),
        }
    }
    groups.iter().try_for_each(|(message, names)| {
        writeln!(f, "{style}{title}{style:#}: {}", Printable(message))?;
        writeln!(f, "  {BLUE}-->{BLUE:#} {}\n", some_of(names))
    })
}

fn some_of(names: &[&str]) -> String {
    match names {
        [first, second, rest @ ..] if rest.len() > 1 => {
            format!("{first}, {second} and {} more", rest.len())
        }
        _ => names.join(", "),
    }
}

struct Findings<'a>(&'a Report);

impl Display for Findings<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(report) = self;
        if report.is_conformant() {
            not_checked(f, report)?;
        }
        grouped(f, report, ("advice", YELLOW), |verdict| matches!(verdict, Verdict::Advice(_)))?;
        grouped(f, report, ("inconclusive", YELLOW), |it| matches!(it, Verdict::Inconclusive(_)))?;
        grouped(f, report, ("error", RED), |it| matches!(it, Verdict::FixtureFailed(_)))?;
        for (check, failure) in report.distinct_failures() {
            writeln!(f, "{}", Diagnosis { report, check, failure })?;
        }
        let style = if report.is_conformant() { GREEN } else { RED };
        write!(f, "{style}{}{style:#}", Printable(&report.summary()))
    }
}

struct Diagnosis<'a> {
    report: &'a Report,
    check: &'a CheckResult,
    failure: &'a Failure,
}

impl Display for Diagnosis<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { report, check, failure: Failure { breach, trace, replay } } = self;
        let rule = breach.rule();
        writeln!(f, "{RED}error[{rule}]{RED:#}: {}", Printable(breach.message()))?;
        writeln!(f, "  {BLUE}-->{BLUE:#} {}\n   {BLUE}|{BLUE:#}", check.name)?;
        for line in trace {
            writeln!(f, "   {BLUE}|{BLUE:#}  {}", Printable(line))?;
        }
        let width = trace.last().map_or(0, |line| line.chars().count().saturating_sub(3));
        writeln!(f, "   {BLUE}|{BLUE:#}     {RED}{}{RED:#}", "^".repeat(width))?;

        let mut note = |title: &str, text: &str| writeln!(f, "   {BLUE}={BLUE:#} {title}: {text}");
        for rule in breach.rules() {
            note(&format!("rule {rule}"), rule.asks())?;
        }
        if let Some(cause) = rule.usual_cause() {
            note("usual cause", cause)?;
        }
        if let Some(help) = breach.help {
            note("help", help)?;
        }
        let alike = report.failures().filter(|(_, other)| other.breach.rule() == rule);
        let alike: Vec<_> = alike.map(|(it, _)| it.name).filter(|&it| it != check.name).collect();
        if !alike.is_empty() {
            note("also failed", &some_of(&alike))?;
        }
        if let Some(code) = replay {
            note("replay", &format!("set RS_TCK_SEED={}, or paste this into a test", report.seed))?;
            code.lines().try_for_each(|line| writeln!(f, "         {line}"))?;
        }
        Ok(())
    }
}
