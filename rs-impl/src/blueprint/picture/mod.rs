//! The shape of a blueprint, as nodes and edges. People read it as a diagram, and a graph's builder
//! looks for mistakes in it.

mod dot;
mod label;
mod mermaid;

use std::{borrow::Cow, collections::HashMap, sync::Arc};

pub use label::{Label, Role};

/// A definition that can add itself to a picture. It goes on from where the last part left off.
pub trait Draw {
    fn draw(&self, picture: &mut Picture);
}

#[derive(Default)]
pub struct Picture {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    sections: Vec<Section>,
    /// The section that is being drawn.
    section: Option<usize>,
    /// The output that the next part is attached to.
    loose: Option<End>,
    /// The ports of junctions that nothing is attached to yet, by the address of their name.
    open_ports: HashMap<usize, End>,
}

pub struct Node {
    pub name: Cow<'static, str>,
    pub role: Role,
    /// Whether it has ports, and is not an operator.
    pub is_junction: bool,
    section: Option<usize>,
}

pub struct Edge {
    pub from: End,
    pub to: End,
}

/// One input or output of a node.
#[derive(Clone)]
pub struct End {
    pub node: usize,
    /// Its place among the node's inputs, or among its outputs.
    pub index: usize,
    name: Option<Arc<str>>,
}

struct Section {
    name: String,
    parent: Option<usize>,
    /// Whether it runs elsewhere, behind boundaries.
    is_relocated: bool,
}

/// The name of a junction's port. Its address tells it from all others.
pub type PortName = Arc<str>;

impl Picture {
    /// `open` says whether the blueprint has an input, and whether it has an output.
    pub fn of(part: &impl Draw, open: (bool, bool)) -> Self {
        let mut picture = Self::default();
        picture.stream(open, |picture| part.draw(picture));
        picture
    }

    /// Adds a blueprint that is attached to nothing.
    pub fn stream(&mut self, (input, output): (bool, bool), draw: impl FnOnce(&mut Self)) {
        self.apart(|picture| {
            if input {
                picture.step(Label::new("in", Role::OpenEnd));
            }
            draw(picture);
            if output {
                picture.step(Label::new("out", Role::OpenEnd));
            }
        });
    }

    /// Draws something that does not go on from here, and returns its output.
    pub fn apart(&mut self, draw: impl FnOnce(&mut Self)) -> Option<End> {
        let here = self.loose.take();
        draw(self);
        std::mem::replace(&mut self.loose, here)
    }

    /// Adds a node after the last one.
    pub fn step(&mut self, label: Label) {
        if label.role != Role::Unseen {
            let from = self.loose.take();
            self.join(label, [from]);
        }
    }

    /// Adds a node after each of `inputs`.
    pub fn join(&mut self, label: Label, inputs: impl IntoIterator<Item = Option<End>>) {
        let node = self.node(label.name.into(), label.role);
        for (index, from) in inputs.into_iter().enumerate() {
            self.edges.extend(from.map(|from| Edge { from, to: End { node, index, name: None } }));
        }
        self.loose = Some(End { node, index: 0, name: None });
    }

    /// Draws a further branch from the last node.
    pub fn branch(&mut self, part: &impl Draw) {
        let here = self.loose.clone();
        part.draw(self);
        self.loose = here;
    }

    /// Ends the stream here, and returns its output.
    pub fn cut(&mut self) -> Option<End> {
        self.loose.take()
    }

    pub fn within(&mut self, name: &str, is_relocated: bool, part: &impl Draw) {
        let parent = self.section.replace(self.sections.len());
        self.sections.push(Section { name: name.to_owned(), parent, is_relocated });
        part.draw(self);
        self.section = parent;
    }

    /// Adds a node whose ports are attached later.
    pub fn junction(&mut self, name: Cow<'static, str>, role: Role, sides: [&[PortName]; 2]) {
        let node = self.node(name, role);
        self.nodes[node].is_junction = true;
        for ports in sides {
            for (index, port) in ports.iter().enumerate() {
                let name = (ports.len() > 1).then(|| port.clone());
                self.open_ports.insert(address(port), End { node, index, name });
            }
        }
    }

    /// Goes on from an output of a junction.
    pub fn leave(&mut self, port: &PortName) {
        self.loose = Some(self.attach(port));
    }

    /// Ends at an input of a junction.
    pub fn enter(&mut self, port: &PortName) {
        let to = self.attach(port);
        self.edges.extend(self.loose.take().map(|from| Edge { from, to }));
    }

    pub fn is_open(&self, port: &PortName) -> bool {
        self.open_ports.contains_key(&address(port))
    }

    /// The port of a junction that is not in this picture is a node of its own.
    fn attach(&mut self, port: &PortName) -> End {
        self.open_ports.remove(&address(port)).unwrap_or_else(|| End {
            node: self.node(port.to_string().into(), Role::OpenEnd),
            index: 0,
            name: None,
        })
    }

    fn node(&mut self, name: Cow<'static, str>, role: Role) -> usize {
        self.nodes.push(Node { name, role, is_junction: false, section: self.section });
        self.nodes.len() - 1
    }

    /// Whether the two ends of `edge` run on different tasks, by the user's choice.
    fn is_boundary(&self, edge: &Edge) -> bool {
        let host = |end: &End| {
            std::iter::successors(self.nodes[end.node].section, |&it| self.sections[it].parent)
                .find(|&section| self.sections[section].is_relocated)
        };
        self.nodes[edge.from.node].role == Role::Boundary || host(&edge.from) != host(&edge.to)
    }

    /// Writes the nodes of `section`, and those of the sections inside it.
    fn write_nodes(
        &self,
        section: Option<usize>,
        depth: usize,
        syntax: &Syntax,
        text: &mut String,
    ) {
        let indent = "    ".repeat(depth);
        for (id, node) in self.nodes.iter().enumerate().filter(|it| it.1.section == section) {
            *text += &format!("{indent}{}\n", (syntax.node)(id, node));
        }
        for (id, inner) in self.sections.iter().enumerate().filter(|it| it.1.parent == section) {
            *text += &format!("{indent}{}\n", (syntax.open_section)(id, &inner.name));
            self.write_nodes(Some(id), depth + 1, syntax, text);
            *text += &format!("{indent}{}\n", syntax.close_section);
        }
    }

    fn write(&self, syntax: &Syntax) -> String {
        let mut text = syntax.head.to_owned();
        self.write_nodes(None, 1, syntax, &mut text);
        for edge in &self.edges {
            let mut names =
                Vec::from_iter([&edge.from, &edge.to].iter().filter_map(|it| it.name.as_deref()));
            names.dedup();
            let line = (syntax.edge)(edge, &names.join(" → "), self.is_boundary(edge));
            text += &format!("    {line}\n");
        }
        text + syntax.tail
    }
}

/// How a language for diagrams says each thing.
struct Syntax {
    head: &'static str,
    node: fn(usize, &Node) -> String,
    /// With the names of its ports, and whether it is a task boundary.
    edge: fn(&Edge, &str, bool) -> String,
    open_section: fn(usize, &str) -> String,
    close_section: &'static str,
    tail: &'static str,
}

fn address(port: &PortName) -> usize {
    Arc::as_ptr(port).addr()
}
