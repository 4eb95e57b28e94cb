//! Pairs nodes by their surroundings in the graph.
//!
//! Nodes whose surroundings are unique on both sides are anchors. Each pair then suggests its neighbours: inputs, users,
//! and the instructions before and after it. Strong evidence is used up before weaker is tried.

use foldhash::HashMap;
use index_vec::IndexVec;
use irscope_ir::{Node, NodeId};

use super::super::Uses;
use super::fingerprints::{DEPTHS, Fingerprints, fingerprints};
use super::side::{AFTER, BEFORE, Links, Listing, Matching, Pairing, SIDES, Sides, is_literal, is_unordered, mix};

/// How many inputs of a wide node, or lines of a listing, are looked at for one suggestion.
const LOOK_AHEAD: usize = 8;

/// What two neighbours of a pair must share to be paired.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    /// The label, and those inputs that have partners.
    Inputs,
    Label,
    Class,
}

pub(super) struct Matcher<'a, 'g> {
    sides: &'a Sides<'g>,
    fingerprints: [Fingerprints; 2],
    uses: [Uses; 2],
    /// Empty unless both graphs are listings.
    listings: [Listing; 2],
    /// The nodes that may yet get a partner.
    free: [IndexVec<NodeId, bool>; 2],
    pairing: Pairing<NodeId>,
    /// Every pair, in the order in which it was made.
    pairs: Vec<[NodeId; 2]>,
    /// How many of `pairs` have suggested their neighbours.
    spread: usize,
    scratch: Vec<(u64, usize, NodeId)>,
}

impl<'a, 'g> Matcher<'a, 'g> {
    /// Only the nodes that have no partner yet and pass `is_free` may get one.
    pub fn new(sides: &'a Sides<'g>, pairing: Pairing<NodeId>, is_free: fn(&Node) -> bool) -> Self {
        let listings = sides.are_listings().then(|| sides.graphs.map(Listing::new));
        Matcher {
            fingerprints: SIDES
                .map(|side| fingerprints(sides, side, listings.as_ref().map(|listings| &listings[side]))),
            uses: sides.graphs.map(Uses::new),
            listings: listings.unwrap_or_default(),
            free: SIDES.map(|side| {
                let nodes = sides.graphs[side].nodes().iter_enumerated();
                nodes.map(|(id, node)| is_free(node) && pairing.partner(side, id).is_none()).collect()
            }),
            pairs: pairing.pairs().collect(),
            sides,
            pairing,
            spread: 0,
            scratch: Vec::new(),
        }
    }

    /// The nodes whose widest surroundings are unique in both graphs.
    pub fn anchors(&self) -> Vec<[NodeId; 2]> {
        self.unique(DEPTHS - 1)
    }

    /// Takes pairs on other evidence, if they are of one class.
    pub fn accept(&mut self, pairs: impl Iterator<Item = [NodeId; 2]>) {
        pairs.for_each(|pair| self.suggest(pair, Likeness::Class));
    }

    /// Pairs all that it can.
    pub fn finish(mut self, anchors: Vec<[NodeId; 2]>) -> Matching {
        self.anchor(anchors);
        (0..DEPTHS - 1).rev().for_each(|depth| self.anchor(self.unique(depth)));
        self.weigh_rest(&[])
    }

    /// The same after an alignment, whose `proposals` say more than a label that is merely unique.
    pub fn finish_alignment(mut self, proposals: &[[NodeId; 2]]) -> Matching {
        (1..DEPTHS).rev().for_each(|depth| self.anchor(self.unique(depth)));
        self.weigh_rest(proposals)
    }

    /// Uses up the strong evidence, and then guesses.
    fn weigh_rest(mut self, proposals: &[[NodeId; 2]]) -> Matching {
        self.spread_again(Likeness::Inputs);
        let sure = self.pairs.len();
        for &proposal in proposals {
            if self.are_free(proposal) {
                self.join(proposal);
            }
            self.spread(Likeness::Inputs);
        }
        (1..DEPTHS).rev().for_each(|depth| self.pair_in_order(depth));
        self.spread_again(Likeness::Label);
        self.spread_again(Likeness::Class);
        Matching { guesses: self.pairs[sure..].iter().map(|pair| pair[AFTER]).collect(), pairing: self.pairing }
    }

    fn anchor(&mut self, anchors: Vec<[NodeId; 2]>) {
        anchors.into_iter().for_each(|pair| self.suggest(pair, Likeness::Label));
        self.spread(Likeness::Inputs);
    }

