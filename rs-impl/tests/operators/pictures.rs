//! Blueprints as Mermaid and DOT.

use rs_impl::prelude::*;

use crate::support::every_operator;

const ODD_NAME: &str = "a\"] --> <b>&lt; \\n\n`_é_` #1;";

/// The edges of a Mermaid picture, with the names of their nodes.
fn edges(picture: &str) -> Vec<String> {
    let lines = || picture.lines().map(str::trim);
    let name = |id: &str| {
        let node = lines().find(|line| line.split(['[', '(']).next() == Some(id));
        node.unwrap().split('"').nth(1).unwrap().to_owned()
    };
    let edge = |line: &str| {
        let words = Vec::from_iter(line.split(' '));
        format!("{} {} {}", name(words[0]), words[1].replace('"', ""), name(words[2]))
    };
    lines().filter(|line| line.contains("->")).map(edge).collect()
}

#[test]
fn operators_show_their_other_streams_through_any_box() {
    let flow = Flow::<u8>::new()
        .zip(Source::repeat(0).take(1).boxed())
        .also_to(Sink::count().boxed())
        .map(drop);
    let expected = [
        "repeat --> take",
        "in --> zip",
        "take --> zip",
        "zip --> also_to",
        "also_to --> count",
        "also_to --> map",
        "map --> out",
    ];
    assert_eq!(edges(&flow.boxed().to_mermaid()), expected);
}

#[test]
fn a_nested_graph_shows_its_ports_and_boundaries() {
    let graph = Graph::build(|g| {
        let (input, [near, far]) = g.broadcast::<u8, _>(["near", "far"]);
        g.add(far.to(Sink::ignore().on_blocking_pool()));
        (input, near.async_boundary(1), ())
    });
    let stream = Source::single(1).via(graph.unwrap()).to(Sink::last());
    let expected = [
        "single --> broadcast",
        "broadcast -.->|far| ignore",
        "broadcast -->|near| async_boundary",
        "async_boundary -.-> last",
    ];
    assert_eq!(edges(&stream.to_mermaid()), expected);
    let dot = stream.to_dot();
    assert!(
        dot.contains("n1 -> n2 [label=\"far\"] [style=dashed];") && dot.contains("cluster_0"),
        "{dot}"
    );
}

#[test]
fn a_layer_shows_both_directions() {
    let layer = BidiFlow::from_flows(Flow::<Bytes>::new().gzip(), Flow::<Bytes>::new().gunzip());
    assert_eq!(
        edges(&layer.to_mermaid()),
        ["in --> gzip", "gzip --> out", "in --> gunzip", "gunzip --> out"]
    );
}

#[test]
fn every_operator_leads_from_its_input_to_its_output() {
    for case in every_operator() {
        let edges = edges(&case.flow.to_mermaid());
        let is_whole =
            edges.iter().any(|it| it.starts_with("in ")) && edges.last().unwrap().ends_with(" out");
        assert!(
            is_whole && (edges.len() > 1 || ["identity", "on_blocking_pool"].contains(&case.name)),
            "{}: {edges:?}",
            case.name
        );
    }
}

#[test]
fn a_name_stays_text() {
    let source = Source::single(1).named(ODD_NAME);
    let mermaid = r#"subgraph s0["a#34;#93; #45;#45;#62; #60;b#62;#38;lt#59; #92;n#32;#96;#95;é#95;#96; #35;1#59;"]"#;
    let dot = r#"label="a\"] --> <b>&amp;lt; \\n `_é_` #1;";"#;
    assert!(source.to_mermaid().contains(mermaid), "{}", source.to_mermaid());
    assert!(source.to_dot().contains(dot), "{}", source.to_dot());
}
