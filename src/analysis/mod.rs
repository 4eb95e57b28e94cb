//! Pure functions of graphs. Nothing here knows a format.

pub mod dynamics;
pub mod findings;
pub mod structure;
mod study;
pub mod summary;
pub mod timeline;

pub use study::Study;
