//! Cuts the dump's blocks into basic blocks: ZJIT's may branch in the middle.

use foldhash::{HashMap, HashSet};
use irscope_ir::{Block, BlockId, GraphBuilder, Sym};

use super::mir::{Instruction, MirBlock};
use super::zjit;

/// A basic block: all of one of the dump's blocks, or the part of it up to or after a branch.
pub struct Piece<'a> {
    pub block: &'a MirBlock<'a>,
    pub instructions: &'a [Instruction<'a>],
}

/// A way into a block, with the values that it gives to the block's parameters.
pub struct Arrival {
    pub from: BlockId,
    pub arguments: Vec<i64>,
}

/// The blocks of a graph, in the order in which they were added.
#[derive(Default)]
pub struct Flow<'a> {
    pub pieces: Vec<Piece<'a>>,
    arrivals: HashMap<i64, Vec<Arrival>>,
}

impl<'a> Flow<'a> {
    pub fn new(builder: &mut GraphBuilder, blocks: &'a [MirBlock<'a>], is_zjit: bool) -> Self {
        let mut flow = Flow::default();
        for block in blocks {
            if is_zjit && !block.instructions.is_empty() {
                flow.add_split(builder, block);
            } else {
                flow.add_whole(builder, block);
            }
        }
        flow.share_entries(builder, blocks);
        flow
    }

    pub fn arrivals(&self, block: &MirBlock) -> &[Arrival] {
        self.arrivals.get(&block.id()).map_or(&[], |arrivals| arrivals)
    }

    fn add_piece(&mut self, builder: &mut GraphBuilder, name: Sym, piece: Piece<'a>) -> BlockId {
        self.pieces.push(piece);
        builder.add_block(Block { name, ..Block::default() })
    }

    fn add_whole(&mut self, builder: &mut GraphBuilder, block: &'a MirBlock) {
        let name = builder.number(block.id());
        self.add_piece(builder, name, Piece { block, instructions: &block.instructions });
        let is_test = block.instructions.last().is_some_and(|last| last.class().eq_ignore_ascii_case("test"));
        let mut labels = ["true", "false"].into_iter().filter(|_| is_test);
        for &successor in &block.successors {
            let to = builder.number(successor);
            add_successor(builder, to, labels.next().unwrap_or_default());
        }
    }

    /// What follows a branch in block 4 is block 4.1, then 4.2.
    fn add_split(&mut self, builder: &mut GraphBuilder, block: &'a MirBlock) {
        let mut unnamed: HashSet<_> = block.successors.iter().copied().collect();
        let mut name = builder.number(block.id());
        let is_conditional = |instruction: &Instruction| matches!(instruction.class(), "IfTrue" | "IfFalse");
        let mut parts = block.instructions.split_inclusive(is_conditional).zip(1..).peekable();
        while let Some((instructions, number)) = parts.next() {
            let from = self.add_piece(builder, name, Piece { block, instructions });
            let mut ways = Vec::new();
            for (target, arguments) in instructions.iter().flat_map(zjit::targets) {
                unnamed.remove(&target);
                ways.push(builder.number(target));
                self.arrivals.entry(target).or_default().push(Arrival { from, arguments });
            }
            if parts.peek().is_some() {
                name = builder.intern(&format!("{}.{number}", block.id()));
                let is_inverted = instructions.last().is_some_and(|last| last.class() == "IfFalse");
                ways.insert(if is_inverted { 0 } else { ways.len() }, name);
            }
            let labels = if ways.len() == 2 { &["true", "false"][..] } else { &[] };
            for (index, to) in ways.into_iter().enumerate() {
                add_successor(builder, to, labels.get(index).copied().unwrap_or_default());
            }
        }
        for &successor in block.successors.iter().filter(|successor| unnamed.contains(successor)) {
            let to = builder.number(successor);
            add_successor(builder, to, "");
        }
    }

    /// A call comes in by one of the entries, and nothing tells which.
    fn share_entries(&self, builder: &mut GraphBuilder, blocks: &[MirBlock]) {
        let reached: HashSet<_> = blocks.iter().flat_map(|block| &block.successors).collect();
        let opens = |instruction: &Instruction| matches!(instruction.class(), "EntryPoint" | "OsrEntry" | "osrentry");
        let is_marked = |block: &MirBlock| block.instructions.iter().any(opens) && !reached.contains(&block.id());
        let entries = blocks.iter().enumerate().filter(|&(place, block)| place == 0 || is_marked(block));
        let names: Vec<_> = entries.map(|(_, block)| builder.number(block.id())).collect();
        for &name in &names {
            if let Some(entry) = builder.find_block(name) {
                builder.block_mut(entry).entries = 1.0 / names.len() as f64;
            }
        }
    }
}

fn add_successor(builder: &mut GraphBuilder, to: Sym, label: &str) {
    let label = builder.intern(label);
    builder.add_successor(to, None, label);
}
