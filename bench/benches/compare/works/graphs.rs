//! Streams that branch and join.

use datum::{Balance, Broadcast, FlowShape, GraphDsl, MapStage, Merge};
use rs_impl::prelude::*;

use crate::{
    element::{Element, Form, Typed, add, source},
    sides::{Role, Side, folding},
    work::{LONG, Work},
};

fn sides<E: Element, F: Form>(
    ours: Flow<E, E, impl FlowDef<E, Item = E> + Clone + Sync>,
    theirs: impl Fn(u64) -> u64 + 'static,
) -> Vec<Side> {
    folding::<F, _>(add)
        .ours(move |n| source::<E, F>(E::below(n)).via(ours.clone()))
        .and([Side::blocking("datum-core", Role::Peer, theirs)])
        .into()
}

fn add_key(sum: u64, item: impl Element) -> u64 {
    add(sum, item.key())
}

pub fn diamond<E: Element, F: Form>() -> Vec<Side> {
    let ours = Graph::build(|g| {
        let (input, [upper, lower]) = g.broadcast(["upper", "lower"]);
        let ([from_upper, from_lower], output) = g.merge(["upper", "lower"]);
        g.add(upper.map(E::scramble).to(from_upper));
        g.add(lower.map(E::scramble).to(from_lower));
        (Flow::new().map(E::scramble).to(input), output.map(E::scramble), ())
    });
    let theirs = GraphDsl::try_create(|builder| {
        let [first, upper, lower, last] = [(); 4].map(|()| builder.add(MapStage::new(E::scramble)));
        let (fan_out, merge) = (builder.add(Broadcast::new(2)), builder.add(Merge::new(2)));
        builder.connect(first.outlet(), fan_out.inlet())?;
        for (index, branch) in [upper, lower].iter().enumerate() {
            builder.connect(fan_out.outlet(index)?, branch.inlet())?;
            builder.connect(branch.outlet(), merge.inlet(index)?)?;
        }
        builder.connect(merge.outlet(), last.inlet())?;
        Ok(FlowShape::new(first.inlet(), last.outlet()))
    })
    .unwrap();
    sides::<E, F>(ours.unwrap(), move |n| {
        theirs.run_fold_with_input(E::below(n), 0, add_key).unwrap()
    })
}

pub fn balance_and_merge<E: Element, F: Form>() -> Vec<Side> {
    let ours = Graph::build(|g| {
        let ((input, workers), (results, output)) = (g.balance(4), g.merge(4));
        for (worker, result) in workers.into_iter().zip(results) {
            g.add(worker.map(E::scramble).to(result));
        }
        (input, output, ())
    });
    let theirs = GraphDsl::try_create(|builder| {
        let (fan_out, merge) = (builder.add(Balance::new(4)), builder.add(Merge::new(4)));
        for index in 0..4 {
            let worker = builder.add(MapStage::new(E::scramble));
            builder.connect(fan_out.outlet(index)?, worker.inlet())?;
            builder.connect(worker.outlet(), merge.inlet(index)?)?;
        }
        Ok(FlowShape::new(fan_out.inlet(), merge.outlet()))
    })
    .unwrap();
    sides::<E, F>(ours.unwrap(), move |n| {
        theirs.run_fold_with_input(E::below(n), 0, add_key).unwrap()
    })
}

/// A partition into two, of which one is thrown away.
pub fn divert_to<E: Element, F: Form>() -> Vec<Side> {
    let is_diverted = |item: &E| !item.is_kept();
    folding::<F, _>(add)
        .ours(move |n| source::<E, F>(E::below(n)).divert_to(Sink::ignore(), is_diverted))
        .datum(move |n| {
            datum::Source::from_iter(0..n).map(E::new).divert_to(datum::Sink::ignore(), is_diverted)
        })
        .plain(|n| E::below(n).filter(E::is_kept))
        .into()
}

/// Each group is mapped. With a fold for each, datum-core 0.11.3 did not finish.
pub fn group_by<E: Element, F: Form>(keys: u64) -> Vec<Side> {
    let (key, most) = (move |item: &E| item.key() % keys, keys as usize);
    folding::<F, _>(add)
        .ours(move |n| {
            let groups = source::<E, F>(E::below(n)).group_by(most, key);
            groups.merge_substreams(|(_, group)| group.map(E::scramble))
        })
        .datum(move |n| {
            let groups = datum::Source::from_iter(0..n).map(E::new).group_by(most, key, false);
            groups.flat_map_merge(most, |group| group.map(E::scramble))
        })
        .into()
}

pub fn singles() -> Vec<Work> {
    vec![
        Work::single("broadcast straight into merge", "u64", LONG, bare(true)),
        Work::single("balance straight into merge", "u64", LONG, bare(false)),
        Work::single("group_by, 1,000 keys", "u64", LONG / 10, group_by::<u64, Typed>(1_000)),
    ]
}

/// datum-core has special code for a fan-out that is wired straight to a merge, and collected.
fn bare(broadcasts: bool) -> Vec<Side> {
    let ours = Graph::build(move |g| {
        let (input, branches) = if broadcasts { g.broadcast(2) } else { g.balance(2) };
        let (inputs, output) = g.merge(2);
        branches.into_iter().zip(inputs).for_each(|(branch, input)| _ = g.add(branch.to(input)));
        (input, output, ())
    });
    let theirs = GraphDsl::try_create(|builder| {
        let fan_out = match broadcasts {
            true => builder.add(Broadcast::<u64>::new(2)),
            false => builder.add(Balance::new(2)),
        };
        let merge = builder.add(Merge::new(2));
        builder.connect(fan_out.outlet(0)?, merge.inlet(0)?)?;
        builder.connect(fan_out.outlet(1)?, merge.inlet(1)?)?;
        Ok(FlowShape::new(fan_out.inlet(), merge.outlet()))
    })
    .unwrap();
    let collected = move |n| theirs.run_with_input(0..n).unwrap().into_iter().fold(0, add);
    sides::<u64, Typed>(ours.unwrap(), collected)
}
