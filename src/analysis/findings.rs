//! What in a dump deserves a look, most important first.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::timeline::Timeline;

/// The kinds of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    Growth,
    Duplicates,
    LostSharing,
    TreeBlowup,
    HotLoop,
    Saturated,
    StaleFrequency,
}

/// A plain sentence, and where its evidence is.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub kind: FindingKind,
    pub timeline: usize,
    /// The step after which it first shows. Growth is since the changed step before it.
    pub step: usize,
    /// The name of a node, or of a loop's header block, in that step's graph.
    pub subject: Option<String>,
    pub text: String,
}

/// Reads only summaries, so it is quick at any size.
pub fn findings(timelines: &[Timeline]) -> Vec<Finding> {
    let growths = timelines.iter().enumerate().filter_map(|(timeline, unit)| {
        let pairs = unit.changes().zip(unit.changes().skip(1));
        let sizes = pairs.map(|((_, before), (step, after))| (step, before.summary.unique, after.summary.unique));
        let (step, before, after) = sizes.max_by_key(|&(_, before, after)| after.saturating_sub(before))?;
        let text = format!("{} grew {} from {before} to {after} nodes.", unit.steps[step].heading.pass, unit.title());
        (after > 2 * before).then_some(Finding { kind: FindingKind::Growth, timeline, step, subject: None, text })
    });
    growths.take(5).collect()
}
