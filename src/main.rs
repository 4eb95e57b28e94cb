//! The command line.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use irscope::dump::digest;
use irscope::read::{Detail, Error};
use irscope::report::{Report, Row};

/// Look inside a compiler's IR dumps.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Print every graph's numbers as JSON
    Report { file: PathBuf },
}

fn report(file: &Path) -> Result<(), Error> {
    let mut report = Report::new(std::io::BufWriter::new(std::io::stdout().lock()));
    let input = std::fs::File::open(file)?;
    digest(input, &file.to_string_lossy(), Detail::Numbers, &mut |event| {
        Ok(report.add(event.map(|fresh| Row::new(&fresh)))?)
    })?;
    Ok(report.finish()?)
}

fn main() -> ExitCode {
    let Command::Report { file } = Command::parse();
    report(&file).map_or_else(
        |error| {
            eprintln!("irscope: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
