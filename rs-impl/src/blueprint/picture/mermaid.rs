use super::{Picture, Role, Syntax};

const MERMAID: Syntax = Syntax {
    head: "flowchart LR\n",
    node: |id, node| match node.role {
        Role::OpenEnd => format!("n{id}(({}))", quoted(&node.name)),
        _ => format!("n{id}[{}]", quoted(&node.name)),
    },
    edge: |edge, name, is_boundary| {
        let arrow = if is_boundary { "-.->" } else { "-->" };
        let name = if name.is_empty() { String::new() } else { format!("|{}|", quoted(name)) };
        format!("n{} {arrow}{name} n{}", edge.from.node, edge.to.node)
    },
    open_section: |id, name| format!("subgraph s{id}[{}]", quoted(name)),
    close_section: "end",
    tail: "",
};

impl Picture {
    pub fn to_mermaid(&self) -> String {
        self.write(&MERMAID)
    }
}

/// Mermaid finds HTML, Markdown, icons and formulas even between quotes. So whatever could be
/// one is written as a character code.
fn quoted(text: &str) -> String {
    let characters = Vec::from_iter(text.chars());
    let is_letter = |index: usize| characters.get(index).is_some_and(|it| it.is_alphanumeric());
    let escape = |(index, &character): (usize, &char)| match character {
        _ if is_letter(index) || character == '→' => character.to_string(),
        '_' if index > 0 && is_letter(index - 1) && is_letter(index + 1) => character.to_string(),
        ' ' if index > 0 => character.to_string(),
        _ if character.is_control() => "#32;".to_owned(),
        _ => format!("#{};", character as u32),
    };
    match String::from_iter(characters.iter().enumerate().map(escape)) {
        // Empty quotes are a syntax error.
        empty if empty.is_empty() => "\" \"".to_owned(),
        text => format!("\"{text}\""),
    }
}
