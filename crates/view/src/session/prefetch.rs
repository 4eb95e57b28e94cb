//! Works out the next step through the phases while the user looks at this one.

use irscope_state::Action;

use super::Session;
use crate::context::Context;
use crate::pages;
use crate::reducer::{CameraMove, Reducer};
use crate::scene::Scene;
use crate::screen::Prefetched;

/// Past this, the wait for a step that the user may never take would be noticed.
const MOST_NODES: u32 = 25_000;

impl Session {
    /// After opening or a step, prepares the likely next step. This changes no frame, only how long one takes.
    pub fn prefetch(&mut self) {
        if let Some(step) = self.screen.likely_step.take().filter(|_| self.has_graph()) {
            self.screen.prefetched = self.prefetched(step);
        }
    }

    fn prefetched(&self, step: Action) -> Option<Prefetched> {
        let reducer = Reducer::new(self.context(), self.screen.scene.as_ref(), CameraMove::Stay);
        let step @ Action::Step(next) = reducer.resolve(step)? else { return None };
        self.context().timeline().steps[next].summary().filter(|summary| summary.unique <= MOST_NODES)?;
        let (state, CameraMove::Follow(hints)) = reducer.run(step) else { return None };
        let context = Context { state: &state, ..self.context() };
        let current = context.current()?;
        let picture = pages::picture(context, &current)?;
        let scene = Scene::new(current.shown, picture, &self.screen.scene, |target| hints.get(&target).copied());
        Some(Prefetched { hints, scene })
    }
}
