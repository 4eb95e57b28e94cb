//! Pure functions of graphs. Nothing here knows a format.

pub mod dynamics;
mod order;
pub mod signs;
pub mod structure;
mod study;
pub mod summary;
pub mod words;

pub use study::Study;
