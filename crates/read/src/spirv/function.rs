//! Turns the instructions of one function into a graph.

use irscope_ir::{
    Block, BlockId, EdgeKind, Flags, Graph, GraphBuilder, Identity, Listing, Node, NodeId, Op, Position, PositionId,
    Reference, Scalar, Shape, Span, Sym, SymMap, Symbol, SymbolKind,
};

use super::listing::{Measure, ModuleText};
use super::module::Module;
use super::syntax::{Instruction, unquote};
use super::{number, opcode};
use crate::Detail;

/// A composite constant with more parts goes by its short name.
const MOST_PARTS_SHOWN: usize = 16;

/// On failure, gives the place in the file and the cause.
pub fn build(
    module: &Module,
    text: &ModuleText,
    whole: &[Instruction],
    identity: Identity,
    detail: Detail,
) -> Result<Graph, (u64, String)> {
    let [first, body @ .., last] = whole else { return Err((0, "it has no end".into())) };
    let mut builder = GraphBuilder::new(Shape::Listing, identity);
    if detail == Detail::Full {
        let first_line = if text.measure == Measure::Line { first.place } else { 0 };
        builder.set_listing(Listing { text: text.text[first.span.start..=last.span.end].into(), first_line });
    }
    let (id, start, files) = (first.result, first.span.start, SymMap::default());
    let mut function = Function {
        builder,
        module,
        id,
        start,
        block_start: 0,
        detail,
        block: None,
        position: None,
        files,
        method: None,
    };
    for instruction in body {
        function.take(instruction).ok_or_else(|| (instruction.place, "this is no whole instruction".into()))?;
    }
    function.builder.finish().map_err(|error| (first.place, error.to_string()))
}

struct Function<'a> {
    builder: GraphBuilder,
    module: &'a Module<'a>,
    id: &'a str,
    /// Where the function starts in the module's text.
    start: usize,
    /// Where the current block starts in the function's text.
    block_start: usize,
    detail: Detail,
    block: Option<BlockId>,
    position: Option<PositionId>,
    /// The names in positions, each spelled only once however long it is. Files go by their ids.
    files: SymMap<Sym>,
    method: Option<Sym>,
}

