//! Makes all that the page shows for the current state.

use serde::Serialize;
use tsify::Tsify;

use super::Session;
use super::act::Aim;
use crate::context::Context;
use crate::label;
use crate::pages::{self, history, inspector, sidebar, timeline};
use crate::picture::{Picture, Target, block_title, loop_title};
use crate::scene::{Scene, Viewport};
use crate::svg::{self, Drawing};
use crate::widget::Widget;
use irscope_analysis::words::{count_of, figure, file_name};
use irscope_state::{Camera, View, ViewState};
use irscope_store::runs::Runs;

const MOST_WARNINGS: usize = 50;
/// A frame draws little more than the window, to be on screen soon. Once the user pans, there is room to go on.
const FIRST_REACH: f32 = 1.15;
const PANNING_REACH: f32 = 2.0;

/// One state of the page.
#[derive(Clone, Debug, Serialize, Tsify)]
pub struct Frame {
    pub state: ViewState,
    /// The name of the file, or how many there are.
    pub title: String,
    pub unit: String,
    pub phase: String,
    pub counts: String,
    /// What the reader must know of this dump: where it was cut, or that it is a part.
    pub notices: Vec<String>,
    pub growth: Growth,
    pub toolbar: Vec<Widget>,
    pub canvas: Option<Canvas>,
    pub sheet: Vec<Widget>,
    pub inspector: Vec<Widget>,
}

/// The parts of the page that grow while a dump is read.
#[derive(Clone, Debug, Serialize, Tsify)]
pub struct Growth {
    pub sidebar: Vec<Widget>,
    pub timeline: Vec<Widget>,
}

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

