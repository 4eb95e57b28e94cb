//! The findings that go with a link.

use std::sync::Arc;

use super::Request;
use super::excerpt::Span;
use super::names::{Kind, Names};
use irscope_analysis::outliers::Outliers;
use irscope_ir::Stored;
use irscope_store::findings::{Finding, findings_where};
use irscope_store::{Snapshot, StepRef, Timeline, UnitId};

/// Begins the sentence in which a finding tells of other units.
const OF_OTHERS: &str = " Likewise in ";

/// The shown unit's findings, for the link's timeline at `unit`, which has the steps of `span`.
pub fn carry(request: &Request, span: &Span, unit: UnitId, names: &mut Names) -> Vec<Finding> {
    let own: Vec<_> = request.findings.iter().filter(|finding| finding.at.unit == span.timeline).collect();
    let told: Vec<Finding> = if request.anonymous && !own.is_empty() {
        retell(&own, &request.dump.units[span.timeline], names)
    } else {
        own.into_iter().map(|finding| trim(finding.clone(), names)).collect()
    };
    let place = |finding: Finding| {
        let since = finding.since.and_then(|since| span.place(since));
        Some(Finding { at: StepRef { unit, step: span.place(finding.at.step)? }, since, ..finding })
    };
    told.into_iter().filter_map(place).collect()
}

fn trim(mut finding: Finding, names: &mut Names) -> Finding {
    finding.text.truncate(finding.text.rfind(OF_OTHERS).unwrap_or(finding.text.len()));
    names.rename(Kind::Prose, &mut finding.text);
    finding.subject.iter_mut().for_each(|subject| names.rename(Kind::Name, subject));
    finding
}

/// Finds the same things again in a timeline without names. In a finished sentence, a name cannot be told from a word.
fn retell(findings: &[&Finding], timeline: &Timeline, names: &mut Names) -> Vec<Finding> {
    // A timeline that came from a link may lack the class counts that a sentence quotes.
    if timeline.changes().any(|(_, at)| at.summary.classes.is_empty() && at.summary.unique > 0) {
        return Vec::new();
    }
    let mut steps = timeline.steps.clone();
    for step in &mut steps {
        names.step(step);
        step.snapshot = step.snapshot.as_ref().filter(|_| step.changed).map(|snapshot| {
            let mut summary = snapshot.summary.clone();
            rename_outliers(&mut summary.outliers, names);
            Arc::new(Snapshot::new(summary, Stored::Absent))
        });
    }
    let disguised = Timeline { unit: names.unit(&timeline.unit), steps, ..Timeline::default() };
    let again = |old: &&Finding| {
        findings_where([(old.at.unit, &disguised)].into_iter(), &|new| (new.kind, new.at) == (old.kind, old.at)).pop()
    };
    findings.iter().filter_map(again).collect()
}

fn rename_outliers(outliers: &mut Outliers, names: &mut Names) {
    let Outliers { redundant: _, redundant_weight: _, most_redundant, most_visited, hottest, saturated, stale, .. } =
        outliers;
    let nodes = [most_redundant, most_visited].into_iter().flatten().map(|sign| &mut sign.name);
    let headers = [hottest, saturated, stale].into_iter().flatten().map(|sign| &mut sign.header);
    nodes.chain(headers).for_each(|name| names.rename(Kind::Name, name));
}
