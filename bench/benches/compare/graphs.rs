//! Streams that branch and join.

use std::future::ready;

use futures::{StreamExt, stream};
use rs_impl::prelude::*;

use crate::{
    add, on_tokio,
    row::{Row, Side},
};

const N: u64 = 500_000;

pub fn rows() -> Vec<Row> {
    let row = |name, target, sides| Row { name, elements: N, target, sides };
    vec![
        row("graph, diamond", Some(2.0), diamond()),
        row("graph, balance and merge", Some(2.0), balance_and_merge()),
        row("graph, broadcast and merge, no operators", Some(2.0), bare(true)),
        row("graph, balance and merge, no operators", Some(2.0), bare(false)),
        row("graph, group_by 8 keys", Some(2.0), group_by(8)),
        row("graph, group_by 1,000 keys", Some(2.0), group_by(1_000)),
    ]
}

fn add_ten(x: u64) -> u64 {
    x + 10
}

fn total(flow: Flow<u64, u64, impl FlowDef<u64, Item = u64>>, n: u64) -> u64 {
    on_tokio(async move { Source::from_iter(0..n).via(flow).run_fold(0, add).await.unwrap() })
}

fn diamond() -> Vec<Side> {
    let ours = Graph::build(|g| {
        let (input, [upper, lower]) = g.broadcast(["upper", "lower"]);
        let ([from_upper, from_lower], output) = g.merge(["upper", "lower"]);
        g.add(upper.map(add_ten).to(from_upper));
        g.add(lower.map(add_ten).to(from_lower));
        (Flow::new().map(add_ten).to(input), output.map(add_ten), ())
    })
    .unwrap();
    let theirs = {
        use datum::{Broadcast, FlowShape, GraphDsl, MapStage, Merge};
        GraphDsl::try_create(|builder| {
            let [first, upper, lower, last] = [(); 4].map(|()| builder.add(MapStage::new(add_ten)));
            let (fan_out, merge) = (builder.add(Broadcast::new(2)), builder.add(Merge::new(2)));
            builder.connect(first.outlet(), fan_out.inlet())?;
            for (index, branch) in [upper, lower].iter().enumerate() {
                builder.connect(fan_out.outlet(index)?, branch.inlet())?;
                builder.connect(branch.outlet(), merge.inlet(index)?)?;
            }
            builder.connect(merge.outlet(), last.inlet())?;
            Ok(FlowShape::new(first.inlet(), last.outlet()))
        })
        .unwrap()
    };
    let branch = |n: u64| stream::iter(0..n).map(add_ten).map(add_ten);
    vec![
        Side::ours(move |n| total(ours.clone(), n)),
        Side::peer("datum-core", move |n| theirs.run_fold_with_input(0..n, 0, add).unwrap()),
        Side::reference("futures select of two sources", move |n| {
            let merged = stream::select(branch(n), branch(n)).map(add_ten);
            on_tokio(merged.fold(0, |sum, x| ready(add(sum, x))))
        }),
    ]
}

fn balance_and_merge() -> Vec<Side> {
    let ours = Graph::build(|g| {
        let ((input, workers), (results, output)) = (g.balance(4), g.merge(4));
        for (worker, result) in workers.into_iter().zip(results) {
            g.add(worker.map(add_ten).to(result));
        }
        (input, output, ())
    })
    .unwrap();
    let theirs = {
        use datum::{Balance, FlowShape, GraphDsl, MapStage, Merge};
        GraphDsl::try_create(|builder| {
            let (fan_out, merge) = (builder.add(Balance::new(4)), builder.add(Merge::new(4)));
            for index in 0..4 {
                let worker = builder.add(MapStage::new(add_ten));
                builder.connect(fan_out.outlet(index)?, worker.inlet())?;
                builder.connect(worker.outlet(), merge.inlet(index)?)?;
            }
            Ok(FlowShape::new(fan_out.inlet(), merge.outlet()))
        })
        .unwrap()
    };
    vec![
        Side::ours(move |n| total(ours.clone(), n)),
        Side::peer("datum-core", move |n| theirs.run_fold_with_input(0..n, 0, add).unwrap()),
    ]
}

/// datum-core has special code for a fan-out that is wired straight to a merge, and collected.
fn bare(broadcasts: bool) -> Vec<Side> {
    let ours = Graph::build(move |g| {
        let (input, branches) = if broadcasts { g.broadcast(2) } else { g.balance(2) };
        let (inputs, output) = g.merge(2);
        branches.into_iter().zip(inputs).for_each(|(branch, input)| _ = g.add(branch.to(input)));
        (input, output, ())
    })
    .unwrap();
    let theirs = {
        use datum::{Balance, Broadcast, FlowShape, GraphDsl, Merge};
        GraphDsl::try_create(|builder| {
            let fan_out = match broadcasts {
                true => builder.add(Broadcast::<u64>::new(2)),
                false => builder.add(Balance::new(2)),
            };
            let merge = builder.add(Merge::new(2));
            builder.connect(fan_out.outlet(0)?, merge.inlet(0)?)?;
            builder.connect(fan_out.outlet(1)?, merge.inlet(1)?)?;
            Ok(FlowShape::new(fan_out.inlet(), merge.outlet()))
        })
        .unwrap()
    };
    let collected = move |n| theirs.run_with_input(0..n).unwrap().into_iter().fold(0, add);
    vec![Side::ours(move |n| total(ours.clone(), n)), Side::peer("datum-core", collected)]
}

/// Each group is mapped. With a fold for each, datum-core 0.11.3 did not finish.
fn group_by(keys: u64) -> Vec<Side> {
    let (key, most) = (move |x: &u64| x % keys, keys as usize);
    let ours = move |n| {
        let groups = Flow::new().group_by(most, key);
        total(groups.merge_substreams(|(_, group)| group.map(add_ten)), n)
    };
    let theirs = move |n| {
        let groups = datum::Source::from_iter(0..n).group_by(most, key, false);
        let merged = groups.flat_map_merge(most, |group| group.map(add_ten));
        merged.run_fold(0, add).unwrap().wait().unwrap()
    };
    vec![Side::ours(ours), Side::peer("datum-core", theirs)]
}
