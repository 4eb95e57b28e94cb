//! Puts the columns in one left-to-right order with few crossings.

mod fold;
mod nest;
mod seed;
mod sift;

use super::columns::Columns;
use super::groups::Groups;
use super::lists::Lists;
use super::rank::Ranks;
use super::wiring::{End, Link, Wiring};
use super::{NONE, Role};

/// The cost of a crossing.
const CROSSING: i32 = 12;
/// Steps of work for a round of sifting, shared out by link. Large graphs get the least that is useful for each.
const ROUND_WORK: usize = 400_000;
const LEAST_EFFORT: usize = 24;
/// How many levels of the seed's tree are sifted as whole subtrees.
const FOLDS: u32 = 3;

/// A link as one of its columns sees it.
#[derive(Clone, Copy, Default)]
struct Stub {
    gap: u32,
    far: u32,
    pull: u32,
    far_port: Option<u16>,
    above: bool,
    far_above: bool,
    /// It branches off a lane that goes on, so the order of its tracks can spare it a crossing with another stub.
    is_tap: bool,
    is_control: bool,
    /// The crossings that numbered ports save when the far column is on the right, rather than on the left.
    lean: i8,
    /// What it costs to cross. The links of one net in one gap share a track, and so share the cost.
    toll: u8,
}

/// Also adds the borders of the groups to `columns`.
pub fn order(groups: &Groups, ranks: &Ranks, wiring: &Wiring, columns: &mut Columns) -> Vec<u32> {
    let stubs = stubs(ranks, wiring, columns);
    let (mut order, tree) = seed::seed(&columns.all, &stubs);
    let effort = (ROUND_WORK / (stubs.all().len() + 1)).max(LEAST_EFFORT);
    let sift = |columns: &_, stubs: &_, order: &mut _| sift::sift(columns, stubs, ranks.layer_count(), effort, order);
    for depth in 1..=FOLDS {
        let Some(mut folded) = fold::Folded::new(&columns.all, &stubs, &tree, depth, &order) else { break };
        sift(&folded.columns, &folded.stubs, &mut folded.order);
        order = folded.unfold(&order);
    }
    sift(&columns.all, &stubs, &mut order);
    nest::nest(groups, ranks, columns, &order)
}

/// The stubs of each column, from the top down.
fn stubs(ranks: &Ranks, wiring: &Wiring, columns: &Columns) -> Lists<Stub> {
    let number = |pin: u32| if pin == NONE { None } else { wiring.pins[pin].number };
    let side = |end: End| {
        let own = number(end.pin)?;
        Some(own.cmp(&number(wiring.centre[wiring.pins[end.pin].face()])?) as i8)
    };
    let stub = |link: &Link, near: End, far: End, sharers: usize| Stub {
        gap: link.gap,
        far: far.column,
        pull: link.pull,
        far_port: number(far.pin),
        above: near.above,
        far_above: far.above,
        is_tap: near.pin == NONE && columns.all[near.column].span.passes(link.gap),
        is_control: link.role == Role::Flow,
        lean: side(near).unwrap_or(0) - side(far).unwrap_or(0),
        toll: (CROSSING as usize).div_ceil(sharers) as u8,
    };
    let (links, by_gap) = (&wiring.links, wiring.by_gap(ranks));
    let mut stubs = Vec::with_capacity(links.len() * 2);
    for run in by_gap.all().chunk_by(|&a, &b| (links[a].gap, links[a].net) == (links[b].gap, links[b].net)) {
        let sideways = run.iter().map(|&id| &links[id]).filter(|link| link.ends[0].column != link.ends[1].column);
        let sharers = sideways.clone().count();
        for link @ &Link { ends: [a, b], .. } in sideways {
            stubs.extend([(a.column, stub(link, a, b, sharers)), (b.column, stub(link, b, a, sharers))]);
        }
    }
    Lists::new(columns.all.len(), stubs.iter().copied())
}
