//! Decides how much a link carries, by trying.

use super::gather::{Gatherer, Plan};
use super::{COMFORTABLE, Error, Evidence, LONGEST, Request, envelope, wire};

/// A graph or a timeline with more entries than this is not even tried whole.
const MOST_ENTRIES: usize = 400_000;

/// How many steps on each side of the shown one are carried of a timeline that is too long.
const REACH: usize = 256;

/// The bounds on the nodes of a part at the first try.
const FIRST_SIZES: (usize, usize) = (1024, 4096);

/// The evidence with its sealed text, which is to follow `start` characters.
pub fn fit(request: &Request, start: usize) -> Result<(Evidence, String), Error> {
    let gatherer = Gatherer::new(request).ok_or(Error::NothingShown)?;
    let attempt = |plan: Plan, longest: usize| {
        let evidence = gatherer.gather(plan)?;
        let sections = wire::write(&evidence);
        (sections.iter().map(Vec::len).sum::<usize>() < envelope::MOST_BYTES).then_some(())?;
        let sealed = envelope::seal(&sections);
        // Reading it back shows that it is within the reader's limits.
        (start + sealed.len() <= longest && wire::read(&sections.concat()).is_some()).then_some((evidence, sealed))
    };
    let first_fit = plans(request, &gatherer).find_map(|plan| Some((plan, attempt(plan, LONGEST)?)));
    let (mut plan, mut best) = first_fit.ok_or(Error::TooLong)?;
    let extras: [fn(&mut Plan) -> &mut bool; 4] =
        [|plan| &mut plan.lines, |plan| &mut plan.classes, |plan| &mut plan.sources, |plan| &mut plan.properties];
    for extra in extras {
        let mut richer = plan;
        let is_new = !std::mem::replace(extra(&mut richer), true);
        if let Some(found) =
            (is_new && start + best.1.len() < COMFORTABLE).then(|| attempt(richer, COMFORTABLE)).flatten()
        {
            (plan, best) = (richer, found);
        }
    }
    Ok(best)
}

/// Ever smaller plans: everything, then fewer phases, then fewer nodes too, and last the nodes alone.
fn plans(request: &Request, gatherer: &Gatherer) -> impl Iterator<Item = Plan> {
    let whole = gatherer.whole();
    let (graphs, steps) = gatherer.entries();
    let shorter = Plan { reach: REACH, clips: true, ..whole };
    let first = (2 * request.wanted.len()).clamp(FIRST_SIZES.0, FIRST_SIZES.1);
    let sizes = std::iter::successors(Some(first), |size| Some(size / 2).filter(|&size| size > 0));
    let parts = sizes.clone().take_while(|&size| size >= 16);
    let parts = parts.map(move |size| Plan { nodes: Some(size), reach: REACH.min(size), ..shorter });
    let bare = Plan { is_bare: true, reach: 0, classes: false, lines: false, ..shorter };
    let wholes = [(graphs.max(steps) <= MOST_ENTRIES).then_some(whole), (graphs <= MOST_ENTRIES).then_some(shorter)];
    wholes.into_iter().flatten().chain(parts).chain(sizes.map(move |size| Plan { nodes: Some(size), ..bare }))
}
