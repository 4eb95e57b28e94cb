//! What every part of a view is made from.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::Action;
use super::shown::Shown;
use super::table::Table;
use super::widget::{Offer, Widget};
use irscope_analysis::structure::Diff;
use irscope_ir::{BlockId, NodeId, Source};
use irscope_state::{Colour, Subject, TableId, ViewState};
use irscope_store::Dump;
use irscope_store::runs::{Runs, UnitPair};
use irscope_store::timeline::Timeline;

/// The other side of a diff.
pub(super) struct Compared {
    pub before: Rc<Shown>,
    pub diff: Diff,
    /// The timeline and step of `before`.
    pub place: (usize, usize),
}

/// The dump and the state, for what needs no graph.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub dump: &'a Dump,
    pub state: &'a ViewState,
    pub runs: Option<&'a Runs>,
    /// Source files that the user dropped.
    pub sources: &'a [Source],
    /// The life of the selected node, if it has been followed.
    pub history: Option<&'a [Offer]>,
    /// The room that a view has, in pixels.
    pub width: f32,
    pub tables: &'a RefCell<HashMap<TableId, Table>>,
}

impl<'a> Context<'a> {
    pub fn timeline(&self) -> &'a Timeline {
        &self.dump.timelines[self.state.unit]
    }

    /// The steps of a unit's INIT, EARLY and LATE, wherever the user has put them.
    pub fn stages(&self, unit: usize) -> Option<[usize; 3]> {
        let moved = self.state.stages.iter().find(|moved| moved.0 == unit);
        moved.map(|moved| moved.1).or_else(|| self.dump.timelines[unit].stages())
    }

    /// The current unit with its counterpart, if it is of the newer of two runs.
    pub fn pair(&self) -> Option<&'a UnitPair> {
        let new = self.state.unit.checked_sub(self.state.second_run?)?;
        self.runs?.units.iter().find(|pair| pair.new == new)
    }

    /// Keeps a list for the page to fetch rows from.
    pub fn table(&self, table: Table, current: Option<Action>) -> Widget {
        let id = table.id();
        self.tables.borrow_mut().insert(id, table);
        self.kept_table(id, current).expect("it was just kept")
    }

    pub fn kept_table(&self, id: TableId, current: Option<Action>) -> Option<Widget> {
        let state = self.state.tables.iter().find(|state| state.table == id);
        Some(Widget::Table(self.tables.borrow_mut().get_mut(&id)?.arrange(state, current.as_ref())))
    }
}

/// The current graph, with what the state makes of it.
pub(super) struct Current {
    pub shown: Rc<Shown>,
    pub compared: Option<Rc<Compared>>,
    pub hits: Vec<NodeId>,
    pub node: Option<NodeId>,
    pub block: Option<BlockId>,
    /// Never [`Colour::Fitting`].
    pub colour: Colour,
}

impl Current {
    pub fn new(state: &ViewState, shown: Rc<Shown>, compared: Option<Rc<Compared>>, hits: Vec<NodeId>) -> Self {
        let (node, block) = match &state.selection {
            Some(Subject::Node(name)) => (shown.graph().find_node(name), None),
            Some(Subject::Block(name)) => (None, shown.graph().find_block(name)),
            _ => (None, None),
        };
        let colour = match state.colour {
            Colour::Fitting if compared.is_some() => Colour::Change,
            Colour::Fitting if shown.flow().loops().is_empty() => Colour::Sharing,
            Colour::Fitting => Colour::Hotness,
            colour => colour,
        };
        Current { shown, compared, hits, node, block, colour }
    }

    pub fn subject(&self, node: NodeId) -> Subject {
        Subject::Node(self.shown.graph().node_name(node).into_owned())
    }

    pub fn block_subject(&self, block: BlockId) -> Subject {
        Subject::Block(self.shown.graph().block_name(block).into_owned())
    }

    /// The selected block, or that of the selected node.
    pub fn selected_place(&self) -> Option<BlockId> {
        self.block.or_else(|| self.shown.place(self.node?))
    }
}
