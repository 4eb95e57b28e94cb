//! Works out each value's expressions on demand and once, with a stack of its own instead of recursion.

use super::Evolution;
use super::expr::{CAN_NOT_COMPUTE, Expr, ExprId};
use super::operations::may_evolve;
use super::slots::{Content, Slots};
use irscope_ir::{BlockId, EdgeKind, Flags, NodeId, Op, Scalar};

/// An operand larger than this stands for itself, as an unknown. That bounds the work and the depth of any one value.
const MAX_OPERAND_SIZE: u32 = 64;

/// A step is a few terms, so there is no use in carrying long sums along while looking for one.
const MAX_LOCAL_SIZE: u32 = 24;

/// The scope of a value that may change anywhere.
const ANYWHERE: u32 = u32::MAX / 2;

/// The things that are known of a value. Each needs only those before it, except that `Local` and `Step` alternate.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// Not an expression, but the last block that can change the value, as in [`Entry`](super::expr::Entry).
    Scope,
    /// With the phis of loop headers left unknown.
    Local,
    /// For the phi of a header, what one iteration adds to it, in `Local` terms.
    Step,
    /// With recurrences, but without what trip counts tell of their range. Trip counts come from these.
    Plain,
    Simplified,
    Raw,
}

/// The answer of each stage plus 2; or 0 if it has not been asked for, and 1 while it waits for others.
pub(super) type Answers = [u32; 6];
const WAITING: u32 = 1;

/// A node's value, or what a slot holds on entering a block: the phi that it would have in SSA form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Value {
    pub node: NodeId,
    pub entering: Option<BlockId>,
}

impl From<NodeId> for Value {
    fn from(node: NodeId) -> Self {
        Value { node, entering: None }
    }
}

/// Why an attempt gave no answer.
pub(super) enum Stop {
    /// It has put what it lacks on the stack, and will be tried again.
    Waiting,
    Inexpressible,
}

