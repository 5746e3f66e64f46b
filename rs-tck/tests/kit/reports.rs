//! The forms of a report, and the environment variables.

use std::{env, process::Command};

use rs_tck::{Method, PublisherTck, Report, Rule, Status};

use crate::count::Count;

const AWKWARD: &str = "a <b> | `c` \"d\" ]]> é\n\u{1b}[31m";

/// A publisher that is one element too long, under a name that every format must escape.
fn failing() -> Report {
    PublisherTck::new(|n| Count(n + 1)).name(AWKWARD).only("end::of_an_empty").run()
}

#[test]
fn every_rule_is_accounted_for() {
    let report = PublisherTck::new(Count).only("cancel::twice").run();
    for &rule in Rule::SPEC {
        match (rule.method(), report.status(rule)) {
            (Method::Types | Method::Construction, status) => assert_eq!(status, Status::Proved),
            (Method::Permission, status) => assert_eq!(status, Status::Permitted),
            (_, Status::Passed) => assert!(["3.7", "3.15"].contains(&rule.number())),
            (_, status) => assert!(status.note().is_some(), "{rule} is {status}"),
        }
        assert!(report.to_string().contains(rule.asks()));
    }
    assert!(report.status(Rule::Requests).note().unwrap().contains("SubscriberTck"));
}

#[test]
fn a_rule_that_differs_from_the_official_one_says_so() {
    let text = failing().to_string();
    for rule in ["  4.1 ", "  4.2 "] {
        let line = text.lines().find(|line| line.starts_with(rule)).unwrap();
        assert!(line.contains("unlike the official rule"), "{line}");
    }
}

#[test]
fn a_rule_that_passed_without_its_races_says_so_and_why() {
    let report = PublisherTck::new(Count).only("demand::adds_up").run();
    assert_eq!(report.status(Rule::DemandAddsUp), Status::Passed);
    let forms = [
        report.to_string(),
        report.to_markdown(),
        #[cfg(feature = "json")]
        report.to_json(),
        #[cfg(feature = "junit")]
        report.to_junit(),
    ];
    for form in forms {
        assert!(form.contains("passed, without races") && form.contains("they were left out"));
    }

    let raced = PublisherTck::new(Count).only("race::many").depth(crate::depth()).run();
    assert_eq!(raced.without_races(Rule::DemandAddsUp), None);
    let postponed = PublisherTck::new(Count).failing(Count).run();
    assert!(postponed.without_races(Rule::DemandAddsUp).unwrap().contains("earlier checks"));
    assert_eq!(postponed.without_races(Rule::WithinDemand), None);
}

#[test]
fn a_skipped_rule_names_the_option_that_would_check_it() {
    let report = PublisherTck::new(Count).only("end").run();
    assert!(report.status(Rule::SignalsFailure).note().unwrap().contains("`failing`"));
}

#[test]
fn text_marks_the_offending_line_and_holds_no_control_codes() {
    let text = failing().to_string();
    assert!(text.contains("   |  -> on_next\n   |     ^^^^^^^\n"), "{text}");
    assert!(text.contains("usual cause: "));
    assert!(text.contains(r"é\n\u{1b}[31m") && !text.contains('\u{1b}'));
}

#[test]
fn markdown_keeps_a_name_as_text() {
    let markdown = failing().to_markdown();
    let title = r#"# a \<b\> \| \`c\` "d" \]\]\> é\\n\\u{1b}\[31m"#;
    assert_eq!(markdown.lines().next(), Some(title));
    assert!(markdown.contains("\n| R4 | broken |"));
}

#[cfg(feature = "json")]
#[test]
fn json_holds_the_whole_report() {
    let json: serde_json::Value = serde_json::from_str(&failing().to_json()).unwrap();
    assert_eq!((&json["name"], &json["conformant"]), (&AWKWARD.into(), &false.into()));
    assert_eq!(json["rules"].as_array().unwrap().len(), 50);
    assert_eq!(json["checks"][0]["failure"]["rules"][0], "R4");
}

#[cfg(feature = "junit")]
#[test]
fn junit_counts_the_failure_and_keeps_a_name_as_text() {
    let xml = failing().to_junit();
    assert!(xml.contains(r#"failures="1""#) && xml.contains(r#"type="rule R4""#), "{xml}");
    assert!(xml.contains("a &lt;b&gt;") && !xml.contains("<b>") && !xml.contains('\u{1b}'));
    let empty = PublisherTck::new(Count).only("nothing").run().to_junit();
    assert!(empty.contains(r#"errors="1""#), "{empty}");
}

/// Runs `test` again in a process of its own, and gives what it printed. `None` in that process.
fn in_a_child(test: &str, variables: &[(&str, &str)]) -> Option<String> {
    if env::var_os("CHILD").is_some() {
        return None;
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", test, "--nocapture", "--color", "never"]).env_clear();
    let output = child.env("CHILD", "1").envs(variables.iter().copied()).output().unwrap();
    Some(String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn the_environment_sets_seed_depth_time_and_colour() {
    let run = |variables| {
        in_a_child("reports::the_environment_sets_seed_depth_time_and_colour", variables)
    };
    let Some(plain) = run(&[("RS_TCK_SEED", "42"), ("RS_TCK_DEPTH", "0.001")]) else {
        PublisherTck::new(Count).only("generated").run().print();
        let scale = env::var_os("RS_TCK_TIME_SCALE");
        let deadlock =
            || PublisherTck::new(crate::locked::LockedCount).only("inside_signals::request");
        return scale.into_iter().for_each(|_| deadlock().run().print());
    };
    assert!(plain.contains("1 schedules from seed 42") && !plain.contains('\u{1b}'), "{plain}");
    assert!(run(&[("CLICOLOR_FORCE", "1")]).unwrap().contains('\u{1b}'));
    assert!(!run(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).unwrap().contains('\u{1b}'));
    assert!(run(&[("RS_TCK_TIME_SCALE", "0.25")]).unwrap().contains("no answer within 500.0ms"));
    assert!(run(&[("RS_TCK_DEPTH", "deep")]).unwrap().contains("RS_TCK_DEPTH must be a number"));
}

#[cfg(target_os = "linux")]
#[test]
fn no_thread_outlives_a_correct_subject() {
    let Some(output) = in_a_child("reports::no_thread_outlives_a_correct_subject", &[]) else {
        // A thread that has been joined may stay listed for an instant, until the kernel reaps it.
        let running = |task: &std::fs::DirEntry| {
            std::fs::read_to_string(task.path().join("status"))
                .is_ok_and(|it| it.contains("VmSize"))
        };
        let threads =
            || std::fs::read_dir("/proc/self/task").unwrap().flatten().filter(running).count();
        let before = threads();
        PublisherTck::new(Count).depth(crate::depth()).run().assert_conformant();
        return println!("left behind: {}", threads() - before);
    };
    assert!(output.contains("left behind: 0\n"), "{output}");
}
