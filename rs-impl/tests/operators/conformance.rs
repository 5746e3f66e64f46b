//! The table of the `conformance` example, as a test.

#[path = "../../examples/conformance/fixtures.rs"]
mod fixtures;
#[path = "../../examples/conformance/table.rs"]
mod table;

/// The example searches at full depth, in a release build.
const DEPTH: f64 = 0.1;

#[test]
fn every_row_passes_the_kit() {
    let reports = table::rows().into_iter().map(|row| (row.name, (row.run)(DEPTH)));
    let failed = reports.filter(|(_, report)| !report.is_conformant());
    let findings: Vec<_> = failed.map(|(name, it)| format!("{name}:\n{}", it.findings())).collect();
    assert!(findings.is_empty(), "{}", findings.join("\n\n"));
}
