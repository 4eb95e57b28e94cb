//! Which cluster each node is in, and what each cluster is called.

use foldhash::HashMap;
use irscope_ir::Sym;

use super::drawing::{Drawing, Subgraph};

/// So much of the title of the cluster around it tells one from its namesakes.
const LONGEST_QUALIFIER: usize = 200;

/// A node's name, as it stands directly in a subgraph.
#[derive(Clone, Copy)]
pub struct Mention {
    pub vertex: u32,
    pub subgraph: usize,
}

/// As in Graphviz, a node is in the first cluster that names it, and then in the first within that one, and so on.
pub fn assign(drawing: &mut Drawing, mentions: &[Mention]) {
    let mut innermost: Vec<Option<usize>> = Vec::with_capacity(drawing.subgraphs.len());
    for (index, subgraph) in drawing.subgraphs.iter().enumerate() {
        innermost.push(if subgraph.is_cluster { Some(index) } else { subgraph.parent.and_then(|it| innermost[it]) });
    }
    for (nth, &Mention { vertex, subgraph }) in mentions.iter().enumerate() {
        let cluster = &mut drawing.vertices[vertex as usize].cluster;
        let goes_deeper =
            |current: usize| holds(&drawing.subgraphs[current], nth) && innermost[subgraph] > Some(current);
        if cluster.is_none_or(goes_deeper) {
            *cluster = innermost[subgraph];
        }
    }
    make_titles_unique(drawing, &innermost);
}

fn holds(subgraph: &Subgraph, mention: usize) -> bool {
    let part = subgraph.mentions.partition_point(|part| part.end <= mention);
    subgraph.mentions.get(part).is_some_and(|part| part.contains(&mention))
}

/// Groups go by their names, so each function's `loop 1` must have another.
fn make_titles_unique(drawing: &mut Drawing, innermost: &[Option<usize>]) {
    let Drawing { subgraphs, strings, .. } = drawing;
    let mut namesakes: HashMap<Sym, u32> = HashMap::default();
    subgraphs.iter().filter(|it| it.is_cluster).for_each(|it| *namesakes.entry(it.title).or_default() += 1);
    let mut last_numbers: HashMap<Sym, u32> = HashMap::default();
    for index in 0..subgraphs.len() {
        let Subgraph { title, parent, is_cluster, .. } = subgraphs[index];
        if !is_cluster || namesakes[&title] == 1 && !title.is_empty() {
            continue;
        }
        let own = if title.is_empty() { "cluster".into() } else { strings.text(title) };
        let outer = parent.and_then(|parent| innermost[parent]).map(|outer| strings.text(subgraphs[outer].title));
        let stem = match outer.filter(|outer| outer.len() <= LONGEST_QUALIFIER) {
            Some(outer) => format!("{outer} / {own}"),
            None => own.into_owned(),
        };
        let mut unique = strings.intern(&stem);
        let number = last_numbers.entry(unique).or_default();
        while namesakes.contains_key(&unique) {
            *number += 1;
            unique = strings.intern(&format!("{stem} ({number})"));
        }
        namesakes.insert(unique, 1);
        subgraphs[index].title = unique;
    }
}
