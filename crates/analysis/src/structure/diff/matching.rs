//! Finds which node of one graph is which node of another, where keys do not say.

use foldhash::HashSet;
use irscope_ir::{Node, NodeId, Op};

use super::alignment::{Aligner, Alignment};
use super::lines::Lines;
use super::neighbours::Matcher;
use super::side::{AFTER, BEFORE, Matching, Pairing, SIDES, Sides, is_literal, mix, pair_by_key, unpaired};

/// Names are trusted if the anchors that agree with them are this many times those that do not.
const NAME_MAJORITY: i64 = 4;

/// Pairs nodes by name and structure.
pub(super) fn match_all(sides: &Sides) -> Matching {
    let mut pairing = unpaired(sides.graphs);
    if line_up(sides) {
        sides.graphs[AFTER].nodes().indices().for_each(|id| _ = pairing.join([id, id]));
        return pairing.into();
    }
    pair_parameters(sides, &mut pairing);
    let named = pair_by_key(sides.graphs, |key| key.as_number().is_none());
    if sides.are_listings() { match_listings(sides, pairing, &named) } else { match_graphs(sides, pairing, &named) }
}

fn match_graphs(sides: &Sides, pairing: Pairing<NodeId>, named: &Pairing<NodeId>) -> Matching {
    let mut matcher = Matcher::new(sides, pairing, |_| true);
    let anchors = matcher.anchors();
    if names_hold(named, &anchors) {
        matcher.accept(named.pairs());
    }
    matcher.finish(anchors)
}

/// Aligns the instructions in order, and then looks for those that have moved.
fn match_listings(sides: &Sides, pairing: Pairing<NodeId>, named: &Pairing<NodeId>) -> Matching {
    let lines = Lines::new(sides, pairing);
    // Order misleads where only the order has changed, as when blocks are laid out anew.
    let permuted = lines.are_permuted().then(|| match_graphs(sides, lines.pairing.clone(), named));
    if let Some(found) = permuted.filter(|found| keeps_all_inputs(sides, &found.pairing)) {
        return found.pairing.into();
    }
    let aligner = Aligner::new(lines);
    let anchors = aligner.anchors();
    let is_alike = |&pair: &[NodeId; 2]| {
        if is_literal(&sides.graphs[AFTER].nodes()[pair[AFTER]]) {
            sides.same_label(pair)
        } else {
            sides.may_be_same(pair)
        }
    };
    let trusted = names_hold(named, &anchors).then(|| named.pairs().filter(is_alike));
    let Alignment { matching, proposals } = aligner.align(trusted.into_iter().flatten().chain(anchors));
    if !has_candidates(sides, &matching.pairing) {
        return matching;
    }
    let mut finished = Matcher::new(sides, matching.pairing, |_| true).finish_alignment(&proposals);
    finished.guesses.extend(matching.guesses);
    finished
}

/// Adds the nodes that have no key to a pairing by key.
pub(super) fn match_keyless(sides: &Sides, by_key: Pairing<NodeId>) -> Matching {
    let is_keyless = |node: &Node| node.key.is_empty();
    if !sides.graphs.iter().all(|graph| graph.nodes().iter().any(is_keyless)) {
        return by_key.into();
    }
    let matcher = Matcher::new(sides, by_key, is_keyless);
    let anchors = matcher.anchors();
    matcher.finish(anchors)
}

/// Names carry counters too, which an edit of the source shifts. The anchors show whether it has.
fn names_hold(named: &Pairing<NodeId>, anchors: &[[NodeId; 2]]) -> bool {
    let verdicts = anchors.iter().filter_map(|&[before, after]| Some(named.partner(AFTER, after)? == before));
    verdicts.map(|agrees| if agrees { 1 } else { -NAME_MAJORITY }).sum::<i64>() >= 0
}

/// Whether each node has a partner, whose inputs are the partners of its own.
fn keeps_all_inputs(sides: &Sides, pairing: &Pairing<NodeId>) -> bool {
    let sum = |side: usize, pair: [NodeId; 2]| {
        let inputs = sides.graphs[side].inputs(pair[side]).iter().map(|input| input.node);
        let before = inputs.map(|node| if side == BEFORE { Some(node) } else { pairing.partner(AFTER, node) });
        before.map(|node| mix(0, node.map_or(u64::MAX, |node| node.raw().into()))).fold(0, u64::wrapping_add)
    };
    pairing.single(AFTER).next().is_none()
        && pairing.pairs().all(|pair| sides.same_label(pair) && sum(BEFORE, pair) == sum(AFTER, pair))
}

/// Whether any two nodes without partners could be each other's.
fn has_candidates(sides: &Sides, pairing: &Pairing<NodeId>) -> bool {
    let kinds = |side: usize| {
        pairing.single(side).map(move |id| match sides.labels[side][id] {
            label if is_literal(&sides.graphs[side].nodes()[id]) => label.hash(),
            label => label.class.into(),
        })
    };
    let added: HashSet<u64> = kinds(AFTER).collect();
    !added.is_empty() && kinds(BEFORE).any(|kind| added.contains(&kind))
}

/// Parameters that look alike are told apart by their order alone: `a - b` is not `b - a` with other names.
fn pair_parameters(sides: &Sides, pairing: &mut Pairing<NodeId>) {
    let [before, after] = SIDES.map(|side| {
        let parameters = sides.graphs[side].nodes().iter_enumerated().filter(|(_, node)| node.op == Op::Parameter);
        let mut parameters: Vec<_> = parameters.map(|(id, _)| (sides.labels[side][id].hash(), id)).collect();
        parameters.sort_unstable();
        parameters
    });
    if before.len() == after.len() {
        let pairs = before.into_iter().zip(after).map(|((_, before), (_, after))| [before, after]);
        pairs.filter(|&pair| sides.same_label(pair)).for_each(|pair| _ = pairing.join(pair));
    }
}

/// Whether the graphs have the same nodes with the same inputs in the same order.
fn line_up(sides: &Sides) -> bool {
    let inputs = |side: usize, id| sides.graphs[side].inputs(id).iter().map(|input| input.node);
    sides.labels[BEFORE] == sides.labels[AFTER]
        && sides.labels[AFTER].indices().all(|id| inputs(BEFORE, id).eq(inputs(AFTER, id)))
}
