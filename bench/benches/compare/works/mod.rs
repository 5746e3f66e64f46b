//! The table of all that is timed.

mod boundary;
mod bridges;
mod bytes;
mod channels;
mod checker;
mod concurrent;
mod fan_in;
mod graphs;
mod hubs;
#[cfg(feature = "jvm")]
mod jvm;
mod linear;
mod lines;
mod queue;

use crate::{
    element::{Boxed, Typed},
    work::Work,
};

/// Each function gives the sides of a work for a type of element and a form.
macro_rules! across_the_board {
    ($($name:literal: $module:ident::$sides:ident($($argument:expr),*),)*) => {
        vec![$(
            Work::across_the_board::<u64, Typed>($name, $module::$sides::<u64, Typed>($($argument),*)),
            Work::across_the_board::<u64, Boxed>($name, $module::$sides::<u64, Boxed>($($argument),*)),
            Work::across_the_board::<String, Typed>($name, $module::$sides::<String, Typed>($($argument),*)),
            Work::across_the_board::<String, Boxed>($name, $module::$sides::<String, Boxed>($($argument),*)),
        )*]
    };
}

pub fn all() -> Vec<Work> {
    let mut works = across_the_board! {
        "chain": linear::chain(),
        "map_concat": linear::map_concat(),
        "grouped": linear::grouped(),
        "grouped_within": linear::grouped_within(),
        "idle_timeout": linear::idle_timeout(),
        "buffer": linear::buffer(),
        "throttle": linear::throttle(),
        "recover": linear::recover(),
        "boundary of 256": boundary::trivial(256),
        "boundary of 16": boundary::trivial(16),
        "map_async, ready futures": concurrent::ready_futures(),
        "map_async, futures that wait": concurrent::waiting_futures(),
        "concat": fan_in::concat(),
        "zip": fan_in::zip(),
        "merge of four": fan_in::merge(),
        "flat_map_concat, streams of 4": fan_in::flat_map_concat(4),
        "flat_map_merge, streams of 4": fan_in::flat_map_merge(4),
        "flat_map_merge, streams of 1,000": fan_in::flat_map_merge(1_000),
        "diamond": graphs::diamond(),
        "balance, map and merge": graphs::balance_and_merge(),
        "divert_to": graphs::divert_to(),
        "group_by, 8 keys": graphs::group_by(8),
        "broadcast hub": hubs::broadcast(),
        "merge hub": hubs::merge(),
        "queue, one producer": queue::from(1),
        "queue, four producers": queue::from(4),
        "from and to a Stream": bridges::streams(),
        "into a futures Sink": bridges::sinks(),
        "from a Tokio channel": channels::from_mpsc(),
        "to a Tokio channel": channels::to_mpsc(),
    };
    let singles = [
        boundary::singles,
        graphs::singles,
        hubs::singles,
        lines::singles,
        bridges::singles,
        channels::singles,
        bytes::singles,
        #[cfg(feature = "jvm")]
        jvm::singles,
        linear::singles,
        checker::singles,
    ];
    works.extend(singles.into_iter().flat_map(|works| works()));
    works
}
