//! What the page shows: the analyses and the layout, put together for one view state.
//!
//! A [`Session`] takes an [`Action`] and answers with a [`Frame`], so the page only draws and reports input.

mod context;
mod csv;
pub mod dot;
mod label;
mod pages;
mod paint;
mod picture;
mod scene;
mod search;
mod session;
mod shown;
mod svg;
mod table;
mod widget;

pub use irscope_state::Action;
pub use scene::Viewport;
pub use session::{Canvas, Export, Frame, Growth, LinkOptions, LinkReport, Session};
pub use svg::Drawing;
pub use table::Row;
pub use widget::Widget;
