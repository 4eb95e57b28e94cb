//! Pure functions of graphs. Nothing here knows a format.

pub mod blame;
pub mod dynamics;
pub mod findings;
pub mod runs;
pub mod signs;
pub mod structure;
mod study;
pub mod summary;
pub mod timeline;
pub mod words;

pub use study::Study;
