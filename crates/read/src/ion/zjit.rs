//! What ZJIT's instructions mean. Their text names values as `v12` and blocks as `bb3(v1, v2)`.

use irscope_ir::{Flags, GraphBuilder, Node, Op, Predicate, Scalar};

use super::mir::Instruction;
use crate::json::literal::literal;

fn is_jump(instruction: &Instruction) -> bool {
    matches!(instruction.class(), "Jump" | "IfTrue" | "IfFalse" | "CondBranch")
}

fn value_id(word: &str) -> Option<i64> {
    word.trim_matches([' ', ',']).strip_prefix('v')?.parse().ok()
}

/// The blocks that an instruction jumps to, each with its arguments.
pub fn targets(instruction: &Instruction) -> impl Iterator<Item = (i64, Vec<i64>)> {
    let text = if is_jump(instruction) { &*instruction.opcode } else { "" };
    text.split(" bb").skip(1).filter_map(|target| {
        let (block, arguments) = target.split_once('(').unwrap_or((target.trim_end_matches(','), ""));
        Some((block.parse().ok()?, arguments.split([',', ')']).filter_map(value_id).collect()))
    })
}

/// The inputs, without a jump's arguments: those are the inputs of its target's parameters.
pub fn operands<'a>(instruction: &'a Instruction) -> &'a [i64] {
    let conditions = usize::from(instruction.class() != "Jump").min(instruction.inputs.len());
    if is_jump(instruction) { &instruction.inputs[..conditions] } else { &instruction.inputs }
}

/// The values that an instruction's text names.
pub fn mentions(instruction: &Instruction) -> impl Iterator<Item = i64> {
    instruction.opcode.split([' ', '(', ')']).filter_map(value_id)
}

/// The method that a call names, as in `:Array#[]=@0x7ffd`, and whether it is known to be the one that runs.
pub fn callee<'a>(instruction: &'a Instruction) -> Option<(&'a str, bool)> {
    let (class, text) = instruction.words();
    let name = text.split(" # ").next()?.split(' ').find_map(|word| word.strip_prefix(':'))?.trim_end_matches(',');
    Some((name.split("@0x").next()?, class.starts_with("CCall") || class.ends_with("Direct")))
}

/// `first` is the instruction's first operand.
pub fn describe(builder: &mut GraphBuilder, instruction: &Instruction, first: Option<&Instruction>) -> Node {
    let (class, text) = instruction.words();
    let ty = instruction.ty.split('[').next().unwrap_or_default();
    let scalar = scalar(ty);
    if class == "Const" {
        let text = text.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')')).unwrap_or(text);
        let node = match literal(text, scalar) {
            Some(number) => builder.constant(number),
            None => Node { value: builder.intern(text), flags: Flags::CONSTANT, ..Node::default() },
        };
        return Node { ty: builder.intern(ty), ..node };
    }
    let (op, flags) = match meaning(class) {
        // Ruby's 0 is true, so only the test of a comparison is that comparison.
        _ if class == "Test" && first.is_some_and(|first| matches!(meaning(first.class()).0, Op::Compare(_))) => {
            (Op::Copy, Flags::empty())
        }
        meaning => meaning,
    };
    let text = if is_jump(instruction) { "" } else { text.split(" # ").next().unwrap_or_default() };
    let words: Vec<_> = text.split(' ').filter(|word| value_id(word).is_none()).collect();
    let value = builder.intern(words.join(" ").trim_end_matches(','));
    let scalar = if matches!(op, Op::Compare(_)) { Scalar::Integer(1) } else { scalar };
    Node { ty: builder.intern(ty), value, op, scalar, flags, ..Node::default() }
}

fn scalar(ty: &str) -> Scalar {
    match ty {
        // Arithmetic on these 63 bits leaves the compiled code when it overflows, so it never wraps.
        "Fixnum" => Scalar::Integer(64),
        "CBool" => Scalar::Integer(1),
        _ => {
            let width = ty.strip_prefix("CInt").or_else(|| ty.strip_prefix("CUInt"));
            width.and_then(|width| width.parse().ok()).map_or(Scalar::Other, Scalar::Integer)
        }
    }
}

fn meaning(class: &str) -> (Op, Flags) {
    let (pure, commutative) = (Flags::empty(), Flags::COMMUTATIVE);
    match class {
        "Param" => (Op::Phi, pure),
        "FixnumAdd" => (Op::Add, commutative),
        "FixnumSub" => (Op::Subtract, pure),
        "FixnumMult" => (Op::Multiply, commutative),
        "FixnumLShift" => (Op::ShiftLeft, pure),
        "FixnumAnd" => (Op::And, commutative),
        "FixnumOr" => (Op::Or, commutative),
        "FixnumXor" => (Op::Xor, commutative),
        "FixnumEq" => (Op::Compare(Predicate::Equal), commutative),
        "FixnumNeq" => (Op::Compare(Predicate::NotEqual), commutative),
        "FixnumLt" => (Op::Compare(Predicate::Less), pure),
        "FixnumLe" => (Op::Compare(Predicate::LessOrEqual), pure),
        "FixnumGt" => (Op::Compare(Predicate::Greater), pure),
        "FixnumGe" => (Op::Compare(Predicate::GreaterOrEqual), pure),
        "GuardType" | "RefineType" | "Copy" | "BoxFixnum" | "UnboxFixnum" => (Op::Copy, pure),
        "FixnumDiv" | "FixnumMod" | "FixnumRShift" | "Test" | "IsNil" | "BoxBool" => (Op::Other, pure),
        "IsBitEqual" | "IsBitNotEqual" => (Op::Other, commutative),
        "LoadSelf" | "LoadArg" => (Op::Parameter, Flags::OPAQUE),
        "IfTrue" | "IfFalse" | "CondBranch" => (Op::Branch, Flags::OPAQUE | Flags::CONTROL),
        "Jump" | "EntryPoint" => (Op::Other, Flags::OPAQUE | Flags::CONTROL),
        "Return" => (Op::Return, Flags::OPAQUE | Flags::CONTROL),
        "SideExit" | "Throw" | "Unreachable" => (Op::Trap, Flags::OPAQUE | Flags::CONTROL),
        "PatchPoint" | "IncrCounter" => (Op::Other, Flags::OPAQUE | Flags::BOOKKEEPING),
        "Snapshot" => (Op::Other, Flags::OPAQUE | Flags::STATE),
        _ if ["Send", "CCall", "Invoke"].iter().any(|call| class.starts_with(call)) => (Op::Call, Flags::OPAQUE),
        _ => (Op::Other, Flags::OPAQUE),
    }
}
