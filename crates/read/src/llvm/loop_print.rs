//! What a loop pass prints: the loop's preheader, its blocks, and the blocks that it exits to.

use foldhash::HashSet;

use super::block_text::BlockText;

pub const PREHEADER: &str = "; Preheader:";
pub const BODY: &str = "; Loop:";
const EXITS: &str = "; Exit blocks";

pub struct LoopPrint<'a> {
    pub preheader: BlockText<'a>,
    pub body: Vec<BlockText<'a>>,
    /// Each once, though the print has one for each edge.
    pub exits: Vec<BlockText<'a>>,
}

impl<'a> LoopPrint<'a> {
    /// `None` unless the print has every block that the loop branches to, each to its end.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (preheader, rest) = text.trim_ascii_start().strip_prefix(PREHEADER)?.split_once(BODY)?;
        let (body, exits) = rest.split_once(EXITS).unwrap_or((rest, ""));
        let mut labels = HashSet::default();
        let mut labelled =
            |text| Vec::from_iter(BlockText::split(text).filter(|it| !it.label.is_empty() && labels.insert(it.label)));
        let print =
            LoopPrint { preheader: BlockText::split(preheader).next()?, body: labelled(body), exits: labelled(exits) };
        let has_targets = |block: &BlockText| block.successors().all(|target| labels.contains(target));
        let is_whole = has_targets(&print.preheader)
            && print.body.iter().all(has_targets)
            && print.blocks().all(|block| block.is_terminated());
        is_whole.then_some(print)
    }

    pub fn blocks(&self) -> impl Iterator<Item = BlockText<'a>> {
        [self.preheader].into_iter().chain(self.body.iter().chain(&self.exits).copied())
    }
}