/// An instruction's operands after its type, sorted by what they are to the graph.
#[derive(Default)]
struct Operands<'a> {
    values: smallvec::SmallVec<[&'a str; 4]>,
    /// Literals, and ids that are not values.
    words: smallvec::SmallVec<[&'a str; 4]>,
}

impl Function<'_> {
    fn key(&mut self, id: &str) -> Sym {
        self.builder.intern(self.module.key(id))
    }

    fn take(&mut self, instruction: &Instruction) -> Option<()> {
        match instruction.opcode {
            "" => return None,
            "OpLabel" => {
                let name = self.key(instruction.result);
                self.block = Some(self.builder.add_block(Block { name, ..Block::default() }));
                self.block_start = self.span(instruction).range().start;
            }
            "OpLine" => self.locate(instruction.operand(0), instruction.operand(1), instruction.operand(2)),
            "OpNoLine" => self.position = None,
            _ => self.add(instruction)?,
        }
        Some(())
    }

    fn locate(&mut self, file: &str, line: &str, column: &str) {
        if self.detail == Detail::Full {
            let (key, builder) = (self.builder.intern(file), &mut self.builder);
            let file = self.files.get(key).unwrap_or_else(|| builder.intern(&unquote(self.module.string(file))));
            self.files.insert(key, file);
            let title = || builder.intern(&self.module.function_title(self.id).unwrap_or_default());
            let method = *self.method.get_or_insert_with(title);
            let (line, column) = (line.parse().unwrap_or(0), column.parse().unwrap_or(0));
            self.position = Some(self.builder.position(Position { file, method, line, column, caller: None }));
        }
    }

    /// Follows `DebugLine`, whose source and numbers are the ids of other instructions.
    fn follow_debug_line(&mut self, instruction: &Instruction) {
        let globals = &self.module.globals;
        let inner = |outer, inner| globals.get(instruction.operand(outer)).map_or("", |it| it.operand(inner));
        match instruction.operand(2) {
            "DebugLine" => self.locate(inner(3, 3), inner(4, 1), inner(6, 1)),
            "DebugNoLine" => self.position = None,
            _ => {}
        }
    }

    /// A node with all that a global and a local have in common.
    fn node(&mut self, instruction: &Instruction) -> Node {
        let (module, id) = (self.module, instruction.result);
        let mut node = Node { key: self.key(id), class: self.builder.intern(instruction.opcode), ..Node::default() };
        if !id.is_empty() {
            node.ty = self.builder.intern(module.spellings.of(instruction.operand(0)));
            node.scalar = module.scalar(instruction.operand(0));
            node.name = module
                .name(id)
                .map(|name| self.builder.intern(&name))
                .filter(|&name| name != node.key)
                .unwrap_or_default();
            node.detail = module.decorations.get(id).map_or(Sym::EMPTY, |all| self.builder.intern(&all.join(", ")));
        }
        node
    }

    fn add(&mut self, instruction: &Instruction) -> Option<()> {
        let (op, flags) = opcode::meaning(instruction.opcode);
        let mut node = Node { op, flags, block: self.block, ..self.node(instruction) };
        let Operands { mut values, words } = self.sort_operands(instruction)?;
        node.value = match op {
            Op::Call => self.builder.intern(self.module.spellings.of(words[0])),
            Op::Phi => Sym::EMPTY,
            _ if flags.contains(Flags::CONTROL) => Sym::EMPTY,
            // A merge instruction starts with the ids of its blocks.
            _ if instruction.opcode.ends_with("Merge") => {
                let labels = words.iter().take_while(|word| word.starts_with('%')).count();
                self.builder.intern(&words[labels..].join(" "))
            }
            _ => self.builder.intern(&self.module.spellings.list(&words, " ")),
        };
        let mut kind = EdgeKind::Value;
        if instruction.opcode.starts_with("OpExtInst") {
            let set = self.module.string(instruction.operand(1));
            node.flags = opcode::extended_flags(set, values.iter().any(|id| self.scalar(id) == Scalar::Pointer));
            node.detail = self.builder.intern(&[set, &self.builder.text(node.detail)].concat());
        }
        if node.flags.contains(Flags::STATE) {
            self.follow_debug_line(instruction);
            values.retain(|id| !self.module.globals.contains_key(id));
            kind = EdgeKind::State;
        }
        values.iter().for_each(|id| self.add_global(id));
        self.refine(&mut node, instruction, &values, &words);
        let id = self.builder.add_node(node);
        for (index, value) in values.iter().enumerate() {
            let key = self.key(value);
            if op == Op::Phi {
                let from = self.key(words.get(index)?);
                self.builder.add_phi_input(key, from);
            } else {
                self.builder.add_input_by_key(key, kind, Sym::EMPTY);
            }
        }
        if self.detail == Detail::Full {
            self.annotate(id, instruction, (op == Op::Call).then(|| words[0]));
        }
        if flags.contains(Flags::CONTROL) {
            self.block.take()?;
            self.add_successors(instruction.opcode, &words);
            self.position = None;
        }
        Some(())
    }

    fn sort_operands<'b>(&self, instruction: &Instruction<'b>) -> Option<Operands<'b>> {
        let mut sorted = Operands::default();
        let operands = instruction.operands_from(usize::from(!instruction.result.is_empty()));
        for (index, &operand) in operands.iter().enumerate() {
            let is_value = match instruction.opcode {
                "OpBranch" | "OpLoopMerge" | "OpSelectionMerge" => false,
                "OpBranchConditional" | "OpSwitch" => index == 0,
                "OpPhi" => index % 2 == 0,
                "OpFunctionCall" => index > 0,
                "OpExtInst" | "OpExtInstWithForwardRefsKHR" if index == 0 => continue,
                _ => operand.starts_with('%') && !self.module.types.contains_key(operand),
            };
            if is_value { &mut sorted.values } else { &mut sorted.words }.push(operand);
        }
        let (values, words) = match instruction.opcode {
            "OpBranch" | "OpFunctionCall" => (0, 1),
            "OpBranchConditional" => (1, 2),
            "OpSwitch" => (1, 1),
            "OpStore" => (2, 0),
            "OpLoad" => (1, 0),
            _ => (0, 0),
        };
        (sorted.values.len() >= values && sorted.words.len() >= words).then_some(sorted)
    }

    fn scalar(&mut self, id: &str) -> Scalar {
        self.key_node(id).map(|node| self.builder.node(node).scalar).unwrap_or_else(|| {
            self.module.globals.get(id).map_or(Scalar::Other, |global| self.module.scalar(global.operand(0)))
        })
    }

    fn key_node(&mut self, id: &str) -> Option<NodeId> {
        let key = self.key(id);
        self.builder.find_node(key)
    }

    /// Adds the marks that depend on more than the opcode.
    fn refine(&mut self, node: &mut Node, instruction: &Instruction, values: &[&str], words: &[&str]) {
        let is_volatile = || words.iter().any(|word| word.contains("Volatile"));
        node.op = match node.op {
            Op::Load | Op::Store if is_volatile() => Op::Other,
            Op::Copy | Op::SignExtend | Op::ZeroExtend if instruction.opcode != "OpCopyObject" => {
                match (node.op, values.first().map(|id| self.scalar(id)), node.scalar) {
                    (Op::Copy, Some(Scalar::Integer(from)), Scalar::Integer(to)) if from == to => Op::Copy,
                    (Op::Copy, ..) => Op::Other,
                    (_, Some(Scalar::Integer(from)), Scalar::Integer(to)) if from > to => Op::Truncate,
                    (op, ..) => op,
                }
            }
            // A slot has no place for an initial value.
            _ if instruction.opcode == "OpVariable" && words == ["Function"] && values.is_empty() => {
                if self.builder.text(node.detail).contains("Volatile") { Op::Other } else { Op::Slot }
            }
            op => op,
        };
    }

    fn add_successors(&mut self, opcode: &str, words: &[&str]) {
        let mut add = |to: &str, weight: Option<&&str>, label: &str| {
            let (to, label) = (self.key(to), self.builder.intern(label));
            let weight = weight.and_then(|weight| number::integer(weight)).map(|weight| weight as f64);
            self.builder.add_successor(to, weight, label);
        };
        match opcode {
            "OpBranch" => add(words[0], None, ""),
            "OpBranchConditional" => {
                let weights = words.get(2..4).unwrap_or_default();
                add(words[0], weights.first(), "true");
                add(words[1], weights.last(), "false");
            }
            "OpSwitch" => {
                add(words[0], None, "default");
                words[1..].as_chunks().0.iter().for_each(|[case, to]| add(to, None, case));
            }
            _ => {}
        }
    }

    /// Adds the node of a module-level constant or variable, on its first use.
    fn add_global(&mut self, id: &str) {
        let Some(&global) = self.module.globals.get(id).filter(|_| self.key_node(id).is_none()) else { return };
        let mut node = self.node(global);
        let text = match global.opcode {
            "OpConstant" => global.operand(1),
            "OpConstantTrue" => "1",
            "OpConstantFalse" | "OpConstantNull" => "0",
            _ => "",
        };
        if let Some(literal) = number::literal(node.scalar, text) {
            node = Node { key: node.key, class: node.class, name: node.name, ..self.builder.constant(literal) };
        } else {
            node.value = self.builder.intern(&self.describe(global));
            match global.opcode {
                "OpConstantNull" if node.scalar == Scalar::Pointer => node.op = Op::Null,
                "OpConstant" | "OpConstantNull" | "OpConstantComposite" => {}
                "OpUndef" => (node.op, node.flags) = (Op::Undefined, Flags::OPAQUE),
                // A specialisation constant is among these, since its value may still be replaced.
                _ => node.flags = Flags::OPAQUE,
            }
        }
        node.flags |= Flags::UNCOUNTED;
        let id = self.builder.add_node(node);
        if self.detail == Detail::Full {
            self.builder.notes_mut(id).line = self.builder.store(global.text);
            if global.opcode == "OpVariable" {
                let symbol = self.builder.symbol(Symbol { name: node.key, title: node.name, kind: SymbolKind::Global });
                self.builder.add_reference(id, Reference { symbol, is_call: false });
            }
        }
    }

    fn describe(&self, global: &Instruction) -> String {
        let (spellings, parts) = (&self.module.spellings, global.operands_from(1));
        if parts.len() > MOST_PARTS_SHOWN {
            return spellings.of(global.result).to_owned();
        }
        spellings.list(parts, if global.opcode.ends_with("Composite") { ", " } else { " " })
    }

    fn annotate(&mut self, id: NodeId, instruction: &Instruction, callee: Option<&str>) {
        let span = self.span(instruction);
        self.builder.set_node_span(id, span);
        self.builder.notes_mut(id).position = self.position;
        if let Some(block) = self.block {
            self.builder.set_block_span(block, (self.block_start..span.range().end).into());
        }
        if let Some(callee) = callee {
            let name = self.key(callee);
            let title = self.module.function_title(callee).map(|title| self.builder.intern(&title));
            let title = title.filter(|&title| title != name).unwrap_or_default();
            self.builder.add_call(id, Symbol { name, title, kind: SymbolKind::Function });
        }
    }

    fn span(&self, instruction: &Instruction) -> Span {
        let span = instruction.text_span();
        (span.start - self.start..span.end - self.start).into()
    }
}
