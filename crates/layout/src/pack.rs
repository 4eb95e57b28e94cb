//! Finds the connected components, and packs their pictures into rows.

use petgraph::unionfind::UnionFind;

use super::groups::{Groups, ROOT};
use super::route::{Bounds, Drawing};
use super::table::Table;
use super::{Diagram, Layout, NONE, Point, Rect};

/// The space round the picture, and between components.
const MARGIN: f64 = 16.0;
const SPACING: f64 = 32.0;
/// The width that the picture aims for, as a multiple of its height.
const ASPECT: f64 = 1.6;

/// Boxes are in one component if edges or a group join them.
pub struct Components {
    pub count: usize,
    pub of_box: Table<u32>,
    of_group: Table<u32>,
}

impl Components {
    pub fn new(diagram: &Diagram, groups: &Groups) -> Self {
        let boxes = diagram.boxes.len() as u32;
        let mut sets = UnionFind::<u32>::new(diagram.boxes.len() + groups.parent.len());
        let members = groups.of_box.ids().map(|item| (item, groups.of_box[item]));
        let children = groups.proper().map(|group| (boxes + group, groups.parent[group]));
        let held = members.chain(children).filter(|&(_, group)| group != ROOT).map(|(id, group)| (id, boxes + group));
        for (a, b) in held.chain(diagram.edges.iter().map(|edge| (edge.from, edge.to))) {
            sets.union(a, b);
        }
        let labels = Table(sets.into_labeling());
        let mut number = Table::filled(NONE, labels.len());
        let mut count = 0;
        for item in 0..boxes {
            if number[labels[item]] == NONE {
                number[labels[item]] = count;
                count += 1;
            }
        }
        let numbered = |ids: std::ops::Range<u32>| ids.map(|id| number[labels[id]]).collect();
        Self { count: count as usize, of_box: numbered(0..boxes), of_group: numbered(boxes..labels.ids().end) }
    }
}

pub fn pack(drawing: &Drawing, components: &Components) -> Layout {
    let Drawing { diagram, groups, .. } = drawing;
    let heights = drawing.heights();
    let boxes = components.of_box.ids().map(|item| (components.of_box[item], drawing.box_bounds(&heights, item)));
    let regions =
        groups.proper().map(|group| Some((components.of_group[group], drawing.region_bounds(&heights, group)?)));
    let edges = diagram.edges.iter().map(|edge| components.of_box[edge.from]).zip(0..);

    let mut extents = Table::filled([f64::MAX, f64::MAX, f64::MIN, f64::MIN], components.count);
    let mut cover = |component: u32, [left, top, right, bottom]: Bounds| {
        let old = extents[component];
        extents[component] = [old[0].min(left), old[1].min(top), old[2].max(right), old[3].max(bottom)];
    };
    boxes.clone().chain(regions.clone().flatten()).for_each(|(component, bounds)| cover(component, bounds));
    edges.clone().for_each(|(component, edge)| drawing.trace(&heights, edge, |x, y| cover(component, [x, y, x, y])));

    let mut hints = Table::filled(f32::INFINITY, components.count);
    for (item, &component) in diagram.boxes.iter().zip(&components.of_box.0) {
        hints[component] = hints[component].min(item.hint.unwrap_or(f32::INFINITY));
    }
    let (shifts, [width, height]) = shelve(&extents, &hints);
    let point = |component: u32, x: f64, y: f64| Point {
        x: (x + shifts[component][0]) as f32,
        y: (y + shifts[component][1]) as f32,
    };
    let rect = |(component, [left, top, right, bottom]): (u32, Bounds)| {
        let Point { x, y } = point(component, left, top);
        Rect { x, y, width: (right - left) as f32, height: (bottom - top) as f32 }
    };
    let mut points = Vec::new();
    let routes = edges
        .map(|(component, edge)| {
            let start = points.len() as u32;
            drawing.trace(&heights, edge, |x, y| points.push(point(component, x, y)));
            [start, points.len() as u32]
        })
        .collect();
    let regions = regions.map(|region| region.map(rect)).collect();
    Layout { boxes: boxes.map(rect).collect(), regions, width: width as f32, height: height as f32, points, routes }
}

/// Fills rows with the tallest components first; short ones pile up beside a tall one. Returns how far each moves, and
/// the size of the whole.
fn shelve(extents: &Table<Bounds>, hints: &Table<f32>) -> (Table<[f64; 2]>, [f64; 2]) {
    let sizes: Table<[f64; 2]> =
        extents.0.iter().map(|e| [e[2] - e[0], e[3] - e[1]].map(|side| side.ceil() + SPACING)).collect();
    let area: f64 = sizes.0.iter().map(|[width, height]| width * height).sum();
    let tallest = sizes.0.iter().map(|size| size[1]).fold(0.0, f64::max);
    let limit = sizes.0.iter().map(|size| size[0]).fold((area * ASPECT).sqrt().max(tallest * ASPECT), f64::max);
    let mut order: Vec<u32> = sizes.ids().collect();
    order.sort_by(|&a, &b| sizes[b][1].total_cmp(&sizes[a][1]).then(hints[a].total_cmp(&hints[b])).then(a.cmp(&b)));

    let mut shifts = Table::filled([0.0; 2], sizes.len());
    let (mut row_top, mut row_bottom, mut widest) = (0.0, 0.0, SPACING);
    let (mut pile_left, mut pile_right, mut pile_bottom) = (0.0, 0.0, 0.0);
    for id in order {
        let [width, height] = sizes[id];
        if pile_bottom + height > row_bottom || pile_left + width > limit {
            if pile_right + width > limit {
                (row_top, pile_right) = (row_bottom, 0.0);
            }
            (pile_left, pile_bottom) = (pile_right, row_top);
        }
        shifts[id] = [MARGIN + pile_left - extents[id][0].floor(), MARGIN + pile_bottom - extents[id][1]];
        pile_right = f64::max(pile_right, pile_left + width);
        pile_bottom += height;
        row_bottom = f64::max(row_bottom, pile_bottom);
        widest = widest.max(pile_right);
    }
    (shifts, [widest, row_bottom.max(SPACING)].map(|side| side - SPACING + 2.0 * MARGIN))
}
