//! The timeline, the heatmap and the icicle. They know numbers and labels, not where those come from.

use std::collections::BTreeMap;

use super::markup::{Escaped, interactive, put};
use crate::label::cut;
use irscope_state::Action;

fn open(class: &str, width: &str, height: f32, label: &str) -> String {
    let size = format!(r#"width="{width}" height="{height}""#);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" class="drawing {class}" {size} role="img" aria-label="{label}">"#
    )
}

/// One column of the timeline. Heights run from 0 to 1.
pub struct Bar {
    pub stack: Vec<(&'static str, f32)>,
    pub is_dim: bool,

    pub has_hits: bool,
    pub flags: String,
    pub tip: String,
    pub action: Action,
}

/// A line over the timeline, with a height for each column that has one.
pub struct Curve {
    pub class: &'static str,
    pub heights: Vec<Option<f32>>,
}

const TOP: f32 = 13.0;
const HEIGHT: f32 = 46.0;
const TIMELINE: f32 = TOP + HEIGHT + 5.0;

/// A few phases keep to bars of a sensible width.
fn columns(bars: usize) -> f32 {
    bars.max(24) as f32
}

/// The marks of the current bar and of a diff's other one. They lie apart, so that stepping leaves the bars alone.
pub fn cursors(bars: usize, current: usize, base: Option<usize>) -> String {
    let (mut out, width) = (open("cursors", "100%", TIMELINE, "The current phase"), 100.0 / columns(bars));
    for (class, bar) in base.map(|base| ("base", base)).into_iter().chain([("current", current)]) {
        put!(
            out,
            r#"<rect class="{class}" x="{}%" y="1" width="{width}%" height="{}"/>"#,
            bar as f32 * width,
            TIMELINE - 2.0
        );
    }
    out + "</svg>"
}

pub fn timeline(bars: &[Bar], curves: &[Curve]) -> String {
    let columns = columns(bars.len());
    let mut out = open("timeline", "100%", TIMELINE, "Nodes in each phase");
    put!(out, r#"<svg viewBox="0 0 {columns} {TIMELINE}" preserveAspectRatio="none">"#);
    let (gap, width) = if bars.len() > 150 { (0.0, 1.0) } else { (0.06, 0.88) };
    let mut parts: BTreeMap<_, String> = BTreeMap::new();
    for (x, bar) in bars.iter().enumerate() {
        put!(
            out,
            r#"<rect class="slot" x="{x}" width="1" height="{TIMELINE}" {}/>"#,
            interactive(&bar.tip, &bar.action)
        );
        let (x, mut y, dim) = (x as f32 + gap, TOP + HEIGHT, if bar.is_dim { " dim" } else { "" });
        for &(fill, height) in bar.stack.iter().filter(|part| part.1 > 0.0) {
            put!(*parts.entry((fill, dim)).or_default(), "M{x} {y:.1}h{width}v-{:.1}h-{width}z", height * HEIGHT);
            y -= height * HEIGHT;
        }
        if bar.has_hits {
            put!(*parts.entry(("hits", "")).or_default(), "M{x} {TIMELINE}h{width}v-3h-{width}z");
        }
    }
    parts.iter().for_each(|((fill, dim), path)| put!(out, r#"<path class="{fill}{dim}" d="{path}"/>"#));
    for Curve { class, heights } in curves {
        let levels = heights.iter().enumerate().filter_map(|(x, height)| Some((x, TOP + HEIGHT * (1.0 - (*height)?))));
        let points: String = levels.map(|(x, y)| format!("{x},{y:.1} {},{y:.1} ", x + 1)).collect();
        put!(out, r#"<polyline class="curve {class}" points="{points}"/>"#);
    }
    put!(out, "</svg>");
    // Flags of neighbouring phases give way to each other. A letter takes less than this share of the width.
    const LETTER: f32 = 0.0062;
    let mut free = 0.0;
    for (x, bar) in bars.iter().enumerate().filter(|(_, bar)| !bar.flags.is_empty()) {
        let length = (bar.flags.len() + 1) as f32 * LETTER;
        let start = (x as f32 / columns).min(1.0 - length).max(free);
        free = start + length;
        put!(out, r#"<text class="flag" x="{:.2}%" y="9">{}</text>"#, start * 100.0, bar.flags);
    }
    out + "</svg>"
}

/// One cell of a heatmap, or one span of an icicle.
pub struct Tile {
    pub fill: &'static str,
    pub text: String,
    pub tip: String,
    pub action: Action,
}

/// `cells` gives the tile of a row and a column, if it is not empty.
pub fn heatmap(
    rows: &[&str],
    columns: &[&str],
    current: Option<usize>,
    room: f32,
    cells: impl Fn(usize, usize) -> Option<Tile>,
) -> String {
    const ROW: f32 = 18.0;
    const HEAD: f32 = 112.0;
    let left = rows.iter().map(|row| row.chars().count().min(28)).max().unwrap_or(0) as f32 * 6.7 + 12.0;
    let column = ((room - left - 130.0) / columns.len() as f32).clamp(6.0, 56.0).floor();
    let (width, height) = (left + column * columns.len() as f32 + 100.0, HEAD + ROW * rows.len() as f32 + 2.0);
    let mut out = open("heatmap", &width.to_string(), height, "Heatmap of class by phase");
    let x_of = |index: usize| left + column * index as f32;
    for (index, name) in columns.iter().enumerate().step_by((13.0 / column).ceil() as usize) {
        let (x, y) = (x_of(index) + column / 2.0, HEAD - 6.0);
        put!(
            out,
            r#"<text class="axis" transform="translate({x} {y}) rotate(-45)">{}</text>"#,
            Escaped(&cut(name, 22))
        );
    }
    for (row, name) in rows.iter().enumerate() {
        let y = HEAD + ROW * row as f32;
        put!(
            out,
            r#"<text class="axis" x="{}" y="{}" text-anchor="end">{}</text>"#,
            left - 6.0,
            y + 13.0,
            Escaped(&cut(name, 28))
        );
        for (index, tile) in (0..columns.len()).filter_map(|index| Some((index, cells(row, index)?))) {
            let (x, attributes) = (x_of(index), interactive(&tile.tip, &tile.action));
            put!(
                out,
                r#"<g class="tile {}" {attributes}><rect x="{x}" y="{y}" width="{column}" height="{ROW}"/>"#,
                tile.fill
            );
            if tile.text.chars().count() as f32 * 6.1 + 3.0 <= column {
                put!(
                    out,
                    r#"<text x="{}" y="{}" text-anchor="middle">{}</text>"#,
                    x + column / 2.0,
                    y + 13.0,
                    Escaped(&tile.text)
                );
            }
            put!(out, "</g>");
        }
    }
    if let Some(index) = current {
        put!(
            out,
            r#"<rect class="cursor" x="{}" y="{HEAD}" width="{column}" height="{}"/>"#,
            x_of(index),
            height - HEAD - 2.0
        );
    }
    out + "</svg>"
}

/// A tile's place in an icicle: its row, and its start and length as shares of the width.
pub struct Span {
    pub depth: usize,
    pub start: f32,
    pub length: f32,
    pub is_selected: bool,
    pub tile: Tile,
}

pub fn icicle(spans: &[Span]) -> String {
    let rows = spans.iter().map(|span| span.depth + 1).max().unwrap_or(1) as f32;
    let row = (100.0 / rows).min(20.0);
    let mut out = open("icicle", "100%", rows * row, "The loop nest");
    for Span { depth, start, length, is_selected, tile } in spans {
        let (x, y, width) = (start * 100.0, *depth as f32 * row, length * 100.0);
        let (mark, attributes) = (if *is_selected { " selected" } else { "" }, interactive(&tile.tip, &tile.action));
        put!(
            out,
            r#"<svg class="tile {}{mark}" x="{x:.2}%" y="{y}" width="{width:.2}%" height="{row}" {attributes}>"#,
            tile.fill
        );
        put!(out, r#"<rect width="100%" height="100%" rx="3"/>"#);
        if row >= 14.0 {
            put!(out, r#"<text x="6" y="{}">{}</text>"#, row / 2.0 + 4.0, Escaped(&tile.text));
        }
        put!(out, "</svg>");
    }
    out + "</svg>"
}
