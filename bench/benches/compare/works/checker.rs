//! What the kit's run-time checker adds to a stream.

use std::hint::black_box;

use rs_impl::prelude::*;
use rs_tck::Checker;

use crate::{
    element::{Typed, mix},
    sides::{Role, Side, folding},
    work::{LONG, Work},
};

pub fn singles() -> Vec<Work> {
    let numbers = |n| Source::from_iter(0..n).map(black_box::<u64>);
    let checked = move |n| {
        Source::from_publisher(Checker::calling(|breach| panic!("{breach}")).publisher(numbers(n)))
    };
    let with = Vec::from(folding::<Typed, _>(mix).ours(checked));
    let without = Vec::from(folding::<Typed, _>(mix).ours(numbers));
    let work = |(name, (with, without))| {
        let without = Side { name: "without it", role: Role::Limit, ..without };
        Work::single(name, "u64", LONG, vec![with, without])
    };
    let names = ["Checker", "Checker, at request(16)", "Checker, at request(1)"];
    names.into_iter().zip(with.into_iter().zip(without)).map(work).collect()
}
