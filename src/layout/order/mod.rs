//! Puts the columns in one left-to-right order with few crossings.

mod nest;
mod seed;
mod sift;

use super::columns::Columns;
use super::groups::Groups;
use super::lists::Lists;
use super::rank::Ranks;
use super::wiring::{End, Link, Wiring};
use super::{NONE, Role};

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
}

/// Also adds the borders of the groups to `columns`.
pub fn order(groups: &Groups, ranks: &Ranks, wiring: &Wiring, columns: &mut Columns) -> Vec<u32> {
    let stubs = stubs(ranks, wiring, columns);
    let mut order = seed::seed(&columns.all, &stubs);
    sift::sift(&columns.all, &stubs, ranks.layer_count(), &mut order);
    nest::nest(groups, ranks, columns, &order)
}

/// The stubs of each column, from the top down.
fn stubs(ranks: &Ranks, wiring: &Wiring, columns: &Columns) -> Lists<Stub> {
    let number = |pin: u32| if pin == NONE { None } else { wiring.pins[pin].number };
    let side = |end: End| {
        let own = number(end.pin)?;
        Some(own.cmp(&number(wiring.centre[wiring.pins[end.pin].face()])?) as i8)
    };
    let stub = |link: &Link, near: End, far: End| Stub {
        gap: link.gap,
        far: far.column,
        pull: link.pull,
        far_port: number(far.pin),
        above: near.above,
        far_above: far.above,
        is_tap: near.pin == NONE && columns.all[near.column].span.passes(link.gap),
        is_control: link.role == Role::Flow,
        lean: side(near).unwrap_or(0) - side(far).unwrap_or(0),
    };
    let by_gap = wiring.by_gap(ranks);
    let links = by_gap.all().iter().map(|&id| &wiring.links[id]);
    let pairs = links.filter(|link| link.ends[0].column != link.ends[1].column).flat_map(|link| {
        let [a, b] = link.ends;
        [(a.column, stub(link, a, b)), (b.column, stub(link, b, a))]
    });
    Lists::new(columns.all.len(), pairs)
}
