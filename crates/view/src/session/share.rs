//! The current view as a permalink or a bundle, and back.

use std::io;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::Session;
use crate::picture::Target;
use crate::scene::distance;
use irscope_analysis::words::figure;
use irscope_ir::NodeId;
use irscope_link::{self as link, Choice, Evidence, Opened, Request};
use irscope_report::document::{self, Align, Part};
use irscope_report::markdown::markdown;
use irscope_store::StepRef;

/// How the writer wants a link made.
#[derive(Clone, Debug, Default, Deserialize, Tsify)]
pub struct LinkOptions {
    /// The address of the page that the link opens.
    pub base: String,
    pub anonymous: bool,
    /// Where the whole dump is served, if the link is to point there instead of carrying a graph. That would
    /// disclose every name, so an anonymous link never does.
    pub hosted: Option<String>,
}

/// A link, with what its writer should know.
#[derive(Clone, Debug, Serialize, Tsify)]
pub struct LinkReport {
    pub url: String,
    pub markdown: String,
    pub is_part: bool,
    pub is_local: bool,
    pub discloses: Vec<String>,
    pub fits: Vec<(&'static str, bool)>,
}

impl From<Evidence> for Session {
    fn from(Evidence { mut dump, state, findings, part }: Evidence) -> Self {
        (dump.carried_findings, dump.partial) = (Some(findings), part.map(Arc::new));
        Session::with_state(dump, state)
    }
}

impl Session {
    fn other_place(&self) -> Option<StepRef> {
        Some(self.screen.current.as_ref()?.compared.as_ref()?.at)
    }

    /// The selection, then the nodes that are drawn, from the middle of the window outwards.
    fn wanted(&self) -> Vec<NodeId> {
        let Some(current) = &self.screen.current else { return Vec::new() };
        let mut boxes: Vec<_> = self.screen.scene.iter().flat_map(|scene| scene.boxes()).collect();
        boxes.sort_by(|a, b| distance(a.1, self.screen.viewport).total_cmp(&distance(b.1, self.screen.viewport)));
        let drawn = boxes.into_iter().flat_map(|(target, _)| match target {
            Target::Node(node) => vec![node],
            Target::Block(block) => current.shown.members(block).to_vec(),
            _ => Vec::new(),
        });
        current.node.into_iter().chain(drawn).collect()
    }

    /// A link to the last frame.
    pub fn link(&self, options: &LinkOptions) -> Result<LinkReport, link::Error> {
        let (dump, state, base) = (self.store(), &self.state, options.base.as_str());
        let link = match options.hosted.as_ref().filter(|_| !options.anonymous) {
            Some(url) => {
                let discloses = vec![format!("the address {url}"), "the unit, phase and selection by name".to_owned()];
                link::Link::new(link::hosted(base, url, dump, state), discloses)
            }
            None => {
                let (other, wanted, part) = (self.other_place(), &self.wanted(), self.store.partial.as_deref());
                let (findings, anonymous) = (&self.context().findings(), options.anonymous);
                link::make(&Request { dump, state, other, wanted, findings, part, base, anonymous })?
            }
        };
        // Taken from the link itself, so that it tells no more than the link does.
        let summary = match link::open(&link.url)? {
            Opened::Evidence(evidence) => Session::from(*evidence).document(),
            Opened::Hosted { .. } => self.document(),
        };
        let markdown = format!("[Open in irscope](<{}>)\n\n{}", link.url, markdown(&summary));
        let link::Link { url, is_part, discloses, fits, is_local } = link;
        Ok(LinkReport { url, markdown, is_part, is_local, discloses, fits })
    }

    /// The unit's findings, and its size at the current phase and where it changed most.
    fn document(&self) -> Vec<Part> {
        let (timeline, state) = (self.context().timeline(), &self.state);
        let findings = self.context().findings();
        let findings = findings.iter().filter(|finding| finding.at.unit == state.unit);
        let findings: Vec<String> = findings.map(|finding| finding.text.clone()).collect();
        let sizes = timeline.changes().map(|(step, snapshot)| (step, snapshot.summary.unique));
        let mut steps: Vec<_> =
            sizes.clone().zip(sizes.clone().skip(1)).map(|(a, b)| (a.1.abs_diff(b.1), b.0)).collect();
        steps.sort_by(|a, b| b.cmp(a));
        let ends = [sizes.clone().next(), sizes.clone().next_back()].into_iter().flatten().map(|end| end.0);
        let steps: std::collections::BTreeSet<_> =
            steps.iter().take(3).map(|step| step.1).chain(ends).chain([state.step]).collect();
        let rows = steps.into_iter().map(|step| {
            let (mark, step) = (if step == state.step { " (shown)" } else { "" }, &timeline.steps[step]);
            let counts = step.summary().map_or([0; 2], |summary| [summary.unique, summary.nonequivalent]);
            [format!("{}{mark}", step.heading.name)]
                .into_iter()
                .chain(counts.map(|count| figure(count.into())))
                .collect()
        });
        let columns = [("Phase", Align::Left), ("Unique", Align::Right), ("Distinct", Align::Right)];
        let mut parts = vec![Part::Heading(timeline.title().to_owned())];
        parts.extend((!state.note.is_empty()).then(|| Part::Paragraph(state.note.clone())));
        parts.extend((!findings.is_empty()).then_some(Part::List(findings)));
        parts.extend(document::table(&columns, rows, usize::MAX));
        parts
    }

    pub fn bundle(&self, choice: Choice) -> io::Result<Vec<u8>> {
        if self.store.partial.is_some() {
            return Err(io::Error::other(
                "Only a part of this graph is here, and a bundle of that would give wrong numbers.",
            ));
        }
        link::bundle(self.store(), &self.state, choice, self.other_place())
    }
}
