//! Loops that are hot, that never end, or whose recorded frequency is out of date.

use super::{Candidate, FindingKind, History, Story};
use irscope_analysis::dynamics::Basis;
use irscope_analysis::signs::{LoopSign, Signs};
use irscope_analysis::words::{figure, percent};

type Pick = fn(&Signs) -> Option<&LoopSign>;

/// The loop that `pick` gives in the graph at `end`, as it was when it first looked much the same.
fn trace<'a>(
    history: &History<'a>,
    end: usize,
    pick: Pick,
    measure: fn(&LoopSign) -> f64,
) -> Option<(usize, &'a LoopSign)> {
    let amount = measure(pick(&history.points[end].summary.signs)?);
    let is_alike = |sign: &LoopSign| (0.8..1.25).contains(&(measure(sign) / amount));
    let place = history.onset(end, |summary| pick(&summary.signs).is_some_and(is_alike));
    Some((place, pick(&history.points[place].summary.signs)?))
}

fn last_with(history: &History, pick: Pick) -> Option<usize> {
    history.points.iter().rposition(|point| pick(&point.summary.signs).is_some())
}

/// Where the finished unit spends its time.
pub(super) fn hot(history: &History) -> Option<Candidate> {
    let end = history.points.iter().rposition(|point| point.summary.has_blocks)?;
    let (place, hot) = trace(history, end, |signs| signs.hottest.as_deref(), |sign| sign.runs)?;
    let at = history.points[place];
    let is_estimate = hot.basis >= Basis::Estimate;
    // Every loop nest is hot by estimate, so only the deep ones are news.
    let score =
        if is_estimate { (0.25 * hot.runs.log10()).min(1.2) } else { (0.45 + 0.45 * hot.runs.log10()).min(2.5) };
    let nest = if hot.depth > 1 { format!(", {} deep,", hot.depth) } else { String::new() };
    let text = format!(
        "The loop at {} in {}{nest} runs {}{} times a call and does {} of the unit's work.",
        hot.header,
        history.title,
        if is_estimate { "an estimated " } else { "" },
        figure(hot.runs.round()),
        percent(hot.weight / at.summary.weighted),
    );
    let story = if is_estimate { Story::Any } else { Story::Unit(history.timeline) };
    let score = score + 1e-3 * hot.weight.ln();
    Some(Candidate { story, ..history.candidate(FindingKind::HotLoop, at, Some(&hot.header), score, text) })
}

pub(super) fn saturated(history: &History) -> Option<Candidate> {
    let pick: Pick = |signs| signs.saturated.as_deref();
    let (place, endless) = trace(history, last_with(history, pick)?, pick, |_| 1.0)?;
    let (score, cause) = match endless {
        LoopSign { has_exit: false, .. } => (2.6, "has no exit"),
        sign if sign.frequency < sign.runs => (2.8, "stands in so many hot loops"),
        _ => (3.0, "has no chance of reaching an exit"),
    };
    let link = if endless.has_exit && endless.frequency < endless.runs { " that" } else { ", so" };
    let text = format!(
        "The loop at {} in {} {cause}{}{link} its frequency saturates at 2^500.",
        endless.header,
        history.title,
        history.after(place),
    );
    Some(history.candidate(FindingKind::Saturated, history.points[place], Some(&endless.header), score, text))
}

/// The worst disagreement that outlasts a pass: one that the next graph mends has misled nobody.
pub(super) fn stale(history: &History) -> Option<Candidate> {
    let pick: Pick = |signs| signs.stale.as_deref();
    let staleness =
        |place: usize| history.points.get(place).map(|at| pick(&at.summary.signs).map_or(1.0, LoopSign::staleness));
    let lasting = |place| f64::min(staleness(place).unwrap_or(1.0), staleness(place + 1).unwrap_or(f64::MAX));
    let worst = (0..history.points.len()).rev().max_by(|&a, &b| lasting(a).total_cmp(&lasting(b)))?;
    let (place, stale) = trace(history, worst, pick, LoopSign::staleness)?;
    let text = format!(
        "The compiler records a frequency of {} for the loop at {} in {}{}, but its branch probabilities give {}.",
        figure(stale.recorded?),
        stale.header,
        history.title,
        history.after(place),
        figure(stale.frequency),
    );
    let score = (lasting(worst) > 1.0).then(|| (0.8 + 0.25 * lasting(worst).log2()).min(2.4))?;
    Some(history.candidate(FindingKind::StaleFrequency, history.points[place], Some(&stale.header), score, text))
}
