//! One module for each view, and for each panel that they share.

mod constants;
mod evolution;
pub mod graph;
pub mod history;
pub mod inspector;
pub mod loops;
mod methods;
mod phases;
mod runs;
mod sharing;
pub mod sidebar;
mod source;
pub mod timeline;

use super::context::{Context, Current};
use super::picture::Picture;
use super::widget::Widget;
use irscope_analysis::dynamics::Evolution;
use irscope_state::View;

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
    let Some(current) = current else { return page_without_graph(context) };
    // It works out only what is asked of it, so the views that ask nothing pay nothing.
    let mut evolution = Evolution::new(current.shown.graph(), current.shown.flow());
    let page = match context.state.view {
        View::Graph => graph::page(context, current),
        View::Loops => loops::page(context, current),
        View::Sharing => sharing::page(context, Some(current)),
        View::Evolution => evolution::page(context, current, &mut evolution),
        View::Constants => constants::page(context, current),
        View::Phases => phases::page(context, Some(current)),
    };
    Page { inspector: inspector::inspector(context, current, &mut evolution, page.inspector), ..page }
}

fn page_without_graph(context: Context) -> Page {
    match context.state.view {
        View::Sharing => sharing::page(context, None),
        View::Phases => phases::page(context, None),
        _ if context.timeline().steps[context.state.step].snapshot.is_none() => {
            Page::empty("The dump has no graph of this unit up to this phase.")
        }
        _ => Page::empty("The link carries this phase's counts, but not its graph."),
    }
}
