//! What the tests of all readers share.

mod damage;
mod expected;
mod files;
mod folders;
mod graphs;
mod reading;
mod snapshot;

pub use damage::*;
pub use files::*;
pub use graphs::*;
pub use reading::*;
