//! An open dump: a timeline for each unit, with a summary of every graph, and what follows from those.

pub mod blame;
mod digest;
mod dump;
pub mod findings;
pub mod runs;
pub mod timeline;

pub use digest::{Content, Event, Fresh, Listener, digest};
pub use dump::{Cursor, Dump, File};
