//! Names the node at the far end of an input in whichever way is likeliest to repeat.

use foldhash::HashMap;
use irscope_ir::{Flags, NodeId};

use super::columns::{moved, zigzag};

/// The node that this slot held in the previous node of this form.
const AS_BEFORE: u64 = 0;
/// The literal after the highest that has been used.
const NEXT_LITERAL: u64 = 1;
/// From here on, an even code is a distance from the user and an odd one the number of a literal.
const OTHERS: u64 = 2;

/// A distance of up to this much is as common as [`AS_BEFORE`].
const CLOSE: u64 = 2;

/// One input of one form.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FormSlot {
    pub form: usize,
    pub slot: usize,
}

/// What the writer and the reader both know of the inputs so far.
pub struct InputPredictor {
    /// The constants and uncounted nodes, which are used from anywhere.
    literals: Vec<NodeId>,
    next_literal: usize,
    held: HashMap<FormSlot, NodeId>,
}

impl InputPredictor {
    pub fn new(flags: impl Iterator<Item = Flags>) -> Self {
        let literals = flags.enumerate().filter(|(_, flags)| flags.intersects(Flags::CONSTANT | Flags::UNCOUNTED));
        let literals = literals.map(|(index, _)| NodeId::new(index)).collect();
        InputPredictor { literals, next_literal: 0, held: HashMap::default() }
    }

    pub fn encode(&mut self, user: NodeId, slot: FormSlot, node: NodeId) -> u64 {
        let distance = zigzag(i64::from(node.raw()) - i64::from(user.raw()));
        let is_as_before = self.held.get(&slot) == Some(&node);
        let code = match self.literals.binary_search(&node) {
            Ok(literal) if literal == self.next_literal => NEXT_LITERAL,
            _ if is_as_before && distance > CLOSE => AS_BEFORE,
            Ok(literal) => OTHERS + 2 * literal as u64 + 1,
            Err(_) => OTHERS + 2 * distance,
        };
        self.note(slot, node);
        code
    }

    /// The caller checks that the graph has such a node.
    pub fn decode(&mut self, user: NodeId, slot: FormSlot, code: u64) -> Option<NodeId> {
        let node = match code {
            AS_BEFORE => *self.held.get(&slot)?,
            NEXT_LITERAL => *self.literals.get(self.next_literal)?,
            _ if code % 2 == 1 => *self.literals.get(usize::try_from((code - OTHERS) / 2).ok()?)?,
            _ => NodeId::from_raw(moved(user.raw(), (code - OTHERS) / 2)?),
        };
        self.note(slot, node);
        Some(node)
    }

    fn note(&mut self, slot: FormSlot, node: NodeId) {
        self.held.insert(slot, node);
        if let Ok(literal) = self.literals.binary_search(&node) {
            self.next_literal = self.next_literal.max(literal + 1);
        }
    }
}
