//! What a comparison of two runs comes to. A link can carry it without the runs.

use super::alignment::{AlignedStep, Difference};
use super::outcome::Outcome;
use crate::ids::UnitId;

/// How a new run differs from an old one.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// In the order of the new run.
    pub units: Vec<UnitPair>,
    /// The units that only the old run has.
    pub removed: Vec<UnitId>,
    /// The units that only the new run has.
    pub added: Vec<UnitId>,
}

/// One unit in both runs.
#[derive(Clone, Debug)]
pub struct UnitPair {
    pub old: UnitId,
    pub new: UnitId,
    /// The steps of the two timelines side by side.
    pub phases: Vec<AlignedStep>,
    /// Where the graphs first differ in structure, if they ever do.
    pub first_difference: Option<Difference>,
    /// How the last graphs differ.
    pub outcome: Outcome,
}
