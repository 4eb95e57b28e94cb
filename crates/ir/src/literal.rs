//! Numeric constants, spelled one way whichever format they come from.

use crate::builder::GraphBuilder;
use crate::node::{Flags, Node, Op, Scalar};

/// A numeric constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    /// The low `width` bits of `value`.
    Integer {
        width: u16,
        value: i128,
    },
    /// A float, by its bits.
    F32(u32),
    F64(u64),
}

impl Literal {
    /// `value` wrapped to `width` bits and read as signed, except that one bit reads as 0 or 1.
    pub fn wrap(value: i128, width: u16) -> i128 {
        match width {
            1 => value & 1,
            2..128 => value << (128 - width) >> (128 - width),
            _ => value,
        }
    }
}

impl GraphBuilder {
    /// A constant node for `literal`, to which the caller adds a key and a class.
    pub fn constant(&mut self, literal: Literal) -> Node {
        let mut node = Node { flags: Flags::CONSTANT, ..Node::default() };
        let (width, text, bits) = match literal {
            Literal::Integer { width, value } => {
                (node.op, node.scalar) = (Op::Integer, Scalar::Integer(width));
                node.ty = self.intern(&["i", itoa::Buffer::new().format(width)].concat());
                node.value = self.intern(itoa::Buffer::new().format(Literal::wrap(value, width)));
                return node;
            }
            Literal::F32(bits) => (32, format!("{:?}", f32::from_bits(bits)), format!("{bits:#010x}")),
            Literal::F64(bits) => (64, format!("{:?}", f64::from_bits(bits)), format!("{bits:#018x}")),
        };
        (node.op, node.scalar) = (Op::Float, Scalar::Float(width));
        node.ty = self.intern(if width == 32 { "f32" } else { "f64" });
        (node.value, node.detail) = (self.intern(&text), self.intern(&bits));
        node
    }
}
