//! Puts the columns in one left-to-right order with few crossings.

mod fold;
mod nest;
mod seed;
mod sift;
mod smooth;

use super::columns::{Columns, Kind};
use super::groups::Groups;
use super::rank::{Ranks, Span};
use super::table::Table;
use super::wiring::{End, Link, Wiring};
use super::{NONE, Role};
use irscope_lists::Lists;

/// The cost of a crossing.
const CROSSING: i64 = 12;
/// Steps of work for a round of sifting, shared out by link. Large graphs get the least that is useful for each.
const ROUND_WORK: usize = 400_000;
const LEAST_EFFORT: usize = 24;
/// The largest subtrees of the seed that are sifted as one, step by step.
const FOLD_SIZES: [u32; 3] = [256, 24, 4];

/// A column, or a bunch of them that moves as one.
#[derive(Clone, Copy)]
struct Bar {
    span: Span,
    hint: Option<f32>,
    /// How many columns a link crosses to get past it.
    thickness: i64,
    /// How many stubs its columns have, which sets its share of the work.
    links: u32,
}

struct Problem {
    bars: Table<Bar>,
    /// The stubs of each bar, from the top down.
    stubs: Lists<Stub>,
}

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
    let bar = |id| Bar {
        span: columns.all[id].span,
        hint: columns.all[id].hint,
        thickness: 1,
        links: stubs[id].len() as u32,
    };
    let problem = Problem { bars: columns.all.ids().map(bar).collect(), stubs };
    let effort = (ROUND_WORK / (problem.stubs.all().len() + 1)).max(LEAST_EFFORT);
    let sift = |problem: &Problem, order: &mut [u32]| sift::sift(problem, ranks.layer_count(), effort, order);
    let is_tangle = is_tangle_of_values(&problem, &tree);
    let mut sifted = 0;
    for size in FOLD_SIZES {
        let folds = fold::Folds::new(&tree, size);
        let smooths = is_tangle && size == FOLD_SIZES[2];
        // A step that is hardly finer than the last one, or folds nothing, is not worth its time.
        if smooths || folds.count() * 4 > sifted * 5 && folds.count() < order.len() {
            let (folded, mut coarse) = folds.fold(&problem, &order);
            if smooths {
                smooth::smooth(&folded, &mut coarse);
            }
            sift(&folded, &mut coarse);
            order = folds.unfold(&coarse, &order);
            sifted = folds.count();
        }
    }
    sift(&problem, &mut order);
    nest::nest(groups, ranks, columns, &order)
}

/// Whether the graph has neither a spine nor the shape of a tree, the two things that the seed is good at.
fn is_tangle_of_values(problem: &Problem, tree: &seed::Tree) -> bool {
    let stubs = problem.stubs.all();
    let in_tree = tree.parent.0.iter().filter(|&&parent| parent != NONE).count();
    stubs.len() > in_tree * 2 && stubs.iter().filter(|stub| stub.is_control).count() * 10 < stubs.len()
}

fn number(order: &[u32], key: &mut Table<f64>) {
    order.iter().zip(0..).for_each(|(&id, position)| key[id] = f64::from(position));
}

fn sort(order: &mut [u32], key: &Table<f64>) {
    order.sort_by(|&a, &b| key[a].total_cmp(&key[b]));
}

/// The stubs of each column, from the top down.
fn stubs(ranks: &Ranks, wiring: &Wiring, columns: &Columns) -> Lists<Stub> {
    let number = |pin: u32| if pin == NONE { None } else { wiring.pins[pin].number };
    let side = |end: End| {
        let own = number(end.pin)?;
        Some(own.cmp(&number(wiring.centre[wiring.pins[end.pin].face()])?) as i8)
    };
    // Were a lane of values dear to cross, its users would leave their own users to stand beside it.
    let is_trunk = |end: &End| columns.all[end.column].kind == Kind::Lane(Role::Data);
    let toll = |link: &Link| if link.ends.iter().any(is_trunk) { CROSSING / 2 } else { CROSSING } as usize;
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
        toll: toll(link).div_ceil(sharers) as u8,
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
