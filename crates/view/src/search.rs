//! Finds nodes by a query such as `class:Add dup:>1`. Every term must hold.

use std::cmp::Ordering;

use index_vec::IndexVec;

use super::displayed::DisplayedGraph;
use irscope_analysis::dynamics::LoopId;
use irscope_analysis::structure::{Change, Diff};
use irscope_analysis::words::file_name;
use irscope_ir::{NodeId, Position, PositionId};

/// Whether `text` has `part` in it, whatever the case of its ASCII letters.
pub(super) fn holds(text: &str, part: &str) -> bool {
    part.is_empty() || text.as_bytes().windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

/// A term that finds exactly this value, however it is spelt.
pub(super) fn exactly(key: &str, value: &str) -> String {
    format!("{key}:={}", serde_json::Value::from(value))
}

/// Each term of a query, as it was typed.
pub(super) fn terms(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let start = Some(text.trim_start()).filter(|start| !start.is_empty())?;
        text = start;
        Term::take(&mut text);
        Some(&start[..start.len() - text.len()])
    })
}

struct Term {
    is_negated: bool,
    key: String,
    /// The orders of the node's value to the term's that count as a hit. Empty if the term has no operator.
    accepted: &'static [Ordering],
    value: String,
    number: Option<f64>,
}

/// What a term names in one graph, looked up once for all its nodes.
#[derive(Default)]
struct Region {
    of_loop: Option<LoopId>,
    /// For each position, whether the method is in its inlining stack.
    in_method: IndexVec<PositionId, bool>,
}

pub(super) struct Query(Vec<Term>);

impl Query {
    pub fn new(text: &str) -> Self {
        Query(terms(text).map(|mut term| Term::take(&mut term)).collect())
    }

    /// Whether the query speaks of changes, and so needs a diff.
    pub fn needs_diff(&self) -> bool {
        self.0.iter().any(|term| term.change().is_some())
    }

    /// Whether it asks only for counts, frequencies and changes, and so for no text.
    pub fn is_about_numbers(&self) -> bool {
        let is_measure =
            |term: &Term| matches!(&*term.key, "dup" | "uses" | "visits" | "freq") && term.number.is_some();
        self.0.iter().all(|term| is_measure(term) || term.change().is_some())
    }

    /// What it asks of the class, if that is all.
    pub fn class(&self) -> Option<&str> {
        if let [Term { key, value, .. }] = &self.0[..] { (key == "class").then_some(value) } else { None }
    }

    pub fn hits(&self, shown: &DisplayedGraph, diff: Option<&Diff>) -> Vec<NodeId> {
        let mut hits: Vec<NodeId> = shown.graph().nodes().indices().filter(|_| !self.0.is_empty()).collect();
        for term in &self.0 {
            let region = term.region(shown);
            hits.retain(|&node| term.holds(shown, diff, &region, node) != term.is_negated);
        }
        hits
    }
}

impl Term {
    fn take(text: &mut &str) -> Self {
        use Ordering::{Equal, Greater, Less};
        const OPERATORS: [(&str, &[Ordering]); 5] =
            [(">=", &[Greater, Equal]), ("<=", &[Less, Equal]), (">", &[Greater]), ("<", &[Less]), ("=", &[Equal])];
        let is_negated = text.strip_prefix('-').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        let mut rest = &text[usize::from(is_negated)..];
        let key_end = rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(rest.len());
        let (mut key, mut accepted) = ("", &[][..]);
        if key_end > 0 && rest[key_end..].starts_with(':') && !rest[key_end..].starts_with("::") {
            (key, rest) = (&rest[..key_end], &rest[key_end + 1..]);
            if let Some((operator, orders)) = OPERATORS.into_iter().find(|(operator, _)| rest.starts_with(operator)) {
                (accepted, rest) = (orders, &rest[operator.len()..]);
            }
        }
        let mut quoted = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let (value, end) = match rest.starts_with('"').then(|| quoted.next()) {
            Some(Some(Ok(value))) => (value, quoted.byte_offset()),
            _ => {
                let end = rest.find(char::is_whitespace).unwrap_or(rest.len());
                (rest[..end].trim_start_matches('"').to_owned(), end)
            }
        };
        *text = &rest[end..];
        Term { is_negated, key: key.to_owned(), accepted, number: value.parse().ok(), value }
    }

    fn change(&self) -> Option<Change> {
        match (self.key.as_str(), self.value.as_str()) {
            ("", "new") => Some(Change::Added),
            ("", "changed") => Some(Change::Changed),
            _ => None,
        }
    }

    fn fits_number(&self, number: f64) -> bool {
        let order = self.number.and_then(|wanted| number.partial_cmp(&wanted));
        order.is_some_and(|order| if self.accepted.is_empty() { order.is_eq() } else { self.accepted.contains(&order) })
    }

    fn fits_text(&self, text: &str) -> bool {
        match self.accepted {
            [] => holds(text, &self.value),
            [Ordering::Equal] => text == self.value,
            _ => text.parse().is_ok_and(|number| self.fits_number(number)),
        }
    }

    fn region(&self, shown: &DisplayedGraph) -> Region {
        let (graph, mut region) = (shown.graph(), Region::default());
        match self.key.as_str() {
            "loop" => region.of_loop = shown.find_loop(&self.value),
            "method" => {
                for position in graph.positions() {
                    let is_inlined = position.caller.is_some_and(|caller| region.in_method[caller]);
                    region.in_method.push(is_inlined || self.fits_text(&graph.text(position.method)));
                }
            }
            _ => {}
        }
        region
    }

    fn holds(&self, shown: &DisplayedGraph, diff: Option<&Diff>, region: &Region, id: NodeId) -> bool {
        let (graph, node) = (shown.graph(), &shown.graph().nodes()[id]);
        let fits = |sym| self.fits_text(&graph.text(sym));
        let position = || graph.notes(id).position.map(|at| graph.positions()[at]);
        if let Some(change) = self.change() {
            return diff.is_some_and(|diff| shown.change(diff, id) == change);
        }
        match self.key.as_str() {
            "" if self.number.is_some() => graph.node_name(id) == self.value || graph.text(node.value) == self.value,
            "" => {
                let name = self.value.strip_prefix(['#', '%']).unwrap_or(&self.value);
                graph.node_name(id) == name
                    || [node.key, node.class, node.value, node.name, graph.notes(id).title].into_iter().any(fits)
                    || self.fits_text(&graph.line(id))
            }
            "id" => graph.node_name(id) == self.value,
            "class" => fits(node.class),
            "type" => fits(node.ty),
            "value" => fits(node.value),
            "bits" => fits(node.detail),
            "name" => fits(node.name) || fits(node.key),
            "module" => fits(node.group),
            "dup" => self.fits_number(shown.numbers(id).equal.into()),
            "uses" => self.fits_number(shown.numbers(id).uses.into()),
            "visits" => self.fits_number(shown.numbers(id).visits),
            "freq" => self.fits_number(shown.numbers(id).frequency),
            "block" => shown.block_of(id).is_some_and(|block| graph.block_name(block) == self.value),
            "loop" => {
                region.of_loop.zip(shown.block_of(id)).is_some_and(|(id, block)| shown.flow().contains(id, block))
            }
            "method" => graph.notes(id).position.is_some_and(|at| region.in_method[at]),
            "file" => position().is_some_and(|Position { file, .. }| self.fits_text(file_name(&graph.text(file)))),
            "line" => position().is_some_and(|Position { line, .. }| self.fits_number(line.into())),
            key => graph.properties(id).iter().any(|&(name, v)| graph.text(name).eq_ignore_ascii_case(key) && fits(v)),
        }
    }
}
