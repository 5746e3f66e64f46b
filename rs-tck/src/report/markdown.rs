use super::{Report, text::Printable};

impl Report {
    /// The report as Markdown: the summary, each failure, and tables of the rules and the checks.
    pub fn to_markdown(&self) -> String {
        let mut lines = vec![format!("# {}\n", escaped(&self.name))];
        lines.push(format!("The {} suite: {}.\n", self.suite, escaped(&self.summary())));
        for (check, failure) in self.distinct_failures() {
            // Indented code has no fence that the subject's words could close.
            let diagnosis = self.diagnosis(check, failure);
            lines.extend(diagnosis.lines().map(|line| format!("    {line}")));
            lines.push(String::new());
        }
        lines.push("| rule | status | what it asks | note |\n|---|---|---|---|".to_owned());
        lines.extend(self.rules().map(|rule| {
            let (status, note) = self.standing(rule);
            let note = escaped(&note.unwrap_or_default());
            format!("| {rule} | {status} | {} | {note} |", rule.asks())
        }));
        lines.push("\n| check | verdict | note |\n|---|---|---|".to_owned());
        lines.extend(self.checks.iter().map(|check| {
            let note = escaped(check.verdict.message().unwrap_or_default());
            format!("| `{}` | {} | {note} |", check.name, check.verdict.label())
        }));
        lines.join("\n") + "\n"
    }
}

fn escaped(text: &str) -> String {
    let escape = |c: char| r"\`*_[]<>|#&~!$".contains(c).then_some('\\').into_iter().chain([c]);
    Printable(text).to_string().chars().flat_map(escape).collect()
}
