//! Ways to read a dump.

use std::io::Cursor;
use std::sync::Arc;

use irscope_ir::Graph;
use irscope_read::{Collected, Detail};
use serde_json::Value;

/// What was read, and the error if reading ended with one.
pub fn attempt(bytes: impl AsRef<[u8]>, detail: Detail) -> (Collected, Option<String>) {
    let mut dump = Collected { detail, ..Collected::default() };
    let error = irscope_read::read(Cursor::new(bytes.as_ref()), "dump", &mut dump).err();
    (dump, error.map(|error| error.to_string()))
}

/// What was read, and each warning and error on a line of its own.
pub fn complaints(bytes: impl AsRef<[u8]>) -> (Collected, String) {
    let (dump, error) = attempt(bytes, Detail::Full);
    let skipped = dump.skipped.iter().map(|(path, cause)| format!("{path}: {cause}"));
    let all: Vec<String> = dump.warnings.iter().cloned().chain(skipped).chain(error).collect();
    (dump, all.join("\n"))
}

/// Reads a file that has nothing wrong with it.
#[track_caller]
pub fn open(bytes: impl AsRef<[u8]>) -> Collected {
    let (dump, complaints) = complaints(bytes);
    assert_eq!(complaints, "");
    dump
}

#[track_caller]
pub fn only_graph(bytes: impl AsRef<[u8]>) -> Arc<Graph> {
    let dump = open(bytes);
    assert_eq!(dump.graphs().count(), 1);
    dump.graphs().next().unwrap().clone()
}

/// What `irscope report` prints, or its error.
pub fn report(bytes: impl AsRef<[u8]>) -> Result<Value, String> {
    let mut json = Vec::new();
    irscope_report::write_report(Cursor::new(bytes.as_ref()), "dump", &mut json).map_err(|error| error.to_string())?;
    Ok(serde_json::from_slice(&json).unwrap())
}
