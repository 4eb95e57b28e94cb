//! Pure functions of graphs. Nothing here knows a format.

pub mod dynamics;
pub mod structure;
