//! Which function of a module is which of the module before it.
//!
//! A log prints a named id by its name, and hands those out afresh at each print: once `%shade` is deleted, its overload
//! `%shade_0` is printed as `%shade`. Only the ids without a name show their numbers.

use foldhash::HashMap;

use super::module::Module;
use super::syntax::Instruction;

/// What tells a function from the others of its module.
pub struct Marks {
    name: Option<String>,
    number: Option<u32>,
    entry_label: Option<u32>,
}

impl Marks {
    pub fn new(module: &Module, body: &[Instruction]) -> Self {
        let number = |instruction: &Instruction| module.key(instruction.result).parse().ok();
        let entry_label = body.iter().find(|instruction| instruction.opcode == "OpLabel").and_then(number);
        Marks { name: module.name(body[0].result), number: number(&body[0]), entry_label }
    }

    /// A pass may strip a name, but does not change it.
    fn may_be(&self, other: &Marks) -> bool {
        self.name.is_none() || other.name.is_none() || self.name == other.name
    }
}

/// For each of the `later` functions, its index among the `earlier`.
pub fn pair(earlier: &[&Marks], later: &[Marks]) -> Vec<Option<usize>> {
    // Passes keep the order of functions, even those that renumber every id.
    if earlier.len() == later.len() && earlier.iter().zip(later).all(|(before, after)| before.may_be(after)) {
        return (0..later.len()).map(Some).collect();
    }
    let clues: [fn(&Marks) -> Option<String>; 3] =
        [|it| Some(it.number?.to_string()), |it| Some(it.entry_label?.to_string()), |it| it.name.clone()];
    let (mut partners, mut is_taken) = (vec![None; later.len()], vec![false; earlier.len()]);
    for clue in clues {
        let mut waiting: HashMap<String, Vec<usize>> = HashMap::default();
        for (index, marks) in earlier.iter().enumerate().rev().filter(|&(index, _)| !is_taken[index]) {
            clue(marks).into_iter().for_each(|clue| waiting.entry(clue).or_default().push(index));
        }
        for (marks, partner) in later.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            *partner = clue(marks).and_then(|clue| waiting.get_mut(&clue)?.pop_if(|&mut it| earlier[it].may_be(marks)));
            partner.iter().for_each(|&index| is_taken[index] = true);
        }
    }
    partners
}

/// How many ids that show no number have each name.
#[derive(Default)]
pub struct FriendlyNames(HashMap<String, u32>);

impl FriendlyNames {
    pub fn new(module: &Module) -> Self {
        let mut counts: HashMap<String, u32> = HashMap::default();
        module.names_without_numbers().for_each(|name| *counts.entry(name).or_default() += 1);
        FriendlyNames(counts)
    }

    /// Whether an id of this function may be printed otherwise than it was among the `earlier` names.
    pub fn have_moved(&self, earlier: &FriendlyNames, module: &Module, body: &[Instruction]) -> bool {
        let were_stripped = self.0.is_empty() && !earlier.0.is_empty();
        let ids = body[1..].iter().flat_map(|it| it.operands.iter().chain([&it.result]));
        let has_moved = |name: String| earlier.0.get(&name).is_some_and(|count| self.0.get(&name) != Some(count));
        were_stripped || ids.filter_map(|id| module.name(id)).any(has_moved)
    }
}
