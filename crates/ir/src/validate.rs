//! What must hold of a finished graph, beyond its names being known.

use index_vec::{IndexVec, index_vec};

use crate::error::BuildError;
use crate::graph::Graph;
use crate::ids::{BlockId, NodeId};
use crate::position::Span;
use crate::strings::MOST_TEXT;

pub fn validate(graph: &Graph) -> Result<(), BuildError> {
    check_results(graph)?;
    check_regions(graph)?;
    check_spans(graph)
}

fn check_results(graph: &Graph) -> Result<(), BuildError> {
    if graph.inputs.iter().all(|input| input.result == 0) {
        return Ok(());
    }
    let name = |node| graph.node_name(node).into_owned();
    for user in graph.nodes.indices() {
        for input in graph.inputs(user) {
            if usize::from(input.result) >= graph.results(input.node).len().max(1) {
                return Err(BuildError::MissingResult {
                    user: name(user),
                    node: name(input.node),
                    result: input.result,
                });
            }
        }
    }
    Ok(())
}

fn check_regions(graph: &Graph) -> Result<(), BuildError> {
    if graph.regions.is_empty() {
        return Ok(());
    }
    let name = |node| graph.node_name(node).into_owned();
    for (id, region) in graph.regions.iter_enumerated() {
        if graph.nodes[region.owner].block.is_none() || graph.region_around(region.owner) >= Some(id) {
            return Err(BuildError::MisplacedOwner { owner: name(region.owner) });
        }
    }
    let mut last: IndexVec<BlockId, Option<NodeId>> = index_vec![None; graph.blocks.len()];
    for (id, block) in graph.nodes.iter_enumerated().filter_map(|(id, node)| Some((id, node.block?))) {
        last[block] = Some(id);
    }
    // The nodes after the owner would seem to dominate the region.
    for block in graph.blocks.indices() {
        let entered = graph.successors(block).iter().filter_map(|successor| graph.blocks[successor.to].region);
        let mut owners = entered.map(|region| graph.regions[region].owner);
        if let Some(owner) = owners.find(|&owner| graph.nodes[owner].block == Some(block) && last[block] != Some(owner))
        {
            return Err(BuildError::UnsplitBlock { owner: name(owner) });
        }
    }
    Ok(())
}

fn check_spans(graph: &Graph) -> Result<(), BuildError> {
    let text = graph.listing.as_ref().map_or("", |listing| &listing.text);
    if text.len() > MOST_TEXT {
        return Err(BuildError::TooMuchText);
    }
    match graph.node_spans.iter().chain(&graph.block_spans).find(|span| text.get(span.range()).is_none()) {
        Some(&Span { start, end }) => Err(BuildError::Span { start, end }),
        None => Ok(()),
    }
}
