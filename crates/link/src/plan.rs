//! Decides how much a link carries, by trying.

use std::iter::successors;

use crate::error::Error;
use crate::gather::{Gatherer, Plan};
use crate::request::{Evidence, Request};
use crate::wire;

/// No link is longer, its base included.
pub const LONGEST: usize = 60_000;

/// Up to this length a link is taken to be clickable everywhere.
pub const COMFORTABLE: usize = 4_000;

/// A graph or a timeline with more entries than this is not even tried whole.
const MOST_ENTRIES: usize = 400_000;

/// How many steps on each side of the shown one are carried of a timeline that is too long.
const REACH: usize = 256;

/// The bounds on the nodes of a part at the first try.
const FIRST_FEWEST_NODES: usize = 1024;
const FIRST_MOST_NODES: usize = 4096;
/// A smaller part goes without its blocks and labels.
const FEWEST_NODES: usize = 16;
/// No more rows of redundant nodes are tried. They matter more than a graph that their view does not draw.
const MOST_DUPLICATES: usize = 16_384;
const NODES_BESIDE_DUPLICATES: [usize; 2] = [256, 64];

/// The evidence with its sealed text, which is to follow `start` characters.
pub fn fit(request: &Request, start: usize) -> Result<(Evidence, String), Error> {
    let steps = request.store.step(request.state.at()).map(|_| request.store.units[request.state.unit].steps.len());
    let (steps, gatherer) = (steps.ok_or(Error::NothingShown)?, Gatherer::new(request));
    let attempt = |plan: Plan, longest: usize| {
        let evidence = gatherer.gather(plan)?;
        let sealed = wire::seal(&evidence, longest.checked_sub(start)?)?;
        Some((evidence, sealed))
    };
    let mut plans = plans(request, gatherer.graph_size(), steps);
    let (mut plan, mut best) = plans.find_map(|plan| Some((plan, attempt(plan, LONGEST)?))).ok_or(Error::TooLong)?;
    let extras: [fn(&mut Plan) -> &mut bool; 4] =
        [|plan| &mut plan.lines, |plan| &mut plan.class_counts, |plan| &mut plan.sources, |plan| &mut plan.properties];
    for extra in extras {
        let (mut richer, (_, sealed)) = (plan, &best);
        let is_new = !std::mem::replace(extra(&mut richer), true);
        if is_new
            && start + sealed.len() < COMFORTABLE
            && let Some(found) = attempt(richer, COMFORTABLE)
        {
            (plan, best) = (richer, found);
        }
    }
    Ok(best)
}

fn halves(first: usize) -> impl Iterator<Item = usize> + Clone {
    successors(Some(first), |size| Some(size / 2)).take_while(|&size| size > 0)
}

/// Ever smaller plans: all that the view needs, then fewer phases, then fewer nodes too, and last the nodes alone.
fn plans(request: &Request, graph_size: usize, steps: usize) -> impl Iterator<Item = Plan> {
    let needs = request.needs;
    let duplicates = needs.duplicates.map_or(0, |sets| sets.len().min(MOST_DUPLICATES));
    let whole = Plan {
        reach: usize::MAX,
        lines: needs.lines,
        class_counts: needs.class_counts,
        sources: needs.sources,
        duplicates,
        ..Plan::default()
    };
    let shorter = Plan { reach: REACH, clips: true, ..whole };
    let part =
        move |nodes: usize, duplicates| Plan { nodes: Some(nodes), reach: REACH.min(nodes), duplicates, ..shorter };
    let sizes = halves((2 * needs.nodes.len()).clamp(FIRST_FEWEST_NODES, FIRST_MOST_NODES));
    let with_duplicates = halves(duplicates).flat_map(move |rows| {
        let first = (rows == duplicates).then_some(FIRST_FEWEST_NODES);
        first.into_iter().chain(NODES_BESIDE_DUPLICATES).map(move |nodes| part(nodes, rows))
    });
    let parts = sizes.clone().take_while(|&nodes| nodes >= FEWEST_NODES).map(move |nodes| part(nodes, 0));
    let bare = move |nodes| Plan {
        is_bare: true,
        reach: 0,
        class_counts: false,
        lines: false,
        sources: false,
        ..part(nodes, 0)
    };
    let wholes =
        [(graph_size.max(steps) <= MOST_ENTRIES).then_some(whole), (graph_size <= MOST_ENTRIES).then_some(shorter)];
    wholes.into_iter().flatten().chain(with_duplicates).chain(parts).chain(sizes.map(bare))
}
