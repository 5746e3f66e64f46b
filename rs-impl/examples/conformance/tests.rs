//! A quick look at the table. `.ci/run` runs all of it, in full.

use std::{collections::BTreeSet, fs, path::Path};

use super::{faulty, table};

const DEPTH: f64 = 0.05;

#[test]
fn some_rows_pass_the_kit() {
    let mut findings = Vec::new();
    let rows = Vec::from_iter(table::representative().into_iter().step_by(3));
    table::run(&rows, DEPTH, |row, report| {
        if !report.is_conformant() {
            findings.push(format!("{}:\n{}", row.name, report.findings()));
        }
    });
    assert!(findings.is_empty(), "{}", findings.join("\n\n"));
}

#[test]
fn the_faulty_publisher_is_caught() {
    assert!(faulty::is_caught());
}

/// The methods that join, run or control the parts of a stream, and make none.
const NOT_OPERATORS: &str = "via via_mat to to_mat map_mat section \
    into_publisher into_processor into_subscriber run_with run_fold run_collect run_for_each \
    KillSwitch::new KillSwitch::shutdown KillSwitch::shutdown_within KillSwitch::abort \
    Graph::build Graph::build_once Graph::add from_flows from_functions into_flows atop reversed";

#[test]
fn every_public_operator_has_a_row() {
    let mut operators = BTreeSet::new();
    scan(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &mut operators);
    operators.retain(|name| {
        let method = name.rsplit("::").next().unwrap();
        !NOT_OPERATORS.split(' ').any(|other| other == name || other == method)
    });
    let rows = table::rows().into_iter().map(|row| row.name.split(' ').next().unwrap().to_owned());
    let rows = BTreeSet::from_iter(rows);

    let missing = Vec::from_iter(operators.difference(&rows));
    assert!(missing.is_empty(), "examples/conformance/table has no row for {missing:?}");
    // This also shows that the scan still finds what it should.
    let unknown = Vec::from_iter(rows.difference(&operators));
    assert!(unknown.is_empty(), "these rows name no operator: {unknown:?}");
}

/// Finds the methods of the operator traits and of the blueprints, in code as rustfmt lays it out.
fn scan(path: &Path, names: &mut BTreeSet<String>) {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().for_each(|entry| scan(&entry.unwrap().path(), names));
    }
    let mut block = None;
    for line in fs::read_to_string(path).unwrap().lines() {
        if line.starts_with("impl") || line.starts_with("pub trait ") || line == "}" {
            block = opened_by(line);
        } else if let Some((prefix, start)) = &block
            && let Some(rest) = line.replacen("async fn", "fn", 1).strip_prefix(start)
        {
            names.insert(format!("{prefix}{}", rest.split(['<', '(']).next().unwrap()));
        }
    }
}

/// For a block of operators: what goes before their names, and how their first lines start.
fn opened_by(line: &str) -> Option<(String, &'static str)> {
    if line.starts_with("pub trait ") {
        let has_operators = line.contains("Ops:") || line.contains(" Attributes");
        return has_operators.then(|| (String::new(), "    fn "));
    }
    let is_for = |name: &&str| line.split([' ', '<']).any(|word| word == *name);
    let owner =
        ["Source", "Flow", "Sink", "BidiFlow", "Graph", "KillSwitch"].into_iter().find(is_for)?;
    Some((format!("{owner}::"), "    pub fn "))
}
