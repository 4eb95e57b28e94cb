//! Keeps the user's place from one phase to another, where names may have changed.

use std::rc::Rc;

use foldhash::HashMap;
use irscope_state::{Fold, Ghost, Lens, Subject, ViewState};

use crate::current::Compared;
use crate::displayed::DisplayedGraph;
use crate::picture::Target;
use crate::scene::{Hints, Scene, centre};

/// The way from the graph that was shown to the one that will be.
pub struct Carry {
    pub compared: Rc<Compared>,
    pub after: Rc<DisplayedGraph>,
}

impl Carry {
    /// The node's name in the graph to come, if that has it.
    pub fn survivor(&self, name: &str) -> Option<String> {
        let after = self.compared.diff.after_of(self.compared.before.graph().find_node(name)?)?;
        Some(self.after.graph().node_name(after).into_owned())
    }

    /// A node that died keeps its name, so that stepping back finds it again, unless another node now has that name.
    fn node(&self, name: &str) -> Option<String> {
        let is_same_id = !self.compared.diff.matched() && self.compared.before.graph().find_node(name).is_none();
        let is_free = is_same_id || self.after.graph().find_node(name).is_none();
        self.survivor(name).or_else(|| is_free.then(|| name.to_owned()))
    }

    fn block(&self, name: &str) -> String {
        let (before, after) = (self.compared.before.graph().find_block(name), self.after.graph());
        let went = after
            .blocks()
            .indices()
            .find(|&block| before.is_some() && self.compared.diff.block_before_of(block) == before);
        went.map_or(name.into(), |block| after.block_name(block).into())
    }

    fn subject(&self, subject: Subject) -> Option<Subject> {
        Some(match subject {
            Subject::Node(name) => Subject::Node(self.node(&name)?),
            Subject::Block(name) => Subject::Block(self.block(&name)),
            group => group,
        })
    }

    pub fn state(&self, state: &mut ViewState) {
        state.selection = match state.selection.take() {
            Some(Subject::Node(name)) if self.compared.before.graph().find_node(&name).is_some() => {
                let survivor = self.survivor(&name);
                state.ghost = survivor.is_none().then_some(Ghost { step: self.compared.at.step, name });
                survivor.map(Subject::Node)
            }
            other => other.and_then(|subject| self.subject(subject)),
        };
        state.camera = state.camera.take().and_then(|mut camera| {
            camera.anchor = Some(self.subject(camera.anchor?)?);
            Some(camera)
        });
        state.focus.retain_mut(|lens| match lens {
            Lens::Inputs(name)
            | Lens::Uses(name)
            | Lens::BackwardSlice(name)
            | Lens::ForwardSlice(name)
            | Lens::Equal(name)
            | Lens::Blowup(name) => self.node(name).map(|new| *name = new).is_some(),
            Lens::Loop(header) => {
                *header = self.block(header);
                true
            }
            _ => true,
        });
        for fold in &mut state.refolded {
            if let Fold::Block(name) | Fold::Loop(name) = fold {
                *name = self.block(name);
            }
        }
    }

    /// Where each node and block that survives stood in the scene before.
    pub fn hints(&self, scene: &Scene) -> Hints {
        let (before, after) = (self.compared.before.graph(), self.after.graph());
        let blocks: HashMap<_, _> =
            after.blocks().indices().map(|block| (self.compared.diff.block_before_of(block), block)).collect();
        let carried = |target| match target {
            Target::Node(node) => self.compared.diff.after_of(node).map(Target::Node),
            Target::Block(block) => blocks.get(&Some(block)).copied().map(Target::Block),
            _ => None,
        };
        let is_lasting = |target: &Target| !matches!(*target, Target::Node(node) if before.inputs(node).is_empty());
        let boxes =
            scene.boxes().filter(|(target, _)| is_lasting(target) && Rc::ptr_eq(&scene.shown, &self.compared.before));
        boxes.filter_map(|(target, rect)| Some((carried(target)?, centre(rect).0))).collect()
    }
}
