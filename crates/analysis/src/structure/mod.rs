//! What a graph is made of: equal nodes, sharing, constants, and how it differs from another.

mod constants;
mod copies;
mod diff;
mod equivalence;
mod groups;
mod redundancy;
mod refine;
mod sharing;

pub use constants::{Constant, Pool, TypeTotal, constants};
pub use diff::{Change, ClassChange, Diff, unique_from};
pub use equivalence::Equivalence;
pub use groups::equal_groups;
pub use redundancy::{Redundancy, redundant};
pub use sharing::{Uses, Visits};
