//! Graphviz's DOT.

/// A `digraph` under construction. Whatever its ids and labels hold, Graphviz takes them as plain text.
pub struct Digraph {
    text: String,
}

impl Default for Digraph {
    fn default() -> Self {
        Digraph { text: "digraph {\n  node [shape=box, style=\"rounded,filled\", fillcolor=white];\n".to_owned() }
    }
}

impl Digraph {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn node(&mut self, id: &str, label: &str) {
        self.text += &format!("  {} [label={}];\n", quote(id), quote_label(label));
    }

    /// `label` may be empty.
    pub fn edge(&mut self, from: &str, to: &str, label: &str, dashed: bool) {
        let label = if label.is_empty() { String::new() } else { format!(" [label={}]", quote_label(label)) };
        let style = if dashed { " [style=dashed]" } else { "" };
        self.text += &format!("  {} -> {}{label}{style};\n", quote(from), quote(to));
    }

    pub fn finish(self) -> String {
        self.text + "}\n"
    }
}

/// Graphviz reads entities in a label, even in a quoted one.
fn quote_label(label: &str) -> String {
    quote(&label.replace('&', "&amp;"))
}

fn quote(text: &str) -> String {
    // Graphviz refuses a quoted string of 16 kB, so a long one is written in pieces.
    const PIECE: usize = 1000;
    let mut quoted = String::from('"');
    for (index, character) in text.chars().enumerate() {
        if index > 0 && index % PIECE == 0 {
            quoted += "\" + \"";
        }
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' => quoted += "\\n",
            _ if character.is_control() => quoted.extend(['\\'].into_iter().chain(character.escape_unicode())),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}
