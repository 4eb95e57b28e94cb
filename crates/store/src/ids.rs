//! How the things of a store are known.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        index_vec::define_index_type! {
            $(#[$doc])*
            #[derive(Tsify)]
            #[tsify(type = "number")]
            pub struct $name = u32;
            DEFAULT = $name::from_raw(0);
            DISABLE_MAX_INDEX_CHECK = true;
        }
    };
}

id! {
    /// A file that gave graphs.
    FileId
}
id! {
    /// One run of a compiler.
    RunId
}
id! {
    /// A unit, among those of all runs.
    UnitId
}
id! {
    /// A step, among those of one unit.
    StepId
}

/// One step of one unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Tsify)]
pub struct StepRef {
    pub unit: UnitId,
    pub step: StepId,
}

/// Two runs that are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Tsify)]
pub struct RunPair {
    pub old: RunId,
    pub new: RunId,
}

impl RunPair {
    /// The first two runs, in the order in which they were read.
    pub const IN_ORDER: RunPair = RunPair { old: RunId::from_raw_unchecked(0), new: RunId::from_raw_unchecked(1) };

    pub fn swapped(self) -> Self {
        RunPair { old: self.new, new: self.old }
    }
}
