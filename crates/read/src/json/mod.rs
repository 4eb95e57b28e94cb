//! What the readers of the JSON formats share.

pub mod literal;
pub mod stream;
