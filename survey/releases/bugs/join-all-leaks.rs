//! A `join_all` that is dropped half-way leaks the outputs that it has.
//!
//! futures-buffered's changelog, 0.2.14.

use std::{future, sync::Arc};

use futures_buffered::join_all;
use futures_util::future::Either;
use rs_tck::{FutureTck, Report};
use support::Task;

fn check() -> Report {
    FutureTck::fan_in(join_all).run()
}

fn has_fault() -> bool {
    let output = Arc::new(());
    let inputs = [Either::Left(future::ready(output.clone())), Either::Right(future::pending())];
    assert!(Task::default().poll(join_all(inputs)).is_pending());
    Arc::strong_count(&output) > 1
}

fn main() {
    support::main(check, has_fault);
}
