//! Which pass answers for a phase, where passes run other passes.

use std::sync::Arc;

use irscope_ir::{Attribution, Graph, Heading, PassKind, Phase};

/// Words in the names of passes whose purpose is to spell a program out at greater length.
const LOWERING_WORDS: [&str; 9] =
    ["lower", "tier", "lineariz", "pars", "build", "expand", "legaliz", "schedul", "barrier"];
/// Words in the names of scopes that only run other passes, or tidy up after them.
const HELPER_WORDS: [&str; 2] = ["Canonicalizer", "Suite"];

fn kind_of(pass: &str) -> PassKind {
    let pass = pass.to_ascii_lowercase();
    if pass.contains("inlin") {
        PassKind::Inlining
    } else if LOWERING_WORDS.iter().any(|word| pass.contains(word)) {
        PassKind::Lowering
    } else {
        PassKind::Other
    }
}

/// An inliner that calls a canonicaliser shows its growth under the canonicaliser's heading. So a phase within a pass
/// is attributed to the outermost one that is not a helper. The first scope of a path is a tier, and answers for nothing.
pub fn phase(name: String, pass: String, path: Vec<String>, graph: Option<Arc<Graph>>) -> Phase {
    let is_helper = |scope: &str| scope.ends_with("Tier") || HELPER_WORDS.iter().any(|word| scope.contains(word));
    let answering = path.iter().skip(1).find(|scope| !is_helper(scope)).unwrap_or(&pass);
    let attribution = Attribution { kind: kind_of(answering), ..Attribution::certain(answering) };
    Phase { heading: Heading { name, pass, path, other_units: Vec::new() }, attribution, graph }
}
