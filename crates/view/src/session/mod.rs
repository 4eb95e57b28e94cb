//! An open dump with its view state.

mod anonymous;
mod export;
mod load;
mod markdown;
mod prefetch;
mod share;

pub use export::Export;
use irscope_ir::NodeId;
use irscope_state::{Action, Camera, TableId, ViewState};
use irscope_store::{ProbabilityEdit, Store, UnitId};
pub use share::{AddressProblems, LinkOptions, LinkReport};

use crate::context::{Cache, Context};
use crate::frame::{self, Frame, Lists};
use crate::listing::{ListingId, ListingRow};
use crate::memo::Versioned;
use crate::reducer::{CameraMove, Reducer};
use crate::scene::Viewport;
use crate::screen::Screen;
use crate::svg::Drawing;
use crate::table::Row;

/// One open dump, as one user looks at it.
#[derive(Default)]
pub struct Session {
    store: Versioned<Store>,
    state: ViewState,
    cache: Cache,
    screen: Screen,
    /// That of the second pane. Its lists are kept with the first's.
    second: Screen,
    loading: load::Loading,
}

impl Session {
    /// Looks at a store through a state that came with it.
    pub fn with_state(store: Store, state: ViewState) -> Self {
        let mut session = Session { store: Versioned::new(store), ..Session::default() };
        session.act(Action::Restore(Box::new(state)), Viewport::default());
        session
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn state(&self) -> &ViewState {
        &self.state
    }

    fn context(&self) -> Context<'_> {
        let (is_loading, width) = (self.loading.is_active, self.screen.viewport.width);
        Context { store: &self.store, state: &self.state, cache: &self.cache, is_loading, width }
    }

    /// Whether there is a graph to show yet.
    pub fn has_graph(&self) -> bool {
        self.store.units.get(self.state.unit).is_some_and(|timeline| timeline.last_snapshot().is_some())
    }

    /// Whether the next frame would show another graph than the last, without the user having asked for it.
    pub fn has_moved(&self) -> bool {
        self.screen.current.is_none() || matches!(self.screen.camera_move, CameraMove::Afresh)
    }

    /// The selected node, if the last frame's graph has it.
    pub fn selected_node(&self) -> Option<NodeId> {
        self.screen.current.as_ref()?.node
    }

    /// Applies an action, given where the user is looking. [`Self::frame`] then shows the result.
    pub fn act(&mut self, action: Action, viewport: Viewport) {
        self.camera(viewport);
        self.loading.is_steered = true;
        self.reduce(action);
    }

    fn reduce(&mut self, action: Action) {
        if self.store.step(self.state.at()).is_none() {
            return;
        }
        let (camera_move, fits_second) = (std::mem::take(&mut self.screen.camera_move), action.fits_second());
        let (state, camera_move) = Reducer::new(self.context(), self.screen.scene.as_ref(), camera_move)
            .with_second(self.second.scene.as_ref())
            .run(action);
        let before = std::mem::replace(&mut self.state, state);
        self.screen.camera_move = camera_move;
        if fits_second {
            self.second.camera_move = CameraMove::Fit;
        } else if (before.unit, before.beside, &before.focus) != (self.state.unit, self.state.beside, &self.state.focus)
        {
            self.second.camera_move = CameraMove::Afresh;
        } else if before.selection != self.state.selection && matches!(self.second.camera_move, CameraMove::Stay) {
            self.second.camera_move = CameraMove::Selection;
        }
        if before.at() != self.state.at() {
            let is_back = before.unit == self.state.unit && self.state.step < before.step;
            self.screen.likely_step = Some(Action::Onward(!is_back));
        }
        self.apply_edits(&before.edits);
    }

    /// Brings the store up to the state's edits, in the units where those differ from the `applied` ones.
    fn apply_edits(&mut self, applied: &[ProbabilityEdit]) {
        let of_unit = |edits: &[ProbabilityEdit], unit| -> Vec<_> {
            edits.iter().filter(|edit| edit.at.is_some_and(|at| at.unit == unit)).cloned().collect()
        };
        let edited = applied.iter().chain(&self.state.edits).filter_map(|edit| Some(edit.at?.unit));
        for unit in edited.collect::<std::collections::BTreeSet<UnitId>>() {
            let edits = of_unit(&self.state.edits, unit);
            if edits != of_unit(applied, unit) {
                self.store.change().set_edits(unit, &edits);
            }
        }
    }

    /// The page for the current state. There must be a graph: see [`Self::has_graph`].
    pub fn frame(&mut self, viewport: Viewport) -> Frame {
        self.camera(viewport);
        let (mut screen, mut second) = (std::mem::take(&mut self.screen), std::mem::take(&mut self.second));
        let frame = frame::frame(Context { width: viewport.width, ..self.context() }, &mut screen, &mut second);
        (self.screen, self.second, self.state.camera) = (screen, second, frame.state.camera.clone());
        frame
    }

    /// The parts of the page that grow while a dump is read.
    pub fn lists(&mut self) -> Lists {
        let lists = frame::lists(self.context(), self.screen.current.as_ref());
        self.screen.keep_lists(&lists.sidebar);
        lists
    }

    /// Notes where the user is looking, and returns that as the state's camera.
    pub fn camera(&mut self, viewport: Viewport) -> Option<Camera> {
        self.screen.viewport = viewport;
        self.state.camera = self.screen.camera().or(self.state.camera.take());
        self.state.camera.clone()
    }

    /// Draws the picture for another window, after a pan or a zoom.
    pub fn look(&mut self, viewport: Viewport) -> Option<Drawing> {
        self.camera(viewport);
        self.loading.is_steered = true;
        self.screen.draw_for_panning()
    }

    /// Notes the window of the second pane.
    pub fn set_second_viewport(&mut self, viewport: Viewport) {
        self.second.viewport = viewport;
    }

    /// Draws the second pane's picture for its window.
    pub fn look_in_second(&self) -> Option<Drawing> {
        self.second.draw_for_panning()
    }

    /// A few lines on what the last frame has at a point of one pane.
    pub fn tip(&self, x: f32, y: f32, is_second: bool) -> Option<String> {
        let screen = if is_second { &self.second } else { &self.screen };
        crate::pages::tip::tip(screen.current.as_ref()?, screen.scene.as_ref()?.target_at(x, y)?)
    }

    /// Some rows of a listing in the last frame.
    pub fn lines(&self, listing: ListingId, first: usize, count: usize) -> Vec<ListingRow> {
        self.screen.listings.get(&listing).map(|listing| listing.rows(first, count)).unwrap_or_default()
    }

    /// Some rows of a list in the last frame.
    pub fn rows(&self, table: TableId, first: usize, count: usize) -> Vec<Row> {
        self.screen.tables.get(&table).map(|table| table.rows(first, count)).unwrap_or_default()
    }
}
