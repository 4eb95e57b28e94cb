//! One module for each view, and for each panel that they share.

mod constants;
mod evolution;
pub mod graph;
pub mod history;
pub mod inspector;
pub mod loops;
mod phases;
mod runs;
mod sharing;
pub mod sidebar;
mod source;
pub mod timeline;

use super::context::{Context, Current};
use super::picture::Picture;
use super::state::View;
use super::widget::Widget;

/// A view's contents. It has a picture or a sheet.
#[derive(Default)]
pub(super) struct Page {
    pub toolbar: Vec<Widget>,
    pub picture: Option<Picture>,
    /// What lies over the foot of the picture.
    pub overlay: Vec<Widget>,
    pub sheet: Vec<Widget>,
    pub inspector: Vec<Widget>,
}

impl Page {
    /// A view that has nothing to show says why.
    fn empty(reason: &str) -> Self {
        Page { sheet: vec![Widget::Text(reason.to_owned())], ..Page::default() }
    }
}

pub(super) fn page(context: Context, current: Option<&Current>) -> Page {
    let mut page = match (context.state.view, current) {
        (View::Sharing, _) => sharing::page(context, current),
        (View::Phases, _) => phases::page(context, current),
        (_, None) if context.timeline().steps[context.state.step].snapshot.is_none() => {
            Page::empty("The dump has no graph of this unit up to this phase.")
        }
        (_, None) => Page::empty("The link carries this phase's counts, but not its graph."),
        (View::Graph, Some(current)) => graph::page(context, current),
        (View::Loops, Some(current)) => loops::page(context, current),
        (View::Evolution, Some(current)) => evolution::page(context, current),
        (View::Constants, Some(current)) => constants::page(context, current),
    };
    if let Some(current) = current {
        let lists = std::mem::take(&mut page.inspector);
        page.inspector = inspector::inspector(context, current, lists);
    }
    page
}
