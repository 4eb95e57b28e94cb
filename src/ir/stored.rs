//! A graph at rest. A dump keeps every graph, but only a few are looked at.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Graph;

/// Where a phase's graph is to be had.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Stored {
    /// Only its numbers were kept.
    #[default]
    Absent,
    Live(Arc<Graph>),
    /// Compressed. These bytes never outlive the program that made them, so their layout is free to change.
    Packed(#[serde(with = "serde_bytes")] Vec<u8>),
}

impl Stored {
    pub fn pack(graph: &Graph) -> Self {
        let bytes = postcard::to_stdvec(graph).expect("a graph holds nothing that cannot be serialised");
        let mut packed = lz4_flex::block::compress_prepend_size(&bytes);
        packed.shrink_to_fit();
        Stored::Packed(packed)
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Stored::Absent)
    }

    pub fn load(&self) -> Option<Arc<Graph>> {
        match self {
            Stored::Absent => None,
            Stored::Live(graph) => Some(graph.clone()),
            Stored::Packed(packed) => {
                postcard::from_bytes(&lz4_flex::block::decompress_size_prepended(packed).ok()?).ok()
            }
        }
    }
}
