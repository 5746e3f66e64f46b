use crate::row::{Role, Row, Timing};

pub fn print_timings(row: &Row, timings: &[Timing]) {
    println!("{} ({} elements)", row.name, row.elements);
    println!("  {:<32} {:>9} {:>9} {:>9}", "ns per element", "best", "median", "worst");
    for Timing { name, role, best, median, worst } in timings {
        let note = if *role == Role::Reference { "  (for scale)" } else { "" };
        println!("  {name:<32} {best:>9.2} {median:>9.2} {worst:>9.2}{note}");
    }
    println!();
}

pub fn print_ratios(results: &[(Row, Vec<Timing>)]) {
    println!("Median ns per element. A ratio above 1 means that rs-impl is faster.\n");
    println!(
        "{:<36} {:>8}  {:<26} {:>8} {:>7}  target",
        "work", "rs-impl", "fastest peer", "", "ratio"
    );
    for (row, timings) in results {
        let ours = fastest(timings, Role::Ours).expect("every row has our side");
        let Some(peer) = fastest(timings, Role::Peer) else {
            let base = fastest(timings, Role::Reference).expect("a row has a second side");
            let added = ours.median - base.median;
            println!("{:<36} {:>8.2}  {added:+.2} on {}", row.name, ours.median, base.name);
            continue;
        };
        let ratio = peer.median / ours.median;
        let verdict = match row.target {
            Some(target) if ratio >= target => format!("  {target:.2}x met"),
            Some(target) => format!("  {target:.2}x MISSED"),
            None => String::new(),
        };
        println!(
            "{:<36} {:>8.2}  {:<26} {:>8.2} {ratio:>6.2}x{verdict}",
            row.name, ours.median, peer.name, peer.median
        );
    }
}

fn fastest(timings: &[Timing], role: Role) -> Option<&Timing> {
    let candidates = timings.iter().filter(|timing| timing.role == role);
    candidates.min_by(|a, b| a.median.total_cmp(&b.median))
}
