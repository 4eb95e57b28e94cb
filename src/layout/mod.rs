//! Layered layout of boxes and edges. Nothing here knows a compiler.

mod diagram;

pub use diagram::{Diagram, Edge, Group, Item, Layout, Point, Rect, Role};

/// Stacks the boxes in one column, in the order given, with the edges in a lane on the right. Draws no regions yet.
pub fn lay_out(diagram: &Diagram) -> Layout {
    let lane = diagram.boxes.iter().map(|item| item.width).fold(0.0, f32::max) + 20.0;
    let mut layout =
        Layout { regions: vec![None; diagram.groups.len()], width: lane, height: 20.0, ..Layout::default() };
    for item in &diagram.boxes {
        layout.boxes.push(Rect { x: 0.0, y: layout.height, width: item.width, height: item.height });
        layout.height += item.height + 30.0;
    }
    for edge in &diagram.edges {
        let (from, to) = (layout.boxes[edge.from as usize], layout.boxes[edge.to as usize]);
        let (x0, y0, x1, y1) = (from.width / 2.0, from.y + from.height, to.width / 2.0, to.y);
        let start = layout.points.len() as u32;
        let route = [(x0, y0), (x0, y0 + 10.0), (lane, y0 + 10.0), (lane, y1 - 10.0), (x1, y1 - 10.0), (x1, y1)];
        layout.points.extend(route.map(|(x, y)| Point { x, y }));
        layout.routes.push([start, layout.points.len() as u32]);
    }
    layout
}
