//! Disassembles a binary as far as the graphs need, keeping opcodes that the grammar lacks.

use std::fmt::{Debug, Write};
use std::io::{BufRead, Read};
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use rspirv::grammar::{self, ExtInstOp, InstructionTable, OperandKind, OperandQuantifier};
use rspirv::spirv::{self, MAGIC_NUMBER, Op as Code};

use super::listing::{Measure, ModuleText};
use super::log::Run;
use super::number::{self, NumberType};
use crate::Error;
use crate::pass_log::PassLog;

const HEADER_WORDS: usize = 5;
const TYPE_AND_RESULT: usize = 2;
const LARGEST_MODULE: u64 = 256 << 20;

/// The bits of two masks, from the lowest up.
const MEMORY_ACCESSES: [&str; 6] =
    ["Volatile", "Aligned", "Nontemporal", "MakePointerAvailable", "MakePointerVisible", "NonPrivatePointer"];
#[rustfmt::skip]
const IMAGE_OPERANDS: [&str; 15] = [
    "Bias", "Lod", "Grad", "ConstOffset", "Offset", "ConstOffsets", "Sample", "MinLod", "MakeTexelAvailable",
    "MakeTexelVisible", "NonPrivateTexel", "VolatileTexel", "SignExtend", "ZeroExtend", "Nontemporal",
];

static GRAMMAR: LazyLock<HashMap<u32, &grammar::Instruction>> =
    LazyLock::new(|| grammar::INSTRUCTION_TABLE.iter().map(|grammar| (grammar.opcode as u32, grammar)).collect());

pub fn recognise(head: &[u8]) -> Option<usize> {
    (head.starts_with(&MAGIC_NUMBER.to_le_bytes()) || head.starts_with(&MAGIC_NUMBER.to_be_bytes())).then_some(0)
}

pub fn read(input: &mut dyn BufRead, log: &mut PassLog) -> Result<(), Error> {
    let mut bytes = Vec::new();
    let ending = input.take(LARGEST_MODULE).read_to_end(&mut bytes);
    if bytes.len() as u64 == LARGEST_MODULE {
        return Err(Error::Invalid("the SPIR-V binary passes 256 MiB, which is the limit".into()));
    }
    let decode = if bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) { u32::from_le_bytes } else { u32::from_be_bytes };
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| decode(word)).collect();
    let (mut disassembler, mut listing) = (Disassembler::default(), ModuleText::new(Measure::Byte));
    let mut at = HEADER_WORDS;
    while let Some(&first) = words.get(at)
        && let Some(operands) = words.get(at + 1..at + (first >> 16) as usize)
    {
        listing.push(disassembler.instruction(first & 0xffff, operands).trim_ascii_start(), at as u64 * 4);
        at += operands.len() + 1;
    }
    let mut run = Run::new(log);
    let is_whole = run.take(&listing, None)?;
    ending?;
    // Some tools pad a binary with zeros.
    let rest = bytes.get(at * 4..).map(|rest| rest.iter().all(|&byte| byte == 0));
    match words.get(at) {
        _ if is_whole && rest == Some(true) => run.expect_graphs(),
        Some(0..=0xffff) => Err(Error::Invalid(format!("the instruction at byte {} has no length", at * 4))),
        _ => Err(Error::Invalid(format!("the module is cut short at byte {}", bytes.len()))),
    }
}

#[derive(Default)]
struct Disassembler {
    line: String,
    defined: HashSet<u32>,
    types: HashSet<u32>,
    /// For numeric types, and for the values of those types.
    numbers: HashMap<u32, NumberType>,
    sets: HashMap<u32, &'static InstructionTable<ExtInstOp>>,
}

impl Disassembler {
    fn instruction(&mut self, opcode: u32, words: &[u32]) -> &str {
        self.line.clear();
        match GRAMMAR.get(&opcode) {
            Some(grammar) => self.known(grammar, words),
            None => self.unknown(opcode, words),
        }
        &self.line
    }

    fn put(&mut self, token: std::fmt::Arguments) {
        // Writing to a string cannot fail.
        let _ = write!(self.line, " {token}");
    }

    fn define(&mut self, result: u32, ty: Option<u32>) {
        self.put(format_args!("%{result} ="));
        self.defined.insert(result);
        if let Some(&number) = ty.and_then(|ty| self.numbers.get(&ty)) {
            self.numbers.insert(result, number);
        }
    }

