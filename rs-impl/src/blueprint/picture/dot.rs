use super::{Picture, Role, Syntax};

const DOT: Syntax = Syntax {
    head: "digraph {\n    rankdir=LR;\n    node [shape=box];\n",
    node: |id, node| {
        let shape = if node.role == Role::OpenEnd { ", shape=circle" } else { "" };
        format!("n{id} [label={}{shape}];", quoted(&node.name))
    },
    edge: |edge, name, is_boundary| {
        let name = (!name.is_empty()).then(|| format!(" [label={}]", quoted(name)));
        let style = if is_boundary { " [style=dashed]" } else { "" };
        format!("n{} -> n{}{}{style};", edge.from.node, edge.to.node, name.unwrap_or_default())
    },
    open_section: |id, name| format!("subgraph cluster_{id} {{ label={};", quoted(name)),
    close_section: "}",
    tail: "}\n",
};

impl Picture {
    pub fn to_dot(&self) -> String {
        self.write(&DOT)
    }
}

/// Between quotes, Graphviz still reads backslashes and HTML's character codes.
fn quoted(text: &str) -> String {
    let text = text.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", text.replace(char::is_control, " "))
}
