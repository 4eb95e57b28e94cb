//! The sidebar: findings and units.

use super::runs;
use crate::Action;
use crate::context::Context;
use crate::table::{Cell, Row, Table};
use crate::widget::{Offer, Widget};
use irscope_analysis::words::count_of;
use irscope_state::{Against, Colour, Lens, Subject, TableId, View};
use irscope_store::findings::{Finding, FindingKind};
use irscope_store::timeline::{Step, Timeline};

const MOST_DIFFERENCES: usize = 5;
const PEAK_COLUMN: usize = 1;

pub fn sidebar(context: Context, findings: &[Finding], is_loading: bool) -> Vec<Widget> {
    let mut widgets = differences(context);
    let offers = findings
        .iter()
        .enumerate()
        .map(|(place, finding)| Offer::new(kind_name(finding.kind), Action::Finding(place)).detail(&finding.text));
    widgets.push(Widget::heading("Findings"));
    widgets.push(match findings {
        [] if is_loading => Widget::note("Reading…"),
        [] => Widget::note("Nothing stands out."),
        _ => Widget::Findings(offers.collect()),
    });
    let current = Some(Action::Unit(context.state.unit));
    let units = context.kept_table(TableId::Units, current.clone());
    widgets.push(units.unwrap_or_else(|| context.table(units_table(context), current)));
    widgets
}

fn differences(context: Context) -> Vec<Widget> {
    let Some((runs, second_run)) = context.runs.zip(context.state.second_run) else { return Vec::new() };
    let mut pairs: Vec<_> = runs.units.iter().filter(|pair| !pair.is_same()).collect();
    pairs.sort_by_key(|pair| std::cmp::Reverse(pair.outcome.nodes[0].abs_diff(pair.outcome.nodes[1])));
    let offers = pairs.iter().take(MOST_DIFFERENCES).map(|pair| {
        let (title, [old, new]) = (context.dump.timelines[second_run + pair.new].title(), pair.outcome.nodes);
        let text = match runs::culprit(context, pair, second_run) {
            Some(pass) => format!("{title} first differs after {pass}, and ends with {new} nodes where it had {old}."),
            None => format!("{title} differs only in the frequencies of its loops."),
        };
        Offer::new("Difference", runs::first_difference(pair, second_run)).detail(text)
    });
    let summary = match runs.is_empty() {
        true => "The two runs have no differences.".to_owned(),
        false => format!(
            "{} of {} changed; {} came, {} went.",
            pairs.len(),
            count_of(runs.units.len(), "unit"),
            runs.added.len(),
            runs.removed.len()
        ),
    };
    let buttons =
        vec![Offer::new("All changes", Action::View(View::Phases)), Offer::new("One dump", Action::SecondRun(None))];
    vec![
        Widget::heading("Two runs"),
        Widget::Note(summary),
        Widget::Findings(offers.collect()),
        Widget::Buttons(buttons),
    ]
}

fn units_table(context: Context) -> Table {
    let rows = context.dump.timelines.iter().enumerate().map(|(unit, timeline)| {
        let peak = timeline.changes().map(|change| change.1.summary.unique).max().unwrap_or(0);
        unit_row(context, unit, peak.into())
    });
    Table::new(TableId::Units, "Units", &["Unit", "Peak"], rows.collect()).bars(PEAK_COLUMN)
}

fn unit_row(context: Context, unit: usize, peak: f64) -> Row {
    let timeline = &context.dump.timelines[unit];
    let run = context.state.second_run.map_or("", |first| if unit < first { "old: " } else { "new: " });
    let cells = vec![Cell::text(format!("{run}{}", timeline.title())), Cell::number(peak)];
    Row::new(cells, Action::Unit(unit)).dim(timeline.unit.is_auxiliary)
}

/// Brings the list of units, if one is kept, up to a unit that is new or has a new last graph.
pub fn update_unit(context: Context, unit: usize) {
    let mut tables = context.tables.borrow_mut();
    let Some(table) = tables.get_mut(&TableId::Units) else { return };
    let size = context.dump.timelines[unit].steps.last().and_then(Step::summary).map_or(0, |summary| summary.unique);
    let peak = table.row(unit).map_or(0.0, |row| row.value(PEAK_COLUMN)).max(size.into());
    table.put(unit, unit_row(context, unit, peak));
}

fn kind_name(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::Growth => "Growth",
        FindingKind::Duplicates => "Duplicates",
        FindingKind::LostSharing => "Lost sharing",
        FindingKind::TreeBlowup => "Tree blow-up",
        FindingKind::HotLoop => "Hot loop",
        FindingKind::Saturated => "Saturated loop",
        FindingKind::StaleFrequency => "Stale frequency",
    }
}

/// Goes to the view that proves a finding.
pub fn evidence(finding: &Finding, timeline: &Timeline) -> Action {
    let subject = finding.subject.clone();
    let node = |colour, lens: fn(String) -> Lens| {
        let focus = Action::Focus(subject.clone().map(lens).into_iter().collect());
        vec![
            Action::View(View::Graph),
            Action::Colour(colour),
            Action::Select(subject.clone().map(Subject::Node)),
            focus,
        ]
    };
    let mut actions = vec![Action::Unit(finding.timeline), Action::Step(finding.step), Action::Against(None)];
    actions.extend(match finding.kind {
        FindingKind::Growth => {
            // Where it comes to the same, the previous phase is better, since that follows the user's next steps.
            let spans_more = |&since: &usize| timeline.changes().any(|(step, _)| since < step && step < finding.step);
            let is_apart = |since: &usize| spans_more(since) || !timeline.steps[finding.step].changed;
            let against =
                Action::Against(Some(finding.since.filter(is_apart).map_or(Against::Previous, Against::Step)));
            vec![Action::Select(None), against, Action::show(Lens::Changes)]
        }
        FindingKind::Duplicates | FindingKind::LostSharing => node(Colour::Sharing, Lens::Equal),
        FindingKind::TreeBlowup => node(Colour::Visits, Lens::Blowup),
        FindingKind::HotLoop | FindingKind::Saturated | FindingKind::StaleFrequency => {
            vec![
                Action::View(View::Loops),
                Action::Select(subject.clone().map(Subject::Block)),
                Action::Focus(Vec::new()),
            ]
        }
    });
    Action::All(actions)
}
