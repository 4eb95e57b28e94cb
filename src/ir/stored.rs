//! A graph at rest. A dump keeps every graph, but only a few are looked at.

use std::sync::Arc;

use postcard::ser_flavors::Flavor;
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
        let bytes = postcard::serialize_with_flavor(graph, Bytes(Vec::with_capacity(graph.heap_bytes() / 4 * 3)))
            .expect("a graph holds nothing that cannot be serialised");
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

/// Postcard's output. A graph is mostly numbers of a byte or two, for which a call of `memcpy` is most of the cost.
struct Bytes(Vec<u8>);

impl Flavor for Bytes {
    type Output = Vec<u8>;

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match *bytes {
            [only] => self.0.push(only),
            [first, second] => self.0.extend([first, second]),
            [first, second, third] => self.0.extend([first, second, third]),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        Ok(self.0)
    }
}

/// Stores rising offsets as the steps between them, which are small and repeat.
pub(super) mod steps {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(offsets: &[u32], serializer: S) -> Result<S::Ok, S::Error> {
        let mut last = 0;
        serializer.collect_seq(offsets.iter().map(|&offset| offset.wrapping_sub(std::mem::replace(&mut last, offset))))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
        let mut offsets = Vec::<u32>::deserialize(deserializer)?;
        for index in 1..offsets.len() {
            offsets[index] = offsets[index].wrapping_add(offsets[index - 1]);
        }
        Ok(offsets)
    }
}
