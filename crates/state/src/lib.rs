//! All that decides what the page shows, and all that a user can do to it.

mod action;
mod view_state;

pub use action::Action;
pub use view_state::*;
