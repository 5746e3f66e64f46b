//! What the kit's run-time checker adds to a stream.

use std::hint::black_box;

use rs_impl::prelude::*;
use rs_tck::Checker;

use crate::{
    mix, on_tokio,
    row::{Row, Side},
    subscribers::in_windows,
};

pub fn rows() -> Vec<Row> {
    let row = |name, sides| Row { name, elements: 4_000_000, target: None, sides };
    let windowed = |window| {
        vec![
            Side::ours(move |n| in_windows(window, checked(numbers(n)))),
            Side::reference("unchecked", move |n| in_windows(window, numbers(n))),
        ]
    };
    let unbounded = vec![
        Side::ours(|n| folded(checked(numbers(n)))),
        Side::reference("unchecked", |n| folded(numbers(n))),
    ];
    vec![
        row("checker, unbounded demand", unbounded),
        row("checker, request(16)", windowed(16)),
        row("checker, request(1)", windowed(1)),
    ]
}

fn numbers(n: u64) -> impl Publisher<Item = u64> + Send {
    Source::from_iter(0..n).map(black_box)
}

fn checked<P: Publisher>(publisher: P) -> rs_tck::Checked<P> {
    Checker::calling(|breach| panic!("{breach}")).publisher(publisher)
}

fn folded(publisher: impl Publisher<Item = u64> + Send + 'static) -> u64 {
    on_tokio(async { Source::from_publisher(publisher).run_fold(0, mix).await.unwrap() })
}
