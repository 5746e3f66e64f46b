//! The timings, as Markdown tables.

use crate::{
    goals::Contest,
    measure::{Timing, Timings},
    sides::{Role, UNBOUNDED},
    work::{Case, LENGTHS, LONG},
};

const WORST_SHOWN: usize = 20;

pub fn print_timings(Timings { case, sides }: &Timings) {
    let sides = sides.iter().map(|it| format!("{} {}", it.name, figure(it.nanos)));
    println!("{case}\n    {}", Vec::from_iter(sides).join("; "));
}

pub fn print_tables(results: &[Timings]) {
    println!("\nTimes are in ns for each element. A ratio above 1 means that we are faster.");
    print_contests("Named goals", results.iter().flat_map(Timings::named_contests));

    println!(
        "\nEach work\n\n| work | ours | fastest peer | its time | ratio | ratios at 1 | at 100 | at a million | cases at their goal |\n|{}",
        "---|".repeat(9)
    );
    results.chunk_by(|a, b| a.case.work == b.case.work).for_each(print_work);

    let mut contests = Vec::from_iter(results.iter().flat_map(Timings::contests));
    contests.sort_by(|a, b| a.ratio().total_cmp(&b.ratio()));
    for length in LENGTHS {
        let of_length = || contests.iter().filter(|it| it.case.length == length);
        let (all, won) = (of_length().count(), of_length().filter(|it| it.ratio() >= 1.0).count());
        let met = of_length().filter(|it| it.ratio() >= it.goal).count();
        println!("\nAt length {length}, we win {won} of {all} cases, and meet the goal in {met}.");
    }
    let long = contests.into_iter().filter(|it| it.case.length == LONG);
    print_contests("The worst long streams", long.take(WORST_SHOWN));
}

fn print_contests<'a>(title: &str, contests: impl Iterator<Item = Contest<'a>>) {
    println!(
        "\n{title}\n\n| case | ours | peer | its time | ratio | goal |\n|{}",
        "---|".repeat(6)
    );
    for contest in contests {
        let Contest { case, ours, goal, .. } = contest;
        let demand = if ours.role == Role::Ours(UNBOUNDED) { "unbounded" } else { ours.name };
        let verdict = if contest.ratio() >= goal { "" } else { ", missed" };
        println!("| {case}, {demand} | {} | {}{verdict} |", cells(&contest), figure(goal));
    }
}

/// Its usual case, or else its first, and the range of the ratios at each length.
fn print_work(cases: &[Timings]) {
    let work = cases[0].case.work;
    let shown = cases.iter().find(|it| it.case == Case::usual(work)).unwrap_or(&cases[0]);
    let Some(headline) = shown.contests().next() else { return print_overhead(shown) };
    let contests = Vec::from_iter(cases.iter().flat_map(Timings::contests));
    let ranges = LENGTHS.map(|length| {
        let ratios = || contests.iter().filter(|it| it.case.length == length).map(Contest::ratio);
        let range = ratios().reduce(f64::min).zip(ratios().reduce(f64::max));
        let range = range.filter(|_| contests.len() > 1);
        range.map_or(String::new(), |(low, high)| format!("{} to {}", figure(low), figure(high)))
    });
    let met = contests.iter().filter(|it| it.ratio() >= it.goal).count();
    println!(
        "| {work} | {} | {} | {met} of {} |",
        cells(&headline),
        ranges.join(" | "),
        contests.len()
    );
}

/// For a work with no peer.
fn print_overhead(timings: &Timings) {
    let [Timing { nanos: ours, .. }, .., Timing { name, nanos, .. }] = timings.sides[..] else {
        return;
    };
    println!(
        "| {} | {} | none; {name} | {} | | | | | |",
        timings.case.work,
        figure(ours),
        figure(nanos)
    );
}

fn cells(contest: &Contest<'_>) -> String {
    let [ours, theirs, ratio] =
        [contest.ours.nanos, contest.peer.nanos, contest.ratio()].map(figure);
    format!("{ours} | {} | {theirs} | {ratio}", contest.peer.name)
}

fn figure(value: f64) -> String {
    let decimals = [1.995, 19.95].iter().filter(|&&bound| value < bound).count();
    format!("{value:.decimals$}")
}
