//! Layered layout of boxes and edges. Nothing here knows a compiler.
//!
//! The unit of work is the *column*: a chain of boxes that runs straight down, or a lane that carries long edges. A
//! column costs the same however many layers it spans, and two columns never cross, so one left-to-right order of all
//! columns describes the whole picture.

mod columns;
mod components;
mod cycles;
mod diagram;
mod groups;
mod order;
mod pack;
mod place;
mod ports;
mod rank;
mod route;
mod table;
mod tracks;
mod wiring;

pub use diagram::{Diagram, Edge, Group, Item, Layout, Point, Rect, Role};

/// Places the boxes and routes the edges. The same diagram always gives the same layout.
///
/// # Panics
/// If an edge names a box, or a box a group, that the diagram lacks.
pub fn lay_out(diagram: &Diagram) -> Layout {
    let graph = cycles::Graph::new(diagram);
    let groups = groups::Groups::new(diagram);
    let components = components::Components::new(diagram, &groups);
    let ranks = rank::rank(&graph, &groups, &components);
    let mut columns = columns::chain(&graph, &groups, &ranks);
    let wiring = wiring::wire(diagram, &groups, &ranks, &mut columns);
    let order = order::order(&groups, &ranks, &wiring, &mut columns);
    let offsets = ports::spread(diagram, &wiring, &order);
    let xs = place::place(diagram, &ranks, &columns, &wiring, &offsets, &order);
    let drawing =
        route::Drawing { diagram, groups: &groups, ranks: &ranks, columns: &columns, wiring: &wiring, offsets, xs };
    pack::pack(&drawing, &components)
}
