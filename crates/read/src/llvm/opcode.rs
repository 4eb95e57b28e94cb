//! What each opcode means.

use irscope_ir::{Flags, Op, Predicate};

/// How an instruction is written, and where the type of its result stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Two operands that share one written type, which is the result's.
    Binary,
    /// The same, after a predicate.
    Compare,
    /// The result has the type that is written without a value.
    Typed,
    /// The result has the type of the operand with this index.
    Like(usize),
    Address,
    Alloca,
    Phi,
    Call,
    /// The result's type, if there is a result, is not written.
    Untyped,
}

#[derive(Clone, Copy)]
pub struct Opcode {
    pub form: Form,
    pub op: Op,
    pub flags: Flags,
    /// It starts a block that only an exception reaches.
    pub is_pad: bool,
}

pub const UNKNOWN: Opcode = Opcode { form: Form::Untyped, op: Op::Other, flags: Flags::OPAQUE, is_pad: false };

pub fn find(name: &str) -> Option<Opcode> {
    const PURE: Flags = Flags::empty();
    const MEMORY: Flags = Flags::OPAQUE.union(Flags::MEMORY);
    const CONTROL: Flags = Flags::OPAQUE.union(Flags::CONTROL);
    let pad = |form, flags| Some(Opcode { form, op: Op::Other, flags, is_pad: true });
    let (form, op, flags) = match name {
        "load" => (Form::Typed, Op::Load, MEMORY),
        "store" => (Form::Untyped, Op::Store, MEMORY),
        "br" | "switch" | "indirectbr" | "catchret" | "cleanupret" => (Form::Untyped, Op::Other, CONTROL),
        "getelementptr" => (Form::Address, Op::Other, PURE),
        "icmp" | "fcmp" => (Form::Compare, Op::Other, PURE),
        "call" => (Form::Call, Op::Call, MEMORY),
        "phi" => (Form::Phi, Op::Phi, PURE),
        "add" | "fadd" => (Form::Binary, Op::Add, Flags::COMMUTATIVE),
        "mul" | "fmul" => (Form::Binary, Op::Multiply, Flags::COMMUTATIVE),
        "and" => (Form::Binary, Op::And, Flags::COMMUTATIVE),
        "or" => (Form::Binary, Op::Or, Flags::COMMUTATIVE),
        "xor" => (Form::Binary, Op::Xor, Flags::COMMUTATIVE),
        "sub" | "fsub" => (Form::Binary, Op::Subtract, PURE),
        "shl" => (Form::Binary, Op::ShiftLeft, PURE),
        "lshr" | "ashr" | "udiv" | "sdiv" | "urem" | "srem" | "fdiv" | "frem" => (Form::Binary, Op::Other, PURE),
        "sext" => (Form::Typed, Op::SignExtend, PURE),
        "zext" => (Form::Typed, Op::ZeroExtend, PURE),
        "trunc" => (Form::Typed, Op::Truncate, PURE),
        "bitcast" => (Form::Typed, Op::Copy, PURE),
        "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp" | "sitofp" | "ptrtoint" | "ptrtoaddr" | "inttoptr"
        | "addrspacecast" => (Form::Typed, Op::Other, PURE),
        "fneg" => (Form::Like(0), Op::Negate, PURE),
        "freeze" | "insertvalue" | "insertelement" => (Form::Like(0), Op::Other, PURE),
        "select" => (Form::Like(1), Op::Other, PURE),
        "extractvalue" | "extractelement" | "shufflevector" => (Form::Untyped, Op::Other, PURE),
        "alloca" => (Form::Alloca, Op::Other, Flags::OPAQUE),
        "ret" => (Form::Untyped, Op::Return, CONTROL),
        "unreachable" | "resume" => (Form::Untyped, Op::Trap, CONTROL),
        "invoke" | "callbr" => (Form::Call, Op::Call, CONTROL.union(MEMORY)),
        "atomicrmw" => (Form::Like(1), Op::Other, MEMORY),
        "cmpxchg" | "fence" => (Form::Untyped, Op::Other, MEMORY),
        "va_arg" => (Form::Typed, Op::Other, MEMORY),
        "landingpad" => return pad(Form::Typed, Flags::OPAQUE),
        "catchpad" | "cleanuppad" => return pad(Form::Untyped, Flags::OPAQUE),
        "catchswitch" => return pad(Form::Untyped, CONTROL),
        _ => return None,
    };
    Some(Opcode { form, op, flags, is_pad: false })
}

/// The meaning of a predicate of `icmp` or, if `is_float`, of `fcmp`, where `u` stands for unordered.
pub fn comparison(predicate: &str, is_float: bool) -> (Op, Flags) {
    let is_unsigned = !is_float && predicate.starts_with('u');
    let pick = |signed, unsigned| (Op::Compare(if is_unsigned { unsigned } else { signed }), Flags::empty());
    match predicate {
        "eq" | "oeq" | "ueq" => (Op::Compare(Predicate::Equal), Flags::COMMUTATIVE),
        "ne" | "one" | "une" => (Op::Compare(Predicate::NotEqual), Flags::COMMUTATIVE),
        "slt" | "ult" | "olt" => pick(Predicate::Less, Predicate::Below),
        "sle" | "ule" | "ole" => pick(Predicate::LessOrEqual, Predicate::BelowOrEqual),
        "sgt" | "ugt" | "ogt" => pick(Predicate::Greater, Predicate::Above),
        "sge" | "uge" | "oge" => pick(Predicate::GreaterOrEqual, Predicate::AboveOrEqual),
        "ord" | "uno" => (Op::Other, Flags::COMMUTATIVE),
        _ => (Op::Other, Flags::empty()),
    }
}
