//! A graph at rest. A dump keeps every graph, but only a few are looked at.

mod delta;
mod relative;

use std::sync::{Arc, Weak};

use delta::Delta;
use postcard::ser_flavors::Flavor;
use relative::{Direction, restate};
use serde::{Deserialize, Serialize};

use crate::graph::Graph;

const OWN_BYTES: &str = "packed graphs are made and read by one program";

/// Where a phase's graph is to be had.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum GraphHandle {
    /// Only its numbers were kept.
    #[default]
    Absent,
    Packed(Arc<Packed>),
    #[serde(skip)]
    Live(Arc<Graph>),
    #[serde(skip)]
    Derived(Derived),
}

/// Makes a graph from another each time that it is loaded.
#[derive(Clone)]
pub struct Derived(Arc<dyn Fn() -> Option<Arc<Graph>> + Send + Sync>);

impl std::fmt::Debug for Derived {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("Derived")
    }
}

/// A compressed graph. Its bytes never outlive the program that made them, so their layout is free to change.
#[derive(Debug, Serialize, Deserialize)]
pub struct Packed {
    #[serde(with = "serde_bytes")]
    bytes: Box<[u8]>,
    /// The bytes tell only how the graph differs from its base.
    needs_base: bool,
    #[serde(skip)]
    base: Option<Arc<Packed>>,
}

/// Packs graphs, and keeps the last one flat, since that is mostly the next one's base.
#[derive(Default)]
pub struct Packer {
    last: Weak<Graph>,
    last_flat: Vec<u8>,
}

impl Packer {
    /// With a `base`, only the difference is kept, and the result must [`follow`](GraphHandle::follow) that graph.
    pub fn pack(&mut self, graph: &Arc<Graph>, base: Option<&Arc<Graph>>) -> GraphHandle {
        let last_flat = std::mem::take(&mut self.last_flat);
        let flat_base =
            base.map(|base| if self.last.as_ptr() == Arc::as_ptr(base) { last_flat } else { flatten(base) });
        (self.last, self.last_flat) = (Arc::downgrade(graph), flatten(graph));
        let delta = flat_base.map(|base| serialise(&Delta::new(&base, &self.last_flat), 0));
        // A copy, since shrinking in place would leave holes between all the graphs of a dump.
        let bytes = lz4_flex::block::compress_prepend_size(delta.as_ref().unwrap_or(&self.last_flat))[..].into();
        GraphHandle::Packed(Arc::new(Packed { bytes, needs_base: base.is_some(), base: None }))
    }
}

impl GraphHandle {
    pub fn derived(load: impl Fn() -> Option<Arc<Graph>> + Send + Sync + 'static) -> Self {
        GraphHandle::Derived(Derived(Arc::new(load)))
    }

    /// Ties a graph that has just been packed to the one before it.
    pub fn follow(&mut self, previous: &GraphHandle) {
        if let (GraphHandle::Packed(packed), GraphHandle::Packed(previous)) = (self, previous)
            && let Some(packed) = Arc::get_mut(packed).filter(|packed| packed.needs_base)
        {
            packed.base = Some(previous.clone());
        }
    }

    /// Whether two graphs can be seen to be equal without unpacking them.
    pub fn is_twin_of(&self, other: &GraphHandle) -> bool {
        let (GraphHandle::Packed(one), GraphHandle::Packed(other)) = (self, other) else { return false };
        one.chain().map(|link| &link.bytes).eq(other.chain().map(|link| &link.bytes))
    }

    pub fn load(&self) -> Option<Arc<Graph>> {
        match self {
            GraphHandle::Absent => None,
            GraphHandle::Live(graph) => Some(graph.clone()),
            GraphHandle::Derived(Derived(load)) => load(),
            GraphHandle::Packed(packed) => {
                let mut graph = postcard::from_bytes(&packed.flat()?).expect(OWN_BYTES);
                restate(&mut graph, Direction::ToIndices);
                Some(Arc::new(graph))
            }
        }
    }
}

impl Packed {
    fn chain(&self) -> impl Iterator<Item = &Packed> {
        std::iter::successors(Some(self), |link| link.base.as_deref())
    }

    /// It recurses no deeper than graphs are packed in a row with a base.
    fn flat(&self) -> Option<Vec<u8>> {
        let base = if self.needs_base { Some(self.base.as_ref()?.flat()?) } else { None };
        let bytes = lz4_flex::block::decompress_size_prepended(&self.bytes).expect(OWN_BYTES);
        let Some(base) = base else { return Some(bytes) };
        Some(postcard::from_bytes::<Delta>(&bytes).expect(OWN_BYTES).apply(&base))
    }
}

fn flatten(graph: &Graph) -> Vec<u8> {
    let mut relative = graph.clone();
    restate(&mut relative, Direction::ToSteps);
    serialise(&relative, graph.heap_bytes())
}

fn serialise(value: &impl Serialize, room: usize) -> Vec<u8> {
    postcard::serialize_with_flavor(value, Bytes(Vec::with_capacity(room))).expect("a graph is plain data")
}

/// Postcard's output. A graph is mostly numbers of a byte or two, for which a call of `memcpy` is most of the cost.
/// With a plain `Vec`, packing a listing of 5,000 nodes takes 42% more instructions.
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
