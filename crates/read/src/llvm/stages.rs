//! Puts a function's stages at landmarks of the pipeline, so that they do not depend on what the log prints.

use irscope_ir::Stage;

/// What the default pipelines run on a function before the inliner, in order.
const BEFORE_INLINER: [&str; 8] = [
    "LowerExpectIntrinsicPass",
    "SimplifyCFGPass",
    "SROAPass",
    "EarlyCSEPass",
    "CallSiteSplittingPass",
    "PromotePass",
    "InstCombinePass",
    "SimplifyCFGPass",
];
const INLINERS: [&str; 2] = ["InlinerPass", "ModuleInlinerPass"];

/// EARLY is the function once its callees are inlined, and LATE as the optimiser hands it to a back end.
#[derive(Default)]
pub struct Landmarks {
    /// How many of `BEFORE_INLINER` are behind it. It passes their number once another pass has made a change.
    progress: usize,
    early: usize,
    late: usize,
}

impl Landmarks {
    /// Notes that a pass over one function changed it. A quiet log names no inliner that changed nothing, so the
    /// place where it ran is told from the passes around it.
    pub fn note_change(&mut self, pass: &str) {
        let step = BEFORE_INLINER.iter().skip(self.progress).position(|&early| early == pass);
        self.progress += step.unwrap_or(BEFORE_INLINER.len()) + 1;
    }

    /// Notes that a pass of the optimiser has run, after which the function is its `nth` graph.
    pub fn note_pass(&mut self, pass: &str, nth: usize) {
        if INLINERS.contains(&pass) {
            self.progress = BEFORE_INLINER.len() + 1;
            self.early = nth;
        } else if self.progress <= BEFORE_INLINER.len() {
            self.early = nth;
        }
        self.late = nth;
    }

    pub fn stages(&self) -> [(Stage, usize); 2] {
        [(Stage::Early, self.early), (Stage::Late, self.late)]
    }
}
