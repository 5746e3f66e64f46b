//! Every source, operator and sink, with the fixture that puts it through the kit.
//!
//! A row's name starts with the name of its method, by which a test finds those that have no row.

use std::{
    iter,
    sync::{Mutex, mpsc},
    thread,
};

use rs_tck::Report;

macro_rules! rows {
    ($($name:literal => $tck:expr,)*) => {
        vec![$(Row { name: $name, run: |depth, scale| $tck.name($name).depth(depth).time_scale(scale).run() }),*]
    };
}

mod bytes;
mod concurrent;
mod custom;
mod dynamic;
mod fan_in;
mod junctions;
mod linear;
mod running;
mod sinks;
mod sources;
mod timed;

pub struct Row {
    pub name: &'static str,
    /// From the depth of the search and the time scale to the report.
    run: fn(f64, f64) -> Report,
}

impl Row {
    /// Tries again with more time if the machine was too slow.
    fn report(&self, depth: f64) -> Report {
        let run = |scale| (self.run)(depth, scale);
        let conclusive = [1.0, 4.0].into_iter().map(run).find(|report| !report.is_inconclusive());
        conclusive.unwrap_or_else(|| run(16.0))
    }
}

pub fn rows() -> Vec<Row> {
    let families = [
        sources::rows,
        linear::rows,
        concurrent::rows,
        timed::rows,
        fan_in::rows,
        junctions::rows,
        dynamic::rows,
        custom::rows,
        running::rows,
        sinks::rows,
        bytes::rows,
    ];
    families.into_iter().flat_map(|rows| rows()).collect()
}

/// Some rows of each kind: sources, inline operators, stages, junctions and sinks.
pub fn representative() -> Vec<Row> {
    const NAMES: [&str; 12] = [
        "Source::from_iter",
        "Source::queue",
        "filter",
        "map_concat",
        "concat",
        "idle_timeout",
        "async_boundary",
        "map_async",
        "merge",
        "also_to",
        "group_by (stream of substreams)",
        "Sink::fold",
    ];
    let rows = Vec::from_iter(rows().into_iter().filter(|row| NAMES.contains(&row.name)));
    assert_eq!(rows.len(), NAMES.len(), "each name is that of a row");
    rows
}

/// Hands over each report as it comes. A row spends much of its time waiting for what must not
/// happen, so several run side by side.
pub fn run(rows: &[Row], depth: f64, mut done: impl FnMut(&Row, Report)) {
    const LANES: usize = 4;
    let (queue, (sender, reports)) = (Mutex::new(rows.iter()), mpsc::channel());
    let next = || queue.lock().unwrap().next();
    thread::scope(|scope| {
        for sender in vec![sender; LANES] {
            let mut rows = iter::from_fn(next);
            scope
                .spawn(move || rows.try_for_each(|row| sender.send((row, row.report(depth))).ok()));
        }
        reports.into_iter().for_each(|(row, report)| done(row, report));
    });
}
