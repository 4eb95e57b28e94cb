//! Permalinks that carry their own evidence, and bundles for what is too large for one.
//!
//! `docs/link-format.md` specifies both.

mod address;
mod bundle;
mod complete;
mod copy;
mod cut;
mod disclose;
mod envelope;
mod excerpt;
mod find;
mod findings;
mod gather;
mod names;
mod part;
mod paths;
mod placed;
mod plan;
mod state;
mod wire;

pub use bundle::{Choice, bundle, bundle_view};
pub use irscope_store::partial::{NodeNumbers, PartialGraph as Part};
pub use placed::Placed;

use find::Fragment;
use irscope_ir::NodeId;
use irscope_state::ViewState;
use irscope_store::findings::Finding;
use irscope_store::{StepRef, Store};

/// No link is longer, its base included.
pub const LONGEST: usize = 60_000;

/// Longer text is not searched for a link.
pub const LONGEST_TEXT: usize = 10 * LONGEST;

/// Up to this length a link is taken to be clickable everywhere.
const COMFORTABLE: usize = 4_000;

const PLACES: [(&str, usize); 6] = [
    ("Discord", 2_000),
    ("a clickable link on GitHub", COMFORTABLE),
    ("Jira", 32_767),
    ("Slack", 40_000),
    ("Bugzilla", 65_535),
    ("a GitHub comment", 65_536),
];

/// What a link is to show.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub dump: &'a Store,
    pub state: &'a ViewState,
    /// The timeline and step of the diff's other graph. Another timeline is the older run.
    pub other: Option<StepRef>,
    /// The nodes of the shown graph that a part should hold, the most important first.
    pub wanted: &'a [NodeId],
    pub findings: &'a [Finding],
    /// Given when the dump itself came from a link to a part.
    pub part: Option<&'a Part>,
    /// The address of the page.
    pub base: &'a str,
    pub anonymous: bool,
}

/// A link, and what its writer should know of it.
#[derive(Clone, Debug)]
pub struct Link {
    pub url: String,
    pub is_part: bool,
    /// What a reader learns from it, in plain phrases.
    pub discloses: Vec<String>,
    /// Places where links get pasted, and whether this one is short enough.
    pub fits: Vec<(&'static str, bool)>,
    /// The base is on the writer's own machine.
    pub is_local: bool,
}

/// What a link leads to.
#[derive(Debug)]
pub enum Opened {
    Evidence(Box<Evidence>),
    /// A dump that is yet to be fetched.
    Hosted {
        url: String,
        state: Option<Placed>,
    },
}

/// All that a link carries.
///
/// A step whose class counts were left behind has none in its summary, and only a whole graph has all its outliers.
#[derive(Debug)]
pub struct Evidence {
    pub dump: Store,
    pub state: ViewState,
    pub findings: Vec<Finding>,
    pub part: Option<Part>,
}

/// Why a link could not be opened or made.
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
}

/// Makes the fullest link that is short enough.
pub fn make(request: &Request) -> Result<Link, Error> {
    check_base(request.base)?;
    let start = address::start(request.base);
    let (evidence, sealed) = plan::fit(request, start.len())?;
    let url = start + &sealed;
    Ok(Link { is_part: evidence.part.is_some(), ..Link::new(url, disclose::phrases(&evidence, request.anonymous)) })
}

impl Link {
    pub fn new(url: String, discloses: Vec<String>) -> Self {
        let fits = PLACES.iter().map(|&(place, longest)| (place, url.len() <= longest)).collect();
        Link { is_part: false, discloses, fits, is_local: address::is_local(&url), url }
    }
}

/// Whether text holds a link, whole or not. A dump that merely mentions one does not.
pub fn is_link(text: &str) -> bool {
    let is_dump = || Store::default().read(std::io::Cursor::new(text), "").is_ok();
    let is_found = || !matches!(find::fragment(text), Err(Error::NotALink));
    text.len() <= LONGEST_TEXT && find::may_hold_link(text) && is_found() && !is_dump()
}

/// Why no link can start with this, if none can.
pub fn check_base(base: &str) -> Result<(), Error> {
    if address::is_base(base) { Ok(()) } else { Err(Error::Base) }
}

/// Why no link can point to a dump here, if none can.
pub fn check_hosted(url: &str) -> Result<(), Error> {
    if address::is_web(url.trim()) { Ok(()) } else { Err(Error::Hosted) }
}

/// Opens the first link in some text, however it was wrapped, quoted or percent-encoded on the way.
pub fn open(text: &str) -> Result<Opened, Error> {
    match find::fragment(text)? {
        Fragment::Sealed(sealed) => {
            let mut evidence = wire::read(&envelope::unseal(&sealed)?).ok_or(Error::Damaged)?;
            complete::complete(&mut evidence);
            Ok(Opened::Evidence(Box::new(evidence)))
        }
        Fragment::Hosted { url, view } => {
            let placed = |view: String| serde_json::from_slice(&envelope::unseal(&view)?).map_err(|_| Error::Damaged);
            Ok(Opened::Hosted { url, state: view.map(placed).transpose()? })
        }
    }
}

/// A link to a view of the dump that is served at `url`.
pub fn hosted(base: &str, url: &str, dump: &Store, state: &ViewState) -> String {
    let json = serde_json::to_vec(&Placed::new(dump, state)).expect("a view state is plain data");
    let link = address::hosted(base, url, Some(&envelope::seal(&[json])));
    if link.len() <= LONGEST { link } else { address::hosted(base, url, None) }
}
