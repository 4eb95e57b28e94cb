//! Where a graph stands in a compilation.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Graph;

/// A method, function or circuit, followed through its phases.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Unit {
    /// The name in the report.
    pub name: String,
    /// The name for people where it differs, such as a demangled one.
    pub title: Option<String>,
    /// Tells apart the timelines of one file that share a name, as when a method is compiled twice.
    pub series: u32,
    /// It only accompanies a compilation, as a syntax tree or an inlined method does, so it is in no sum.
    pub is_auxiliary: bool,
}

/// The points at which nodes are counted by class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Stage {
    Init,
    Early,
    Late,
}

impl Stage {
    pub const ALL: [Stage; 3] = [Stage::Init, Stage::Early, Stage::Late];

    pub fn name(self) -> &'static str {
        ["INIT", "EARLY", "LATE"][self as usize]
    }
}

/// One step of a unit's timeline.
#[derive(Clone, Debug, Default)]
pub struct Phase {
    /// The dump's own heading for it.
    pub name: String,
    /// The short name of the pass that answers for any change since the unit's previous graph.
    pub pass: String,
    /// The tiers or outer phases that it stands in, outermost first.
    pub path: Vec<String>,
    /// `None` for a pass that ran and printed no graph: it is on the timeline, but not in the report.
    pub graph: Option<Arc<Graph>>,
}

/// Source text that a dump carries.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// As in [`Position::file`](super::Position::file).
    pub file: String,
    /// The number of the text's first line, from 1.
    pub first_line: u32,
    pub text: String,
}
