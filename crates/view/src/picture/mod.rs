//! What a view draws, before it is laid out: figures, the arrows between them, and the regions around them.

pub mod blocks;
pub mod expressions;
mod folds;
pub mod nodes;
pub mod sight;

use super::label::{self, brief, chance, marked};
use super::paint::Paint;
use super::shown::Shown;
use super::widget::Legend;
use folds::Folds;
use irscope_analysis::dynamics::LoopId;
use irscope_ir::{BlockId, EdgeKind, Graph, NodeId, Sym};
use irscope_layout::{self as layout, Diagram, Role};
use irscope_state::Subject;

/// The advance of the drawing's monospaced font, at 12 and at 10 pixels.
pub const LETTER: f32 = 7.25;
pub const SMALL_LETTER: f32 = 6.05;
pub const PADDING: f32 = 8.0;
pub const TITLE_HEIGHT: f32 = 24.0;
pub const LINE_HEIGHT: f32 = 15.0;
/// The room below a figure for the labels of its arrows.
const APRON: f32 = 11.0;

/// What a figure or a region stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Node(NodeId),
    /// A node of the diff's other graph.
    Removed(NodeId),
    Block(BlockId),
    Loop(LoopId),
    Group(Sym),
    Nothing,
}

impl Target {
    pub fn subject(self, shown: &Shown) -> Option<Subject> {
        let graph = shown.graph();
        match self {
            Target::Node(node) => Some(Subject::Node(graph.node_name(node).into_owned())),
            Target::Block(block) => Some(Subject::Block(graph.block_name(block).into_owned())),
            Target::Loop(id) => Some(Subject::Block(shown.loop_name(id))),
            Target::Group(group) => Some(Subject::Group(graph.text(group).into_owned())),
            Target::Removed(_) | Target::Nothing => None,
        }
    }
}

/// The outline of a figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Control,
    Data,
    Constant,
    Block,
    Fold,
}

pub struct Figure {
    pub target: Target,
    pub form: Form,
    pub tag: String,
    pub title: String,
    /// A block's instructions; a last one without a node says how many were left out.
    pub lines: Vec<(Option<NodeId>, String)>,
    pub paint: Paint,
    pub region: Option<u32>,
    /// How many hidden edges enter it and leave it.
    pub stubs: [u32; 2],
    pub is_selected: bool,
    pub is_hit: bool,
}

impl Figure {
    pub fn new(target: Target, form: Form, tag: String, title: &str, paint: Paint) -> Self {
        let title = label::cut(title, if form == Form::Constant { 22 } else { 38 }).into_owned();
        let (lines, stubs) = (Vec::new(), [0, 0]);
        Figure { target, form, tag, title, lines, paint, region: None, stubs, is_selected: false, is_hit: false }
    }

    pub fn tag_width(&self) -> f32 {
        if self.tag.is_empty() { 0.0 } else { self.tag.chars().count() as f32 * SMALL_LETTER + 5.0 }
    }

    /// Blocks and folds have their badge inside, where it can be read from afar.
    pub fn is_large(&self) -> bool {
        matches!(self.form, Form::Block | Form::Fold)
    }

    fn size(&self) -> (f32, f32) {
        let letters = |text: &str| text.chars().count() as f32;
        let title = self.tag_width() + letters(&self.title) * LETTER + if self.is_large() { 8.0 * LETTER } else { 0.0 };
        let width = self.lines.iter().map(|line| letters(&line.1) * 6.65).fold(title, f32::max) + 2.0 * PADDING;
        let height = match self.form {
            Form::Constant => 18.0,
            _ if self.lines.is_empty() => TITLE_HEIGHT + if self.is_large() { 6.0 } else { 0.0 },
            _ => TITLE_HEIGHT + self.lines.len() as f32 * LINE_HEIGHT + 8.0,
        };
        (width.max(22.0).ceil(), height)
    }
}

pub struct Arrow {
    pub from: u32,
    pub to: u32,
    pub kind: EdgeKind,
    pub is_back: bool,
    /// How much it wants to be straight, from 0 to 1.
    pub weight: f32,
    /// From 0 to 3, by how often control takes it.
    pub thickness: u8,
    pub ports: [Option<u16>; 2],
    pub label: String,
    /// `added` or `removed` in a diff.
    pub change: &'static str,
}

impl Arrow {
    pub fn new(from: u32, to: u32, kind: EdgeKind) -> Self {
        let weight = match kind {
            EdgeKind::Control => 1.0,
            EdgeKind::Value => 0.5,
            _ => 0.1,
        };
        let (ports, label) = ([None, None], String::new());
        Arrow { from, to, kind, is_back: false, weight, thickness: 1, ports, label, change: "" }
    }