impl Session {
    pub(super) fn context(&self) -> Context<'_> {
        Context {
            dump: &self.dump,
            state: &self.state,
            runs: self.runs.as_ref().filter(|runs| Some(runs.0) == self.state.second_run).map(|runs| &runs.1),
            sources: &self.sources,
            history: self.history.as_ref().map(|history| &history.1[..]),
            width: self.viewport.width,
            tables: &self.tables,
        }
    }

    /// The page for the current state. There must be a graph: see [`Self::has_graph`].
    pub fn frame(&mut self, viewport: Viewport) -> Frame {
        self.move_to(viewport);
        if std::mem::take(&mut self.has_grown) {
            self.forget_view_lists();
        }
        self.runs = self.state.second_run.map(|first| {
            let (old, new) = self.dump.timelines.split_at(first);
            self.runs.take().filter(|runs| runs.0 == first).unwrap_or_else(|| (first, Runs::new(old, new)))
        });
        self.load_current();
        self.search_timeline();
        self.trace(history::QUICK);
        let page = pages::page(self.context(), self.current.as_ref());
        let canvas = self.stage(page.picture, page.overlay);
        let step = &self.timeline().steps[self.state.step];
        Frame {
            state: self.state.clone(),
            title: match &self.dump.files[..] {
                [only] => file_name(&only.name).to_owned(),
                [old, new] => format!("{} and {}", file_name(&old.name), file_name(&new.name)),
                files => count_of(files.len(), "file"),
            },
            unit: self.timeline().title().to_owned(),
            phase: label::pass(&step.heading).to_owned(),
            counts: step.summary().map(timeline::counts).unwrap_or_default(),
            notices: self.notices(),
            growth: self.growth(),
            toolbar: page.toolbar,
            canvas,
            sheet: page.sheet,
            inspector: page.inspector,
        }
    }

    pub fn growth(&self) -> Growth {
        let context = self.context();
        let base = self.other_place().filter(|place| place.0 == self.state.unit).map(|place| place.1);
        let sidebar = sidebar::sidebar(context, &self.findings, self.is_loading);
        Growth { sidebar, timeline: timeline::timeline(context, self.graphs.hits(), base) }
    }

    fn notices(&self) -> Vec<String> {
        let part = self.part.as_ref().map(|part| {
            let [nodes, all_nodes, phases, all_phases] = [part.carried, part.whole, part.carried_phases, part.whole_phases].map(|count| figure(count.into()));
            format!("This link carries a part: {nodes} of {all_nodes} nodes, and {phases} of {all_phases} phases. Its numbers are the whole graph's.")
        });
        let (note, warnings) = (Some(&self.state.note).filter(|note| !note.is_empty()), &self.dump.warnings);
        let more = warnings.get(MOST_WARNINGS).map(|_| format!("And {} more.", warnings.len() - MOST_WARNINGS));
        let note = note.map(|note| format!("Note: {note}"));
        note.into_iter().chain(part).chain(warnings.iter().take(MOST_WARNINGS).cloned()).chain(more).collect()
    }

    /// Lays a picture out, and points the camera at it.
    fn stage(&mut self, picture: Option<Picture>, mut overlay: Vec<Widget>) -> Option<Canvas> {
        let (aim, previous) = (std::mem::take(&mut self.aim), self.scene.take());
        let Some((picture, current)) = picture.zip(self.current.as_ref()) else {
            self.state.camera = None;
            return None;
        };
        let hint = |target| if let Aim::Follow(hints) = &aim { hints.get(&target).copied() } else { None };
        let foreseen = self.foreseen.take();
        let known = previous.iter().chain(foreseen.as_ref().and_then(|it| it.scene_for(&current.shown, &aim)));
        let mut scene = Scene::new(current.shown.clone(), picture, known, hint);
        scene.foot = overlay.iter().fold(30.0, |foot, widget| match widget {
            Widget::Code(text) => foot + 18.0 * text.lines().count() as f32,
            _ => foot + 65.0,
        });
        let is_unmoved = previous.is_some_and(|previous| previous.fingerprint == scene.fingerprint);
        let anchored = self.state.camera.as_ref().and_then(|camera| scene.through(camera, self.viewport));
        let is_small = scene.fit(self.viewport).zoom >= self.viewport.zoom.min(1.0) && current.node.is_none();
        let is_new = self.state.view == View::Evolution || (is_small && self.state.selection.is_none());
        let kept = match aim {
            Aim::Stay | Aim::Selection if is_unmoved => Some(self.viewport),
            Aim::Stay | Aim::Selection if is_new => None,
            _ => anchored,
        };
        self.viewport = match (aim, kept) {
            (Aim::Fit, _) => scene.fit(self.viewport),
            (Aim::Afresh, _) | (_, None) => scene.first_look(self.viewport),
            (Aim::Selection, Some(kept)) => scene.reveal(kept),
            (_, Some(kept)) => kept,
        };
        self.state.camera = Some(scene.camera(self.viewport));
        overlay.push(Widget::Legend(scene.picture.legend.clone()));
        let (width, height, viewport) = (scene.layout.width, scene.layout.height, self.viewport);
        let canvas = Canvas {
            width,
            height,
            viewport,
            drawing: svg::draw(&scene, viewport, FIRST_REACH),
            minimap: svg::minimap(&scene),
            is_overview: scene.picture.is_overview,
            overlay,
        };
        self.scene = Some(scene);
        Some(canvas)
    }

    /// Draws the picture for another window, after a pan or a zoom.
    pub fn look(&mut self, viewport: Viewport) -> Option<Drawing> {
        self.move_to(viewport);
        self.is_steered = true;
        Some(svg::draw(self.scene.as_ref()?, viewport, PANNING_REACH))
    }

    /// The camera of the view state for a window.
    pub fn camera(&mut self, viewport: Viewport) -> Option<Camera> {
        self.move_to(viewport);
        self.state.camera.clone()
    }

    /// A few lines on what is drawn at a point.
    pub fn tip(&self, x: f32, y: f32) -> Option<String> {
        let current = self.current.as_ref()?;
        let (shown, graph) = (&*current.shown, current.shown.graph());
        let runs = |block| format!("Runs per call: {}", pages::loops::runs_text(shown, block));
        Some(match self.scene.as_ref()?.target_at(x, y)? {
            Target::Node(node) => {
                let facts =
                    inspector::node_facts(current, node).into_iter().map(|(name, value)| format!("\n{name}: {value}"));
                label::cut(&label::line(graph, node), 200).into_owned() + &facts.collect::<String>()
            }
            Target::Removed(node) => {
                format!("Removed: {}", label::line(current.compared.as_ref()?.before.graph(), node))
            }
            Target::Block(block) => format!("{}\n{}", block_title(graph, block), runs(block)),
            Target::Loop(id) => format!("{}\n{}", loop_title(shown, id), runs(shown.flow().loops()[id].header)),
            Target::Group(group) => format!("{}\nDouble-click to fold or unfold", graph.text(group)),
            Target::Nothing => return None,
        })
    }
}