    /// Takes a type and a new id for a result, and any word that is an id for a use, which errs on the safe side.
    fn unknown(&mut self, opcode: u32, words: &[u32]) {
        let result = match *words {
            [ty, result, ..] if self.types.contains(&ty) && !self.defined.contains(&result) => Some((result, ty)),
            _ => None,
        };
        if let Some((result, ty)) = result {
            self.define(result, Some(ty));
        } else if let Some(&ty) = words.first().filter(|word| !self.defined.contains(word)) {
            self.types.insert(ty);
        }
        self.put(format_args!("Op{opcode}"));
        for (_, word) in words.iter().enumerate().filter(|&(index, _)| index != 1 || result.is_none()) {
            let is_id = self.defined.contains(word) || self.types.contains(word);
            self.put(format_args!("{}{word}", if is_id { "%" } else { "" }));
        }
    }

    fn known(&mut self, grammar: &grammar::Instruction, words: &[u32]) {
        let result = grammar.operands.iter().position(|operand| operand.kind == OperandKind::IdResult);
        if let Some((index, &result)) = result.and_then(|index| Some((index, words.get(index)?))) {
            self.define(result, (index > 0).then(|| words[0]));
            self.note_definition(grammar, result, &words[index + 1..]);
        }
        self.put(format_args!("Op{}", grammar.opname));
        let mut rest = words;
        let mut operands = grammar.operands.iter();
        while let Some(operand) = operands.next() {
            // `OpSpecConstantOp` goes on with the operands of the opcode that it names.
            if operand.kind == OperandKind::LiteralSpecConstantOpInteger
                && let Some((opcode, after)) = rest.split_first()
                && let Some(inner) = GRAMMAR.get(opcode)
            {
                self.put(format_args!("{}", inner.opname));
                (operands, rest) = (inner.operands.get(TYPE_AND_RESULT..).unwrap_or_default().iter(), after);
                continue;
            }
            while !rest.is_empty() {
                let used = self.operand(operand.kind, rest, words);
                rest = rest.get(used..).unwrap_or_default();
                if operand.quantifier != OperandQuantifier::ZeroOrMore {
                    break;
                }
            }
        }
        let sigil = if matches!(grammar.opcode, Code::DecorateId | Code::ExecutionModeId) { "%" } else { "" };
        for word in rest {
            self.put(format_args!("{sigil}{word}"));
        }
    }

    fn note_definition(&mut self, grammar: &grammar::Instruction, result: u32, operands: &[u32]) {
        if grammar.opname.starts_with("Type") {
            self.types.insert(result);
        }
        let number = |width, is_float, is_signed| (result, NumberType { width, is_float, is_signed });
        match (grammar.opcode, operands) {
            (Code::TypeInt, &[width, signedness]) => self.numbers.extend([number(width, false, signedness != 0)]),
            (Code::TypeFloat, &[width]) => self.numbers.extend([number(width, true, false)]),
            (Code::ExtInstImport, _) => {
                let table = match string(operands).0.as_str() {
                    "GLSL.std.450" => &grammar::GLSL_STD_450_INSTRUCTION_TABLE,
                    "OpenCL.std" => &grammar::OPENCL_STD_100_INSTRUCTION_TABLE,
                    "NonSemantic.Shader.DebugInfo.100" => &grammar::NONSEMANTIC_SHADER_DEBUGINFO_100_INSTRUCTION_TABLE,
                    "NonSemantic.DebugPrintf" => &grammar::NONSEMANTIC_DEBUGPRINTF_INSTRUCTION_TABLE,
                    _ => return,
                };
                self.sets.insert(result, table);
            }
            _ => {}
        }
    }

