//! Chooses the edges that point up, so that the others form no cycle.

use super::table::Table;
use super::{Diagram, Edge, Role};
use irscope_lists::Lists;

/// A diagram with the edges that point down indexed by box.
pub struct Graph<'a> {
    pub diagram: &'a Diagram,
    outs: Lists,
    ins: Lists,
}

impl<'a> Graph<'a> {
    pub fn new(diagram: &'a Diagram) -> Self {
        let whole = Self::keeping(diagram, &|edge| edge.role != Role::Back && edge.from != edge.to);
        let position = Table::positions(&whole.sequence());
        let descends = |edge: &Edge| edge.role != Role::Back && position[edge.from] < position[edge.to];
        if whole.outs.all().iter().all(|&edge| descends(&diagram.edges[edge as usize])) {
            return whole;
        }
        Self::keeping(diagram, &descends)
    }

    fn keeping(diagram: &'a Diagram, keep: &dyn Fn(&Edge) -> bool) -> Self {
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
        let mut by_flow = self.postorder(&self.outs, &mut entries.chain(self.boxes()), &is_flow);
        by_flow.reverse();
        let position = Table::positions(&by_flow);
        let closes_loop = |edge: &Edge| is_flow(edge) && position[edge.from] > position[edge.to];

        // Entering a cycle of values from the control that it hangs on cuts it at its phi.
        let control = by_flow.iter().copied().filter(|&item| self.has_flow(item));
        let sources = self.boxes().filter(|&item| self.ins[item].is_empty());
        let by_all = self.postorder(&self.outs, &mut control.chain(sources).chain(self.boxes()), &|e| !closes_loop(e));
        self.postorder(&self.ins, &mut by_all.into_iter().rev(), &|edge| is_flow(edge) && !closes_loop(edge))
    }

    fn postorder(
        &self,
        edges: &Lists,
        roots: &mut dyn Iterator<Item = u32>,
        follow: &dyn Fn(&Edge) -> bool,
    ) -> Vec<u32> {
        let mut seen = Table::filled(false, self.diagram.boxes.len());
        let mut order = Vec::with_capacity(seen.len());
        let mut stack = Vec::new();
        for root in roots {
            if !std::mem::replace(&mut seen[root], true) {
                stack.push((root, edges[root].iter()));
            }
            while let Some((item, rest)) = stack.last_mut() {
                let Some(&edge) = rest.next() else {
                    order.push(*item);
                    stack.pop();
                    continue;
                };
                let edge = &self.diagram.edges[edge as usize];
                let next = if edge.from == *item { edge.to } else { edge.from };
                if !seen[next] && follow(edge) {
                    seen[next] = true;
                    stack.push((next, edges[next].iter()));
                }
            }
        }
        order
    }
}
