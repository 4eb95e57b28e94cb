//! Makes and opens links.

use irscope_state::ViewState;
use irscope_store::Store;

use crate::address::{self, check_base, check_hosted};
use crate::error::Error;
use crate::find::{self, Fragment};
use crate::named_view::NamedView;
use crate::plan::{self, COMFORTABLE, LONGEST};
use crate::request::{Evidence, Request};
use crate::{disclose, envelope, wire};

/// Longer text is not searched for a link.
pub const LONGEST_TEXT: usize = 10 * LONGEST;

/// Where links get pasted, and the longest that each takes.
const DESTINATIONS: [(&str, usize); 6] = [
    ("Discord", 2_000),
    ("a clickable link on GitHub", COMFORTABLE),
    ("Jira", 32_767),
    ("Slack", 40_000),
    ("Bugzilla", 65_535),
    ("a GitHub comment", 65_536),
];

/// A link, and what its writer should know of it.
#[derive(Clone, Debug)]
pub struct Link {
    pub url: String,
    /// What a reader learns from it, in plain phrases.
    pub discloses: Vec<String>,
    /// Where links get pasted, and whether this one is short enough.
    pub fits: Vec<(&'static str, bool)>,
    /// The base is on the writer's own machine.
    pub is_local: bool,
}

impl Link {
    fn new(url: String, discloses: Vec<String>) -> Self {
        let fits = DESTINATIONS.iter().map(|&(destination, longest)| (destination, url.len() <= longest)).collect();
        Link { discloses, fits, is_local: address::is_local(&url), url }
    }
}

/// What a link leads to.
#[derive(Debug)]
pub enum Opened {
    Evidence(Box<Evidence>),
    /// A dump that is yet to be fetched.
    Hosted {
        url: String,
        view: Option<Box<NamedView>>,
    },
}

/// Makes the fullest link that is short enough. `base` is the address of the page.
pub fn make(request: &Request, base: &str) -> Result<Link, Error> {
    check_base(base)?;
    let start = address::start(base);
    let (evidence, sealed) = plan::fit(request, start.len())?;
    Ok(Link::new(start + &sealed, disclose::phrases(&evidence)))
}

/// A link to a view of the dump that is served at `url`.
pub fn hosted(store: &Store, state: &ViewState, base: &str, url: &str) -> Result<Link, Error> {
    check_base(base).and(check_hosted(url))?;
    let view = NamedView::new(store, state).ok_or(Error::NothingShown)?;
    let link = address::hosted(base, url, &envelope::seal(&[view.to_json().get().into()]));
    let discloses = [format!("the address {url}"), "the unit, phase and selection by name".to_owned()];
    let discloses = discloses.into_iter().chain(disclose::typed(state)).collect();
    if link.len() <= LONGEST { Ok(Link::new(link, discloses)) } else { Err(Error::TooLong) }
}

/// Whether text holds a link, whole or not. A dump that merely mentions one does not.
pub fn is_link(text: &str) -> bool {
    let is_dump = || {
        let mut store = Store::default();
        store.read(std::io::Cursor::new(text), "").is_ok() && !store.units.is_empty()
    };
    let is_found = || !matches!(find::fragment(text), Err(Error::NotALink));
    text.len() <= LONGEST_TEXT && find::may_hold_link(text) && is_found() && !is_dump()
}

/// Opens the first link in some text, however it was wrapped, quoted or percent-encoded on the way.
pub fn open(text: &str) -> Result<Opened, Error> {
    match find::fragment(text)? {
        Fragment::Sealed(sealed) => Ok(Opened::Evidence(Box::new(wire::unseal(&sealed)?))),
        Fragment::Hosted { url, view } => {
            let named = |sealed: String| {
                let (_, json) = envelope::unseal(&sealed)?;
                str::from_utf8(&json).ok().and_then(NamedView::from_json).map(Box::new).ok_or(Error::Damaged)
            };
            Ok(Opened::Hosted { url, view: view.map(named).transpose()? })
        }
    }
}
