//! The current view as a file.

use serde::Deserialize;
use tsify::Tsify;

use super::Session;
use crate::dot::Digraph;
use crate::picture::Picture;
use crate::table::TableHead;
use crate::{Widget, pages, svg};
use irscope_graph_json::Writer;
use irscope_ir::{EdgeKind, Phase};
use irscope_state::TableId;

/// What to export.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum Export {
    Svg,
    Dot,
    GraphJson,
    Csv(TableId),
}

impl Session {
    /// The last frame in another form, if it has such a thing.
    pub fn export(&self, export: Export, anonymous: bool) -> Option<String> {
        if !anonymous || !self.has_graph() {
            return self.export_as_shown(export);
        }
        let mut twin = self.anonymous_twin();
        twin.frame(self.screen.viewport);
        // A filter may be any part of a name, so the twin has none.
        for (id, table) in &mut twin.screen.tables {
            *table = self.screen.tables.get(id).map_or_else(|| table.clone(), |shown| table.with_rows_of(shown));
        }
        twin.export_as_shown(export)
    }

    /// Whether the last frame has such a thing.
    pub fn can_export(&self, export: Export) -> bool {
        match export {
            Export::Svg => self.screen.scene.is_some() || self.chart().is_some(),
            Export::Dot => self.screen.scene.is_some(),
            Export::GraphJson => self.screen.current.is_some() && self.store.partial.is_none(),
            Export::Csv(table) => self.screen.tables.contains_key(&table),
        }
    }

    fn export_as_shown(&self, export: Export) -> Option<String> {
        match export {
            Export::Svg => self.screen.scene.as_ref().map(svg::standalone).or_else(|| self.chart()),
            Export::Dot => self.screen.scene.as_ref().map(|scene| dot(&scene.picture)),
            Export::Csv(table) => self.screen.tables.get(&table).map(TableHead::csv),
            Export::GraphJson if !self.can_export(export) => None,
            Export::GraphJson => {
                let (timeline, graph) =
                    (self.context().timeline(), Some(self.screen.current.as_ref()?.shown.analyses.graph.clone()));
                let step = self.context().step();
                let phase = Phase { heading: (*step.heading).clone(), attribution: (*step.attribution).clone(), graph };
                let mut writer = Writer::new(Vec::new(), None).ok()?;
                writer.phase(&timeline.unit, timeline.fate, &phase, &[], &timeline.sources).ok()?;
                String::from_utf8(writer.finish().ok()?).ok()
            }
        }
    }

    /// The chart of a view that has no picture.
    fn chart(&self) -> Option<String> {
        self.has_graph().then_some(())?;
        let sheet = pages::page(self.context(), self.screen.current.as_ref()).sheet;
        sheet.iter().find_map(|widget| if let Widget::Chart(chart) = widget { Some(svg::styled(chart)) } else { None })
    }
}

fn dot(picture: &Picture) -> String {
    let mut dot = Digraph::new();
    for (place, figure) in picture.figures.iter().enumerate() {
        let words = [&figure.tag, &figure.title, &figure.paint.badge].into_iter().filter(|word| !word.is_empty());
        let title = words.map(String::as_str).collect::<Vec<_>>().join(" ");
        let lines: Vec<&str> =
            [title.as_str()].into_iter().chain(figure.lines.iter().map(|line| line.text.as_str())).collect();
        dot.node(&place.to_string(), &lines.join("\n"));
    }
    for arrow in &picture.arrows {
        let is_dashed = !matches!(arrow.kind, EdgeKind::Value | EdgeKind::Control);
        dot.edge(&arrow.from.to_string(), &arrow.to.to_string(), &arrow.label, is_dashed);
    }
    dot.finish()
}
