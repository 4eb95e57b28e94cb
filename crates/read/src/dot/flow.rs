//! The control-flow graphs that `opt -passes=dot-cfg`, `spirv-cfg` and other compilers draw.

use foldhash::HashMap;
use irscope_ir::{Block, BuildError, EdgeKind, Flags, Graph, Identity, Node, NodeId, Shape, Sym, Symbol};

use super::drawing::{Arrow, Drawing, Vertex};
use super::label;
use super::plain::{self, Copier};
use crate::Detail;

/// `opt` rounds to a hundredth of a percent, so what it prints as 0 lies between 0 and twice this.
const ROUNDED_AWAY: f64 = 0.000_025;

pub fn llvm_function(drawing: &Drawing) -> Option<&str> {
    drawing.name.strip_prefix("CFG for '")?.strip_suffix("' function")
}

/// `opt` labels every block, so a node without a label among them is a word of some other output.
pub fn check_labels(drawing: &Drawing) -> Result<(), String> {
    let has_label = |vertex: &Vertex| vertex.attributes.label.is_some();
    let stray = drawing.vertices.iter().find(|it| !has_label(it)).filter(|_| drawing.vertices.iter().any(has_label));
    stray.map_or(Ok(()), |vertex| {
        Err(format!("`{}` is no block, and seems to be other output", drawing.text(vertex.id)))
    })
}

pub fn llvm(drawing: &Drawing, detail: Detail, warn: &mut dyn FnMut(String)) -> Result<Graph, BuildError> {
    let mut copier = Copier::new(drawing, Shape::Flow, Identity::Matched, detail);
    let labels: Vec<_> = drawing.vertices.iter().map(|vertex| drawing.raw_label(vertex.attributes)).collect();
    let mut has_profile = Vec::new();
    for (vertex, label) in drawing.vertices.iter().zip(&labels) {
        // `opt` breaks a long line, and starts the rest with dots.
        let body = label.split("|{<s0>").next().unwrap_or_default().replace("\\l...", "");
        let text = label::plain(&body, false, true, "");
        let (first, instructions) = text.split_once('\n').unwrap_or((&text, ""));
        let name = first.trim_end_matches(':').trim_start_matches('%').trim_matches('"');
        let key = copier.builder.intern(name);
        let key = if key.is_empty() || copier.builder.find_node(key).is_some() { copier.copy(vertex.id) } else { key };
        let id = add_block_node(&mut copier, key, Flags::CONTROL);
        copier.set_text(id, || format!("{name}\n{instructions}"));
        has_profile.push(instructions.lines().next_back().is_some_and(|terminator| terminator.contains("!prof")));
        for callee in instructions.lines().filter_map(callee) {
            let name = copier.builder.intern(callee);
            copier.builder.add_call(id, Symbol { name, ..Symbol::default() });
        }
    }
    for (tail, arrows) in by_tail(drawing).into_iter().enumerate() {
        add_block(&mut copier, NodeId::new(tail), 0.0);
        let mut parallel: HashMap<u32, f64> = HashMap::default();
        arrows.iter().for_each(|arrow| *parallel.entry(arrow.head).or_default() += 1.0);
        if let Some(sum) = wrong_sum(drawing, &arrows, &parallel) {
            let block = copier.builder.text(copier.builder.node(NodeId::new(tail)).key);
            warn(format!("the probabilities of block {block} sum to {:.2}%, and were scaled", 100.0 * sum));
        }
        let ports = labels[tail].rsplit_once("|{<s0>").map_or("", |(_, ports)| ports).trim_end_matches('}');
        let ports: Vec<_> = ports.split('|').map(|port| port.rsplit('>').next().unwrap_or_default()).collect();
        for arrow in arrows {
            let port = drawing.text(arrow.tail_port).strip_prefix('s').and_then(|port| port.parse::<usize>().ok());
            let label = match port.and_then(|port| ports.get(port).copied()).unwrap_or_default() {
                "T" => "true",
                "F" => "false",
                "def" => "default",
                case => case,
            };
            // Each of several edges to one block bears the sum of them all.
            let raw_weight = || drawing.raw_label(arrow.attributes).strip_prefix("W:")?.parse().ok();
            let weight = probability(drawing, arrow).or_else(raw_weight).map(|weight| weight / parallel[&arrow.head]);
            // `opt` prints its own guesses just as it prints a profile.
            add_successor(&mut copier, arrow, weight, !has_profile[tail], label);
        }
    }
    copier.builder.finish()
}

/// The function that an instruction calls by name.
fn callee(instruction: &str) -> Option<&str> {
    let (before, name) = instruction.split_once(" @")?;
    let is_call = before.split(' ').any(|word| matches!(word, "call" | "invoke" | "callbr"));
    let length = match name.strip_prefix('"') {
        Some(quoted) => quoted.find('"')? + 2,
        None => name.find(['(', ' ', ',', ')'])?,
    };
    (is_call && name[length..].starts_with('(')).then(|| name[..length].trim_matches('"'))
}

/// The probability in an edge's tooltip or label.
fn probability(drawing: &Drawing, arrow: &Arrow) -> Option<f64> {
    let (tooltip, label) = (drawing.text(arrow.attributes.tooltip), drawing.raw_label(arrow.attributes));
    let percent = tooltip.rsplit_once("Probability ").map_or(&*label, |(_, percent)| percent);
    percent.strip_suffix('%')?.parse().ok().map(|percent: f64| percent / 100.0)
}

