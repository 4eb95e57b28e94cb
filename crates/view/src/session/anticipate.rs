//! Works out the next step through the phases while the user looks at this one.

use std::cell::RefCell;
use std::mem::take;
use std::rc::Rc;

use foldhash::HashMap;

use super::Session;
use super::act::Aim;
use crate::context::Context;
use crate::picture::Target;
use crate::scene::Scene;
use crate::shown::Shown;
use crate::{Action, pages};
use irscope_state::View;

/// Past this, the wait for a step that the user may never take would be noticed.
const MOST_NODES: u32 = 25_000;

/// A scene that was laid out ahead of its frame.
pub(super) struct Foreseen {
    hints: HashMap<Target, f32>,
    scene: Scene,
}

impl Foreseen {
    /// The scene, if laying out this graph now would start from the same hints.
    pub fn scene_for(&self, shown: &Rc<Shown>, aim: &Aim) -> Option<&Scene> {
        let has_hints = matches!(aim, Aim::Follow(hints) if *hints == self.hints);
        (has_hints && Rc::ptr_eq(shown, &self.scene.shown)).then_some(&self.scene)
    }
}

impl Session {
    /// After opening or a step, prepares the likely next step. This changes no frame, only how long one takes.
    pub fn anticipate(&mut self) {
        let Some(Action::Step(step)) = self.last_way.take().and_then(|way| self.resolve(Action::Onward(way))) else {
            return;
        };
        if self.timeline().steps[step].summary().is_none_or(|summary| summary.unique > MOST_NODES)
            || !matches!(self.aim, Aim::Stay)
        {
            return;
        }
        let kept = (self.state.clone(), self.current.take());
        self.go_to(step);
        self.last_way = None;
        self.load_current();
        self.foreseen = self.foresee();
        (self.state, self.current) = kept;
    }

    fn foresee(&mut self) -> Option<Foreseen> {
        let Aim::Follow(hints) = take(&mut self.aim) else { return None };
        let current = self.current.as_ref().filter(|_| matches!(self.state.view, View::Graph | View::Loops))?;
        let context = Context { tables: &RefCell::default(), history: None, ..self.context() };
        let picture = pages::page(context, Some(current)).picture?;
        let scene = Scene::new(current.shown.clone(), picture, &self.scene, |target| hints.get(&target).copied());
        Some(Foreseen { hints, scene })
    }
}
