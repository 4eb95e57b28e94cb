//! Classes of structurally equal nodes.
//!
//! Nodes that reach no cycle are hash-consed, inputs first. The same pass sorts the others by what it can see of
//! them, and partition refinement then splits those groups until they are stable.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use irscope_ir::{BlockId, EdgeKind, Flags, Graph, Input, Node, NodeId, Op, Sym};
use irscope_lists::{Lists, postorder};

use super::copies::sources;
use super::refine::{Edge, Slot, refine};

/// Stands for the class of a node that reaches a cycle, until refinement has found it.
const CYCLIC: u32 = u32::MAX;

/// The coarsest partition of a graph in which nodes of one class look alike and have equal inputs.
#[derive(Clone, Debug)]
pub struct Equivalence {
    classes: Vec<u32>,
    sizes: Vec<u32>,
    members: Lists<NodeId>,
    count: u32,
}

impl Equivalence {
    pub fn new(graph: &Graph) -> Self {
        Self::of(graph, find_classes(graph, |node| node))
    }

    /// The same, with each copy read as what it copies. `None` if the graph has no copy.
    pub fn through_copies(graph: &Graph) -> Option<Self> {
        let sources = sources(graph)?;
        Some(Self::of(graph, find_classes(graph, |node| sources[node])))
    }

    fn of(graph: &Graph, classes: Vec<u32>) -> Self {
        let mut sizes = vec![0; classes.len()];
        for (id, _) in graph.counted_nodes() {
            sizes[classes[id.index()] as usize] += 1;
        }
        let count = sizes.iter().filter(|&&size| size > 0).count() as u32;
        let members = classes.iter().enumerate().map(|(index, &class)| (class, NodeId::new(index)));
        Equivalence { members: Lists::new(classes.len(), members), classes, sizes, count }
    }

    /// A number, below the graph's count of nodes, that equal nodes share.
    pub fn class(&self, node: NodeId) -> u32 {
        self.classes[node.index()]
    }

    /// The counted nodes in this node's class; at least 1.
    pub fn size(&self, node: NodeId) -> u32 {
        self.sizes[self.class(node) as usize].max(1)
    }

    /// The classes among the counted nodes.
    pub fn count(&self) -> u32 {
        self.count
    }

    /// The nodes equal to this one, itself included, in the graph's order.
    pub fn members(&self, node: NodeId) -> &[NodeId] {
        &self.members[self.class(node)]
    }
}

/// Whether this input of `user` may change items with its like.
pub(super) fn commutes(user: &Node, input: &Input) -> bool {
    input.kind == EdgeKind::Value && user.flags.contains(Flags::COMMUTATIVE)
}

/// For each node, the index of one node of its class. Each input is read as its `source`.
fn find_classes(graph: &Graph, source: impl Fn(NodeId) -> NodeId) -> Vec<u32> {
    let is_pure = |id: NodeId, node: &Node| !node.flags.contains(Flags::OPAQUE) && source(id) == id;
    let skipped = graph.nodes().iter_enumerated().map(|(id, node)| !is_pure(id, node)).collect();
    let inputs = |node| graph.inputs(NodeId::from_raw(node)).iter().map(|input| source(input.node).raw());
    let order = postorder(skipped, 0..graph.nodes().len() as u32, inputs);
    let classes = graph.nodes().iter_enumerated().map(|(id, node)| if is_pure(id, node) { CYCLIC } else { id.raw() });
    let mut congruence =
        Congruence { graph, source: &source, classes: classes.collect(), hasher: RandomState::default() };
    let mut table: HashTable<(NodeId, u32)> = HashTable::with_capacity(order.len());
    let mut scratch = Default::default();
    let mut cyclic = Vec::new();
    let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
    for node in order.into_iter().map(NodeId::from_raw) {
        let (hash, reaches_cycle) = congruence.hash(node);
        let same = |&(other, its): &(NodeId, u32)| its == hash && congruence.alike(node, other, &mut scratch);
        let first = table.entry(spread(hash), same, |&(_, hash)| spread(hash)).or_insert((node, hash)).get().0;
        if reaches_cycle {
            cyclic.push((node, first));
        } else {
            congruence.classes[node.index()] = first.raw();
        }
    }
    let mut classes = congruence.classes;
    if cyclic.iter().all(|(node, first)| node == first) {
        cyclic.iter().for_each(|(node, _)| classes[node.index()] = node.raw());
    } else {
        settle_cycles(graph, source, &cyclic, &mut classes);
    }
    classes
}

