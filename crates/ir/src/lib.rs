//! The one model that every reader fills and every analysis reads.

mod builder;
mod control;
mod graph;
mod literal;
mod node;
mod phase;
mod stored;
mod strings;

pub use builder::{BuildError, GraphBuilder};
pub use control::ControlEdge;
pub use graph::{Block, BlockId, Graph, Identity, Position, PositionId, Shape, Successor};
pub use literal::Literal;
pub use node::{EdgeKind, Flags, Input, Node, NodeId, Notes, Op, Predicate, Scalar};
pub use phase::{Phase, Source, Stage, Unit};
pub use stored::{Packer, Stored};
pub use strings::{Strings, Sym, SymMap};
