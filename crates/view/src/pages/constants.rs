//! The Constants view: the pool of a graph, a unit or the whole dump.

use std::rc::Rc;

use super::page::Page;
use crate::context::Context;
use crate::current::Current;
use crate::label::{marked, precise};
use crate::search::exactly;
use crate::table::{Cell, Row, Table};
use crate::widget::Widget;
use irscope_analysis::dynamics::{Basis, Dynamics};
use irscope_analysis::structure::{Constant, Pool, constants};
use irscope_ir::Graph;
use irscope_state::Action;
use irscope_state::{Scope, TableId};
use irscope_store::Snapshot;

const SCOPES: [(Scope, &str); 3] =
    [(Scope::Graph, "This graph"), (Scope::Unit, "This unit"), (Scope::Dump, "Whole dump")];

/// The least certain thing that a graph's weighted lookups rest on.
fn basis(graph: &Graph, dynamics: &Dynamics) -> Basis {
    graph.blocks().indices().map(|block| dynamics.frequencies.block_source(block)).max().unwrap_or_default()
}

fn pool_of<'a>(snapshots: impl Iterator<Item = &'a Snapshot>) -> (Pool, Basis) {
    let (mut pool, mut least_certain) = (Pool::default(), Basis::Certain);
    for (graph, edits) in snapshots.filter_map(|snapshot| Some((snapshot.graph.load()?, &snapshot.edits))) {
        let dynamics = Dynamics::new(&graph, edits);
        pool.add(&constants(&graph, &|node| dynamics.node_frequency(node)));
        least_certain = least_certain.max(basis(&graph, &dynamics));
    }
    (pool, least_certain)
}

pub fn page(context: Context, current: &Current) -> Page {
    let (scope, analyses) = (context.scope(), &current.shown.analyses);
    let toolbar = vec![Widget::choice("Pool of", scope, &SCOPES, Action::Scope)];
    let covers = match scope {
        Scope::Graph => "Click a constant to see its users.",
        Scope::Unit => "Summed over each distinct graph of this unit.",
        Scope::Dump => "Summed over the last graph of each unit that is in the output.",
    };
    let of_graph = || {
        let mut pool = Pool::default();
        pool.add(&current.shown.constants());
        tables(&pool, basis(&analyses.graph, &analyses.dynamics))
    };
    let of_many = || {
        let (pool, basis) = match scope {
            Scope::Dump => {
                let emitted = context.units_of_dump().filter(|(_, timeline)| timeline.is_emitted());
                pool_of(emitted.filter_map(|(_, timeline)| timeline.last_snapshot()))
            }
            _ => pool_of(context.timeline().changes().map(|(_, snapshot)| snapshot)),
        };
        tables(&pool, basis)
    };
    // The wider pools read many graphs, so they are kept while the user sorts and filters.
    let key = (context.store.revision(), scope, context.state.unit, context.state.runs);
    let tables = if scope == Scope::Graph { of_graph() } else { context.cache.pools.get(key, of_many) };
    let [pool, tallies] = tables.map(|table| context.table(table, None));
    match &pool {
        Widget::Table(head) if head.total == 0 => Page { toolbar, ..Page::empty("No constant is used here.") },
        _ => Page { toolbar, sheet: vec![pool, Widget::note(covers)], inspector: vec![tallies], ..Page::default() },
    }
}

fn tables(pool: &Pool, basis: Basis) -> [Rc<Table>; 2] {
    let weighted = |lookups: f64| Cell::shown_as(lookups, marked(precise(lookups), basis));
    let rows = pool.constants().into_iter().map(
        |Constant { ty, value, bits, hex, uses, weighted: weight, pooled, .. }| {
            let identity = bits.as_ref().map_or_else(|| exactly("value", &value), |bits| exactly("bits", bits));
            let action = Action::show_search(format!("{} {identity}", exactly("type", &ty)));
            let cells = vec![
                Cell::text(ty),
                value
                    .parse()
                    .map_or_else(|_| Cell::text(value.clone()), |number| Cell::shown_as(number, value.clone())),
                Cell::text(bits.or(hex).unwrap_or_default()),
                Cell::number(uses),
                weighted(weight),
                Cell::text(if pooled { "pooled" } else { "" }),
            ];
            Row::new(cells, action)
        },
    );
    let tallies = pool.tallies().into_iter().map(|tally| {
        let counts = [tally.distinct, tally.pooled, tally.uses].map(Cell::number);
        let action = Action::Filter(TableId::Constants, tally.ty.clone());
        Row::new([Cell::text(tally.ty)].into_iter().chain(counts).collect(), action)
    });
    let columns = ["Type", "Value", "Hex", "Lookups", "Weighted", "Pool"];
    [
        Table::new(TableId::Constants, "Constants", &columns, rows.collect()).bars(3),
        Table::new(TableId::Tallies, "By type", &["Type", "Distinct", "Pooled", "Lookups"], tallies.collect()),
    ]
    .map(Rc::new)
}
