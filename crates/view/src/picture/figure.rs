//! The parts of a picture: figures, arrows and regions.

use irscope_ir::{BlockId, EdgeKind, NodeId};

use super::target::Target;
use crate::displayed::DisplayedGraph;
use crate::label::{self, chance, marked};
use crate::paint::{COLD, Paint};

/// The advance of the drawing's monospaced font, at 12 and at 10 pixels.
pub const LETTER: f32 = 7.25;
pub const SMALL_LETTER: f32 = 6.05;
pub const PADDING: f32 = 8.0;
pub const TITLE_HEIGHT: f32 = 24.0;
pub const LINE_HEIGHT: f32 = 15.0;
/// The advance of the font of a block's instructions.
const LINE_LETTER: f32 = 6.65;
/// From these frequencies on, an arrow is one step thicker.
const THICKNESS_BOUNDS: [f64; 3] = [COLD, 1.5, 100.0];

/// The outline of a figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Control,
    Data,
    Constant,
    Block,
    Fold,
}

/// A line of text in a block.
pub struct Line {
    pub node: Option<NodeId>,
    pub text: String,
}

/// How many hidden edges enter a figure and leave it.
#[derive(Clone, Copy, Default)]
pub struct Stubs {
    pub incoming: u32,
    pub outgoing: u32,
}

pub struct Figure {
    pub target: Target,
    pub form: Form,
    pub tag: String,
    pub title: String,
    /// A block's instructions; a last one without a node says how many were left out.
    pub lines: Vec<Line>,
    pub paint: Paint,
    pub region: Option<u32>,
    pub stubs: Stubs,
    pub is_selected: bool,
    pub is_hit: bool,
}

impl Figure {
    pub fn new(target: Target, form: Form, tag: String, title: &str, paint: Paint) -> Self {
        let title = label::cut(title, if form == Form::Constant { 22 } else { 38 }).into_owned();
        let (lines, stubs) = (Vec::new(), Stubs::default());
        Figure { target, form, tag, title, lines, paint, region: None, stubs, is_selected: false, is_hit: false }
    }

    pub fn tag_width(&self) -> f32 {
        if self.tag.is_empty() { 0.0 } else { self.tag.chars().count() as f32 * SMALL_LETTER + 5.0 }
    }

    /// Blocks and folds have their badge inside, where it can be read from afar.
    pub fn is_large(&self) -> bool {
        matches!(self.form, Form::Block | Form::Fold)
    }

    pub fn size(&self) -> (f32, f32) {
        let letters = |text: &str| text.chars().count() as f32;
        let title = self.tag_width() + letters(&self.title) * LETTER + if self.is_large() { 8.0 * LETTER } else { 0.0 };
        let width =
            self.lines.iter().map(|line| letters(&line.text) * LINE_LETTER).fold(title, f32::max) + 2.0 * PADDING;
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
    pub from_port: Option<u16>,
    pub to_port: Option<u16>,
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
        let (from_port, to_port, label) = (None, None, String::new());
        Arrow { from, to, kind, is_back: false, weight, thickness: 1, from_port, to_port, label, change: "" }
    }

    /// Makes it the way from a block to one of its successors.
    pub fn branch(mut self, shown: &DisplayedGraph, block: BlockId, successor: usize) -> Self {
        let (all, (probability, basis)) = (shown.graph().successors(block), shown.probability(block, successor));
        let runs = shown.frequency(block) * probability;
        self.is_back = shown.flow().is_back_edge(block, all[successor].to);
        self.thickness = THICKNESS_BOUNDS.into_iter().filter(|&bound| runs >= bound).count() as u8;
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
