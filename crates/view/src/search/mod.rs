//! Finds nodes by a query such as `class:Add dup:>1`. Every term must hold.

mod query;
mod term;

pub use query::{HitChange, Query, Searched};
pub use term::{contains, exactly, terms};
