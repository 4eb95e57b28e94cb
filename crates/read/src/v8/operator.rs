//! What TurboFan's operators mean.

use irscope_ir::{Flags, GraphBuilder, Node, Op, Predicate, Scalar};

use super::parameters::{constant, mark_addresses, representation, unbracket};
use super::raw::RawNode;

/// What all nodes with this one's operator have in common.
pub fn describe(builder: &mut GraphBuilder, raw: &RawNode) -> Node {
    let opcode = &*raw.opcode;
    let parameters = unbracket(raw.title.strip_prefix(opcode).unwrap_or(&raw.title));
    let outputs = raw.opinfo.split_once(", ").map_or("", |(_, outputs)| outputs);
    let gives =
        |what: &str| outputs.split_once(what).is_some_and(|(count, _)| !matches!(count.rsplit(' ').next(), Some("0")));
    let passes_control = gives(" ctrl");
    let mut node = if opcode.ends_with("Constant") {
        constant_node(builder, opcode, parameters)
    } else {
        let has = |property| raw.properties.split(", ").any(|other| other == property);
        let repeats = has("Idempotent") || opcode.ends_with("WithOverflow");
        let touches_memory = !has("NoRead") || !has("NoWrite");
        let op = op(opcode, parameters);
        let mut flags = flags(opcode);
        flags.set(Flags::OPAQUE, !repeats || touches_memory || passes_control || op == Op::Parameter);
        flags.set(Flags::COMMUTATIVE, has("Commutative"));
        flags.set(Flags::CONTROL, passes_control || opcode == "End");
        flags.set(Flags::MEMORY, touches_memory && gives(" eff") && !flags.contains(Flags::BOOKKEEPING));
        let scalar = if matches!(op, Op::Compare(_)) { Scalar::Integer(1) } else { scalar(opcode, parameters) };
        Node { value: builder.intern(parameters), op, scalar, flags, ..Node::default() }
    };
    node.flags.set(Flags::ADDRESSES, opcode == "PointerConstant");
    mark_addresses(&mut node, parameters);
    node.class = builder.intern(opcode);
    node
}

fn constant_node(builder: &mut GraphBuilder, opcode: &str, parameters: &str) -> Node {
    let (scalar, ty) = match opcode.trim_end_matches("Constant") {
        "Int32" => (Scalar::Integer(32), "i32"),
        "Int64" => (Scalar::Integer(64), "i64"),
        "Float32" => (Scalar::Float(32), "f32"),
        "Float64" => (Scalar::Float(64), "f64"),
        "Number" => (Scalar::Float(64), "number"),
        "Heap" => (Scalar::Other, "heap object"),
        "External" => (Scalar::Other, "external"),
        kind => (Scalar::Other, kind),
    };
    Node { ty: builder.intern(ty), ..constant(builder, parameters, scalar) }
}

fn flags(opcode: &str) -> Flags {
    match opcode {
        "FrameState"
        | "StateValues"
        | "TypedStateValues"
        | "ObjectState"
        | "TypedObjectState"
        | "ObjectId"
        | "ArgumentsElementsState"
        | "ArgumentsLengthState"
        | "Checkpoint" => Flags::STATE,
        "IfTrue" | "IfFalse" | "IfSuccess" | "LoopExit" | "LoopExitValue" | "LoopExitEffect" | "Terminate"
        | "BeginRegion" | "FinishRegion" | "TypeGuard" | "Retain" => Flags::BOOKKEEPING,
        _ => Flags::empty(),
    }
}

fn op(opcode: &str, parameters: &str) -> Op {
    match opcode {
        "Parameter" | "OsrValue" => Op::Parameter,
        "Phi" => Op::Phi,
        "Branch" => Op::Branch,
        "Return" => Op::Return,
        "Deoptimize" | "Throw" => Op::Trap,
        "Call" | "TailCall" | "JSCall" | "JSCallRuntime" | "JSConstruct" => Op::Call,
        "TypeGuard" | "LoopExitValue" | "CheckedUint32Bounds" | "CheckedUint64Bounds" => Op::Copy,
        // The graph's builder takes this back unless the operand is arithmetic with an overflow bit.
        "Projection" if parameters == "0" => Op::Copy,
        "ChangeInt32ToInt64" => Op::SignExtend,
        "ChangeUint32ToUint64" => Op::ZeroExtend,
        "TruncateInt64ToInt32" => Op::Truncate,
        "BooleanNot" => Op::Not,
        _ => arithmetic(opcode).unwrap_or_default(),
    }
}

/// Reads a name such as `CheckedInt32Add` as a family of operands and an operation.
fn arithmetic(opcode: &str) -> Option<Op> {
    const FAMILIES: [&str; 12] = [
        "Int32",
        "Int64",
        "Uint32",
        "Uint64",
        "Word32",
        "Word64",
        "Float32",
        "Float64",
        "Number",
        "SafeInteger",
        "SmallInteger",
        "JS",
    ];
    let name = opcode.trim_start_matches("Checked").trim_start_matches("Speculative").trim_end_matches("WithOverflow");
    let unsigned = name.starts_with("Uint");
    Some(match FAMILIES.into_iter().find_map(|family| name.strip_prefix(family))? {
        "Add" => Op::Add,
        "Sub" | "Subtract" => Op::Subtract,
        "Mul" | "Multiply" => Op::Multiply,
        "Neg" | "Negate" => Op::Negate,
        "Shl" | "ShiftLeft" => Op::ShiftLeft,
        "And" | "BitwiseAnd" => Op::And,
        "Or" | "BitwiseOr" => Op::Or,
        "Xor" | "BitwiseXor" => Op::Xor,
        "Equal" | "StrictEqual" => Op::Compare(Predicate::Equal),
        "LessThan" => Op::Compare(if unsigned { Predicate::Below } else { Predicate::Less }),
        "LessThanOrEqual" => Op::Compare(if unsigned { Predicate::BelowOrEqual } else { Predicate::LessOrEqual }),
        _ => return None,
    })
}

fn scalar(opcode: &str, parameters: &str) -> Scalar {
    if matches!(opcode, "Phi" | "Select" | "LoopExitValue") || opcode.starts_with("Load") {
        return parameters.split(',').find(|part| part.contains("kRep")).map_or(Scalar::Other, representation);
    }
    // The last type in a name is the result's, as in `ChangeInt32ToFloat64`.
    let result = opcode.rsplit_once("To").map_or(opcode.trim_start_matches("Checked"), |(_, result)| result);
    let starts = |families: [&str; 3]| families.into_iter().any(|family| result.starts_with(family));
    match result.get(..7) {
        _ if opcode.starts_with("Number") || opcode.starts_with("Speculative") => Scalar::Other,
        _ if starts(["Int32", "Uint32", "Word32"]) || opcode.ends_with("Word32") && opcode.contains("Extract") => {
            Scalar::Integer(32)
        }
        _ if starts(["Int64", "Uint64", "Word64"]) => Scalar::Integer(64),
        Some(float @ ("Float32" | "Float64")) => representation(float),
        _ => Scalar::Other,
    }
}
