//! The type and the marks of an instruction's node.

use irscope_ir::{BlockId, Flags, Node, Op, Scalar};

use super::Parser;
use crate::llvm::cursor::{scalar, unquote};
use crate::llvm::instruction::Operand;
use crate::llvm::opcode::{self, Form};
use crate::llvm::operand;

impl Parser<'_> {
    /// Returns whether the instruction is known to have a result.
    pub(super) fn set_type(&mut self, node: &mut Node, form: Form) -> Option<bool> {
        let operands = &self.parts.operands;
        let vector = || operands.iter().find_map(|operand| vector_shape(operand.ty));
        let ty = match form {
            Form::Binary => operands.first()?.ty,
            Form::Like(index) => operands.get(index)?.ty,
            Form::Typed | Form::Phi | Form::Call => self.parts.ty,
            Form::Compare => match vector() {
                Some(shape) => &[shape, " x i1>"].concat(),
                None => "i1",
            },
            Form::Address if vector().is_some() => "",
            Form::Address | Form::Alloca => "ptr",
            Form::Untyped => "",
        };
        if ty != "void" {
            (node.ty, node.scalar) = (self.builder.intern(ty), scalar(ty));
        }
        Some(!node.ty.is_empty())
    }

    /// Adds the marks that depend on more than the opcode.
    pub(super) fn refine(&mut self, node: &mut Node, class: &str, form: Form) -> Option<()> {
        let parts = &self.parts;
        let first = parts.operands.first().map(|operand| operand.ty);
        match (form, node.op) {
            (Form::Compare, _) => {
                let predicate = self.parts.words.pop()?;
                (node.op, node.flags) = opcode::comparison(predicate, class == "fcmp");
                node.value = self.builder.intern(predicate);
            }
            (Form::Address, _) => node.value = self.builder.intern(parts.ty),
            (Form::Alloca, _) => {
                node.value = self.builder.intern(parts.ty);
                let is_single = parts.operands.first().is_none_or(|count| count.value == "1");
                if is_single && scalar(parts.ty) != Scalar::Other && node.block == Some(BlockId::new(0)) {
                    node.op = Op::Slot;
                }
                // In LLVM an alloca always has a count, which is not printed when it is this one.
                if parts.operands.is_empty() {
                    let one = Operand { ty: "i32", value: "1" };
                    self.keys.push(operand::key(&mut self.builder, one, &mut self.scratch));
                }
            }
            (Form::Call, _) => self.refine_call(node),
            (_, Op::Load | Op::Store) => node.op = if self.is_plain_access(node) { node.op } else { Op::Other },
            (_, Op::Or) if parts.has_word("disjoint") && node.scalar != Scalar::Integer(1) => node.op = Op::Add,
            (_, Op::Copy) if scalar(first?) != node.scalar || node.scalar == Scalar::Other => node.op = Op::Other,
            // With typed pointers, a lifetime marker needs a cast of its slot. Any other use takes this flag away.
            (_, Op::Copy) if self.address().is_some_and(|from| from.op == Op::Slot) => {
                (node.op, node.flags) = (Op::Other, Flags::BOOKKEEPING);
            }
            _ if class == "br" && parts.blocks.len() == 2 && first.is_some() => node.op = Op::Branch,
            _ => {}
        }
        Some(())
    }

    /// The node of the first operand, if it is defined by now.
    fn address(&self) -> Option<Node> {
        self.builder.find_node(*self.keys.first()?).map(|id| *self.builder.node(id))
    }

    /// Whether a load or store is neither volatile nor atomic, and covers exactly any slot that it goes to.
    fn is_plain_access(&mut self, node: &Node) -> bool {
        let fits = self.address().filter(|address| address.op == Op::Slot).is_none_or(|slot| {
            slot.value == self.parts.operands.get(1).map_or(node.ty, |stored| self.builder.intern(stored.ty))
        });
        fits && !self.keys.is_empty() && self.parts.words.is_empty()
    }

    fn refine_call(&mut self, node: &mut Node) {
        let parts = &mut self.parts;
        let name = parts.callee.strip_prefix('@').map(unquote);
        if parts.has_word("cold") || self.tables.is_cold(name.as_deref(), parts.group) {
            node.flags |= Flags::COLD;
        }
        // Attributes come and go without changing what a call does.
        parts.words.clear();
        if !parts.callee.starts_with('%') {
            node.value = self.builder.intern(name.as_deref().unwrap_or(parts.callee));
        }
        let intrinsic = parts.callee.strip_prefix("@llvm.").and_then(|name| name.split('.').next());
        match intrinsic {
            Some("dbg") => node.flags = Flags::OPAQUE | Flags::STATE,
            Some("lifetime") => node.flags = Flags::OPAQUE | Flags::BOOKKEEPING,
            Some("trap" | "ubsantrap") => node.flags |= Flags::COLD,
            _ => {}
        }
    }
}

/// The `<4` of `<4 x i32>`.
fn vector_shape(ty: &str) -> Option<&str> {
    ty.starts_with('<').then(|| ty.rsplit_once(" x ")).flatten().map(|(shape, _)| shape)
}
