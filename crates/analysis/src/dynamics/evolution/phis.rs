//! The expressions of phis, where recurrences begin.

use irscope_ir::BlockId;

use super::Evolution;
use super::operands::Edges;
use super::query::{Attempt, Stage, Stop, Value};
use crate::dynamics::LoopId;

impl Evolution<'_> {
    pub(super) fn express_phi(&mut self, stage: Stage, phi: Value, block: BlockId, width: u16) -> Attempt {
        if self.graph.blocks()[block].entries > 0.0 {
            return Err(Stop::Inexpressible);
        }
        let of_loop = self.flow.headed_by(block);
        let is_irreducible = |&from: &BlockId| self.flow.is_back_edge(from, block) && !self.flow.dominates(block, from);
        // Predecessors are in order, so those that retreat come last.
        if of_loop.is_none() && self.flow.predecessors(block).last().is_some_and(is_irreducible) {
            return Err(Stop::Inexpressible);
        }
        match (of_loop, stage) {
            (None, _) => self.incoming(stage, phi, block, Edges::Forward, width),
            (Some(_), Stage::Local) => Err(Stop::Inexpressible),
            (Some(_), Stage::Step) => {
                let next = self.incoming(Stage::Local, phi, block, Edges::Back, width)?;
                let own = self.unknown(phi, width);
                Ok(self.arena.sum(&[(next, 1), (own, -1)], width))
            }
            (Some(of_loop), _) => self.express_recurrence(stage, phi, of_loop, width),
        }
    }

    fn express_recurrence(&mut self, stage: Stage, phi: Value, of_loop: LoopId, width: u16) -> Attempt {
        let header = self.flow.loops()[of_loop].header;
        let local = self.solve(Stage::Step, phi);
        let step_stage = if stage == Stage::Raw { Stage::Simplified } else { stage };
        let mut replace = |evolution: &mut Self, id, value| {
            let is_fixed = evolution.arena.is_invariant(id, of_loop) || evolution.is_unchanged_in(value, header);
            // Trip counts need no sums of recurrences.
            if is_fixed || step_stage == Stage::Simplified && value != phi && evolution.may_be_summed(value, header) {
                evolution.operand(step_stage, value, Some(header), width)
            } else {
                Err(Stop::Inexpressible)
            }
        };
        let step = if self.arena.value(local).is_some() { local } else { self.rebuild(local, width, &mut replace)? };
        if !self.arena.is_invariant(step, of_loop)
            && self.arena.as_recurrence(step).is_none_or(|(_, own)| own != of_loop)
        {
            return Err(Stop::Inexpressible);
        }
        let start = self.incoming(stage, phi, header, Edges::Forward, width)?;
        if !self.arena.is_invariant(start, of_loop) {
            return Err(Stop::Inexpressible);
        }
        let children = [start, step];
        Ok(match stage {
            Stage::Raw => self.arena.raw_recurrence(children, of_loop),
            _ => self.arena.recurrence(children, of_loop),
        })
    }

    /// Whether a value that changes in a loop may yet be a recurrence of it: another of its phis, or an extension.
    fn may_be_summed(&self, value: Value, header: BlockId) -> bool {
        value.phi_block(self.graph) == Some(header) || self.extended(value).is_some()
    }

    /// Whether a value is a phi of this header that its loop leaves as it is. Some compilers make one for each variable.
    fn is_unchanged_in(&mut self, value: Value, header: BlockId) -> bool {
        value.phi_block(self.graph) == Some(header) && {
            let step = self.solve(Stage::Step, value);
            self.arena.value(step) == Some(0)
        }
    }
}