    /// Makes it the way from a block to one of its successors.
    pub fn branch(mut self, shown: &Shown, block: BlockId, successor: usize) -> Self {
        let (all, (probability, basis)) = (shown.graph().successors(block), shown.probability(block, successor));
        let runs = shown.runs(block).0 * probability;
        self.is_back = shown.flow().is_back_edge(block, all[successor].to);
        self.thickness = [super::paint::COLD, 1.5, 100.0].into_iter().filter(|&bound| runs >= bound).count() as u8;
        if all.len() > 1 {
            let name = match &*shown.graph().text(all[successor].label) {
                "true" => "T".into(),
                "false" => "F".into(),
                other => label::cut(other, 8).into_owned(),
            };
            self.label = format!("{name} {}", marked(chance(probability), basis)).trim().to_owned();
            // The dump's own probability, so that an edit recolours the picture without moving it.
            self.weight = all[successor].probability.unwrap_or(0.5) as f32;
        }
        self
    }
}

pub struct Region {
    pub target: Target,
    pub label: String,
    pub fill: &'static str,
    pub parent: Option<u32>,
    pub is_irregular: bool,
}

#[derive(Default)]
pub struct Picture {
    pub figures: Vec<Figure>,
    pub arrows: Vec<Arrow>,
    pub regions: Vec<Region>,
    pub legend: Legend,
    /// The selected node, for marking its line in a block.
    pub selected: Option<NodeId>,
    pub is_overview: bool,
}

impl Picture {
    pub fn add(&mut self, figure: Figure) -> u32 {
        self.figures.push(figure);
        self.figures.len() as u32 - 1
    }

    /// Adds a region for each loop, at the place of its id.
    fn add_loops(&mut self, shown: &Shown, fill: impl Fn(BlockId) -> &'static str) {
        self.regions.extend(shown.flow().loops().iter_enumerated().map(|(id, found)| Region {
            target: Target::Loop(id),
            label: loop_title(shown, id),
            fill: fill(found.header),
            parent: found.parent.map(LoopId::raw),
            is_irregular: found.irreducible,
        }));
    }

    /// Joins each block to its successors, or leaves a stub where one of the two is hidden. `ends` gives the first
    /// and the last figure of a block that is in sight.
    fn join_blocks(&mut self, shown: &Shown, folds: &Folds, ends: impl Fn(BlockId) -> Option<[u32; 2]>) {
        for block in shown.graph().blocks().indices() {
            for (place, successor) in shown.graph().successors(block).iter().enumerate() {
                match (ends(block), ends(successor.to)) {
                    (Some([_, from]), Some([to, _])) if from != to || folds.loop_around(block).is_none() => {
                        self.arrows.push(Arrow::new(from, to, EdgeKind::Control).branch(shown, block, place));
                    }
                    (Some([_, from]), None) => self.figures[from as usize].stubs[1] += 1,
                    (None, Some([to, _])) => self.figures[to as usize].stubs[0] += 1,
                    _ => {}
                }
            }
        }
    }

    /// For each figure, the room that the layout leaves below it.
    pub fn aprons(&self) -> Vec<f32> {
        let mut aprons = vec![0.0; self.figures.len()];
        self.arrows
            .iter()
            .filter(|arrow| !arrow.label.is_empty())
            .for_each(|arrow| aprons[arrow.from as usize] = APRON);
        aprons
    }

    pub fn diagram(&self, aprons: &[f32]) -> Diagram {
        let boxes = self.figures.iter().zip(aprons).map(|(figure, apron)| {
            let (width, height) = figure.size();
            layout::Item { width, height: height + apron, group: figure.region, hint: None }
        });
        let edges = self.arrows.iter().map(|arrow| {
            let role = match arrow.kind {
                _ if arrow.is_back => Role::Back,
                EdgeKind::Control if arrow.change != "removed" => Role::Flow,
                _ => Role::Data,
            };
            let [from_port, to_port] = arrow.ports;
            layout::Edge { from: arrow.from, to: arrow.to, role, weight: arrow.weight, from_port, to_port }
        });
        let groups = self.regions.iter().map(|region| layout::Group { parent: region.parent });
        Diagram { boxes: boxes.collect(), edges: edges.collect(), groups: groups.collect() }
    }
}

/// Such as `loop 17 ×9.5`.
pub fn loop_title(shown: &Shown, id: LoopId) -> String {
    let runs = shown.loop_frequency(id);
    let kind = if shown.flow().loops()[id].irreducible { "irreducible" } else { "loop" };
    let times = if runs.saturated { "∞".to_owned() } else { marked(brief(runs.frequency), runs.basis) };
    format!("{kind} {} ×{times}", label::cut(&shown.loop_name(id), 24))
}

/// Such as `B17` or `for.body`.
pub fn block_title(graph: &Graph, block: BlockId) -> String {
    let prefix = if graph.blocks()[block].name.as_number().is_some() { "B" } else { "" };
    format!("{prefix}{}", graph.block_name(block))
}