    /// Prints the operand that starts `rest`, the tail of an instruction's `words`, and returns how many it takes.
    fn operand(&mut self, kind: OperandKind, rest: &[u32], words: &[u32]) -> usize {
        use OperandKind::*;
        let word = rest[0];
        match kind {
            IdResult => {}
            IdResultType | IdRef | IdScope | IdMemorySemantics | PairIdRefIdRef => self.put(format_args!("%{word}")),
            LiteralString => {
                let (text, used) = string(rest);
                self.put(format_args!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")));
                return used;
            }
            LiteralContextDependentNumber => return self.number(words[0], rest),
            PairLiteralIntegerIdRef => {
                let used = self.number(words[0], rest);
                return used + self.ids(rest.iter().skip(used).take(1));
            }
            ImageOperands => {
                self.mask(word, &IMAGE_OPERANDS);
                return 1 + self.ids(rest.iter().skip(1));
            }
            MemoryAccess => return self.memory_access(rest),
            TensorAddressingOperands => {
                self.mask(word, &["TensorView", "DecodeFunc"]);
                return 1 + self.ids(rest.iter().skip(1));
            }
            LoopControl => self.mask(word, &["Unroll", "DontUnroll"]),
            SelectionControl => self.mask(word, &["Flatten", "DontFlatten"]),
            StorageClass => self.enumerant(word, spirv::StorageClass::from_u32),
            GroupOperation => self.enumerant(word, spirv::GroupOperation::from_u32),
            ImageFormat => self.enumerant(word, spirv::ImageFormat::from_u32),
            Dim if word < 3 => self.put(format_args!("{}D", word + 1)),
            Dim => self.put(format_args!("{}", name(word, spirv::Dim::from_u32).trim_start_matches("Dim"))),
            Decoration => return self.decoration(rest),
            LiteralExtInstInteger => match words.get(2).and_then(|set| self.sets.get(set)?.lookup_opcode(word)) {
                Some(grammar) => self.put(format_args!("{}", grammar.opname)),
                None => self.put(format_args!("{word}")),
            },
            _ => self.put(format_args!("{word}")),
        }
        1
    }

    fn ids<'a>(&mut self, ids: impl Iterator<Item = &'a u32>) -> usize {
        ids.map(|id| self.put(format_args!("%{id}"))).count()
    }

    /// Prints a literal whose width is that of the type or value `like`.
    fn number(&mut self, like: u32, rest: &[u32]) -> usize {
        let ty =
            self.numbers.get(&like).copied().unwrap_or(NumberType { width: 32, is_float: false, is_signed: false });
        let used = if ty.width > 32 { 2 } else { 1 };
        let bits = rest.iter().take(used).rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
        self.put(format_args!("{}", number::spell(bits, ty)));
        used
    }

    /// Prints a mask whose low bits have these names.
    fn mask(&mut self, word: u32, names: &[&str]) {
        let named = names.iter().enumerate().filter(|(bit, _)| word >> bit & 1 == 1).map(|(_, &name)| name.to_owned());
        let others = word >> names.len() << names.len();
        let parts: Vec<_> = named.chain((others != 0).then(|| format!("{others:#x}"))).collect();
        self.put(format_args!("{}", if word == 0 { "None".into() } else { parts.join("|") }));
    }

    /// Prints the mask that starts `rest`, and the parameters of its bits, from the lowest up.
    fn memory_access(&mut self, rest: &[u32]) -> usize {
        use spirv::MemoryAccess as Access;
        const TAKE_IDS: Access = Access::MAKE_POINTER_AVAILABLE
            .union(Access::MAKE_POINTER_VISIBLE)
            .union(Access::ALIAS_SCOPE_INTEL_MASK)
            .union(Access::NO_ALIAS_INTEL_MASK);
        self.mask(rest[0], &MEMORY_ACCESSES);
        let is_aligned = rest[0] & Access::ALIGNED.bits() != 0 && rest.len() > 1;
        let used = 1 + if is_aligned { self.number(0, &rest[1..]) } else { 0 };
        used + self.ids(rest.iter().skip(used).take((rest[0] & TAKE_IDS.bits()).count_ones() as usize))
    }

    /// Prints a decoration, with its parameter if that has a name.
    fn decoration(&mut self, rest: &[u32]) -> usize {
        use spirv::Decoration;
        self.enumerant(rest[0], Decoration::from_u32);
        match (Decoration::from_u32(rest[0]), rest.get(1)) {
            (Some(Decoration::BuiltIn), Some(&word)) => self.enumerant(word, spirv::BuiltIn::from_u32),
            (Some(Decoration::FPRoundingMode), Some(&word)) => self.enumerant(word, spirv::FPRoundingMode::from_u32),
            _ => return 1,
        }
        2
    }

    fn enumerant<T: Debug>(&mut self, word: u32, decode: fn(u32) -> Option<T>) {
        self.put(format_args!("{}", name(word, decode)));
    }
}

/// An enumerant's name, or its number if it has none.
fn name<T: Debug>(word: u32, decode: fn(u32) -> Option<T>) -> String {
    decode(word).map_or_else(|| word.to_string(), |known| format!("{known:?}"))
}

/// A string and the number of words that it takes.
fn string(words: &[u32]) -> (String, usize) {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    (String::from_utf8_lossy(&bytes).into_owned(), bytes.len() / 4 + 1)
}
