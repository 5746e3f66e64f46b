//! Random acyclic graphs. Each wire records what enters it, and each junction's outputs are compared
//! with what a plain model makes of its inputs.

use std::{
    future::ready,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    sync::{Arc, Mutex},
    time::Duration,
};

use futures::FutureExt;
use proptest::{collection::vec, prelude::*, sample::Index};
use rs_impl::prelude::*;
use tokio::{
    runtime::{Handle, Runtime},
    time::sleep,
};

use super::{
    check,
    junction::{Kind, Node, is_woven_of, node},
    token::{Item, Token},
};
use crate::support::{in_time, one_thread, scaled, two_threads};

/// What lies on a wire.
#[derive(Clone, Copy, Debug)]
enum Wire {
    Plain,
    Boundary(usize),
    Async,
    Narrow,
    /// Waits at one in so many elements, in a future.
    Slow(u64),
    /// The same, in an inner stream that has a timer.
    Idle(u64),
    FailsAt(u64),
    Takes(u64),
}

fn nodes() -> impl Strategy<Value = Vec<Node>> {
    vec(node(), 1..10)
}

fn sound_wire() -> impl Strategy<Value = Wire> {
    prop_oneof![3 => Just(Wire::Plain), 1 => (1..40_usize).prop_map(Wire::Boundary), 1 => Just(Wire::Async), 1 => Just(Wire::Narrow)]
}

type Collected = Result<Vec<u64>, Error>;
type Record = Arc<Mutex<Vec<u64>>>;

/// Gives an element a value that no other has.
fn stamp(wire: usize, value: u64) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one((wire, value))
}

fn pause(item: &Item, every: u64) -> Duration {
    if item.0.is_multiple_of(every) { Duration::from_millis(10) } else { Duration::ZERO }
}

#[derive(Default)]
struct Trial {
    wires: Vec<Wire>,
    /// Whether the inputs that a junction holds up lack the buffers that keep the graph moving.
    is_cramped: bool,
    /// Every element and closure holds a clone of it.
    alive: Token,
    records: Vec<Record>,
    open: Vec<(usize, BoxSource<Item>)>,
    /// Each junction, and the wires into it and out of it.
    junctions: Vec<(Kind, Vec<usize>, Vec<usize>)>,
    /// The wire into each sink, and its result.
    results: Vec<(usize, Mat<Completion<Vec<u64>>>)>,
}

impl Trial {
    fn lay(&mut self, output: Source<Item, impl SourceDef<Item = Item, Mat = ()>>) -> usize {
        let (wire, record, alive) = (self.records.len(), Record::default(), self.alive.clone());
        self.records.push(record.clone());
        let stamped = output.boxed().map(move |item| {
            record.lock().unwrap().push(item.0);
            alive.item(stamp(wire, item.0))
        });
        let laid = match self.wires[wire % self.wires.len()] {
            Wire::Plain => stamped.boxed(),
            Wire::Boundary(size) => stamped.async_boundary(size).boxed(),
            Wire::Async => stamped.map_async(3, ready).boxed(),
            Wire::Narrow => stamped.buffer(1, Overflow::Backpressure).boxed(),
            Wire::Slow(every) => {
                let wait = move |it: Item| sleep(pause(&it, every)).map(|()| it);
                stamped.map_async(1, wait).boxed()
            }
            Wire::Idle(every) => {
                let wait = move |it: Item| (pause(&it, every), Source::single(it));
                stamped.map(wait).flat_map_concat(|(time, it)| it.initial_delay(time)).boxed()
            }
            Wire::Takes(count) => stamped.take(count).boxed(),
            Wire::FailsAt(count) => {
                let fail = move |(index, it)| if index == count { Err("snapped") } else { Ok(it) };
                stamped.enumerate().try_map(fail).boxed()
            }
        };
        self.open.push((wire, laid));
        wire
    }

    fn source(&mut self, length: u64) {
        let alive = self.alive.clone();
        let wire = self.lay(Source::from_iter(0..length).map(move |x| alive.item(x)));
        self.junctions.push((Kind::Source(length), vec![], vec![wire]));
    }

    fn collect(
        &mut self,
        g: &mut Graph,
        wire: usize,
        source: Source<Item, impl SourceDef<Item = Item>>,
    ) {
        let values = source.map(|it| it.0).to_mat(Sink::collect(), Keep::right);
        self.results.push((wire, g.add(values)));
    }

    fn add(&mut self, g: &mut Graph, (kind, width, picks): &Node) {
        if let Kind::Source(length) = kind {
            return self.source(*length);
        }
        let (inputs, outputs) = kind.ports(g, *width);
        let wires_in = inputs
            .into_iter()
            .zip(picks)
            .map(|(input, pick)| self.feed(g, *kind, input, pick))
            .collect();
        let wires_out = outputs.into_iter().map(|output| self.lay(output)).collect();
        self.junctions.push((*kind, wires_in, wires_out));
    }

    fn feed(&mut self, g: &mut Graph, kind: Kind, input: Input<Item>, pick: &Index) -> usize {
        if self.open.is_empty() {
            self.source(150);
        }
        let (wire, mut source) = self.open.remove(pick.index(self.open.len()));
        if let Kind::Zip = kind {
            // A zip cancels its longer input, which the model of what is upstream would notice.
            let (copy, [kept, passed]) = g.broadcast(["kept", "passed"]);
            g.add(source.to(copy));
            self.collect(g, wire, kept);
            source = passed.boxed();
        }
        if kind.holds_inputs_up() && !self.is_cramped {
            source = source.buffer(usize::MAX, Overflow::Backpressure).boxed();
        }
        g.add(source.to(input));
        wire
    }

