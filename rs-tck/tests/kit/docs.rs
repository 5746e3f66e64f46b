//! What the manual quotes from the kit is what the kit says.

use std::fmt::Write;

use rs_tck::{Action::*, Element, Moment::*, PublisherTck, Rule, Step::*};

use crate::{gallery, locked::LockedCount, named};

#[track_caller]
fn assert_quoted(page: &str, text: &str) {
    assert!(page.replace("\r\n", "\n").contains(text), "the page should now say:\n\n{text}\n");
}

#[test]
fn the_table_of_rules_is_the_catalogue() {
    for rules in [Rule::SPEC, Rule::POLLING] {
        let mut table = "| rule | what it asks | settled by |\n|---|---|---|\n".to_owned();
        for rule in rules {
            writeln!(table, "| {rule} | {} | {} |", rule.asks(), rule.method()).unwrap();
        }
        assert_quoted(include_str!("../../../docs/rules.md"), &table);
    }
}

const GUIDE: &str = include_str!("../../../docs/testing.md");

#[test]
fn the_guide_shows_a_real_deadlock() {
    let report = PublisherTck::new(LockedCount).only("inside_signals::request").run();
    assert_quoted(GUIDE, &report.findings());
}

#[test]
fn the_guides_snippet_replays_to_the_trace_above_it() {
    let steps = [Do(Request(1)), Inside(Subscribe, Request(1))];
    assert_quoted(GUIDE, &format!("tck.replay(3, &{steps:?}).assert_conformant();"));

    let make = named(gallery::faulty_publishers(), "later_requests_get_one_more").make;
    let tck = PublisherTck::new(move |n| make(Box::new((0..n).map(Element::new).map(Ok))));
    let findings = tck.replay(3, &steps).findings();
    let quoted = |line: &&str| line.starts_with("error") || line.starts_with("   |");
    assert!(findings.starts_with("error[1.1]"), "{findings}");
    findings.lines().filter(quoted).for_each(|line| assert_quoted(GUIDE, line));
}
