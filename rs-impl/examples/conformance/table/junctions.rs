//! Each port of each junction. The ports that a row does not name are closed, or lead back into the
//! same stream: a sink of their own would keep the junction running after the kit's cancel.

use rs_impl::prelude::*;
use rs_tck::Element;

use super::{
    super::fixtures::{identity, operator},
    Row,
};

pub fn rows() -> Vec<Row> {
    rows![
        "Graph::broadcast (first output)" => identity(|_| out_of(0, |g| g.broadcast(2))),
        "Graph::broadcast (last output)" => identity(|_| out_of(1, |g| g.broadcast(2))),
        "Graph::broadcast (both outputs)" => identity(|_| flow(|g| {
            let (input, [left, right]) = g.broadcast(["left", "right"]);
            (input, left.zip_with(right, Keep::left))
        })),
        "Graph::balance (first output)" => identity(|_| out_of(0, |g| g.balance(2))),
        "Graph::balance (last output)" => identity(|_| out_of(1, |g| g.balance(2))),
        "Graph::balance (both outputs)" => operator(|_| flow(|g| {
            let (input, [left, right]) = g.balance(["left", "right"]);
            (input, left.merge(right))
        }))
        .outputs(|n| n),
        "Graph::partition (first output)" => identity(|_| out_of(0, |g| g.partition(2, |_| 0))),
        "Graph::partition (last output)" => identity(|_| out_of(1, |g| g.partition(2, |_| 1))),
        "Graph::unzip (left)" => identity(|_| flow(|g| {
            let (input, (left, right)) = g.unzip();
            g.add(right.to(Sink::cancelled()));
            (Flow::new().map(|it| (it, ())).to(input), left)
        })),
        "Graph::unzip_with (right)" => identity(|_| flow(|g| {
            let (input, (left, right)) = g.unzip_with(|it| ((), it));
            g.add(left.to(Sink::cancelled()));
            (input, right)
        })),
        "Graph::merge (first input)" => identity(|_| into(0, |g| g.merge(3))),
        "Graph::merge (last input)" => identity(|_| into(2, |g| g.merge(3))),
        "Graph::merge_preferred (preferred)" => identity(|_| into(0, preferring)),
        "Graph::merge_preferred (other)" => identity(|_| into(1, preferring)),
        "Graph::merge_prioritized (first input)" =>
            identity(|_| into(0, |g| g.merge_prioritized(2, &[3, 1]))),
        "Graph::merge_prioritized (last input)" =>
            identity(|_| into(1, |g| g.merge_prioritized(2, &[3, 1]))),
        "Graph::concat (first input)" => identity(|_| into(0, |g| g.concat(3))),
        "Graph::concat (last input)" => identity(|_| into(2, |g| g.concat(3))),
        "Graph::interleave (first input)" => identity(|_| into(0, |g| g.interleave(3, 2))),
        "Graph::interleave (last input)" => identity(|_| into(2, |g| g.interleave(3, 2))),
        "Graph::zip (left)" => identity(|_| flow(|g| {
            let ((left, right), pairs) = g.zip();
            g.add(Source::repeat(()).to(right));
            (left, pairs.map(|pair| pair.0))
        })),
        "Graph::zip_with (right)" => identity(|_| flow(|g| {
            let ((left, right), output) = g.zip_with(Keep::right);
            g.add(Source::repeat(()).to(left));
            (right, output)
        })),
        "Graph::zip_with (in a loop)" => identity(|_| flow(|g| {
            let ((input, tokens), passed) = g.zip_with(Keep::left);
            let (fan_out, [output, back]) = g.broadcast(["out", "back"]);
            g.add(passed.to(fan_out));
            g.add(back.map(drop).prepend(Source::single(())).to(tokens));
            (input, output)
        })),
        "also_to" => identity(|flow| flow.also_to(Sink::ignore())),
        "wire_tap" => identity(|flow| flow.wire_tap(Sink::ignore())),
        "divert_to" => identity(|flow| flow.divert_to(Sink::ignore(), |_| false)),
        "also_to (sink)" => identity(|_| beside(|flow, sink| flow.also_to(sink).boxed())),
        "divert_to (sink)" =>
            identity(|_| beside(|flow, sink| flow.divert_to(sink, |_| true).boxed())),
        "Sink::combine" => identity(|_| through(|sink| Sink::combine(sink, Sink::cancelled()))),
        "Sink::broadcast" => identity(|_| through(|sink| Sink::broadcast([sink]))),
        "Sink::balance" => identity(|_| through(|sink| Sink::balance([sink]))),
        "BidiFlow::join" => identity(|_| {
            let layer = BidiFlow::from_functions(Some, Option::unwrap);
            layer.atop(layer_of_stages().reversed()).join(Flow::new())
        }),
    ]
}

type Pipe = BoxFlow<Element, Element>;
type Inputs = (Vec<Input<Element>>, Output<Element>);
type Outputs = (Input<Element>, Vec<Output<Element>>);

fn flow<K, D>(wire: impl FnOnce(&mut Graph) -> (Sink<Element, K>, Source<Element, D>)) -> Pipe
where
    K: SinkDef<Element, Mat = ()>,
    D: SourceDef<Item = Element, Mat = ()>,
{
    let open_ends = |g: &mut Graph| {
        let (input, output) = wire(g);
        (input, output, ())
    };
    Graph::build_once(open_ends).unwrap().boxed()
}

fn out_of(index: usize, junction: fn(&mut Graph) -> Outputs) -> Pipe {
    flow(|g| {
        let (input, mut others) = junction(g);
        let output = others.remove(index);
        others.into_iter().for_each(|other| _ = g.add(other.to(Sink::cancelled())));
        (input, output)
    })
}

fn into(index: usize, junction: fn(&mut Graph) -> Inputs) -> Pipe {
    flow(|g| {
        let (mut others, output) = junction(g);
        let input = others.remove(index);
        others.into_iter().for_each(|other| _ = g.add(Source::empty().to(other)));
        (input, output)
    })
}

fn preferring(g: &mut Graph) -> Inputs {
    let (preferred, [other], output) = g.merge_preferred(["other"]);
    (vec![preferred, other], output)
}

/// What comes out of the sink that `make` puts inside another.
fn through<K: SinkDef<Element>>(make: impl FnOnce(BoxSink<Element>) -> Sink<Element, K>) -> Pipe {
    let (sink, publisher) = Sink::as_publisher().pre_materialize();
    Flow::from_sink_and_source(make(sink.boxed()), Source::from_publisher(publisher))
        .map_mat(drop)
        .boxed()
}

fn beside(attach: fn(Flow<Element>, BoxSink<Element>) -> Pipe) -> Pipe {
    through(|sink| attach(Flow::new(), sink).to(Sink::ignore()))
}

fn layer_of_stages<T: Send + 'static>()
-> BidiFlow<T, T, T, T, impl FlowDef<T, Item = T>, impl FlowDef<T, Item = T>> {
    BidiFlow::from_flows(Flow::new().map_concat(Some), Flow::new().map_concat(Some))
}
