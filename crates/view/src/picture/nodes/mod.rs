//! The picture of the Graph view.

mod builder;
mod wires;

use irscope_state::ViewState;

use super::whole::Picture;
use crate::current::Current;

pub fn picture(current: &Current, state: &ViewState) -> Picture {
    let mut builder = builder::Builder::new(current, state);
    builder.add_nodes();
    builder.wire();
    builder.picture
}
