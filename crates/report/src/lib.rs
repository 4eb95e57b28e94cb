//! What irscope says in words, tables and JSON.

mod comparison;
pub mod document;
mod json;
pub mod markdown;
mod overview;
mod stream;

pub use comparison::ComparisonReport;
pub use json::write_json;
pub use overview::{Overview, Phases};
pub use stream::{Report, Row, write_report};
