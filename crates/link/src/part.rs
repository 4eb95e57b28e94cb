//! The numbers of a whole graph, under the link's names.

use irscope_store::partial::PartialGraph;

use super::names::{Kind, Names};

pub fn rename(part: &mut PartialGraph, names: &mut Names) {
    part.class_changes.iter_mut().for_each(|row| names.rename(Kind::Class, &mut row.class));
    for row in &mut part.constants {
        row.nodes.clear();
        [&mut row.ty, &mut row.value].into_iter().chain(&mut row.bits).for_each(|text| names.rename(Kind::Term, text));
    }
}
