//! A link with a few lines on what it shows, ready for an issue.

use std::collections::BTreeSet;

use irscope_analysis::words::figure;
use irscope_link::Link;
use irscope_report::document::{self, Align, Element};
use irscope_store::{StepId, Timeline};

use crate::context::Context;
use crate::pages::sidebar::difference;

/// How many of the steps that changed the unit's size most are listed.
const LARGEST_CHANGES: usize = 3;
const MOST_WARNINGS: usize = 3;

const HOW_TO_OPEN: &str = "This link points to its writer's machine. To open it, copy its address and run \
    `npx irscope-web LINK`, or paste it into any irscope page.\n\n";

pub fn markdown(context: Context, link: &Link) -> String {
    let summary = irscope_report::markdown::markdown(&summary(context));
    format!("[Open in irscope](<{}>)\n\n{}{summary}", link.url, if link.is_local { HOW_TO_OPEN } else { "" })
}

fn summary(context: Context) -> Vec<Element> {
    let (timeline, state) = (context.timeline(), context.state);
    let (comparison, findings) = (context.comparison(), context.findings());
    let pair = comparison.iter().flat_map(|it| &it.units).find(|pair| [pair.old, pair.new].contains(&state.unit));
    let findings = findings.iter().filter(|finding| finding.at.unit == state.unit);
    let findings: Vec<String> = findings.map(|finding| finding.text.clone()).collect();
    let warnings = context.store.omissions().into_iter().take(MOST_WARNINGS);
    let rows = notable_steps(timeline, state.step).into_iter().map(|id| {
        let (mark, step) = (if id == state.step { " (shown)" } else { "" }, &timeline.steps[id]);
        let counts = step.summary().map_or([0; 2], |summary| [summary.unique, summary.nonequivalent]);
        [format!("{}{mark}", step.heading.name)].into_iter().chain(counts.map(|count| figure(count.into()))).collect()
    });
    let columns = [("Phase", Align::Left), ("Unique", Align::Right), ("Distinct", Align::Right)];
    let mut parts = vec![Element::Heading(timeline.title().to_owned())];
    parts.extend((!state.note.is_empty()).then(|| Element::Paragraph(state.note.clone())));
    parts.extend(warnings.map(|warning| Element::Paragraph(format!("Warning: {warning}"))));
    parts.extend(pair.map(|pair| Element::Paragraph(format!("Of two runs: {}", difference(context.store, pair)))));
    parts.extend((!findings.is_empty()).then_some(Element::List(findings)));
    parts.extend(document::table(&columns, rows, usize::MAX));
    parts
}

/// The first and last graph, the shown step, and those at which the size changed most.
fn notable_steps(timeline: &Timeline, shown: StepId) -> BTreeSet<StepId> {
    let sizes = timeline.changes().map(|(step, snapshot)| (step, snapshot.summary.unique));
    let changes = sizes.clone().zip(sizes.clone().skip(1)).map(|((_, was), (step, is))| (was.abs_diff(is), step));
    let largest = BTreeSet::from_iter(changes).into_iter().rev().take(LARGEST_CHANGES).map(|(_, step)| step);
    let ends = [sizes.clone().next(), sizes.clone().next_back()].into_iter().flatten().map(|(step, _)| step);
    largest.chain(ends).chain([shown]).collect()
}
