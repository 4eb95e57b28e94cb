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
        let lower = pass.to_ascii_lowercase();
        let suspicion = match () {
            _ if ["unroll", "unswitch", "versioning"].iter().any(|kind| lower.contains(kind)) => Suspicion::CopiedLoop,
            _ if lower.contains("rotate") => Suspicion::CopiedHeader,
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
        let copies = pass.contains("Unroll") || pass.contains("Unswitch");
        self.suspect(if copies { Suspicion::UnrolledLoop } else { Suspicion::DeletedLoop }, pass.to_owned());
    }

    /// The pass to blame for the graph under this banner.
    pub fn settle(&mut self, banner: &Banner, has_grown: bool, only_changes: bool) -> String {
        let acting = self.acting_pass(banner);
        self.last_loop = None;
        match self.suspect.take() {
            Some((Suspicion::UnrolledLoop, pass)) => pass,
            Some((Suspicion::DeletedLoop, pass)) if !has_grown => pass,
            Some((Suspicion::CopiedLoop | Suspicion::CopiedHeader, pass)) if has_grown => pass,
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
