//! Chooses the edges that point up, so that the others form no cycle.

use irscope_lists::{Lists, Visited, postorder};

use crate::diagram::{Diagram, Edge, Role};
use crate::table::Table;

/// A diagram with the edges that point down indexed by box.
pub struct Graph<'a> {
    pub diagram: &'a Diagram,
    outs: Lists,
    ins: Lists,
}

impl<'a> Graph<'a> {
    pub fn new(diagram: &'a Diagram) -> Self {
        let whole = Self::keeping(diagram, |edge| edge.role != Role::Back && edge.from != edge.to);
        let position = Table::positions(&whole.sequence());
        let descends = |edge: &Edge| edge.role != Role::Back && position[edge.from] < position[edge.to];
        if whole.outs.all().iter().all(|&edge| descends(&diagram.edges[edge as usize])) {
            return whole;
        }
        Self::keeping(diagram, descends)
    }

    fn keeping(diagram: &'a Diagram, keep: impl Fn(&Edge) -> bool) -> Self {
        let kept = diagram.edges.iter().zip(0..).filter(|(edge, _)| keep(edge));
        let count = diagram.boxes.len();
        Self {
            diagram,
            outs: Lists::new(count, kept.clone().map(|(edge, id)| (edge.from, id))),
            ins: Lists::new(count, kept.map(|(edge, id)| (edge.to, id))),
        }
    }

    pub fn boxes(&self) -> std::ops::Range<u32> {
        self.outs.ids()
    }

    pub fn outs(&self, item: u32) -> impl ExactSizeIterator<Item = (u32, &'a Edge)> + Clone {
        self.resolve(&self.outs[item])
    }

    pub fn ins(&self, item: u32) -> impl ExactSizeIterator<Item = (u32, &'a Edge)> + Clone {
        self.resolve(&self.ins[item])
    }

    /// Whether control passes through the box. The others float.
    pub fn has_flow(&self, item: u32) -> bool {
        self.ins(item).chain(self.outs(item)).any(|(_, edge)| edge.role == Role::Flow)
    }

    fn resolve(&self, ids: &[u32]) -> impl ExactSizeIterator<Item = (u32, &'a Edge)> + Clone {
        ids.iter().map(|&id| (id, &self.diagram.edges[id as usize]))
    }

    /// An order of the boxes in which a Flow edge points backwards only if it closes a cycle of Flow edges.
    fn sequence(&self) -> Vec<u32> {
        let is_flow = |edge: &Edge| edge.role == Role::Flow;
        let entries = self.boxes().filter(|&item| !self.ins(item).any(|(_, edge)| is_flow(edge)));
        let mut by_flow = self.postorder(&self.outs, entries.chain(self.boxes()), is_flow);
        by_flow.reverse();
        let position = Table::positions(&by_flow);
        let closes_loop = |edge: &Edge| is_flow(edge) && position[edge.from] > position[edge.to];

        // Entering a cycle of values from the control that it hangs on cuts it at its phi.
        let control = by_flow.iter().copied().filter(|&item| self.has_flow(item));
        let sources = self.boxes().filter(|&item| self.ins[item].is_empty());
        let by_all = self.postorder(&self.outs, control.chain(sources).chain(self.boxes()), |edge| !closes_loop(edge));
        self.postorder(&self.ins, by_all.into_iter().rev(), |edge| is_flow(edge) && !closes_loop(edge))
    }

    /// Follows the edges that are listed under each box to their other end.
    fn postorder(&self, edges: &Lists, roots: impl Iterator<Item = u32>, follow: impl Fn(&Edge) -> bool) -> Vec<u32> {
        postorder(Visited::none(self.diagram.boxes.len()), roots, |item| {
            let followed = edges[item].iter().map(|&id| &self.diagram.edges[id as usize]).filter(|edge| follow(edge));
            followed.map(move |edge| if edge.from == item { edge.to } else { edge.from })
        })
    }
}
