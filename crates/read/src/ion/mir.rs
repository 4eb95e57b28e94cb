//! One pass's MIR, as the dump spells it.

use irscope_graph_json::text::Text;
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Mir<'a> {
    #[serde(borrow)]
    pub blocks: Vec<MirBlock<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct MirBlock<'a> {
    /// Version 0 calls the id `number`.
    number: Option<i64>,
    id: Option<i64>,
    #[serde(default)]
    pub predecessors: Vec<i64>,
    #[serde(default)]
    pub successors: Vec<i64>,
    pub instructions: Vec<Instruction<'a>>,
}

impl MirBlock<'_> {
    pub fn id(&self) -> i64 {
        self.number.or(self.id).unwrap_or_default()
    }
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Instruction<'a> {
    /// From version 1, the same in every pass, while `id` may be given anew.
    pub ptr: Option<u64>,
    pub id: i64,
    pub opcode: Text<'a>,
    #[serde(default)]
    pub attributes: Vec<Text<'a>>,
    #[serde(default)]
    pub inputs: Vec<i64>,
    #[serde(default, rename = "memInputs")]
    pub memory_inputs: Vec<i64>,
    #[serde(default, rename = "type")]
    pub ty: Text<'a>,
}

impl Instruction<'_> {
    /// The opcode's first word, and the rest.
    pub fn words(&self) -> (&str, &str) {
        let space = self.opcode.bytes().position(|byte| byte == b' ');
        space.map_or((&self.opcode, ""), |space| (&self.opcode[..space], &self.opcode[space + 1..]))
    }

    pub fn class(&self) -> &str {
        self.words().0
    }
}