    fn free_nodes(&self, side: usize) -> impl DoubleEndedIterator<Item = NodeId> {
        self.free[side].iter_enumerated().filter(|(_, free)| **free).map(|(id, _)| id)
    }

    /// The free nodes whose fingerprint at `depth` occurs once in each graph.
    fn unique(&self, depth: usize) -> Vec<[NodeId; 2]> {
        let fingerprint = |side: usize, id: NodeId| self.fingerprints[side][depth][id];
        let mut found: HashMap<u64, (NodeId, [u8; 2])> =
            self.free_nodes(BEFORE).map(|id| (fingerprint(BEFORE, id), (id, [0, 0]))).collect();
        for side in SIDES {
            for fingerprint in &self.fingerprints[side][depth] {
                if let Some((_, counts)) = found.get_mut(fingerprint) {
                    counts[side] = counts[side].saturating_add(1);
                }
            }
        }
        let pair = |after| match found.get(&fingerprint(AFTER, after))? {
            &(before, [1, 1]) => Some([before, after]),
            _ => None,
        };
        self.free_nodes(AFTER).filter_map(pair).collect()
    }

    /// Pairs look-alikes first with first. Each choice is followed up before the next, which keeps copies of one
    /// subgraph apart.
    fn pair_in_order(&mut self, depth: usize) {
        let mut waiting: HashMap<u64, Vec<NodeId>> = HashMap::default();
        for id in self.free_nodes(BEFORE).rev() {
            waiting.entry(self.fingerprints[BEFORE][depth][id]).or_default().push(id);
        }
        for after in self.free[AFTER].indices() {
            if self.free[AFTER][after]
                && let Some(peers) = waiting.get_mut(&self.fingerprints[AFTER][depth][after])
                && let Some(before) = std::iter::from_fn(|| peers.pop()).find(|&id| self.free[BEFORE][id])
            {
                self.suggest([before, after], Likeness::Label);
                self.spread(Likeness::Inputs);
            }
        }
    }

    /// Lets all pairs suggest their neighbours once more. Inputs go first: they keep the users unchanged.
    fn spread_again(&mut self, likeness: Likeness) {
        if SIDES.iter().all(|&side| self.free_nodes(side).next().is_some()) {
            (0..self.pairs.len()).for_each(|index| self.suggest_inputs(self.pairs[index], likeness));
            self.spread = 0;
            self.spread(likeness);
        }
    }

    fn spread(&mut self, likeness: Likeness) {
        while let Some(&pair) = self.pairs.get(self.spread) {
            self.spread += 1;
            self.suggest_inputs(pair, likeness);
            self.suggest_related(pair, likeness);
            if self.sides.are_listings() {
                self.suggest_adjacent(pair, likeness);
            }
        }
    }

    fn suggest_inputs(&mut self, pair: [NodeId; 2], likeness: Likeness) {
        let [before, after] = SIDES.map(|side| self.sides.graphs[side].inputs(pair[side]));
        before.iter().zip(after).for_each(|(before, after)| self.suggest([before.node, after.node], likeness));
    }

    /// Pairs the users, and the inputs that have changed slots, that look like no other of them.
    fn suggest_related(&mut self, pair: [NodeId; 2], likeness: Likeness) {
        if !SIDES.iter().all(|&side| self.related(side, pair[side], likeness).next().is_some()) {
            return;
        }
        let mut related = std::mem::take(&mut self.scratch);
        for attempt in 0..3 {
            related.clear();
            for side in SIDES {
                let fingerprint = |id: NodeId| match (attempt, likeness) {
                    (0, _) => self.fingerprints[side][1][id],
                    (1, _) => self.fingerprint_with_partners(side, id),
                    (_, Likeness::Class) => u64::from(self.sides.labels[side][id].class),
                    _ => self.fingerprints[side][0][id],
                };
                related.extend(self.related(side, pair[side], likeness).map(|id| (fingerprint(id), side, id)));
            }
            related.sort_unstable();
            related.dedup();
            for alike in related.chunk_by(|(one, ..), (other, ..)| one == other) {
                if let &[(_, BEFORE, before), (_, AFTER, after)] = alike {
                    self.suggest([before, after], likeness);
                }
            }
        }
        self.scratch = related;
    }

