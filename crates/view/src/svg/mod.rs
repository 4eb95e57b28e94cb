//! Writes SVG, for the page and for export alike.

pub mod charts;
mod drawing;
mod markup;
mod strokes;

pub use drawing::Drawing;
pub(super) use drawing::{draw, minimap, standalone};
pub(super) use markup::styled;
