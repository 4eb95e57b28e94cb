//! Finds the pass that answers for a change in a function.
//!
//! A loop pass prints its loop alone, or nothing if it deleted it, so its work first shows under a later banner.

use super::banner::{Banner, Event};

/// How much of a change a pass may explain, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Suspicion {
    ChangedLoop,
    CopiedHeader,
    DeletedLoop,
    CopiedLoop,
    UnrolledLoop,
}

fn copies_code(pass: &str) -> bool {
    let pass = pass.to_ascii_lowercase();
    let kinds = ["unroll", "unswitch", "versioning", "vectorize", "distribute", "inline", "threading"];
    kinds.iter().any(|kind| pass.contains(kind))
}

/// What ran on one function since its last graph.
#[derive(Default)]
pub struct Blame {
    last_pass: String,
    suspect: Option<(Suspicion, String)>,
    /// The last loop that was printed alone, and a digest of its text.
    last_loop: Option<(String, u64)>,
}

impl Blame {
    /// Notes a section that printed only a loop. In a log of changes, that alone proves one.
    pub fn loop_printed(&mut self, banner: &Banner, digest: u64, only_changes: bool) {
        let pass = self.acting_pass(banner);
        let suspicion = match () {
            _ if copies_code(&pass) => Suspicion::CopiedLoop,
            _ if pass.contains("Rotate") => Suspicion::CopiedHeader,
            _ => Suspicion::ChangedLoop,
        };
        let has_changed = match self.last_loop.replace((banner.subject.clone(), digest)) {
            Some((subject, before)) if subject == banner.subject => before != digest,
            _ => banner.event == Event::After && suspicion != Suspicion::ChangedLoop,
        };
        if only_changes || has_changed {
            self.suspect(suspicion, pass);
        }
    }

    pub fn loop_deleted(&mut self, pass: &str) {
        self.suspect(if copies_code(pass) { Suspicion::UnrolledLoop } else { Suspicion::DeletedLoop }, pass.to_owned());
    }

    /// The pass to blame for the graph under this banner, which is `growth` times the size of the last.
    pub fn settle(&mut self, banner: &Banner, growth: f64, only_changes: bool) -> String {
        let (acting, has_grown) = (self.acting_pass(banner), growth > 1.0);
        let follows_loop = self.last_loop.take().is_some() && banner.event == Event::After;
        let is_unexplained = follows_loop && growth > 2.0 && !copies_code(&acting);
        match self.suspect.take() {
            Some((Suspicion::UnrolledLoop, pass)) => pass,
            Some((Suspicion::DeletedLoop, pass)) if !has_grown => pass,
            Some((Suspicion::CopiedLoop | Suspicion::CopiedHeader, pass)) if has_grown => pass,
            // A quiet log leaves out even the line that says that a loop is gone.
            _ if is_unexplained => "LoopFullUnrollPass (inferred)".into(),
            // Where every pass prints, the one in the banner may have done nothing at all.
            Some((_, pass)) if !only_changes && !has_grown => pass,
            _ => acting,
        }
    }

    /// The pass that ran just before this banner's section was printed.
    fn acting_pass(&mut self, banner: &Banner) -> String {
        let previous = std::mem::replace(&mut self.last_pass, banner.pass.clone());
        if banner.event == Event::Before { previous } else { banner.pass.clone() }
    }

    fn suspect(&mut self, suspicion: Suspicion, pass: String) {
        if self.suspect.as_ref().is_none_or(|(held, _)| suspicion > *held) {
            self.suspect = Some((suspicion, pass));
        }
    }
}
