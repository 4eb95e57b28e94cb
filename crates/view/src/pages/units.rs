//! The sidebar's lists of units and of files.

use std::rc::Rc;

use irscope_analysis::words::file_name;
use irscope_state::{Action, TableId};
use irscope_store::{File, Timeline};

use crate::context::Context;
use crate::table::{Cell, Row, Table};
use crate::widget::Widget;

pub fn lists(context: Context) -> Vec<Widget> {
    let (store, cache) = (context.store, context.cache);
    let units = cache.units.get((store.revision(), context.state.runs), || Rc::new(units(context)));
    let mut widgets = vec![context.table(units, Some(Action::Unit(context.state.unit)))];
    if store.files.len() + store.sources.len() + store.skipped.len() > 1 {
        widgets.push(context.table(cache.files.get(store.revision(), || Rc::new(files(context))), None));
    }
    widgets
}

fn units(context: Context) -> Table {
    let (store, runs) = (context.store, context.state.runs);
    // Where each run is one file, its prefix says as much.
    let names_files = store.files.len() > if runs.is_some() { 2 } else { 1 };
    let title = |timeline: &Timeline| {
        let run = match runs {
            Some(runs) if timeline.run == runs.old => "old: ",
            Some(runs) if timeline.run == runs.new => "new: ",
            _ => "",
        };
        let fate = timeline.fate.remark();
        Cell::text([run, timeline.title(), fate].concat())
    };
    let rows = store.units.iter_enumerated().map(|(unit, timeline)| {
        let file = names_files.then(|| Cell::text(&store.files[timeline.file].name).shortened(file_name));
        let cells = [title(timeline), Cell::number(timeline.peak())].into_iter().chain(file);
        Row::new(cells.collect(), Action::Unit(unit)).dim(!timeline.is_emitted())
    });
    let columns: &[_] = if names_files { &["Unit", "Peak", "File"] } else { &["Unit", "Peak"] };
    Table::new(TableId::Units, "Units", columns, rows.collect()).bars(1)
}

fn files(context: Context) -> Table {
    let row = |path: &str, kind: &str, units, action| {
        Row::new(vec![Cell::text(path).shortened(file_name), Cell::text(kind), units], action)
    };
    let dumps = context.store.files.iter().map(|File { name, format, units }| {
        row(name, format, Cell::number(units.len() as u32), units.first().copied().map(Action::Unit))
    });
    let sources = context.store.sources.iter().map(|source| row(&source.file, "source", Cell::default(), None));
    let skipped = context.store.skipped.iter().map(|file| row(&file.path, "skipped", Cell::default(), None).dim(true));
    Table::new(TableId::Files, "Files", &["File", "Format", "Units"], dumps.chain(sources).chain(skipped).collect())
}
