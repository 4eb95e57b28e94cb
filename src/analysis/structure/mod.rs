//! What a graph is made of: equal nodes, sharing, constants, and how it differs from another.

mod constants;
mod diff;
mod equivalence;
mod refine;
mod rows;
mod sharing;
mod walk;

pub use constants::{Constant, Pool, Tally, constants};
pub use diff::{Change, ClassChange, Diff, unique_from};
pub use equivalence::Equivalence;
pub use sharing::{Uses, Visits};

/// Where counts and weights saturate: 2^500.
const LIMIT: f64 = f64::from_bits((1023 + 500) << 52);