    /// The free users and inputs of a node. To share a constant is too little for weak evidence.
    fn related(&self, side: usize, id: NodeId, likeness: Likeness) -> impl Iterator<Item = NodeId> {
        let graph = self.sides.graphs[side];
        let users =
            if likeness == Likeness::Inputs || !is_literal(&graph.nodes()[id]) { self.uses[side].of(id) } else { &[] };
        let all = users.iter().copied().chain(graph.inputs(id).iter().map(|input| input.node));
        all.filter(move |&id| self.free[side][id])
    }

    /// A fingerprint of the node itself and of which of its inputs are which.
    fn fingerprint_with_partners(&self, side: usize, id: NodeId) -> u64 {
        let inputs = self.sides.graphs[side].inputs(id).iter().take(LOOK_AHEAD);
        inputs.fold(self.fingerprints[side][0][id], |fingerprint, input| {
            let pair = self.pairing.partner(side, input.node).map(|partner| [input.node, partner][side]);
            mix(fingerprint, pair.map_or(u64::MAX, |before| before.raw().into()))
        })
    }

    /// Suggests the instructions that run before and after a pair.
    fn suggest_adjacent(&mut self, pair: [NodeId; 2], likeness: Likeness) {
        let graphs = self.sides.graphs;
        self.align(SIDES.map(|side| self.listings[side].previous[pair[side]]), |listing| &listing.previous, likeness);
        let next = SIDES.map(|side| self.listings[side].next[pair[side]]);
        self.align(next, |listing| &listing.next, likeness);
        if let ([None, None], [Some(before), Some(after)]) =
            (next, SIDES.map(|side| graphs[side].nodes()[pair[side]].block))
        {
            for (before, after) in graphs[BEFORE].successors(before).iter().zip(graphs[AFTER].successors(after)) {
                let firsts = [self.listings[BEFORE].first[before.to], self.listings[AFTER].first[after.to]];
                self.align(firsts, |listing| &listing.next, likeness);
            }
        }
    }

    /// Pairs the nearest two that are alike in two runs of free instructions. While strong evidence remains, none
    /// is skipped.
    #[inline]
    fn align(&mut self, starts: [Option<NodeId>; 2], links: impl Fn(&Listing) -> &Links, likeness: Likeness) {
        let reach = if likeness == Likeness::Inputs { 1 } else { LOOK_AHEAD };
        let run = |side: usize| {
            let (links, free) = (links(&self.listings[side]), &self.free[side]);
            std::iter::successors(starts[side], |&id| links[id]).take(reach).take_while(|&id| free[id]).enumerate()
        };
        let pairs = run(BEFORE).flat_map(|(i, before)| run(AFTER).map(move |(j, after)| (i + j, [before, after])));
        if let Some((_, pair)) = pairs.filter(|&(_, pair)| self.alike(pair, likeness)).min() {
            self.suggest(pair, likeness);
        }
    }

    #[inline]
    fn suggest(&mut self, pair: [NodeId; 2], likeness: Likeness) {
        if self.are_free(pair) && self.alike(pair, likeness) {
            self.join(pair);
        }
    }

    #[inline]
    fn are_free(&self, pair: [NodeId; 2]) -> bool {
        self.free[BEFORE][pair[BEFORE]] && self.free[AFTER][pair[AFTER]]
    }

    fn join(&mut self, pair: [NodeId; 2]) {
        SIDES.into_iter().for_each(|side| self.free[side][pair[side]] = false);
        self.pairing.join(pair);
        self.pairs.push(pair);
    }

    fn alike(&self, pair: [NodeId; 2], likeness: Likeness) -> bool {
        // Another value is another constant, not a changed one.
        let needs_label = likeness != Likeness::Class || is_literal(&self.sides.graphs[AFTER].nodes()[pair[AFTER]]);
        (!needs_label || self.sides.same_label(pair))
            && self.sides.may_be_same(pair)
            && (likeness != Likeness::Inputs || self.inputs_agree(pair))
    }

    fn inputs_agree(&self, pair: [NodeId; 2]) -> bool {
        let inputs = |side: usize| self.sides.graphs[side].inputs(pair[side]).iter().take(LOOK_AHEAD).enumerate();
        let node = &self.sides.graphs[AFTER].nodes()[pair[AFTER]];
        SIDES.into_iter().all(|side| {
            inputs(side).all(|(slot, input)| {
                let Some(partner) = self.pairing.partner(side, input.node) else { return true };
                inputs(1 - side)
                    .any(|(index, other)| other.node == partner && (index == slot || is_unordered(node, input)))
            })
        })
    }
}
