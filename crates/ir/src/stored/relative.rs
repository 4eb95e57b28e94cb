//! Restates a graph's indices as steps. One new node shifts every index after it, but changes few steps.

use crate::graph::row;
use crate::{BlockId, Graph, NodeId, PositionId, Sym};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    ToSteps,
    ToIndices,
}

/// One walk serves both directions, so they cannot disagree about a field.
pub fn restate(graph: &mut Graph, direction: Direction) {
    let mut symbols = Symbols { direction, ranks: vec![UNSEEN; graph.strings.slots()], ranked: Vec::new() };
    let mut recent = [Recent::default(); 7];
    let mut block = 0;
    for node in &mut graph.nodes {
        let fields = [&mut node.key, &mut node.class, &mut node.ty, &mut node.value, &mut node.detail];
        symbols.restate_all(fields.into_iter().chain([&mut node.name, &mut node.group]), &mut recent);
        node.block = node.block.map(|id| BlockId::from_raw(direction.follow(&mut block, id.raw())));
    }
    for user in 0..graph.nodes.len() {
        let slots = row(&graph.input_starts, user, graph.inputs.len());
        for input in &mut graph.inputs[slots] {
            input.node = NodeId::from_raw(direction.follow(&mut (user as u32), input.node.raw()));
            input.from = input.from.map(|id| BlockId::from_raw(direction.follow(&mut block, id.raw())));
            symbols.restate(&mut input.role, &mut recent[0]);
        }
    }
    let mut position = 0;
    for notes in &mut graph.notes {
        symbols.restate_all([&mut notes.title, &mut notes.line], &mut recent);
        notes.position = notes.position.map(|id| PositionId::from_raw(direction.follow(&mut position, id.raw())));
    }
    for (name, value) in &mut graph.properties {
        symbols.restate_all([name, value], &mut recent);
    }
    for (id, place) in graph.positions.iter_mut_enumerated() {
        symbols.restate_all([&mut place.file, &mut place.method], &mut recent);
        place.caller = place.caller.map(|caller| PositionId::from_raw(direction.follow(&mut id.raw(), caller.raw())));
    }
    for block in &mut graph.blocks {
        symbols.restate(&mut block.name, &mut recent[0]);
    }
    for successor in &mut graph.successors {
        successor.to = BlockId::from_raw(direction.follow(&mut block, successor.to.raw()));
        symbols.restate(&mut successor.label, &mut recent[0]);
    }
}

impl Direction {
    /// Turns an index into its step from `last`, or back. Steps count 0, -1, 1, -2 and so on.
    fn follow(self, last: &mut u32, value: u32) -> u32 {
        if self == Direction::ToSteps {
            let step = value.wrapping_sub(std::mem::replace(last, value)) as i32;
            ((step << 1) ^ (step >> 31)) as u32
        } else {
            *last = last.wrapping_add((value >> 1) ^ (value & 1).wrapping_neg());
            *last
        }
    }
}

/// The last number and the last slot that one field held.
#[derive(Clone, Copy, Default)]
struct Recent {
    number: u32,
    slot: u32,
}

const UNSEEN: u32 = u32::MAX;
const SEEN_ONCE: u32 = u32::MAX - 1;

/// A text that keeps coming is known by its rank among such texts; any other symbol by its step.
struct Symbols {
    direction: Direction,
    /// For each slot.
    ranks: Vec<u32>,
    ranked: Vec<u32>,
}

impl Symbols {
    fn restate_all<'a>(&mut self, fields: impl IntoIterator<Item = &'a mut Sym>, recent: &mut [Recent]) {
        fields.into_iter().zip(recent).for_each(|(sym, recent)| self.restate(sym, recent));
    }

    /// The low bits of the result tell a number's step (1), a slot's step (10) and a rank from 1 (00).
    #[inline]
    fn restate(&mut self, sym: &mut Sym, recent: &mut Recent) {
        sym.0 = match (self.direction, sym.0) {
            (_, 0) => return,
            (direction, code) if code & 1 == 1 => direction.follow(&mut recent.number, code >> 1) << 1 | 1,
            (Direction::ToSteps, code) => match self.ranks[code as usize >> 1] {
                UNSEEN | SEEN_ONCE => self.follow_slot(recent, code >> 1) << 2 | 2,
                rank => rank << 2,
            },
            (Direction::ToIndices, code) if code & 2 == 2 => self.follow_slot(recent, code >> 2) << 1,
            (Direction::ToIndices, code) => self.ranked[(code as usize >> 2) - 1] << 1,
        };
    }

    fn follow_slot(&mut self, recent: &mut Recent, value: u32) -> u32 {
        let restated = self.direction.follow(&mut recent.slot, value);
        let rank = &mut self.ranks[recent.slot as usize];
        if std::mem::replace(rank, SEEN_ONCE) == SEEN_ONCE {
            self.ranked.push(recent.slot);
            *rank = self.ranked.len() as u32;
        }
        restated
    }
}
