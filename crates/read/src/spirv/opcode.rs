//! What each opcode means.

use std::sync::LazyLock;

use foldhash::HashMap;
use irscope_ir::{Flags, Op, Predicate};
use rspirv::grammar::{INSTRUCTION_TABLE, reflect};
use rspirv::spirv::Op as Code;

static CODES: LazyLock<HashMap<&str, Code>> =
    LazyLock::new(|| INSTRUCTION_TABLE.iter().map(|grammar| (grammar.opname, grammar.opcode)).collect());

pub fn meaning(opcode: &str) -> (Op, Flags) {
    use Code::*;
    const PURE: Flags = Flags::empty();
    const EITHER_ORDER: Flags = Flags::COMMUTATIVE;
    const MEMORY: Flags = Flags::OPAQUE.union(Flags::MEMORY);
    const CONTROL: Flags = Flags::OPAQUE.union(Flags::CONTROL);
    let Some(&code) = opcode.strip_prefix("Op").and_then(|name| CODES.get(name)) else {
        return (Op::Other, Flags::OPAQUE);
    };
    let compare = |predicate| (Op::Compare(predicate), PURE);
    match code {
        Load => (Op::Load, MEMORY),
        Store => (Op::Store, MEMORY),
        FunctionCall => (Op::Call, MEMORY),
        FunctionParameter => (Op::Parameter, Flags::OPAQUE),
        Phi => (Op::Phi, PURE),
        IAdd | FAdd => (Op::Add, EITHER_ORDER),
        IMul | FMul => (Op::Multiply, EITHER_ORDER),
        ISub | FSub => (Op::Subtract, PURE),
        SNegate | FNegate => (Op::Negate, PURE),
        ShiftLeftLogical => (Op::ShiftLeft, PURE),
        BitwiseAnd | LogicalAnd => (Op::And, EITHER_ORDER),
        BitwiseOr | LogicalOr => (Op::Or, EITHER_ORDER),
        BitwiseXor => (Op::Xor, EITHER_ORDER),
        LogicalNot => (Op::Not, PURE),
        CopyObject | Bitcast => (Op::Copy, PURE),
        SConvert => (Op::SignExtend, PURE),
        UConvert => (Op::ZeroExtend, PURE),
        Dot | IAddCarry | UMulExtended | SMulExtended | Ordered | Unordered => (Op::Other, EITHER_ORDER),
        IEqual | LogicalEqual | FOrdEqual | FUnordEqual => (Op::Compare(Predicate::Equal), EITHER_ORDER),
        INotEqual | LogicalNotEqual | FOrdNotEqual | FUnordNotEqual => (Op::Compare(Predicate::NotEqual), EITHER_ORDER),
        SLessThan | FOrdLessThan | FUnordLessThan => compare(Predicate::Less),
        SLessThanEqual | FOrdLessThanEqual | FUnordLessThanEqual => compare(Predicate::LessOrEqual),
        SGreaterThan | FOrdGreaterThan | FUnordGreaterThan => compare(Predicate::Greater),
        SGreaterThanEqual | FOrdGreaterThanEqual | FUnordGreaterThanEqual => compare(Predicate::GreaterOrEqual),
        ULessThan => compare(Predicate::Below),
        ULessThanEqual => compare(Predicate::BelowOrEqual),
        UGreaterThan => compare(Predicate::Above),
        UGreaterThanEqual => compare(Predicate::AboveOrEqual),
        BranchConditional => (Op::Branch, CONTROL),
        Return | ReturnValue => (Op::Return, CONTROL),
        Unreachable => (Op::Trap, CONTROL),
        LoopMerge | SelectionMerge | LifetimeStart | LifetimeStop | Nop => {
            (Op::Other, Flags::OPAQUE | Flags::BOOKKEEPING)
        }
        AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain | CopyLogical => (Op::Other, PURE),
        CopyMemory | CopyMemorySized | ImageRead | ImageWrite => (Op::Other, MEMORY),
        _ if opcode.starts_with("OpAtomic") => (Op::Other, MEMORY),
        _ if reflect::is_block_terminator(code) => (Op::Other, CONTROL),
        _ if is_computation(code) => (Op::Other, PURE),
        _ => (Op::Other, Flags::OPAQUE),
    }
}

/// Composites; conversions, arithmetic, logic and bits; integer dot products.
fn is_computation(code: Code) -> bool {
    let ranges = [
        (Code::VectorExtractDynamic, Code::Transpose),
        (Code::ConvertFToU, Code::BitCount),
        (Code::SDot, Code::SUDotAccSat),
    ];
    ranges.iter().any(|&(first, last)| (first as u32..=last as u32).contains(&(code as u32)))
}

/// The flags of an extended instruction. One that takes a pointer goes to memory through it.
pub fn extended_flags(set: &str, takes_pointer: bool) -> Flags {
    match set {
        _ if set.contains("DebugInfo") => Flags::OPAQUE | Flags::STATE,
        "\"GLSL.std.450\"" | "\"OpenCL.std\"" if !takes_pointer => Flags::empty(),
        _ => Flags::OPAQUE,
    }
}
