//! What took the place of each removed node, as its users show.

use foldhash::HashMap;
use irscope_ir::{Graph, NodeId};

use super::changes::Changes;
use super::side::{AFTER, BEFORE, Pairing, SIDES};
use crate::structure::equivalence::commutes;

/// For each removed node that has a surviving user, the node that stands in its slots now; `None` if they disagree.
pub(super) fn replacements(
    graphs: [&Graph; 2],
    nodes: &Pairing<NodeId>,
    changes: &Changes,
) -> HashMap<NodeId, Option<NodeId>> {
    let mut found = HashMap::default();
    let mut users: Vec<NodeId> = changes.edges[BEFORE].iter().map(|&(user, _)| user).collect();
    users.sort_unstable();
    users.dedup();
    for pair in users.into_iter().filter_map(|user| Some([user, nodes.partner(BEFORE, user)?])) {
        let [gone, new] = SIDES.map(|side| {
            let inputs = graphs[side].inputs(pair[side]).iter().enumerate();
            inputs.filter(|&(slot, _)| changes.edges[side].contains(&(pair[side], slot))).collect::<Vec<_>>()
        });
        let same_count = graphs[BEFORE].inputs(pair[BEFORE]).len() == graphs[AFTER].inputs(pair[AFTER]).len();
        let by_predecessor: HashMap<_, _> = new
            .iter()
            .filter_map(|(_, input)| Some((changes.blocks.partner(AFTER, input.from?)?, input.node)))
            .collect();
        let is_one_for_one =
            [&gone, &new].iter().all(|edges| edges.windows(2).all(|two| two[0].1.node == two[1].1.node));
        for &(slot, input) in gone.iter().filter(|(_, input)| nodes.partner(BEFORE, input.node).is_none()) {
            let replacement = match input.from {
                Some(from) => by_predecessor.get(&from).copied(),
                None if !same_count => None,
                // With two operands replaced, nothing says which went where.
                None if commutes(&graphs[BEFORE].nodes()[pair[BEFORE]], input) => {
                    new.first().filter(|_| is_one_for_one).map(|(_, input)| input.node)
                }
                None => Some(graphs[AFTER].inputs(pair[AFTER])[slot].node),
            };
            if replacement.is_some() {
                let known = found.entry(input.node).or_insert(replacement);
                *known = known.filter(|&known| Some(known) == replacement);
            }
        }
    }
    found
}
