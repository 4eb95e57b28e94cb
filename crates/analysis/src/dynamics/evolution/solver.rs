//! Works out each value's expressions on demand and once, with a stack of its own instead of recursion.

use irscope_ir::{Flags, Op};

use super::Evolution;
use super::expr::{CAN_NOT_COMPUTE, ExprId};
use super::query::{ANYWHERE, Attempt, Stage, Stop, Value, may_evolve};

/// The answer of each stage plus `ANSWERED`; or 0 if it has not been asked for, and `WAITING` while it waits for others.
pub(super) type Answers = [u32; 6];
const WAITING: u32 = 1;
const ANSWERED: u32 = 2;

impl Evolution<'_> {
    fn answer(&mut self, stage: Stage, value: Value) -> &mut u32 {
        if self.node_answers.is_empty() {
            self.node_answers = vec![Answers::default(); self.graph.nodes().len()];
        }
        let answers = match value.entering {
            None => &mut self.node_answers[value.node.index()],
            Some(block) => self.slot_answers.entry((value.node, block)).or_default(),
        };
        &mut answers[stage as usize]
    }

    /// Finishes one answer. An attempt may call this for an earlier stage.
    pub(super) fn finish(&mut self, stage: Stage, value: Value) -> u32 {
        let base = self.stack.len();
        let mut answer = self.request(stage, value);
        while let Some(&(stage, value)) = self.stack[base..].last() {
            let (rest, known) = (self.stack.len() - 1, self.answer(stage, value));
            if *known <= WAITING {
                *known = WAITING;
                answer = self.attempt(stage, value);
                let Ok(answer) = answer else { continue };
                *self.answer(stage, value) = answer + ANSWERED;
            }
            self.stack.truncate(rest);
        }
        answer.unwrap_or_default()
    }

    pub(super) fn request(&mut self, stage: Stage, value: Value) -> Attempt<u32> {
        let known = *self.answer(stage, value);
        match known {
            // A leaf waits for nothing, and answering at once spares its user a second attempt.
            0 if self.is_leaf(stage, value) => {
                let answer = self.attempt(stage, value)?;
                *self.answer(stage, value) = answer + ANSWERED;
                Ok(answer)
            }
            0 => {
                self.stack.push((stage, value));
                Err(Stop::Waiting)
            }
            WAITING if stage == Stage::Scope => Ok(ANYWHERE),
            WAITING => Ok(CAN_NOT_COMPUTE.raw()),
            answer => Ok(answer - ANSWERED),
        }
    }

    fn is_leaf(&self, stage: Stage, value: Value) -> bool {
        let node = &self.graph.nodes()[value.node];
        let is_phi = value.entering.is_some() || node.op == Op::Phi;
        match stage {
            Stage::Scope => {
                is_phi || (node.block.is_some() && node.flags.contains(Flags::OPAQUE) && node.op != Op::Load)
            }
            Stage::Local if is_phi => {
                value.phi_block(self.graph).is_some_and(|block| self.flow.headed_by(block).is_some())
            }
            _ => !is_phi && !may_evolve(node.op),
        }
    }

    pub(super) fn solve(&mut self, stage: Stage, value: Value) -> ExprId {
        ExprId::from_raw(self.finish(stage, value))
    }

    /// An answer that the attempt in hand cannot do without.
    pub(super) fn need(&mut self, stage: Stage, value: Value) -> Attempt {
        match ExprId::from_raw(self.request(stage, value)?) {
            CAN_NOT_COMPUTE => Err(Stop::Inexpressible),
            id => Ok(id),
        }
    }
}
