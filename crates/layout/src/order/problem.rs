//! What the steps of ordering work on: vertical bars, and the ends of the links between them.

use irscope_lists::Lists;

use crate::columns::{Columns, Kind};
use crate::diagram::Role;
use crate::rank::{Ranks, Span};
use crate::table::{NONE, Table};
use crate::wiring::{End, Link, Wiring};

/// The cost of a crossing.
pub const CROSSING: i64 = 12;

/// A column, or a bunch of them that moves as one.
#[derive(Clone, Copy)]
pub struct Bar {
    pub span: Span,
    pub hint: Option<f32>,
    /// How many columns a link crosses to get past it.
    pub thickness: i64,
    /// How many stubs its columns have, which sets its share of the work.
    pub links: u32,
}

/// Bars to put in order, and the links between them.
pub struct Problem {
    pub bars: Table<Bar>,
    /// The stubs of each bar, from the top down.
    pub stubs: Lists<Stub>,
}

/// A link as one of its columns sees it.
#[derive(Clone, Copy, Default)]
pub struct Stub {
    pub gap: u32,
    pub far: u32,
    pub pull: u32,
    pub far_port: Option<u16>,
    pub above: bool,
    pub far_above: bool,
    /// It branches off a lane that goes on, so the order of its tracks can spare it a crossing with another stub.
    pub is_tap: bool,
    pub is_control: bool,
    /// The crossings that numbered ports save when the far column is on the right, rather than on the left.
    pub port_bias: i8,
    /// What it costs to cross. The links of one net in one gap share a track, and so share the cost.
    pub crossing_cost: u8,
}

/// Sets each key to its position.
pub fn set_keys(order: &[u32], key: &mut Table<f64>) {
    order.iter().zip(0..).for_each(|(&id, position)| key[id] = f64::from(position));
}

pub fn sort_by_keys(order: &mut [u32], key: &Table<f64>) {
    order.sort_by(|&a, &b| key[a].total_cmp(&key[b]));
}

/// The stubs of each column, from the top down.
pub fn stubs(ranks: &Ranks, wiring: &Wiring, columns: &Columns) -> Lists<Stub> {
    let number = |pin: u32| if pin == NONE { None } else { wiring.pins[pin].number };
    let side = |end: End| {
        let own = number(end.pin)?;
        Some(own.cmp(&number(wiring.centre[wiring.pins[end.pin].face()])?) as i8)
    };
    // Were a lane of values dear to cross, its users would leave their own users to stand beside it.
    let is_trunk = |end: &End| columns.all[end.column].kind == Kind::Lane(Role::Data);
    let crossing_cost = |link: &Link| if link.ends.iter().any(is_trunk) { CROSSING / 2 } else { CROSSING } as usize;
    let stub = |link: &Link, near: End, far: End, sharers: usize| Stub {
        gap: link.gap,
        far: far.column,
        pull: link.pull,
        far_port: number(far.pin),
        above: near.above,
        far_above: far.above,
        is_tap: near.pin == NONE && columns.all[near.column].span.passes(link.gap),
        is_control: link.role == Role::Flow,
        port_bias: side(near).unwrap_or(0) - side(far).unwrap_or(0),
        crossing_cost: crossing_cost(link).div_ceil(sharers) as u8,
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
