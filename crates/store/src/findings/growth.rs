//! Passes that made a graph larger, with new work or with copies of what it had.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::candidate::{Candidate, Point, UnitHistory};
use crate::finding::FindingKind;
use irscope_analysis::summary::{ClassCount, Summary};
use irscope_analysis::words::{figure, list};
use irscope_ir::PassKind;

use crate::ids::UnitId;

/// Added to both sizes before they are compared, so that small graphs must grow by more to stand out.
const SMOOTHING: f64 = 12.0;

/// In how many other units a pass must have run for its usual growth to be known.
const LEAST_OTHER_UNITS: usize = 2;

/// What one pass did to one unit, over all the consecutive graphs that it made.
struct Stretch<'a> {
    history: &'a UnitHistory<'a>,
    before: Point<'a>,
    after: Point<'a>,
    /// The graphs that follow.
    later: &'a [Point<'a>],
}

pub fn candidates<'a>(histories: &'a [UnitHistory<'a>]) -> Vec<Candidate> {
    let stretches: Vec<Stretch> = histories.iter().flat_map(stretches).collect();
    let mut peaks: HashMap<&[String], Vec<(UnitId, f64)>> = HashMap::default();
    for stretch in &stretches {
        let units = peaks.entry(stretch.passes()).or_default();
        match units.last_mut().filter(|(unit, _)| *unit == stretch.history.unit) {
            Some((_, peak)) => *peak = peak.max(stretch.doublings()),
            None => units.push((stretch.history.unit, stretch.doublings())),
        }
    }
    let usual = peaks.into_iter().map(|(pass, units)| (pass, usual_doublings(units, histories.len())));
    let usual: HashMap<&[String], f64> = usual.collect();
    stretches.iter().flat_map(|stretch| stretch.judge(usual[stretch.passes()])).flatten().collect()
}

fn stretches<'a>(history: &'a UnitHistory<'a>) -> impl Iterator<Item = Stretch<'a>> {
    let points = &history.points;
    let mut start = 0;
    (1..points.len()).filter_map(move |end| {
        let later = &points[end + 1..];
        let grows = |from: Point, to: Point| to.summary.unique >= from.summary.unique;
        let (last, this) = (points[end - 1], points[end]);
        let goes_on = later.first().is_some_and(|&next| {
            next.step.attribution == this.step.attribution && grows(last, this) && grows(this, next)
        });
        (!goes_on).then(|| Stretch { history, before: points[std::mem::replace(&mut start, end)], after: this, later })
    })
}

/// The median growth under a pass, over all the units of the dump: those that it left alone grew by nothing.
fn usual_doublings(mut units: Vec<(UnitId, f64)>, all: usize) -> f64 {
    units.sort_by(|a, b| b.1.total_cmp(&a.1));
    units.get(all / 2).filter(|_| all > LEAST_OTHER_UNITS).map_or(0.0, |unit| unit.1.max(0.0))
}

