//! What version 1 calls the marks of the model: each by its place in a list, which must never be reordered.

use irscope_analysis::dynamics::Basis;
use irscope_analysis::structure::Change;
use irscope_ir::{EdgeKind, Flags, Identity, Op, Predicate, Shape};
use irscope_store::findings::FindingKind;

pub const SHAPES: [Shape; 4] = [Shape::Sea, Shape::Listing, Shape::Flow, Shape::Evolution];

pub const IDENTITIES: [Identity; 2] = [Identity::Kept, Identity::Matched];

pub const EDGE_KINDS: [EdgeKind; 5] =
    [EdgeKind::Value, EdgeKind::Control, EdgeKind::Effect, EdgeKind::State, EdgeKind::Association];

pub const BASES: [Basis; 5] = [Basis::Certain, Basis::Dump, Basis::TripCount, Basis::Estimate, Basis::Edited];

pub const CHANGES: [Change; 3] = [Change::Same, Change::Changed, Change::Added];

pub const FINDING_KINDS: [FindingKind; 7] = {
    use FindingKind::*;
    [Growth, Duplicates, LostSharing, TreeBlowup, HotLoop, Saturated, StaleFrequency]
};

/// From the lowest bit up.
pub const FLAGS: [Flags; 10] = [
    Flags::OPAQUE,
    Flags::COMMUTATIVE,
    Flags::CONSTANT,
    Flags::AMBIENT,
    Flags::CONTROL,
    Flags::STATE,
    Flags::BOOKKEEPING,
    Flags::MEMORY,
    Flags::COLD,
    Flags::DEAD,
];

#[rustfmt::skip]
pub const OPS: [Op; 36] = {
    use {Op::*, Predicate::*};
    [
        Other, Integer, Float, Null, Parameter, Phi, Add, Subtract, Multiply, Negate, ShiftLeft, And, Or, Xor, Not,
        Compare(Equal), Compare(NotEqual), Compare(Less), Compare(LessOrEqual), Compare(Greater),
        Compare(GreaterOrEqual), Compare(Below), Compare(BelowOrEqual), Compare(Above), Compare(AboveOrEqual),
        Copy, SignExtend, ZeroExtend, Truncate, Slot, Load, Store, Call, Branch, Return, Trap,
    ]
};
