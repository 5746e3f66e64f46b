use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{CheckResult, Report, Verdict};

impl Report {
    /// The report as JUnit XML, with a test case for each check and a property for each rule.
    /// Needs the feature `junit`.
    pub fn to_junit(&self) -> String {
        let mut suite = TestSuite::new(self.name.as_str());
        suite.set_time(self.elapsed);
        for rule in self.rules() {
            let (status, note) = self.standing(rule);
            let value = note.map_or(status.clone(), |note| format!("{status}: {note}"));
            suite.add_property((format!("rule {rule}"), value));
        }
        suite.add_test_cases(self.checks.iter().map(|check| self.test_case(check)));
        if !self.is_conformant() && !self.is_inconclusive() && !self.any(Verdict::is_failure) {
            let status = TestCaseStatus::non_success(NonSuccessKind::Error);
            suite.add_test_case(TestCase::new("something was checked", status));
        }
        let mut report = quick_junit::Report::new("rs-tck");
        report.add_test_suite(suite);
        report.to_string().expect("writing to a string does not fail")
    }

    fn test_case(&self, check: &CheckResult) -> TestCase {
        let mut status = match &check.verdict {
            Verdict::Passed(_) | Verdict::Advice(_) => TestCaseStatus::success(),
            Verdict::NotChecked(_) | Verdict::Undecidable(_) => TestCaseStatus::skipped(),
            Verdict::Inconclusive(_) => {
                let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
                status.set_type(check.verdict.label());
                status
            }
            Verdict::FixtureFailed(_) => TestCaseStatus::non_success(NonSuccessKind::Error),
            Verdict::Failed(failure) => {
                let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
                status.set_type(format!("rule {}", failure.breach.rule()));
                status.set_description(self.diagnosis(check, failure));
                status
            }
        };
        let message = check.verdict.message().unwrap_or_default();
        status.set_message(message);
        let mut case = TestCase::new(check.name, status);
        case.set_classname(self.name.as_str());
        if let Verdict::Passed(Some(_)) | Verdict::Advice(_) = check.verdict {
            case.set_system_out(message);
        }
        case
    }
}