impl<'a> Stretch<'a> {
    fn passes(&self) -> &'a [String] {
        &self.after.step.attribution.passes
    }

    fn sizes(&self) -> [f64; 2] {
        [self.before, self.after].map(|point| point.summary.unique.into())
    }

    fn doublings(&self) -> f64 {
        let [before, after] = self.sizes();
        ((after + SMOOTHING) / (before + SMOOTHING)).log2()
    }

    /// The share of a rise in some `measure` that the next few passes do not take back.
    fn lasting(&self, measure: fn(&Summary) -> u32) -> f64 {
        let [before, after] = [self.before, self.after].map(|point| f64::from(measure(point.summary)));
        let least = self.later.iter().take(3).map(|point| f64::from(measure(point.summary))).fold(after, f64::min);
        ((least - before) / (after - before)).max(0.0)
    }

    /// For each class that rose in some `measure`: by how much, and whether the class is new. The largest rise is first.
    fn rises(&self, measure: fn(&ClassCount) -> u32) -> Vec<(&str, u32, bool)> {
        let rises = self.after.summary.classes.iter().map(|count| {
            let before = self.before.summary.class(&count.class);
            (&*count.class, measure(count).saturating_sub(before.map_or(0, measure)), before.is_none())
        });
        let mut rises: Vec<_> = rises.filter(|rise| rise.1 > 0).collect();
        rises.sort_by_key(|rise| Reverse(rise.1));
        rises
    }

    /// Lost sharing is the better account of slight growth, and the explanation of great growth.
    fn judge(&self, usual: f64) -> [Option<Candidate>; 2] {
        let [before, after] = self.sizes();
        let mut lost = self.lost_sharing();
        let growth = self.growth(usual).filter(|_| lost.is_none() || after >= 2.0 * before);
        if let (Some(growth), Some(lost)) = (&growth, &mut lost) {
            lost.score = lost.score.min(growth.score.max(1.0));
        }
        [growth, lost]
    }

    fn growth(&self, usual: f64) -> Option<Candidate> {
        let [before, after] = self.sizes();
        if self.doublings() < 0.25 || !self.before.summary.has_body() {
            return None;
        }
        let rises = self.rises(|count| count.nodes);
        let total =
            |only_new: bool| rises.iter().filter(|rise| rise.2 || !only_new).map(|rise| f64::from(rise.1)).sum::<f64>();
        // Lowering brings classes that were not there; unrolling and its like multiply those that were.
        let novelty = total(true) / total(false);
        let routine = if self.after.step.attribution.kind == PassKind::Lowering { 0.35 } else { 1.0 };
        let unusual = (self.doublings() - usual).max(self.doublings() / 8.0) * routine * (1.0 - 0.5 * novelty);
        let score = unusual * (after - before).ln() * (0.7 + 0.3 * self.lasting(|summary| summary.unique));
        // However routine, a graph that doubles is worth the last line.
        let score = if self.doublings() >= 1.0 { score.max(1.0 + score / 100.0) } else { score };
        let text = format!(
            "{} grew {} from {} to {} nodes (×{}), adding {}.{}",
            self.subject(),
            self.history.title,
            figure(before),
            figure(after),
            figure(after / before),
            largest(&rises),
            self.ending(),
        );
        Some(self.candidate(FindingKind::Growth, None, score, text))
    }

    /// Growth that is mostly copies of nodes which could have been shared.
    fn lost_sharing(&self) -> Option<Candidate> {
        let [before, after] = self.sizes();
        let [had, has] = [self.before, self.after].map(|point| f64::from(point.summary.outliers.redundant));
        let distinct = |point: Point| f64::from(point.summary.nonequivalent);
        let is_copying = has - had >= 0.75 * (after - before) && distinct(self.after) <= 1.2 * distinct(self.before);
        if has - had < f64::max(5.0, 0.1 * before) || after <= before || !is_copying {
            return None;
        }
        let doublings = (1.0 + (has - had) / (before + SMOOTHING)).log2();
        let score =
            1.2 * doublings * (has - had).ln() * (0.5 + 0.5 * self.lasting(|summary| summary.outliers.redundant));
        let text = format!(
            "{} lost sharing in {}: it grew from {} to {} nodes, of which only {} are distinct, copying {}.{}",
            self.subject(),
            self.history.title,
            figure(before),
            figure(after),
            figure(distinct(self.after)),
            largest(&self.rises(|count| count.duplicates)),
            self.ending(),
        );
        let subject = self.after.summary.outliers.most_redundant.as_ref().map(|outlier| &*outlier.name);
        Some(self.candidate(FindingKind::LostSharing, subject, score, text))
    }

    /// The pass at the head of a sentence. Some dumps give it a description for a name, such as `low tier`.
    fn subject(&self) -> String {
        let pass = self.after.step.pass();
        match self.passes() {
            [_, _, ..] => pass[..1].to_uppercase() + &pass[1..],
            _ if pass.contains(' ') && pass.starts_with(char::is_lowercase) => format!("The {pass}"),
            _ => pass.into_owned(),
        }
    }

    /// Says so if later passes make the graph much smaller again, or if the pass is not certain.
    fn ending(&self) -> String {
        let last = self.later.last().map(|point| point.summary.unique);
        let fallen = last.filter(|&last| last < self.after.summary.unique / 4 * 3);
        let end = fallen.map(|last| format!("It ends with {}.", figure(last.into())));
        end.into_iter().chain(self.after.step.doubt()).map(|sentence| format!(" {sentence}")).collect()
    }

    fn candidate(&self, kind: FindingKind, subject: Option<&str>, score: f64, text: String) -> Candidate {
        let mut candidate = self.history.candidate(kind, self.after, subject, score, text);
        candidate.finding.since = Some(self.before.id);
        candidate
    }
}

/// Such as `512 add, 256 load and others`.
fn largest(rises: &[(&str, u32, bool)]) -> String {
    let named = rises.iter().take(3).map(|&(class, rise, _)| format!("{} {class}", figure(rise.into())));
    list(named.chain((rises.len() > 3).then(|| "others".to_owned())).collect())
}