/// Gives a class to each node of `cyclic`, which comes with the first node that looks like it.
fn settle_cycles(graph: &Graph, source: impl Fn(NodeId) -> NodeId, cyclic: &[(NodeId, NodeId)], classes: &mut [u32]) {
    let mut items = vec![0; classes.len()];
    let mut has_peer = vec![false; cyclic.len()];
    let mut groups = Vec::with_capacity(cyclic.len());
    for (index, &(node, first)) in cyclic.iter().enumerate() {
        items[node.index()] = index as u32;
        groups.push(items[first.index()]);
        has_peer[groups[index] as usize] |= node != first;
    }
    let mut edges = Vec::new();
    let mut first_projections = HashMap::default();
    // A node that is alone cannot be split, so its inputs do not matter.
    for (index, &(node, first)) in cyclic.iter().enumerate() {
        if !has_peer[items[first.index()] as usize] {
            continue;
        }
        let mut ordered = 0;
        for input in graph.inputs(node) {
            let slot = if commutes(&graph.nodes()[node], input) { Slot::Any } else { Slot::At(ordered) };
            ordered += u32::from(slot != Slot::Any);
            if classes[source(input.node).index()] != CYCLIC {
                continue;
            }
            let mut item = items[source(input.node).index()];
            // Where no slot tells which result is used, an item that projects it stands between.
            if slot == Slot::Any && input.result != 0 {
                let projection = groups.len() as u32;
                groups.push(*first_projections.entry(input.result).or_insert(projection));
                edges.push(Edge { user: projection, slot: Slot::At(0), input: item });
                item = projection;
            }
            edges.push(Edge { user: index as u32, slot, input: item });
        }
    }
    for (&(node, _), leader) in cyclic.iter().zip(refine(&groups, &edges)) {
        classes[node.index()] = cyclic[leader as usize].0.raw();
    }
}

/// Compares nodes by their own marks and the classes so far known of their inputs.
struct Congruence<'a, F> {
    source: &'a F,
    graph: &'a Graph,
    classes: Vec<u32>,
    hasher: RandomState,
}

impl<F: Fn(NodeId) -> NodeId> Congruence<'_, F> {
    fn label(node: &Node) -> ([Sym; 4], bool, Option<BlockId>) {
        let block = node.block.filter(|_| node.op == Op::Phi);
        ([node.class, node.ty, node.value, node.detail], node.flags.contains(Flags::COMMUTATIVE), block)
    }

    /// The node's hash, and whether it reaches a cycle.
    fn hash(&self, id: NodeId) -> (u32, bool) {
        let node = &self.graph.nodes()[id];
        let (mut ordered, mut unordered, mut reaches_cycle) = (self.hasher.hash_one(Self::label(node)), 0u64, false);
        for result in self.graph.results(id) {
            ordered = self.hasher.hash_one((ordered, result.ty));
        }
        for input in self.graph.inputs(id) {
            let class = self.classes[(self.source)(input.node).index()];
            reaches_cycle |= class == CYCLIC;
            if commutes(node, input) {
                unordered = unordered.wrapping_add(self.hasher.hash_one((class, input.result)));
            } else {
                ordered = self.hasher.hash_one((ordered, class, input.result, input.role));
            }
        }
        (self.hasher.hash_one((ordered, unordered)) as u32, reaches_cycle)
    }

    fn alike(&self, left: NodeId, right: NodeId, scratch: &mut [Vec<(u32, u16)>; 2]) -> bool {
        let (graph, node) = (self.graph, &self.graph.nodes()[left]);
        let class = |input: &Input| (self.classes[(self.source)(input.node).index()], input.result);
        let ordered = |id| {
            let inputs = graph.inputs(id).iter().filter(|input| !commutes(node, input));
            inputs.map(|input| (class(input), input.kind, input.role, input.from))
        };
        let result_types = |id| graph.results(id).iter().map(|result| result.ty);
        if Self::label(node) != Self::label(&graph.nodes()[right])
            || !ordered(left).eq(ordered(right))
            || !result_types(left).eq(result_types(right))
        {
            return false;
        }
        for (id, operands) in [left, right].into_iter().zip(&mut *scratch) {
            operands.clear();
            operands.extend(graph.inputs(id).iter().filter(|input| commutes(node, input)).map(class));
            operands.sort_unstable();
        }
        // `==` would call `memcmp`, which some processors make very slow for lists that are empty.
        scratch[0].iter().eq(&scratch[1])
    }
}
