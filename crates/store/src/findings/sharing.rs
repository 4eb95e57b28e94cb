//! Too little sharing, and so much that a naive pass would not end.

use irscope_analysis::summary::Summary;
use irscope_analysis::words::{count_of, figure, list, percent};
use irscope_ir::Fate;

use super::candidate::{Candidate, Topic, UnitHistory, barely_worth_telling};
use crate::finding::FindingKind;

/// The logarithm of how many times more visits than nodes are a finding.
const LEAST_EXCESS: f64 = 4.0;

fn noun(class: &str) -> String {
    format!("{class} node")
}

/// Redundant nodes that no pass removed.
pub fn duplicates(history: &UnitHistory) -> Option<Candidate> {
    let end = history.points.len().checked_sub(1)?;
    let last = history.points[end].summary;
    let left = last.outliers.redundant;
    if left < 2 {
        return None;
    }
    let nth = history.onset(end, |summary| summary.outliers.redundant * 2 >= left);
    let at = history.points[nth];
    let (outliers, worst) = (&at.summary.outliers, at.summary.outliers.most_redundant.as_ref()?);
    let share =
        f64::max(f64::from(left) / f64::from(last.unique), last.outliers.redundant_weight / last.weighted.max(1.0));
    let score = 1.0 + 0.5 * ((3.0 * share).sqrt().min(1.0) * f64::from(left).ln() * 0.65).ln();
    let ending = if nth == end { String::new() } else { format!(" It ends with {}.", figure(left.into())) };
    let text = format!(
        "{} has {} redundant nodes{} ({} of {}); the costliest are {} equal {}s.{ending}",
        history.title,
        figure(outliers.redundant.into()),
        history.after(nth),
        percent(f64::from(outliers.redundant) / f64::from(at.summary.unique)),
        figure(at.summary.unique.into()),
        figure(worst.amount),
        noun(&worst.class),
    );
    let candidate = history.candidate(FindingKind::Duplicates, at, Some(&worst.name), score, text);
    // Unoptimised input has them everywhere.
    Some(if nth == 0 { Candidate { topic: Topic::Any, ..candidate } } else { candidate })
}

/// A node with far more visits than the graph has nodes.
pub fn tree_blowup(history: &UnitHistory) -> Option<Candidate> {
    let excess = |summary: &Summary| {
        summary
            .outliers
            .most_visited
            .as_ref()
            .map_or(0.0, |outlier| (outlier.amount / f64::from(summary.unique)).log2())
    };
    let excesses = history.points.iter().map(|point| excess(point.summary)).enumerate();
    let (peak, most) = excesses.rev().max_by(|(_, a), (_, b)| a.total_cmp(b))?;
    // No later pass can trip over what is gone by the end.
    if history.timeline.fate == Fate::Deleted || excess(history.points.last()?.summary) < LEAST_EXCESS {
        return None;
    }
    let nth = history.onset(peak, |summary| excess(summary) >= most / 2.0);
    let at = history.points[nth];
    let worst = at.summary.outliers.most_visited.as_ref()?;
    let text = format!(
        "A pass that walked {} as a tree{} would visit one {} {} times, though the graph has only {} nodes.",
        history.title,
        history.after(nth),
        noun(&worst.class),
        figure(worst.amount),
        figure(at.summary.unique.into()),
    );
    // It costs nothing until some pass does walk that way, so it ranks below all else.
    Some(history.candidate(FindingKind::TreeBlowup, at, Some(&worst.name), barely_worth_telling(most.log2()), text))
}

/// Constants that the module defines more than once, which hides equal expressions from a pass that compares ids.
pub fn twin_definitions(history: &UnitHistory) -> Option<Candidate> {
    let end = history.points.len().checked_sub(1)?;
    let nth = history.onset(end, |summary| !summary.outliers.twin_definitions.is_empty());
    let twins = &history.points.get(nth)?.summary.outliers.twin_definitions;
    let first = twins.first()?;
    let named = twins.iter().take(3).map(|it| format!("{} {} ({} times)", it.class, it.name, figure(it.amount)));
    let text = format!(
        "{} uses {} that the module defines more than once{}: {}.",
        history.title,
        count_of(twins.len(), "constant"),
        history.after(nth),
        list(named.chain(twins.get(3).map(|_| "others".to_owned())).collect()),
    );
    let score = barely_worth_telling(twins.len() as f64);
    let candidate = history.candidate(FindingKind::Duplicates, history.points[nth], Some(&first.name), score, text);
    Some(Candidate { topic: Topic::Constants, ..candidate })
}
