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
    /// It is of the language's standard library, and not the user's own code.
    pub is_library: bool,
    /// It goes on in later files of the same folder, as where a compiler writes a file for each pass.
    pub spans_files: bool,
}

/// What became of a unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    #[default]
    Kept,
    /// It is not in the compiler's output, as when it was inlined into all its callers.
    Deleted,
    /// The dump shows it once and does not follow it, as when it is filtered to other units.
    Unknown,
}

impl Fate {
    /// What follows a unit's name in a list.
    pub fn remark(self) -> &'static str {
        match self {
            Fate::Kept => "",
            Fate::Deleted => " (deleted)",
            Fate::Unknown => " (filtered out)",
        }
    }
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

/// What a phase is called.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Heading {
    /// The dump's own words.
    pub name: String,
    /// The short name of the pass that those words name. Two runs are aligned by it; it need not have made the change.
    pub pass: String,
    /// The tiers or outer phases that it stands in, outermost first.
    pub path: Vec<String>,
    /// The other units that `name` lists, as a pass over several does. A link about one unit leaves them out.
    pub other_units: Vec<String>,
}

/// What a pass is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PassKind {
    #[default]
    Other,
    /// It spells the program out at greater length, so growth is expected of it.
    Lowering,
    /// It puts callees in the place of their calls.
    Inlining,
}

/// A guess among several passes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LikelyPass {
    pub pass: String,
    /// Ends the sentence "It is the likely one, as …".
    pub reason: String,
}

/// Which pass made the change since a unit's previous graph. A reader decides this, and nothing after it does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Attribution {
    /// The passes that may have, in the order in which they ran. One name means certainty.
    pub passes: Vec<String>,
    pub likely: Option<LikelyPass>,
    /// The compiler's flags that would tell several passes apart.
    pub flag: Option<String>,
    /// Of the [`Self::suspect`].
    pub kind: PassKind,
}

impl Attribution {
    /// An empty name stands for a graph that no pass is known to have made.
    pub fn certain(pass: &str) -> Self {
        Attribution { passes: (!pass.is_empty()).then(|| pass.to_owned()).into_iter().collect(), ..Self::default() }
    }

    /// The one pass that is certain or likely.
    pub fn suspect(&self) -> Option<&str> {
        match &self.passes[..] {
            [only] => Some(only),
            _ => self.likely.as_ref().map(|likely| &*likely.pass),
        }
    }
}

/// One step of a unit's timeline.
#[derive(Clone, Debug, Default)]
pub struct Phase {
    pub heading: Heading,
    pub attribution: Attribution,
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
