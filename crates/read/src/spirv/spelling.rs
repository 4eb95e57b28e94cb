//! Names for types and constants that hold no id, so that they stay the same when a module is renumbered.

use foldhash::HashMap;
use irscope_ir::{Literal, Scalar};

use super::number;
use super::syntax::Instruction;

/// A longer name ends in a checksum, since names are built from each other.
const LONGEST: usize = 80;

/// The names of what a module has declared so far. Declarations that differ have names that differ.
#[derive(Default)]
pub struct Spellings<'a> {
    by_id: HashMap<&'a str, String>,
    /// How many declarations have asked for each name.
    claims: HashMap<String, u32>,
}

impl<'a> Spellings<'a> {
    /// The name behind an id. Any other operand stands for itself.
    pub fn of<'b>(&'b self, operand: &'b str) -> &'b str {
        self.by_id.get(operand).map_or(operand, String::as_str)
    }

    pub fn list(&self, operands: &[&str], separator: &str) -> String {
        operands.iter().map(|operand| self.of(operand)).collect::<Vec<_>>().join(separator)
    }

    pub fn add_type(&mut self, ty: &Instruction<'a>) {
        let [first, second] = [0, 1].map(|index| ty.operand(index));
        let (name, is_exact) = match ty.opcode {
            "OpTypeForwardPointer" => return drop(self.by_id.insert(first, format!("ptr<{second}>"))),
            "OpTypeVoid" => (String::new(), true),
            "OpTypeBool" => ("i1".into(), true),
            "OpTypeInt" => (format!("{}{first}", if second == "0" { 'u' } else { 'i' }), true),
            "OpTypeFloat" if second.is_empty() => (format!("f{first}"), true),
            "OpTypeVector" => (format!("vec{second}<{}>", self.of(first)), true),
            "OpTypeMatrix" => (format!("mat{second}<{}>", self.of(first)), true),
            "OpTypePointer" => (format!("ptr<{first}, {}>", self.of(second)), true),
            "OpTypeUntypedPointerKHR" => (format!("ptr<{first}>"), true),
            "OpTypeStruct" => (format!("{{{}}}", self.list(&ty.operands, ", ")), false),
            "OpTypeArray" | "OpTypeRuntimeArray" => (format!("[{}]", self.list(&ty.operands, "; ")), false),
            other => (format!("{}<{}>", &other["OpType".len()..], self.list(&ty.operands, ", ")), false),
        };
        self.add(ty.result, name, is_exact);
    }

    /// Names a global whose type is a `scalar`. Its type is no part of the name, as each use implies that.
    pub fn add_value(&mut self, value: &Instruction<'a>, scalar: Scalar) {
        let parts = value.operands_from(1);
        let (name, is_exact) = match value.opcode {
            "OpConstant" => (canonical(scalar, value.operand(1)), true),
            "OpConstantComposite" => (format!("({})", self.list(parts, ", ")), true),
            other if parts.is_empty() => (other["Op".len()..].to_owned(), other.starts_with("OpConstant")),
            other => (format!("{}({})", &other["Op".len()..], self.list(parts, " ")), false),
        };
        self.add(value.result, name, is_exact);
    }

    /// Unless the name `is_exact`, it may have a twin, and later twins are numbered.
    pub fn add(&mut self, id: &'a str, mut name: String, is_exact: bool) {
        let is_long = name.len() > LONGEST;
        if is_long {
            let start: String = name.chars().take(LONGEST / 2).collect();
            name = format!("{start}…{:08x}", crc32fast::hash(name.as_bytes()));
        }
        if is_long || !is_exact {
            let claims = self.claims.entry(name.clone()).or_default();
            *claims += 1;
            if *claims > 1 {
                name = format!("{name}#{claims}");
            }
        }
        self.by_id.insert(id, name);
    }
}

/// One spelling for a number, whichever tool printed it.
fn canonical(scalar: Scalar, text: &str) -> String {
    match number::literal(scalar, text) {
        Some(Literal::Integer { value, .. }) => value.to_string(),
        Some(Literal::F32(bits)) => number::spell(bits.into(), number::NumberType::float(32)),
        Some(Literal::F64(bits)) => number::spell(bits, number::NumberType::float(64)),
        None => text.to_owned(),
    }
}
