//! The expressions of phis, where recurrences begin.

use smallvec::SmallVec;

use super::Evolution;
use super::expr::{CAN_NOT_COMPUTE, ExprId};
use super::solver::{Attempt, Stage, Stop, Value};
use crate::dynamics::LoopId;
use irscope_ir::{BlockId, EdgeKind, Op};

/// A slot is not followed through a larger merge, since each slot would pay for each edge.
const MAX_SLOT_PREDECESSORS: usize = 256;

impl Evolution<'_> {
    /// The block of a phi, or of what a slot holds on entering one.
    pub(super) fn phi_block(&self, value: Value) -> Option<BlockId> {
        let node = &self.graph.nodes()[value.node];
        value.entering.or(node.block.filter(|_| node.op == Op::Phi))
    }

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
            (None, _) => self.incoming(stage, phi, block, false, width),
            (Some(_), Stage::Local) => Err(Stop::Inexpressible),
            (Some(_), Stage::Step) => {
                let next = self.incoming(Stage::Local, phi, block, true, width)?;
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
            if evolution.arena.is_invariant(id, of_loop) || evolution.is_unchanged_in(value, header) {
                evolution.operand(step_stage, value, Some(header), width)
            } else {
                Err(Stop::Inexpressible)
            }
        };
        let step = if self.arena.value(local).is_some() { local } else { self.rebuild(local, width, &mut replace)? };
        let children = [self.incoming(stage, phi, header, false, width)?, step];
        if !children.iter().all(|&child| self.arena.is_invariant(child, of_loop)) {
            return Err(Stop::Inexpressible);
        }
        Ok(match stage {
            Stage::Raw => self.arena.raw_recurrence(children, of_loop),
            _ => self.arena.recurrence(children, of_loop),
        })
    }

    /// Whether a value is a phi of this header that its loop leaves as it is. Some compilers make one for each variable.
    fn is_unchanged_in(&mut self, value: Value, header: BlockId) -> bool {
        self.phi_block(value) == Some(header) && {
            let step = self.solve(Stage::Step, value);
            self.arena.value(step) == Some(0)
        }
    }

    /// Where a `Local` expression is a phi that its loop leaves as it is, the value that it starts with.
    pub(super) fn unchanged_start(&mut self, id: ExprId) -> Attempt<Option<ExprId>> {
        let phi = self.as_unknown(id).and_then(|phi| Some((phi, self.phi_block(phi)?)));
        let Some((phi, header)) = phi.filter(|&(_, block)| self.flow.headed_by(block).is_some()) else {
            return Ok(None);
        };
        let start = self.need(Stage::Step, phi).and_then(|step| match self.arena.value(step) {
            Some(0) => self.incoming(Stage::Local, phi, header, false, self.arena[id].width),
            _ => Err(Stop::Inexpressible),
        });
        if let Err(Stop::Inexpressible) = start { Ok(None) } else { start.map(Some) }
    }

    /// The one expression that a phi gets from all its latches, or from all its other predecessors.
    fn incoming(&mut self, stage: Stage, phi: Value, block: BlockId, of_latches: bool, width: u16) -> Attempt {
        let (graph, flow) = (self.graph, self.flow);
        let is_wanted = |&from: &BlockId| flow.is_reachable(from) && flow.dominates(block, from) == of_latches;
        let mut values = SmallVec::<[Value; 4]>::new();
        if phi.entering.is_none() {
            for input in graph.inputs(phi.node).iter().filter(|input| input.kind == EdgeKind::Value) {
                if is_wanted(&input.from.ok_or(Stop::Inexpressible)?) {
                    values.push(input.node.into());
                }
            }
        } else if flow.predecessors(block).len() <= MAX_SLOT_PREDECESSORS {
            for from in flow.predecessors(block).iter().copied().filter(is_wanted) {
                values.push(self.content(phi.node, from, None).ok_or(Stop::Inexpressible)?);
            }
        }
        let mut agreed = if values.is_empty() { Err(Stop::Inexpressible) } else { Ok(CAN_NOT_COMPUTE) };
        // Raw expressions may differ and yet be equal.
        let stage = if stage == Stage::Raw && values.len() > 1 { Stage::Simplified } else { stage };
        for value in values {
            agreed = match (agreed, self.operand(stage, value, Some(block), width)) {
                (Err(Stop::Waiting), _) | (_, Err(Stop::Waiting)) => Err(Stop::Waiting),
                (Ok(known), Ok(id)) if known == id || known == CAN_NOT_COMPUTE => Ok(id),
                _ => return Err(Stop::Inexpressible),
            };
        }
        agreed
    }
}
