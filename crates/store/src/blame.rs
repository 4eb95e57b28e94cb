//! Which pass answers for a step, where passes run other passes.

use foldhash::{HashMap, HashSet};

use super::timeline::{Heading, Timeline};

/// For each step of a timeline, the pass to name.
///
/// An inliner that calls a canonicaliser shows its growth under the canonicaliser's heading. So a step within a pass
/// is put down to the outermost one that is not a helper, which is a pass that runs in several places. The first
/// scope of a path is a tier, and answers for nothing.
pub fn culprits(timeline: &Timeline) -> Vec<&str> {
    let headings = || timeline.steps.iter().map(|step| &*step.heading);
    if headings().all(|heading| heading.path.len() < 2) {
        return headings().map(|heading| &*heading.pass).collect();
    }
    let (mut homes, mut helpers) = (HashMap::default(), HashSet::default());
    for Heading { pass, path, .. } in headings() {
        if *homes.entry(pass).or_insert(path) != path {
            helpers.insert(pass);
        }
    }
    let culprits = headings().map(|Heading { pass, path, .. }| {
        let mut passes = path.iter().skip(1).chain([pass]).filter(|name| homes.contains_key(name));
        passes.clone().find(|name| !helpers.contains(name)).or(passes.next()).unwrap_or(pass).as_str()
    });
    culprits.collect()
}
