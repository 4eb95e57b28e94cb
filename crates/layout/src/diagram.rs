//! What a layout is asked for, and what it answers.

use serde::{Deserialize, Serialize};

/// Boxes to place and edges to route. It may have cycles, self-loops and parallel edges.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Diagram {
    pub boxes: Vec<Item>,
    pub edges: Vec<Edge>,
    pub groups: Vec<Group>,
}

/// One box.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct Item {
    pub width: f32,
    pub height: f32,
    /// The innermost group that holds it.
    pub group: Option<u32>,
    /// The x of its middle in the previous picture. That left-to-right order is kept where it costs little.
    pub hint: Option<f32>,
}

/// Boxes that stay together, such as a loop or a module. Parents come before their children.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub struct Group {
    pub parent: Option<u32>,
}

/// An arrow between two of [`Diagram::boxes`].
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub role: Role,
    /// How much it wants to be straight, from 0 to 1: a branch's probability, say.
    pub weight: f32,
    /// Numbered ports keep their left-to-right order on the box. The layout chooses the others.
    pub from_port: Option<u16>,
    pub to_port: Option<u16>,
}

/// What an edge means for the shape of the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Role {
    /// Control: the spine.
    Flow,
    Data,
    /// Known to close a cycle: it points up.
    Back,
}

/// Where everything goes. The origin is at the top left, and y grows downwards.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub boxes: Vec<Rect>,
    /// One for each group, `None` if it is empty, with room at the top for a label.
    pub regions: Vec<Option<Rect>>,
    pub width: f32,
    pub height: f32,
    pub(super) points: Vec<Point>,
    /// For each edge, the start and the end of its run of `points`.
    pub(super) routes: Vec<[u32; 2]>,
}

impl Layout {
    /// An orthogonal polyline from the bottom side of the edge's source to the top side of its target.
    pub fn route(&self, edge: usize) -> &[Point] {
        let [start, end] = self.routes[edge];
        &self.points[start as usize..end as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Point {
    pub x: f32,
    pub y: f32,
}
