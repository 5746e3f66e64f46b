//! A run that was cut short is not a pass.

use std::{future::pending, panic::catch_unwind};

use rs_tck::{Fixture, PublisherTck, Report, Rule, Status};

use crate::{IMPATIENT, count::Count};

/// Only the set-up of an empty stream never finishes, so other checks pass.
fn report_with_surplus(surplus: u64) -> Report {
    let tck = PublisherTck::with_setup(move |n| async move {
        if n == 0 { pending().await } else { Fixture::new(Count(n + surplus)) }
    });
    tck.only("end::").time_scale(IMPATIENT).run()
}

#[test]
fn a_check_that_runs_out_of_time_makes_every_form_of_the_report_inconclusive() {
    let report = report_with_surplus(0);
    assert!(report.is_inconclusive() && !report.is_conformant(), "{report}");
    assert!(matches!(report.status(Rule::SignalsCompletion), Status::Inconclusive(_)));
    assert!(report.summary().contains("is inconclusive"));
    assert!(report.to_string().contains("1.5   inconclusive"));
    assert!(report.to_markdown().contains("| 1.5 | inconclusive |"));
    #[cfg(feature = "json")]
    assert!(report.to_json().contains(r#""inconclusive": true"#));
    #[cfg(feature = "junit")]
    assert!(report.to_junit().contains(r#"type="inconclusive""#));

    let panic = catch_unwind(|| report.assert_conformant()).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("raise `time_scale`"));
}

#[test]
fn a_breach_is_conclusive() {
    let report = report_with_surplus(1);
    assert!(!report.is_inconclusive() && !report.is_conformant(), "{report}");
}
