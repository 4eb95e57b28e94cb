//! A graph as lines of text, and what a pass did to those lines.

mod diff;
mod lexer;
mod lines;
mod synthesis;
mod tokens;
mod unified;

pub use diff::{DiffRow, LineChange, TextDiff};
pub use lines::{Line, LineId, Text};
pub use synthesis::describe;
pub use tokens::{Token, TokenKind};
