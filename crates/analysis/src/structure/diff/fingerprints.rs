//! Fingerprints of a node's surroundings, which suggest partners. They never decide whether a node has changed.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use index_vec::IndexVec;

use super::side::{Listing, Sides, is_literal, is_unordered};
use irscope_ir::NodeId;

/// Fingerprint `k` covers the nodes within `k` steps, along edges or from one line of a listing to the next.
pub(super) const DEPTHS: usize = 3;

pub(super) type Fingerprints = [IndexVec<NodeId, u64>; DEPTHS];

pub(super) fn mix(left: u64, right: u64) -> u64 {
    let product = (left.rotate_left(23) ^ right).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 29
}

pub(super) fn fingerprints(sides: &mut Sides, side: usize, listing: Option<&Listing>) -> Fingerprints {
    let graph = sides.graphs[side];
    let own = graph.nodes().iter().zip(&sides.labels[side]).map(|(node, label)| {
        let names = [node.group, node.name].map(|sym| sides.vocabulary.word(side, sym));
        FixedState::default().hash_one((label, names))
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
