//! Why a link could not be opened or made.

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("This is not an irscope link.")]
    NotALink,
    #[error("This link was cut short. Ask for the whole of it, or for a bundle.")]
    Cut,
    #[error("This link is damaged: some of its characters have changed. Ask for it again, or for a bundle.")]
    Damaged,
    #[error("This link was made by a newer version of irscope. Open it in the latest release.")]
    Newer,
    #[error("This link names a dump at an address that is neither http nor https.")]
    Scheme,
    #[error("The base must be the whole address of an irscope page, such as https://example.org/irscope/.")]
    Base,
    #[error("A hosted dump needs a whole http or https address, such as https://example.org/passes.log.")]
    Hosted,
    #[error("There is no such unit or phase to link to.")]
    NothingShown,
    #[error("Not even one node fits in a link. Shorten the note or the base address, or save a bundle.")]
    TooLong,
    #[error("There is no graph here to put in a bundle.")]
    NoGraph,
    #[error("Only a part of this graph is here, and a bundle of that would give wrong numbers.")]
    Partial,
    #[error("This unit has too many phases for a bundle of its own. Bundle the whole dump.")]
    TooManyPhases,
}
