//! Graphviz's DOT.

use irscope_ir::EdgeKind;

use crate::picture::{Arrow, Figure, Form, Picture, Region};
use crate::svg::{kind_class, light_style};

/// A `digraph` under construction. Whatever its ids and labels hold, Graphviz takes them as plain text.
pub struct Digraph {
    text: String,
}

impl Default for Digraph {
    fn default() -> Self {
        let defaults = "  node [shape=box, fontname=monospace];\n  edge [fontname=monospace, fontsize=10];\n";
        Digraph { text: format!("digraph {{\n  fontname=monospace;\n{defaults}") }
    }
}

/// Names with their values. Those whose value is empty are left out.
type Attributes<'a> = &'a [(&'a str, &'a str)];

impl Digraph {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn node(&mut self, id: &str, label: &str, attributes: Attributes) {
        self.statement(&quote(id), label, attributes);
    }

    fn statement(&mut self, subject: &str, label: &str, attributes: Attributes) {
        let given = attributes.iter().filter(|(_, value)| !value.is_empty());
        let given: String = given.map(|(name, value)| format!(", {name}={}", quote(value))).collect();
        // Graphviz reads entities in a label, even in a quoted one.
        self.text += &format!("  {subject} [label={}{given}];\n", quote(&label.replace('&', "&amp;")));
    }

    fn figure(&mut self, index: usize, figure: &Figure) {
        let words = [&figure.tag, &figure.title, &figure.paint.badge].into_iter().filter(|word| !word.is_empty());
        let mut label = words.map(String::as_str).collect::<Vec<_>>().join(" ");
        if !figure.lines.is_empty() {
            label.push('\n');
            figure.lines.iter().for_each(|line| label.extend([&line.text, "\n"]));
        }
        let shape = if matches!(figure.form, Form::Data | Form::Constant) { "rounded,filled" } else { "filled" };
        let [fill, ink] = ["fill", "color"].map(|property| light_style(figure.paint.fill, property));
        let marks = [(figure.is_selected, "figure.selected"), (figure.is_hit, "figure.hit")];
        let mark = marks.into_iter().find_map(|(is_marked, classes)| is_marked.then_some(classes));
        let [outline, width] = ["stroke", "stroke-width"].map(|it| mark.map_or("", |mark| light_style(mark, it)));
        let (fill, ink, outline) = (colour(fill), colour(ink), colour(outline));
        let attributes =
            [("style", shape), ("fillcolor", &fill), ("fontcolor", &ink), ("color", &outline), ("penwidth", width)];
        self.node(&index.to_string(), &label, &attributes);
    }

    fn open_cluster(&mut self, index: usize, region: &Region) {
        /// The opacity of a region's tint, in hexadecimal.
        const TINT: &str = "30";
        self.text += &format!("  subgraph cluster_{index} {{\n");
        let style = if region.is_irregular { "rounded,filled,dashed" } else { "rounded,filled" };
        let fill = colour(light_style(region.fill, "fill")) + TINT;
        self.statement("graph", &region.label, &[("style", style), ("fillcolor", &fill), ("labeljust", "l")]);
    }

    fn arrow(&mut self, arrow: &Arrow) {
        let (kind, is_control) = (kind_class(arrow.kind), arrow.kind == EdgeKind::Control);
        let classes = match arrow.kind {
            _ if !arrow.change.is_empty() => format!("arrow.{}", arrow.change),
            _ if is_control && arrow.is_back => "arrow.control.back".to_owned(),
            EdgeKind::Value => "arrow".to_owned(),
            _ => format!("arrow.{kind}"),
        };
        let style = match arrow.kind {
            EdgeKind::Value | EdgeKind::Control => "",
            EdgeKind::State => "dotted",
            EdgeKind::Effect | EdgeKind::Association => "dashed",
        };
        let width = if is_control { (arrow.thickness + 1).to_string() } else { String::new() };
        let ink = colour(light_style(&classes, "color"));
        let attributes = [("class", kind), ("color", &ink), ("style", style), ("penwidth", &width)];
        self.statement(&format!(r#""{}" -> "{}""#, arrow.from, arrow.to), &arrow.label, &attributes);
    }

    pub fn finish(self) -> String {
        self.text + "}\n"
    }
}

/// A picture in its light colours, with a cluster for each loop or module that has something in it.
pub(crate) fn of_picture(picture: &Picture) -> String {
    enum Statement {
        Figure(usize),
        Cluster(usize),
        End,
    }
    let top = picture.regions.len();
    let mut contents = Vec::from_iter((0..=top).map(|_| Vec::new()));
    let slot = |region: Option<u32>| region.map_or(top, |region| region as usize);
    for (index, figure) in picture.figures.iter().enumerate() {
        contents[slot(figure.region)].push(Statement::Figure(index));
    }
    // A region comes after the one around it.
    for (index, region) in picture.regions.iter().enumerate().rev() {
        if !contents[index].is_empty() {
            contents[slot(region.parent)].push(Statement::Cluster(index));
        }
    }
    let mut dot = Digraph::new();
    let mut stack = Vec::from_iter(contents[top].drain(..).rev());
    while let Some(statement) = stack.pop() {
        match statement {
            Statement::Figure(index) => dot.figure(index, &picture.figures[index]),
            Statement::Cluster(index) => {
                dot.open_cluster(index, &picture.regions[index]);
                stack.extend([Statement::End].into_iter().chain(contents[index].drain(..).rev()));
            }
            Statement::End => dot.text += "  }\n",
        }
    }
    picture.arrows.iter().for_each(|arrow| dot.arrow(arrow));
    dot.finish()
}

/// Graphviz wants all six digits of a colour, where CSS may have three.
fn colour(css: &str) -> String {
    match css.strip_prefix('#').filter(|digits| digits.len() == 3) {
        Some(digits) => std::iter::once('#').chain(digits.chars().flat_map(|digit| [digit; 2])).collect(),
        None => css.to_owned(),
    }
}

/// Lines are centred, unless the last of them is ended too, as in a listing.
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
            '\n' => quoted += if text.ends_with('\n') { "\\l" } else { "\\n" },
            _ if character.is_control() => quoted.extend(['\\'].into_iter().chain(character.escape_unicode())),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}
