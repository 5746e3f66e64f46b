//! Runs a fast source into a slower sink, and prints the peak memory on the way:
//! `cargo run --release -p rs-bench --example billion [-- <elements>]`.

use std::{env, error::Error, fs, hint::black_box, time::Instant};

use rs_impl::prelude::{AsyncOps, Source};

/// The most memory that the process has had so far, as Linux reports it.
fn peak_memory() -> Option<String> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    status.lines().find_map(|line| Some(line.strip_prefix("VmHWM:")?.trim().to_owned()))
}

fn main() -> Result<(), Box<dyn Error>> {
    let elements: u64 = env::args().nth(1).map_or(Ok(1_000_000_000), |text| text.parse())?;
    let (start, tenth) = (Instant::now(), elements.div_ceil(10));
    let slower_sink = move |count: u64, x: u64| {
        black_box((0..20).fold(x, |x, _| black_box(x).rotate_left(1)));
        if (count + 1).is_multiple_of(tenth) {
            let peak = peak_memory().unwrap_or_else(|| "unknown on this system".to_owned());
            println!("{:>13} elements {:>8.1?}   peak memory {peak}", count + 1, start.elapsed());
        }
        count + 1
    };
    let stream = Source::from_iter(0..elements).async_boundary(256).run_fold(0, slower_sink);
    assert_eq!(tokio::runtime::Runtime::new()?.block_on(stream)?, elements);
    Ok(())
}
