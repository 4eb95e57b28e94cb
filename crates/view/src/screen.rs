//! What the last frame put on screen, and where the camera goes in the next.

use std::rc::Rc;

use foldhash::HashMap;
use irscope_state::{Action, Camera, TableId, View, ViewState};
use serde::Serialize;
use tsify::Tsify;

use crate::current::Current;
use crate::listing::{Listing, ListingId};
use crate::picture::Picture;
use crate::reducer::CameraMove;
use crate::scene::{Hints, Scene, Viewport};
use crate::svg::{self, Drawing};
use crate::table::TableHead;
use crate::widget::Widget;

/// A frame draws little more than the window, to be on screen soon. Once the user pans, there is room to go on.
const FIRST_REACH: f32 = 1.15;
const PANNING_REACH: f32 = 2.0;
/// The pixels that the legend, a line of code and the gap below a chart cover at the foot of the window.
const LEGEND_HEIGHT: f32 = 30.0;
const CODE_LINE_HEIGHT: f32 = 18.0;
const CHART_GAP: f32 = 5.0;

/// A view's picture.
#[derive(Clone, Debug, Serialize, Tsify)]
pub struct Canvas {
    pub width: f32,
    pub height: f32,
    pub viewport: Viewport,
    pub drawing: Drawing,
    pub minimap: String,
    pub is_overview: bool,
    pub overlay: Vec<Widget>,
}

/// A scene that was laid out ahead of its frame, and the hints that it started from.
pub struct Prefetched {
    pub hints: Hints,
    pub scene: Scene,
}

/// What the page may ask more of: the picture, and the rows of the lists.
#[derive(Default)]
pub struct Screen {
    pub viewport: Viewport,
    pub camera_move: CameraMove,
    pub current: Option<Current>,
    pub scene: Option<Scene>,
    pub tables: HashMap<TableId, TableHead>,
    pub listings: HashMap<ListingId, Listing>,
    /// The step that is likely to come next, until it has been prepared.
    pub likely_step: Option<Action>,
    pub prefetched: Option<Prefetched>,
}

impl Screen {
    pub fn keep_lists<'a>(&mut self, widgets: impl IntoIterator<Item = &'a Widget>) {
        for widget in widgets {
            match widget {
                Widget::Table(table) => drop(self.tables.insert(table.id, table.clone())),
                Widget::Listing(listing) => drop(self.listings.insert(listing.id, listing.clone())),
                _ => {}
            }
        }
    }

    /// Where the user is looking, unless the camera is about to move.
    pub fn camera(&self) -> Option<Camera> {
        let scene = self.scene.as_ref().filter(|_| matches!(self.camera_move, CameraMove::Stay))?;
        Some(scene.camera(self.viewport))
    }

    pub fn draw_for_panning(&self) -> Option<Drawing> {
        Some(svg::draw(self.scene.as_ref()?, self.viewport, PANNING_REACH))
    }

    /// Lays a picture of the current graph out, and points the camera at it.
    pub fn show(&mut self, state: &ViewState, picture: Option<Picture>, mut overlay: Vec<Widget>) -> Option<Canvas> {
        let (camera_move, previous) = (std::mem::take(&mut self.camera_move), self.scene.take());
        let (picture, current) = picture.zip(self.current.as_ref())?;
        let hints = if let CameraMove::Follow(hints) = &camera_move { Some(hints) } else { None };
        let is_apt = |it: &Prefetched| hints == Some(&it.hints) && Rc::ptr_eq(&current.shown, &it.scene.shown);
        let prefetched = self.prefetched.take().filter(is_apt).map(|prefetched| prefetched.scene);
        let hint = |target| hints?.get(&target).copied();
        let mut scene = Scene::new(current.shown.clone(), picture, previous.iter().chain(&prefetched), hint);
        scene.foot = LEGEND_HEIGHT + overlay.iter().map(height).sum::<f32>();

        let is_unmoved = previous.is_some_and(|previous| previous.fingerprint == scene.fingerprint);
        let fits = scene.fit(self.viewport).zoom >= self.viewport.zoom.min(1.0);
        let starts_over = state.view == View::Evolution || (fits && state.selection.is_none());
        let kept = match camera_move {
            CameraMove::Stay | CameraMove::Selection if is_unmoved => Some(self.viewport),
            CameraMove::Stay | CameraMove::Selection if starts_over => None,
            _ => state.camera.as_ref().and_then(|camera| scene.through(camera, self.viewport)),
        };
        self.viewport = match (camera_move, kept) {
            (CameraMove::Fit, _) => scene.fit(self.viewport),
            (CameraMove::Afresh, _) | (_, None) => scene.first_look(self.viewport),
            (CameraMove::Selection, Some(kept)) => scene.reveal(kept),
            (_, Some(kept)) => kept,
        };

        overlay.push(Widget::Legend(scene.picture.legend.clone()));
        let scene = self.scene.insert(scene);
        Some(Canvas {
            width: scene.layout.width,
            height: scene.layout.height,
            viewport: self.viewport,
            drawing: svg::draw(scene, self.viewport, FIRST_REACH),
            minimap: svg::minimap(scene),
            is_overview: scene.picture.is_overview,
            overlay,
        })
    }
}

fn height(overlay: &Widget) -> f32 {
    match overlay {
        Widget::Code(text) => CODE_LINE_HEIGHT * text.lines().count() as f32,
        Widget::Chart(chart) => {
            let [_, height] = svg::charts::size(chart);
            height + CHART_GAP
        }
        _ => 0.0,
    }
}
