//! What passes do to a unit's profile and debug information.

use irscope_analysis::calls::ProfiledCalls;
use irscope_analysis::summary::Summary;
use irscope_analysis::words::{count_of, figure};
use irscope_ir::PassKind;

use super::candidate::{Candidate, Point, UnitHistory};
use super::inlining::short_name;
use crate::finding::FindingKind;

/// Runs that differ by less than this factor, or are fewer than this in both graphs, have misled nobody.
const LEAST_SHIFT: f64 = 1.5;
const LEAST_RUNS: f64 = 0.5;
/// Debug records are a finding from this many, and this many for each instruction.
const LEAST_RECORDS: u32 = 1000;
const LEAST_RECORDS_PER_NODE: u32 = 20;

fn shift(before: &ProfiledCalls, after: &ProfiledCalls) -> f64 {
    f64::max(before.runs / after.runs, after.runs / before.runs)
}

/// The callee whose runs moved most between two graphs, of those whose calls were only kept or copied.
fn worst_shift<'a>(before: Point<'a>, after: Point<'a>) -> Option<(&'a ProfiledCalls, &'a ProfiledCalls)> {
    let is_comparable = |(was, is): &(&ProfiledCalls, &ProfiledCalls)| {
        is.sites >= was.sites
            && is.depth == was.depth
            && is.runs.max(was.runs) >= LEAST_RUNS
            && is.runs.min(was.runs) > 0.0
    };
    // Inlining brings calls that were not there.
    let may_add_calls = after.step.attribution.kind == PassKind::Inlining || !after.summary.removed_calls.is_empty();
    let pairs = before.summary.outliers.profiled_calls.iter().filter(|_| !may_add_calls).filter_map(|was| {
        Some((was, after.summary.outliers.profiled_calls.iter().find(|is| is.callee == was.callee)?))
    });
    pairs.filter(is_comparable).max_by(|(a, b), (c, d)| shift(a, b).total_cmp(&shift(c, d)))
}

/// A pass changed how often the same calls are said to run, and the next did not take that back.
pub fn lost_profile(history: &UnitHistory) -> Option<Candidate> {
    let shifts = history.points.windows(2).enumerate().filter_map(|(nth, pair)| {
        let (was, is) = worst_shift(pair[0], pair[1]).filter(|(was, is)| shift(was, is) >= LEAST_SHIFT)?;
        let next = history.points.get(nth + 2).map_or(&[][..], |next| &next.summary.outliers.profiled_calls);
        let is_mended = next.iter().any(|later| later.callee == was.callee && shift(was, later) < LEAST_SHIFT);
        (!is_mended).then_some((nth + 1, was, is))
    });
    let (nth, was, is) = shifts.max_by(|(_, a, b), (_, c, d)| shift(a, b).total_cmp(&shift(c, d)))?;
    let text = format!(
        "By the branch probabilities, the calls of {} in {} {} from {} to {} runs a call{}, though none was removed.",
        short_name(&was.callee),
        history.title,
        if is.runs < was.runs { "fall" } else { "rise" },
        figure(was.runs),
        figure(is.runs),
        history.after(nth),
    );
    let score = (1.5 + 0.5 * shift(was, is).log2()).min(3.0);
    let mut candidate =
        history.candidate(FindingKind::LostProfile, history.points[nth], Some(&is.hottest), score, text);
    candidate.finding.since = Some(history.points[nth - 1].id);
    Some(candidate)
}

/// Far more debug records than instructions, which every later pass must walk past.
pub fn debug_blowup(history: &UnitHistory) -> Option<Candidate> {
    let is_blown_up = |summary: &Summary| {
        let records = summary.outliers.debug_records;
        let instructions = summary.unique.checked_sub(records).unwrap_or(summary.unique);
        records >= LEAST_RECORDS && records / LEAST_RECORDS_PER_NODE >= instructions
    };
    let last = history.points.iter().rposition(|point| is_blown_up(point.summary))?;
    let (nth, summary) = (history.onset(last, is_blown_up), history.points[last].summary);
    let text = format!(
        "{} comes to {} debug records on {}; they outnumber its code{}.",
        history.title,
        figure(summary.outliers.debug_records.into()),
        count_of(summary.unique as usize, "instruction"),
        if nth == 0 { " from the start".to_owned() } else { history.after(nth) },
    );
    let score = 0.5 * f64::from(summary.outliers.debug_records).log10();
    Some(history.candidate(FindingKind::DebugBlowup, history.points[nth], None, score, text))
}
