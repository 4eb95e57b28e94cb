//! Why some nodes and blocks make no graph.

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BuildError {
    #[error("two nodes have the id {0}")]
    RepeatedNode(String),
    #[error("two blocks have the name {0}")]
    RepeatedBlock(String),
    #[error("node {user} refers to node {missing}, which is not in the graph")]
    MissingNode { user: String, missing: String },
    #[error("{user} refers to block {missing}, which is not in the graph")]
    MissingBlock { user: String, missing: String },
    #[error("block {block} has a branch with the probability {probability}")]
    Probability { block: String, probability: f64 },
    #[error("node {user} uses result {result} of node {node}, which has no such result")]
    MissingResult { user: String, node: String, result: u16 },
    #[error("node {owner} owns a region, but is not in a block outside it and listed before it")]
    MisplacedOwner { owner: String },
    #[error("node {owner} passes control to a region, but does not end its block")]
    UnsplitBlock { owner: String },
    #[error("the span from {start} to {end} is no part of the graph's text")]
    Span { start: u32, end: u32 },
    #[error("the graph's text comes to more than 512 MiB, which is the limit")]
    TooMuchText,
}
