//! The command line.

mod args;
mod check;
mod filter;
mod inputs;
mod output_file;
mod pipeline;
mod render;
mod sight;
mod text;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use indicatif::ProgressBar;
use irscope_ir::Stored;
use irscope_report::document::{Part, printable};
use irscope_report::{Comparison, Overview, Report, Row, markdown, write_json};
use irscope_store::runs::{Runs, UnitPair, pair_units};
use irscope_store::timeline::{Snapshot, Timeline};
use irscope_store::{Cursor, Dump, Event, Fresh};
use irscope_view::{Action, LinkOptions};
use rayon::prelude::*;

use args::{Command, Output};
use filter::Filter;
use inputs::Inputs;
use pipeline::Reading;
use render::Form;

/// The exit status when a budget is passed, or `diff --exit-code` finds differences.
const OBJECTION: u8 = 1;
/// The exit status for any error, as clap's is for a wrong argument.
const TROUBLE: u8 = 2;

/// Why a command could not finish.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("{0}")]
    Input(String),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
    #[error("{0}")]
    Link(#[from] irscope_link::Error),
}

pub fn main() -> ExitCode {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    // Set before any output, so that a closed pipe cannot turn a failed check into a success.
    let mut status = 0;
    match run(Command::parse(), &mut out, &mut status).and_then(|()| Ok(out.flush()?)) {
        Ok(()) => {}
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {}
        Err(failure) => {
            complain(&failure.to_string());
            status = TROUBLE;
        }
    }
    ExitCode::from(status)
}

fn complain(message: &str) {
    // If stderr is closed as well, there is nobody to tell.
    writeln!(io::stderr(), "irscope: {}", printable(message)).ok();
}

fn run(command: Command, out: &mut impl Write, status: &mut u8) -> Result<(), Failure> {
    match command {
        Command::Report { paths, filter } => {
            let (inputs, phases) = (Inputs::find(&paths)?, filter.phases());
            // The report is written as it is made, and a bar would be drawn across it.
            let progress = if io::stdout().is_terminal() { ProgressBar::hidden() } else { inputs.progress_bar() };
            let mut report = Report::new(out, &phases);
            let reading = pipeline::run(&inputs, &filter, &progress, Row::new, &mut |event| report.add(event))?;
            report.finish()?;
            reading.all_read()
        }
        Command::Summary { paths, filter, output } => {
            let (timelines, reading) = load(&paths, &filter, numbers_only)?;
            let overview = Overview::new(&timelines, &filter.phases());
            output.write(out, &overview, || overview.document(output.top))?;
            reading.all_read()
        }
        Command::Diff { old, new, exit_code, filter, output } => {
            let ((old, old_reading), (new, new_reading)) = (load_run(old, &filter)?, load_run(new, &filter)?);
            let pairs = pair_units(&old, &new).into_par_iter().map(|pair| UnitPair::new(&old, &new, pair));
            let runs = Runs::of(&old, &new, pairs.collect());
            if exit_code {
                *status = judge(runs.is_empty(), [old_reading, new_reading])?;
            }
            let comparison = Comparison::new(&old, &new, &runs);
            output.write(out, &comparison, || comparison.document(output.top))
        }
        Command::Check { paths, budgets, filter, output } => {
            let (timelines, reading) = load(&paths, &filter, numbers_only)?;
            let (baseline, baseline_reading) = match &budgets.baseline {
                Some(path) => load(std::slice::from_ref(path), &filter, numbers_only)?,
                None => Default::default(),
            };
            let outcome = budgets.check(&timelines, &baseline, &filter)?;
            *status = judge(outcome.passed, [reading, baseline_reading])?;
            output.write(out, &outcome, || outcome.document(output.top))
        }
        Command::Link { sight, base, anonymous, markdown, note } => {
            let session = sight.open(true, note.map(Action::Note))?;
            let link = session.link(&LinkOptions { base, anonymous, hosted: None })?;
            if link.is_local {
                complain("this link points to your own machine; give a hosted page with --base URL");
            }
            if link.is_part {
                complain("the graph is too large for a link, so this one carries a part of it");
            }
            Ok(writeln!(out, "{}", if markdown { link.markdown } else { link.url })?)
        }
        Command::Render { sight, format, output } => {
            let form = format.or_else(|| Form::of(output.as_deref()?)).unwrap_or(Form::Svg);
            let bytes = form.render(&sight.open(false, None)?)?;
            output.map_or_else(|| Ok(out.write_all(&bytes)?), |path| output_file::write(&path, &bytes))
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "irscope", &mut script);
            Ok(out.write_all(&script)?)
        }
    }
}

/// The exit status of a test. What could not be read may be just what would have failed it.
fn judge(passed: bool, readings: [Reading; 2]) -> Result<u8, Failure> {
    if passed { readings.iter().try_for_each(Reading::all_whole).map(|()| 0) } else { Ok(OBJECTION) }
}

fn numbers_only(fresh: &Fresh) -> Snapshot {
    Snapshot { summary: fresh.analyse().1, graph: Stored::Absent }
}

/// The timelines of the units that pass the filter.
fn load(
    paths: &[PathBuf],
    filter: &Filter,
    analyse: fn(&Fresh) -> Snapshot,
) -> Result<(Vec<Timeline>, Reading), Failure> {
    let (mut dump, mut cursor) = (Dump::default(), Cursor::default());
    let inputs = Inputs::find(paths)?;
    let reading = pipeline::run(&inputs, filter, &inputs.progress_bar(), analyse, &mut |event: Event<Snapshot>| {
        dump.apply(&mut cursor, event);
        Ok(())
    })?;
    dump.timelines.retain(|timeline| timeline.changes().next().is_some());
    Ok((dump.timelines, reading))
}

/// One side of a diff, with its graphs, and only the phases that pass the filter.
fn load_run(path: PathBuf, filter: &Filter) -> Result<(Vec<Timeline>, Reading), Failure> {
    let (timelines, reading) = load(&[path], filter, Fresh::snapshot)?;
    Ok((timelines.into_iter().filter_map(|timeline| filter.narrow(timeline)).collect(), reading))
}

impl Output {
    fn write(
        &self,
        out: &mut impl Write,
        data: &impl serde::Serialize,
        document: impl FnOnce() -> Vec<Part>,
    ) -> Result<(), Failure> {
        let text = match self {
            Output { json: true, .. } => write_json(out, data).map(|()| "\n".to_owned())?,
            Output { markdown: true, .. } => markdown::markdown(&document()),
            _ => text::plain(&document()),
        };
        Ok(out.write_all(text.as_bytes())?)
    }
}