pub(super) type Attempt<T = ExprId> = Result<T, Stop>;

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
    fn finish(&mut self, stage: Stage, value: Value) -> u32 {
        let base = self.stack.len();
        let mut answer = self.request(stage, value);
        while let Some(&(stage, value)) = self.stack[base..].last() {
            let (rest, known) = (self.stack.len() - 1, self.answer(stage, value));
            if *known <= WAITING {
                *known = WAITING;
                answer = self.attempt(stage, value);
                let Ok(answer) = answer else { continue };
                *self.answer(stage, value) = answer + 2;
            }
            self.stack.truncate(rest);
        }
        answer.unwrap_or_default()
    }

    fn request(&mut self, stage: Stage, value: Value) -> Attempt<u32> {
        let known = *self.answer(stage, value);
        match known {
            // A leaf waits for nothing, and answering at once spares its user a second attempt.
            0 if self.is_leaf(stage, value) => {
                let answer = self.attempt(stage, value)?;
                *self.answer(stage, value) = answer + 2;
                Ok(answer)
            }
            0 => {
                self.stack.push((stage, value));
                Err(Stop::Waiting)
            }
            WAITING if stage == Stage::Scope => Ok(ANYWHERE),
            WAITING => Ok(CAN_NOT_COMPUTE.raw()),
            answer => Ok(answer - 2),
        }
    }

    fn is_leaf(&self, stage: Stage, value: Value) -> bool {
        let node = &self.graph.nodes()[value.node];
        let is_phi = value.entering.is_some() || node.op == Op::Phi;
        match stage {
            Stage::Scope => {
                is_phi || (node.block.is_some() && node.flags.contains(Flags::OPAQUE) && node.op != Op::Load)
            }
            Stage::Local if is_phi => self.phi_block(value).is_some_and(|block| self.flow.headed_by(block).is_some()),
            _ => !is_phi && !may_evolve(node.op),
        }
    }

    fn attempt(&mut self, stage: Stage, value: Value) -> Attempt<u32> {
        if stage == Stage::Scope {
            return self.find_scope(value);
        }
        let Some(width) = self.width(value) else { return Ok(CAN_NOT_COMPUTE.raw()) };
        match self.express(stage, value, width) {
            Err(Stop::Inexpressible) if stage == Stage::Step => Ok(CAN_NOT_COMPUTE.raw()),
            Err(Stop::Inexpressible) => Ok(self.unknown(value, width).raw()),
            other => other.map(ExprId::raw),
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

    /// A value as its user in the block `here` sees it.
    pub(super) fn operand(&mut self, stage: Stage, value: Value, here: Option<BlockId>, width: u16) -> Attempt {
        if self.width(value) != Some(width) {
            return Err(Stop::Inexpressible);
        }
        let mut id = self.need(stage, value)?;
        if stage == Stage::Local && self.arena.has_left_its_loop(id, here) {
            id = self.unchanged_start(id)?.unwrap_or(id);
        }
        let max_size = if stage == Stage::Local { MAX_LOCAL_SIZE } else { MAX_OPERAND_SIZE };
        let is_lost = self.arena[id].size > max_size || self.arena.has_left_its_loop(id, here);
        if is_lost && self.as_unknown(id).is_none() {
            id = self.unknown(value, width);
        }
        if id == CAN_NOT_COMPUTE { Err(Stop::Inexpressible) } else { Ok(id) }
    }

    pub(super) fn unknown(&mut self, value: Value, width: u16) -> ExprId {
        match self.finish(Stage::Scope, value) {
            ANYWHERE => CAN_NOT_COMPUTE,
            scope => self.arena.intern(Expr::ValueUnknown { node: value.node, entering: value.entering }, width, scope),
        }
    }

    pub(super) fn as_unknown(&self, id: ExprId) -> Option<Value> {
        let Expr::ValueUnknown { node, entering } = self.arena[id].expr else { return None };
        Some(Value { node, entering })
    }

    pub(super) fn width(&self, value: Value) -> Option<u16> {
        let width = match (value.entering, self.graph.nodes()[value.node].scalar) {
            (Some(_), _) => self.slots.as_ref()?.width(value.node)?,
            (None, Scalar::Integer(width)) => width,
            _ => return None,
        };
        (1..=128).contains(&width).then_some(width)
    }

    /// A value's block; for a floating node, the first in which its inputs are all there.
    pub(super) fn home(&mut self, value: Value) -> Attempt<Option<BlockId>> {
        if let Some(block) = value.entering.or(self.graph.nodes()[value.node].block) {
            return Ok(Some(block));
        }
        match self.finish(Stage::Scope, value) {
            ANYWHERE => Err(Stop::Inexpressible),
            scope => Ok(self.flow.block_numbered(scope)),
        }
    }

    /// What a load reads, if that is a slot that can be seen through.
    pub(super) fn loaded(&mut self, load: NodeId) -> Option<Value> {
        let node = &self.graph.nodes()[load];
        let block = node.block.filter(|&block| node.op == Op::Load && self.flow.is_reachable(block))?;
        let slot = self.graph.operands(load).next().filter(|&slot| self.graph.nodes()[slot].op == Op::Slot)?;
        self.content(slot, block, Some(load))
    }

    pub(super) fn content(&mut self, slot: NodeId, block: BlockId, before: Option<NodeId>) -> Option<Value> {
        let slots = self.slots.get_or_insert_with(|| Slots::new(self.graph, self.flow));
        slots.width(slot)?;
        Some(match slots.content(self.flow, slot, block, before) {
            Content::Stored(node) => node.into(),
            Content::Entering(block) => Value { node: slot, entering: Some(block) },
        })
    }

    /// A pure node changes only when one of its inputs does, wherever it stands.
    fn find_scope(&mut self, value: Value) -> Attempt<u32> {
        let (node, inputs) = (&self.graph.nodes()[value.node], self.graph.inputs(value.node));
        let own = value.entering.or(node.block).map(|block| self.flow.dominator_preorder(block));
        let is_pure = !node.flags.intersects(Flags::OPAQUE | Flags::CONTROL | Flags::MEMORY);
        let is_fixed = value.entering.is_some() || node.op == Op::Phi;
        if !is_fixed && (node.flags.intersects(Flags::CONSTANT | Flags::AMBIENT) || node.op == Op::Parameter) {
            return Ok(own.filter(|_| !is_pure).unwrap_or(0));
        }
        if let Some(stored) = self.loaded(value.node) {
            return Ok(self.request(Stage::Scope, stored)?.min(own.unwrap_or(ANYWHERE)));
        }
        // What floats in spite of an effect is held in place by its ties, if it has any.
        let is_tied = own.is_none() && inputs.iter().any(|input| input.kind != EdgeKind::Value);
        if is_fixed || !(is_pure || is_tied) || (inputs.is_empty() && own.is_some()) {
            return Ok(own.unwrap_or(ANYWHERE));
        }
        let mut scope = Ok(0);
        for input in inputs.iter().filter(|input| input.kind != EdgeKind::State) {
            let of_input = self.request(Stage::Scope, input.node.into());
            scope = scope.and_then(|scope: u32| Ok(scope.max(of_input?)));
        }
        Ok(scope?.min(own.unwrap_or(ANYWHERE)))
    }
}
