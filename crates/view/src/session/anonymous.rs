//! The session as it would be if its dump had no names.

use std::sync::Arc;

use irscope_analysis::GraphAnalyses;
use irscope_ir::Graph;
use irscope_link::{FOUND_TERM, Search, anonymise, is_kept_class};

use super::Session;
use crate::displayed::DisplayedGraph;
use crate::search::{Query, Searched, contains, terms};

impl Session {
    /// It has drawn no frame yet.
    pub(super) fn anonymous_twin(&self) -> Session {
        let comparison = self.context().comparison();
        anonymise(&self.store, &self.state, comparison.as_deref(), self.anonymous_search()).into()
    }

    fn anonymous_search(&self) -> Search {
        let (mut kept, hidden): (Vec<&str>, Vec<&str>) = terms(&self.state.search).partition(|term| {
            let query = Query::new(term);
            query.is_about_numbers() || query.class().is_some_and(|class| self.finds_only_kept_classes(class))
        });
        if hidden.is_empty() {
            return Search { text: kept.join(" "), hidden_hits: None };
        }
        kept.push(FOUND_TERM);
        let query = Query::new(&hidden.join(" "));
        let hits = move |graph: &Arc<Graph>| {
            query.hits(Searched::alone(&&DisplayedGraph::new(GraphAnalyses::new(graph.clone(), &[]), None)))
        };
        Search { text: kept.join(" "), hidden_hits: Some(Box::new(hits)) }
    }

    /// Whether some classes of the unit have this in their names, and the twin has all of those too.
    fn finds_only_kept_classes(&self, part: &str) -> bool {
        let snapshots = self.store.units.get(self.state.unit).into_iter().flat_map(|timeline| timeline.changes());
        let counted = snapshots.flat_map(|(_, snapshot)| &snapshot.summary.classes).map(|count| &*count.class);
        let mut found = counted.filter(|class| contains(class, part)).peekable();
        found.peek().is_some() && found.all(is_kept_class)
    }
}