/// The sum of a block's probabilities, if it is further from 1 than rounding explains.
fn wrong_sum(drawing: &Drawing, arrows: &[&Arrow], parallel: &HashMap<u32, f64>) -> Option<f64> {
    let shares = arrows.iter().map(|arrow| Some(probability(drawing, arrow)? / parallel[&arrow.head]));
    let slack = 4.0 * ROUNDED_AWAY * arrows.len() as f64;
    shares.sum::<Option<f64>>().filter(|sum| !arrows.is_empty() && (sum - 1.0).abs() > slack)
}

pub fn is_spirv(drawing: &Drawing) -> bool {
    drawing.vertices.iter().any(|vertex| drawing.text(vertex.id) == "legend_merge_src")
}

pub fn spirv(drawing: &Drawing, detail: Detail) -> Result<Graph, BuildError> {
    let mut copier = Copier::new(drawing, Shape::Flow, Identity::Kept, detail);
    let is_legend = |vertex: &Vertex| drawing.text(vertex.id).starts_with("legend_");
    for vertex in &drawing.vertices {
        let key = copier.copy(vertex.id);
        let id = add_block_node(&mut copier, key, if is_legend(vertex) { Flags::BOOKKEEPING } else { Flags::CONTROL });
        copier.set_text(id, || plain::text(drawing, vertex));
    }
    for ((tail, arrows), vertex) in by_tail(drawing).into_iter().enumerate().zip(&drawing.vertices) {
        if !is_legend(vertex) {
            // Each function of the module runs once.
            let is_entry = drawing.raw_label(vertex.attributes).ends_with(" entry");
            add_block(&mut copier, NodeId::new(tail), f64::from(is_entry));
        }
        for arrow in arrows {
            let role = match &*drawing.text(arrow.attributes.style) {
                "dashed" => "merge",
                "dotted" => "continue",
                _ if is_legend(vertex) => "",
                _ => {
                    add_successor(&mut copier, arrow, None, false, "");
                    continue;
                }
            };
            let role = copier.builder.intern(role);
            copier.add_edge(arrow, EdgeKind::Association, role);
        }
    }
    copier.builder.finish()
}

/// Whether a graph of no known producer says that its nodes are basic blocks.
pub fn is_control_flow(drawing: &Drawing) -> bool {
    let is_block = |vertex: &Vertex| {
        let label = drawing.raw_label(vertex.attributes);
        drawing.text(vertex.id).contains("basic_block") || label.trim_start_matches(['{', ' ', '\\']).starts_with("<bb")
    };
    let is_loop = |title: &str| {
        title.rsplit(" / ").next().and_then(|own| own.strip_prefix("loop ")).is_some_and(|n| n.parse::<u32>().is_ok())
    };
    drawing.name.eq_ignore_ascii_case("cfg")
        || drawing.vertices.iter().any(is_block)
        || drawing.subgraphs.iter().any(|subgraph| subgraph.is_cluster && is_loop(&drawing.text(subgraph.title)))
}

pub fn other(drawing: &Drawing, detail: Detail) -> Result<Graph, BuildError> {
    let mut copier = Copier::new(drawing, Shape::Flow, Identity::Kept, detail);
    let mut is_reached = vec![false; drawing.vertices.len()];
    drawing.arrows.iter().for_each(|arrow| is_reached[arrow.head as usize] = true);
    for vertex in &drawing.vertices {
        let (key, group) = (copier.copy(vertex.id), copier.copy(drawing.cluster(vertex)));
        let id = add_block_node(&mut copier, key, Flags::CONTROL);
        copier.builder.node_mut(id).group = group;
        copier.set_text(id, || plain::text(drawing, vertex));
    }
    for (tail, arrows) in by_tail(drawing).into_iter().enumerate() {
        add_block(&mut copier, NodeId::new(tail), f64::from(!is_reached[tail]));
        for arrow in arrows {
            // GCC writes `true [89%]`, and does not say whether that was measured.
            let text = label::plain(&drawing.raw_label(arrow.attributes), arrow.attributes.is_html, false, "");
            let shared = text.strip_suffix("%]").and_then(|rest| rest.rsplit_once('['));
            let percent = shared.and_then(|(_, percent)| percent.parse::<f64>().ok());
            let weight = percent.filter(|percent| (0.0..=100.0).contains(percent)).map(|percent| percent / 100.0);
            add_successor(&mut copier, arrow, weight, true, shared.map_or(&text, |(label, _)| label.trim_end()));
        }
    }
    copier.builder.finish()
}

fn by_tail(drawing: &Drawing) -> Vec<Vec<&Arrow>> {
    let mut arrows = vec![Vec::new(); drawing.vertices.len()];
    drawing.arrows.iter().for_each(|arrow| arrows[arrow.tail as usize].push(arrow));
    arrows
}

fn add_block_node(copier: &mut Copier, key: Sym, kind: Flags) -> NodeId {
    let class = copier.builder.intern(if kind == Flags::CONTROL { "block" } else { "legend" });
    copier.add_node(Node { key, class, flags: Flags::OPAQUE | kind, ..Node::default() })
}

fn add_block(copier: &mut Copier, node: NodeId, entries: f64) {
    let builder = &mut copier.builder;
    let block = builder.add_block(Block { name: builder.node(node).key, entries, ..Block::default() });
    builder.node_mut(node).block = Some(block);
}

fn add_successor(copier: &mut Copier, arrow: &Arrow, weight: Option<f64>, is_guess: bool, label: &str) {
    let (to, label) = (copier.builder.node(NodeId::from_raw(arrow.head)).key, copier.builder.intern(label));
    let is_rounded_away = weight == Some(0.0);
    copier.builder.add_successor(to, if is_rounded_away { Some(ROUNDED_AWAY) } else { weight }, label).guessed =
        is_rounded_away || is_guess && weight.is_some();
    copier.add_edge(arrow, EdgeKind::Control, label);
}
