//! Works out again what a link does not spell: the classes and outliers of its whole graphs.

use std::sync::Arc;

use super::Evidence;
use irscope_analysis::GraphAnalyses;
use irscope_analysis::summary::Summary;
use irscope_store::Snapshot;

pub fn complete(evidence: &mut Evidence) {
    if evidence.part.is_some() {
        return;
    }
    for timeline in &mut evidence.dump.units {
        let mut latest = None;
        for step in &mut timeline.steps {
            if step.changed {
                latest = step.snapshot.as_deref().map(|snapshot| Arc::new(completed(snapshot)));
            }
            step.snapshot.clone_from(&latest);
        }
    }
}

fn completed(snapshot: &Snapshot) -> Snapshot {
    let Some(graph) = snapshot.graph.load() else { return snapshot.clone() };
    let Summary { classes, outliers, .. } = Summary::new(&GraphAnalyses::new(graph, &[]), None);
    Snapshot::new(Summary { classes, outliers, ..snapshot.summary.clone() }, snapshot.graph.clone())
}