    /// Runs the graph until it has ended and is freed. Returns the result of each sink.
    fn run(runtime: &Runtime, nodes: &[Node], wires: Vec<Wire>) -> (Self, Vec<(usize, Collected)>) {
        Self { wires, ..Self::default() }.play(runtime, nodes)
    }

    fn play(self, runtime: &Runtime, nodes: &[Node]) -> (Self, Vec<(usize, Collected)>) {
        let (mut trial, mut wires_out) = (self, Vec::new());
        let graph = Graph::build_once(|g| {
            nodes.iter().for_each(|node| trial.add(g, node));
            std::mem::take(&mut trial.open)
                .into_iter()
                .for_each(|(wire, open)| trial.collect(g, wire, open));
            let mats: Vec<_>;
            (wires_out, mats) = trial.results.drain(..).unzip();
            mats
        });
        let results = runtime.block_on(in_time(async {
            let results = futures::future::join_all(graph.unwrap().run()).await;
            while trial.alive.is_held() || Handle::current().metrics().num_alive_tasks() > 0 {
                tokio::task::yield_now().await;
            }
            results
        }));
        (trial, wires_out.into_iter().zip(results).collect())
    }

    fn entered(&self, wire: usize) -> Vec<u64> {
        self.records[wire].lock().unwrap().clone()
    }

    fn left(&self, wire: usize) -> Vec<u64> {
        self.entered(wire).into_iter().map(|value| stamp(wire, value)).collect()
    }
}

fn agrees_with_the_model(kind: Kind, inputs: &[Vec<u64>], outputs: &[Vec<u64>]) -> bool {
    match kind.on_model(inputs, outputs.len()) {
        Some(expected) => outputs == expected,
        None if inputs.len() == 1 => is_woven_of(&inputs[0], outputs),
        None => is_woven_of(&outputs[0], inputs),
    }
}

#[test]
fn each_element_arrives_where_it_should_exactly_once() {
    for runtime in [one_thread(), two_threads()] {
        check(scaled(200), (nodes(), vec(sound_wire(), 1..12)), |(nodes, wires)| {
            let (trial, results) = Trial::run(&runtime, &nodes, wires);
            for (wire, result) in results {
                assert_eq!(result.unwrap(), trial.left(wire));
            }
            for (kind, inputs, outputs) in &trial.junctions {
                let inputs = Vec::from_iter(inputs.iter().map(|&wire| trial.left(wire)));
                let outputs = Vec::from_iter(outputs.iter().map(|&wire| trial.entered(wire)));
                assert!(agrees_with_the_model(*kind, &inputs, &outputs), "{kind:?}");
            }
        });
    }
}

#[test]
fn a_graph_that_is_slow_or_idle_is_never_failed() {
    let runtime = one_thread();
    runtime.block_on(async { tokio::time::pause() });
    let wire = prop_oneof![2 => sound_wire(), 1 => (1..30_u64).prop_map(Wire::Slow), 1 => (1..30_u64).prop_map(Wire::Idle)];
    check(scaled(200), (nodes(), vec(wire, 1..12)), |(nodes, wires)| {
        let (trial, results) = Trial::run(&runtime, &nodes, wires);
        results
            .into_iter()
            .for_each(|(wire, result)| assert_eq!(result.unwrap(), trial.left(wire)));
    });
}

#[test]
fn a_graph_with_no_room_to_move_fails_and_never_hangs() {
    for runtime in [one_thread(), two_threads()] {
        let stalled = std::cell::Cell::new(0);
        check(scaled(400), (nodes(), vec(sound_wire(), 1..12)), |(nodes, wires)| {
            let (trial, results) =
                Trial { wires, is_cramped: true, ..Trial::default() }.play(&runtime, &nodes);
            for (wire, result) in results {
                match result {
                    Ok(items) => assert_eq!(items, trial.left(wire)),
                    Err(error) if error.kind() == ErrorKind::Stalled => stalled.update(|it| it + 1),
                    Err(error) => panic!("{error}"),
                }
            }
        });
        assert!(stalled.get() > 0);
    }
}

#[test]
fn cancels_end_everything_and_fail_nothing() {
    for runtime in [one_thread(), two_threads()] {
        let wire = prop_oneof![2 => sound_wire(), 1 => (0..50_u64).prop_map(Wire::Takes)];
        check(scaled(200), (nodes(), vec(wire, 1..12)), |(nodes, wires)| {
            let (trial, results) = Trial::run(&runtime, &nodes, wires);
            for (wire, result) in results {
                assert!(trial.left(wire).starts_with(&result.unwrap()));
            }
        });
    }
}

#[test]
fn a_failure_ends_everything_with_its_cause() {
    for runtime in [one_thread(), two_threads()] {
        let wire = prop_oneof![5 => sound_wire(), 1 => (0..50_u64).prop_map(Wire::FailsAt)];
        check(scaled(200), (nodes(), vec(wire, 1..12)), |(nodes, wires)| {
            let (trial, results) = Trial::run(&runtime, &nodes, wires.clone());
            let snaps = |wire: usize| matches!(wires[wire % wires.len()], Wire::FailsAt(count) if trial.entered(wire).len() as u64 > count);
            let errors = Vec::from_iter(results.into_iter().map(|it| it.1).filter_map(Result::err));
            assert_eq!((0..trial.records.len()).any(snaps), !errors.is_empty());
            assert!(errors.iter().all(|error| error.to_string() == "snapped"), "{errors:?}");
        });
    }
}
