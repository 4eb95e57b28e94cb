//! What in a dump deserves a look, most important first.
//!
//! Each unit offers candidates, with a score on one scale: 1 is just worth a line, and only growth goes far past 3. Those
//! that tell the same story in many units are then folded into the worst of them.

mod growth;
mod loops;
mod sharing;

use std::borrow::Cow;

use foldhash::HashMap;
use serde::Serialize;

use super::blame::culprits;
use super::timeline::Timeline;
use irscope_analysis::summary::Summary;
use irscope_analysis::words::{count_of, shorten};

/// How many findings are given in all, and of one kind.
const MOST: usize = 8;
const MOST_OF_A_KIND: usize = 3;

/// A demangled name can run to pages, and would bury its sentence.
const LONGEST_TITLE: usize = 100;

/// The kinds of finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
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
    /// The step after which it first shows.
    pub step: usize,
    /// The pass that answers for that step.
    pub pass: String,
    /// For growth and lost sharing, the step to compare with: the last before the pass began.
    pub since: Option<usize>,
    /// The name of a node, or of a loop's header block, in that step's graph.
    pub subject: Option<String>,
    pub text: String,
}

struct Candidate {
    finding: Finding,
    score: f64,
    story: Story,
}

/// What candidates of one kind must share to be told as one.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Story {
    Pass(String),
    Unit(usize),
    Any,
}

/// A step that made a new graph.
#[derive(Clone, Copy)]
struct Point<'a> {
    step: usize,
    pass: &'a str,
    summary: &'a Summary,
}

/// The graphs of one unit.
struct History<'a> {
    timeline: usize,
    title: Cow<'a, str>,
    points: Vec<Point<'a>>,
}

impl<'a> History<'a> {
    fn new(index: usize, timeline: &'a Timeline) -> Self {
        let passes = culprits(timeline);
        let points =
            timeline.changes().map(|(step, graph)| Point { step, pass: passes[step], summary: &graph.summary });
        History { timeline: index, title: shorten(timeline.title(), LONGEST_TITLE), points: points.collect() }
    }

    fn candidate(&self, kind: FindingKind, at: Point, subject: Option<&str>, score: f64, text: String) -> Candidate {
        let (timeline, pass, subject) = (self.timeline, at.pass.to_owned(), subject.map(str::to_owned));
        // What the first graph already has is a fact about the unit, not about a pass.
        let story = if at.step == self.points[0].step { Story::Unit(timeline) } else { Story::Pass(pass.clone()) };
        Candidate { finding: Finding { kind, timeline, step: at.step, pass, since: None, subject, text }, score, story }
    }

    /// The first of the unbroken run of graphs, up to the one at `end`, of which something `holds`.
    fn onset(&self, end: usize, holds: impl Fn(&Summary) -> bool) -> usize {
        self.points[..end].iter().rposition(|point| !holds(point.summary)).map_or(0, |place| place + 1)
    }

    /// Such as ` after Inlining`. Nothing for the first graph, which no pass is known to have made.
    fn after(&self, place: usize) -> String {
        if place == 0 { String::new() } else { format!(" after {}", self.points[place].pass) }
    }
}

/// Reads only summaries, so it is quick at any size.
pub fn findings(timelines: &[Timeline]) -> Vec<Finding> {
    findings_where(timelines, &|_| true)
}

/// The most important of the findings that are `wanted`.
pub fn findings_where(timelines: &[Timeline], wanted: &dyn Fn(&Finding) -> bool) -> Vec<Finding> {
    let has_main = timelines.iter().any(|timeline| !timeline.unit.is_auxiliary && timeline.changes().next().is_some());
    let judged = timelines.iter().enumerate().filter(|(_, timeline)| !(has_main && timeline.unit.is_auxiliary));
    let histories: Vec<History> = judged.map(|(index, timeline)| History::new(index, timeline)).collect();
    let mut candidates = growth::candidates(&histories);
    for history in &histories {
        let finders = [sharing::duplicates, sharing::tree_blowup, loops::hot, loops::saturated, loops::stale];
        candidates.extend(finders.iter().filter_map(|find| find(history)));
    }
    candidates.retain(|candidate| candidate.score >= 1.0 && wanted(&candidate.finding));
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    choose(fold(candidates))
}

/// Keeps the best candidate of each story, which then says in how many other units the same happened.
fn fold(ranked: Vec<Candidate>) -> Vec<Candidate> {
    let mut stories: Vec<(Candidate, Vec<usize>)> = Vec::new();
    let mut known = HashMap::default();
    for candidate in ranked {
        let Finding { kind, timeline, .. } = candidate.finding;
        let story = *known.entry((kind, candidate.story.clone())).or_insert(stories.len());
        match stories.get_mut(story) {
            Some((_, units)) => units.push(timeline),
            None => stories.push((candidate, vec![timeline])),
        }
    }
    let tell = |(mut candidate, mut units): (Candidate, Vec<usize>)| {
        units.sort();
        units.dedup();
        if units.len() > 1 {
            candidate.finding.text += &format!(" Likewise in {}.", count_of(units.len() - 1, "other unit"));
        }
        candidate
    };
    stories.into_iter().map(tell).collect()
}

/// The best of each kind, and those that come near it.
fn choose(ranked: Vec<Candidate>) -> Vec<Finding> {
    let mut kinds: HashMap<FindingKind, (f64, usize)> = HashMap::default();
    let mut chosen = Vec::new();
    for Candidate { finding, score, .. } in ranked {
        let (best, count) = kinds.entry(finding.kind).or_insert((score, 0));
        if *count < MOST_OF_A_KIND && score >= *best / 2.0 {
            chosen.push((finding, *count));
            *count += 1;
        }
    }
    while chosen.len() > MOST
        && let Some(place) = chosen.iter().rposition(|&(_, nth)| nth > 0)
    {
        chosen.remove(place);
    }
    chosen.into_iter().map(|(finding, _)| finding).collect()
}
