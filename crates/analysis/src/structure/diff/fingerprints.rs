//! Fingerprints of a node's surroundings, which suggest partners. They never decide whether a node has changed.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use index_vec::IndexVec;
use irscope_ir::{NodeId, Op, Sym, SymMap};

use super::side::{Listing, Sides, is_literal, is_unordered, mix};

/// Fingerprint `k` covers the nodes within `k` steps, along edges or from one line of a listing to the next.
pub(super) const DEPTHS: usize = 3;

pub(super) type Fingerprints = [IndexVec<NodeId, u64>; DEPTHS];

pub(super) fn fingerprints(sides: &Sides, side: usize, listing: Option<&Listing>) -> Fingerprints {
    let graph = sides.graphs[side];
    let mut known = SymMap::default();
    let mut hash_of = |sym: Sym| match known.get(sym) {
        _ if sym.is_empty() => 0,
        Some(hash) => hash,
        None => {
            let hash = FixedState::default().hash_one(graph.text(sym));
            known.insert(sym, hash);
            hash
        }
    };
    let own = graph.nodes().iter().zip(&sides.labels[side]).map(|(node, label)| {
        // In a listing, the names of values come from debug information, which no number may depend on.
        let is_value = listing.is_some() && (node.block.is_some() || node.op == Op::Parameter);
        let name = if is_value { Sym::EMPTY } else { node.name };
        mix(mix(label.hash(), hash_of(node.group)), hash_of(name))
    });
    let mut fingerprints = Fingerprints::default();
    fingerprints[0] = own.collect();
    for depth in 1..DEPTHS {
        let near = &fingerprints[depth - 1];
        let mut far: IndexVec<NodeId, u64> = near.iter().map(|&fingerprint| mix(fingerprint, 0)).collect();
        for (id, node) in graph.nodes().iter_enumerated() {
            if let Some(next) = listing.and_then(|listing| listing.next[id]) {
                far[id] = far[id].wrapping_add(mix(near[next], u64::MAX));
                far[next] = far[next].wrapping_add(mix(near[id], u64::MAX - 1));
            }
            for (slot, input) in graph.inputs(id).iter().enumerate() {
                let slot = if is_unordered(node, input) { 0 } else { slot as u64 + 1 };
                far[id] = far[id].wrapping_add(mix(near[input.node], 2 * slot + 1));
                // The users of a constant have nothing to do with each other.
                if !is_literal(&graph.nodes()[input.node]) {
                    far[input.node] = far[input.node].wrapping_add(mix(near[id], 2 * slot + 2));
                }
            }
        }
        fingerprints[depth] = far;
    }
    fingerprints
}
