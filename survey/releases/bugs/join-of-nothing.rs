//! Joining an empty `Vec` of futures never finishes.
//!
//! <https://github.com/yoshuawuyts/futures-concurrency/issues/153>

use std::future::Ready;

use futures_concurrency::future::Join;
use rs_tck::{FutureTck, Report};
use support::Task;

fn check() -> Report {
    FutureTck::fan_in(Join::join).run()
}

fn has_fault() -> bool {
    let task = Task::default();
    task.poll(Vec::<Ready<()>>::new().join()).is_pending() && !task.take_wake_up()
}

fn main() {
    support::main(check, has_fault);
}
