//! What SpiderMonkey's MIR instructions mean. Old versions write their names in lower case.

use irscope_ir::{Flags, GraphBuilder, Node, Op, Predicate, Scalar};

use super::mir::Instruction;
use crate::json::literal::literal;

pub fn describe(builder: &mut GraphBuilder, instruction: &Instruction, is_wasm: bool) -> Node {
    let class = instruction.class().to_ascii_lowercase();
    let text = parameters(instruction);
    // A range may stand before the type, and the mark of truncated arithmetic after it.
    let ty = instruction.ty.rsplit(": ").next().unwrap_or_default();
    let (ty, truncation) = ty.split_once(' ').unwrap_or((ty, ""));
    let scalar = match ty {
        "Int32" => Scalar::Integer(32),
        "Int64" => Scalar::Integer(64),
        "Bool" => Scalar::Integer(1),
        "Float32" => Scalar::Float(32),
        "Double" => Scalar::Float(64),
        _ => Scalar::Other,
    };
    let node = if class == "constant" {
        constant(builder, &text, scalar, ty)
    } else {
        let (op, mut flags) = meaning(&class, &text, is_wasm);
        // An instruction that can run user code, as a comparison of objects can, is not movable.
        let is_movable = instruction.attributes.iter().any(|attribute| **attribute == *"Movable");
        if op != Op::Phi && (!is_movable || !instruction.memory_inputs.is_empty()) {
            flags |= Flags::OPAQUE;
        }
        Node { value: builder.intern(&text), detail: builder.intern(truncation), op, scalar, flags, ..Node::default() }
    };
    Node { ty: builder.intern(if ty == "None" { "" } else { ty }), ..node }
}

fn constant(builder: &mut GraphBuilder, text: &str, scalar: Scalar, ty: &str) -> Node {
    // Doubles are printed to sixteen digits, which two of them can share, and some constants are not printed at all.
    let is_rounded = ty == "Double" && text.bytes().filter(u8::is_ascii_digit).count() >= 16;
    let doubt = if is_rounded || text.is_empty() { Flags::OPAQUE } else { Flags::empty() };
    let node = match literal(text, scalar) {
        Some(number) => builder.constant(number),
        None => Node { value: builder.intern(text), scalar, ..Node::default() },
    };
    Node { flags: Flags::CONSTANT | doubt, ..node }
}

/// The opcode's text without its name, operands and targets. Versions spell an operand `phi5`, `phi5:Int32` or `Phi#5`.
fn parameters(instruction: &Instruction) -> String {
    let text = instruction.words().1;
    if instruction.inputs.is_empty() && !instruction.class().eq_ignore_ascii_case("goto") {
        return text.to_owned();
    }
    let mut operands = instruction.inputs.iter().peekable();
    let words = text.split("-> block").next().unwrap_or_default().split_whitespace().filter(|word| {
        let word = word.split([':', ',']).next().unwrap_or_default();
        let name = word.trim_end_matches(|digit: char| digit.is_ascii_digit());
        let names =
            |id: &&i64| word.starts_with(char::is_alphabetic) && word.ends_with(itoa::Buffer::new().format(**id));
        word != "<-" && name != "block" && operands.next_if(names).is_none()
    });
    words.collect::<Vec<_>>().join(" ")
}

fn meaning(class: &str, parameters: &str, is_wasm: bool) -> (Op, Flags) {
    let (pure, commutative) = (Flags::empty(), Flags::COMMUTATIVE);
    match class {
        "phi" => (Op::Phi, pure),
        "add" => (Op::Add, commutative),
        "sub" => (Op::Subtract, pure),
        "mul" => (Op::Multiply, commutative),
        "lsh" => (Op::ShiftLeft, pure),
        "bitand" => (Op::And, commutative),
        "bitor" => (Op::Or, commutative),
        "bitxor" => (Op::Xor, commutative),
        "compare" => comparison(parameters, is_wasm),
        "beta" | "boundscheck" => (Op::Copy, Flags::OPAQUE),
        "box" | "unbox" => (Op::Copy, pure),
        "bitnot" | "rsh" | "ursh" | "not" | "abs" | "sqrt" | "todouble" | "tofloat32" | "truncatetoint32"
        | "int32tointptr" => (Op::Other, pure),
        "pow" | "powhalf" | "sign" | "clz" | "ctz" | "popcnt" | "atan2" | "hypot" | "floor" | "ceil" | "round"
        | "trunc" => (Op::Other, pure),
        // The text does not tell WebAssembly's signed division from its unsigned one.
        "div" | "mod" if !is_wasm => (Op::Other, pure),
        "parameter" | "wasmparameter" | "osrvalue" => (Op::Parameter, Flags::OPAQUE),
        "test" => (Op::Branch, Flags::OPAQUE | Flags::CONTROL),
        "goto" | "tableswitch" => (Op::Other, Flags::OPAQUE | Flags::CONTROL),
        "return" | "wasmreturn" | "wasmreturnvoid" => (Op::Return, Flags::OPAQUE | Flags::CONTROL),
        "unreachable" | "throw" | "wasmtrap" | "bail" => (Op::Trap, Flags::OPAQUE | Flags::CONTROL),
        "start" | "nop" => (Op::Other, Flags::OPAQUE | Flags::BOOKKEEPING),
        _ if class.starts_with("call") && class != "callee" => (Op::Call, Flags::OPAQUE),
        _ if class.contains("load") || class.contains("store") => (Op::Other, Flags::OPAQUE | Flags::MEMORY),
        _ => (Op::Other, Flags::OPAQUE),
    }
}

fn comparison(parameters: &str, is_wasm: bool) -> (Op, Flags) {
    let ordering = |predicate| (Op::Compare(predicate), Flags::empty());
    match &*parameters.split(' ').next().unwrap_or_default().to_ascii_lowercase() {
        "eq" | "stricteq" => (Op::Compare(Predicate::Equal), Flags::COMMUTATIVE),
        "ne" | "strictne" => (Op::Compare(Predicate::NotEqual), Flags::COMMUTATIVE),
        // The text does not tell WebAssembly's signed comparisons from its unsigned ones.
        "lt" if !is_wasm => ordering(Predicate::Less),
        "le" if !is_wasm => ordering(Predicate::LessOrEqual),
        "gt" if !is_wasm => ordering(Predicate::Greater),
        "ge" if !is_wasm => ordering(Predicate::GreaterOrEqual),
        _ => (Op::Other, Flags::OPAQUE),
    }
}
