//! What a module prints apart from its functions, and they refer to: metadata and attributes.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::cursor::function_name;
use crate::Detail;

/// The metadata that positions and variable names are made from.
const DEBUG_KINDS: [&str; 5] = ["!DILocation(", "!DILocalVariable(", "!DILexicalBlock", "!DISubprogram(", "!DIFile("];

/// Numbers hold within one printed section only, so all but the names of cold functions is dropped after each.
#[derive(Default)]
pub struct Tables {
    text: String,
    /// Each kept metadata node's number and its place in `text`, in order once the section is sealed.
    nodes: Vec<(u32, Range<usize>)>,
    last_node: Option<u32>,
    last_group: Option<u32>,
    cold_groups: HashSet<u32>,
    cold_functions: HashSet<String>,
    /// The text of each attribute group, and of each metadata node of plain numbers, such as a range.
    groups: HashMap<u32, String>,
    constants: HashMap<u32, String>,
    /// A log prints those only now and then, so that they would seem to come and go. They are not kept for one.
    pub is_log: bool,
    /// The comment just read lists `cold` among the attributes of the function that follows it.
    is_next_cold: bool,
    /// A fingerprint of all the above.
    fingerprint: u64,
}

/// The weights of a terminator's successors.
pub struct Weights {
    pub values: Vec<f64>,
    /// They come from `__builtin_expect`, not from a profile.
    pub guessed: bool,
}

impl Tables {
    /// Takes any line that stands outside function bodies.
    pub fn note(&mut self, line: &str, detail: Detail) {
        let lists_cold = |attributes: &str| attributes.split(' ').any(|attribute| attribute == "cold");
        let is_cold = std::mem::take(&mut self.is_next_cold);
        if let Some((number, body)) = numbered(line, "!") {
            self.last_node = self.last_node.max(Some(number));
            let body = body.strip_prefix("distinct ").unwrap_or(body);
            let is_debug = || detail == Detail::Full && DEBUG_KINDS.iter().any(|kind| body.starts_with(kind));
            if weight_list(body).is_some() || is_debug() {
                self.nodes.push((number, self.text.len()..self.text.len() + body.len()));
                self.text.push_str(body);
            } else if !self.is_log && body.strip_prefix("!{").is_some_and(|list| !list.contains(['!', '@'])) {
                self.constants.insert(number, body.to_owned());
            }
        } else if let Some((number, body)) = numbered(line, "attributes #") {
            self.last_group = self.last_group.max(Some(number));
            self.cold_groups.extend(lists_cold(body).then_some(number));
            self.groups.extend((!self.is_log).then(|| (number, body.to_owned())));
        } else if let Some(attributes) = line.strip_prefix("; Function Attrs:") {
            self.is_next_cold = lists_cold(attributes);
        } else if is_cold && let Some((name, _)) = function_name(line) {
            self.cold_functions.insert(name.into_owned());
        }
    }

    /// Makes the section's tables ready for look-up.
    pub fn seal(&mut self) {
        self.nodes.sort_unstable_by_key(|node| node.0);
        let hasher = FixedState::default();
        let groups = self.cold_groups.iter().fold(0, |fingerprint, group| fingerprint ^ hasher.hash_one(group));
        self.fingerprint = hasher.hash_one((&self.text, &self.nodes, groups, self.cold_functions.len()));
    }

    pub fn end_section(&mut self) {
        self.text.clear();
        self.nodes.clear();
        self.cold_groups.clear();
        self.groups.clear();
        self.constants.clear();
        (self.last_node, self.last_group) = (None, None);
    }

    /// Equal for two sections whose tables mean the same. `None` if the section printed none.
    pub fn fingerprint(&self) -> Option<u64> {
        self.are_printed().then_some(self.fingerprint)
    }

    pub fn are_printed(&self) -> bool {
        self.last_node.or(self.last_group).is_some()
    }

    /// Whether the tables reach as far as the numbers that a function uses. `None` if it uses none.
    pub fn cover(&self, function: &str) -> Option<bool> {
        let highest = |mark: &str| {
            function.lines().filter_map(|line| digits(line.rsplit(['"', ';']).next()?.rsplit_once(mark)?.1)).max()
        };
        let (node, group) = (highest(" !"), highest(" #"));
        node.or(group).map(|_| node <= self.last_node && group <= self.last_group)
    }

    /// Whether the tables reach as far as the `!prof` of a function's instructions.
    pub fn has_weights_of(&self, function: &str) -> bool {
        const MARK: &str = ", !prof !";
        let mut marks = memchr::memmem::find_iter(function.as_bytes(), MARK);
        marks.all(|at| digits(&function[at + MARK.len()..]) <= self.last_node)
    }

    /// The text of the metadata node with this number.
    pub fn node(&self, number: u32) -> Option<&str> {
        let index = self.nodes.binary_search_by_key(&number, |node| node.0).ok()?;
        Some(&self.text[self.nodes[index].1.clone()])
    }

    pub fn group(&self, number: &str) -> Option<&str> {
        (!self.is_log).then(|| self.groups.get(&number.parse().ok()?))?.map(String::as_str)
    }

    pub fn constants(&self, number: &str) -> Option<&str> {
        (!self.is_log).then(|| self.constants.get(&number.parse().ok()?))?.map(String::as_str)
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().map(|node| &self.text[node.1.clone()]).filter(|node| node.starts_with("!DIFile("))
    }

    pub fn weights(&self, number: &str) -> Option<Weights> {
        let list = weight_list(self.node(number.parse().ok()?)?)?.split_once('}')?.0;
        let items = list.split(',').filter_map(|item| item.trim_ascii().split_once(' '));
        // Weights are unsigned, though LLVM prints them signed.
        let values = items.map(|(ty, weight)| match ty {
            "i32" => weight.trim_ascii().parse().ok().map(|weight: i64| f64::from(weight as u32)),
            _ => weight.trim_ascii().parse().ok().map(|weight: i128| weight as u64 as f64),
        });
        Some(Weights { values: values.collect::<Option<_>>()?, guessed: list.contains("!\"expected\"") })
    }

    /// Whether a call of `callee`, with the attribute group of this number, is cold.
    pub fn is_cold(&self, callee: Option<&str>, group: &str) -> bool {
        callee.is_some_and(|callee| self.cold_functions.contains(callee))
            || group.parse().is_ok_and(|group: u32| self.cold_groups.contains(&group))
    }
}

/// What follows the name in a node of branch weights.
fn weight_list(node: &str) -> Option<&str> {
    node.strip_prefix('!')?.trim_ascii_start().strip_prefix('{')?.trim_ascii_start().strip_prefix("!\"branch_weights\"")
}

/// The number that `text` starts with.
fn digits(text: &str) -> Option<u32> {
    text.split(|sign: char| !sign.is_ascii_digit()).next()?.parse().ok()
}

/// Splits `PREFIX12 = body`.
fn numbered<'a>(line: &'a str, prefix: &str) -> Option<(u32, &'a str)> {
    let (number, body) = line.strip_prefix(prefix)?.split_once('=')?;
    Some((number.trim_ascii_end().parse().ok()?, body.trim_ascii_start()))
}
