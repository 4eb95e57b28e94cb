//! A graph together with the analyses that nearly every question needs.

use std::sync::Arc;

use irscope_ir::Graph;

use super::dynamics::{Dynamics, Edit};
use super::structure::{self, Constant, Equivalence, Uses, Visits};

/// An analysed graph.
pub struct GraphAnalyses {
    pub graph: Arc<Graph>,
    pub equivalence: Equivalence,
    through_copies: Option<Equivalence>,
    pub uses: Uses,
    pub visits: Visits,
    pub dynamics: Dynamics,
}

impl GraphAnalyses {
    pub fn new(graph: Arc<Graph>, edits: &[Edit]) -> Self {
        let uses = Uses::new(&graph);
        let visits = Visits::new(&graph, &uses);
        GraphAnalyses {
            equivalence: Equivalence::new(&graph),
            through_copies: Equivalence::through_copies(&graph),
            dynamics: Dynamics::new(&graph, edits),
            uses,
            visits,
            graph,
        }
    }

    /// The classes of nodes that compute the same value, of which redundancy is judged.
    pub fn value_numbering(&self) -> &Equivalence {
        self.through_copies.as_ref().unwrap_or(&self.equivalence)
    }

    pub fn constants(&self) -> Vec<Constant> {
        structure::constants(&self.graph, |node| self.dynamics.node_frequency(node))
    }
}
