//! All that decides what the page shows, and all that a user can do to it.

mod action;
mod validate;
mod view_state;

pub use action::Action;
pub use irscope_store::ProbabilityEdit;
pub use view_state::*;
