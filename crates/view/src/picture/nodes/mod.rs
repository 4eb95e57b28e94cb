//! The picture of the Graph view.

mod builder;
mod wires;

use irscope_state::{Fold, ViewState};

use super::folds::Folds;
use super::visibility;
use super::whole::Picture;
use crate::current::Current;

pub fn picture(current: &Current, state: &ViewState) -> Picture {
    let mut builder = builder::Builder::new(current, state);
    builder.add_nodes();
    builder.wire();
    builder.picture
}

/// The folds that hide the selected node.
pub fn folds_around_selection(current: &Current, state: &ViewState) -> Vec<Fold> {
    let around = |node| Folds::of_nodes(&current.shown, state, &visibility::focused(current, state)).around(node);
    current.node.map(around).unwrap_or_default()
}
