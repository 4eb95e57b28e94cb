//! Files that were left out.

use foldhash::HashMap;
use irscope_analysis::words::{count_of, list};
use serde::{Deserialize, Serialize};

/// One message names no more files than this.
const MOST_NAMED: usize = 3;

/// A file that gave nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub path: String,
    pub cause: String,
}

/// One message for each cause, however many files share it.
pub fn describe_skipped(skipped: &[Skipped]) -> Vec<String> {
    let mut paths_by_cause: HashMap<&str, Vec<&str>> = HashMap::default();
    for Skipped { path, cause } in skipped {
        paths_by_cause.entry(cause).or_default().push(path);
    }
    let describe = |Skipped { cause, .. }: &Skipped| {
        let paths = paths_by_cause.remove(&**cause)?;
        let others = paths.get(MOST_NAMED).map(|_| count_of(paths.len() - MOST_NAMED, "other file"));
        let names = paths.iter().take(MOST_NAMED).map(|&path| path.to_owned()).chain(others);
        Some(format!("skipped {}: {cause}", list(names.collect())))
    };
    skipped.iter().filter_map(describe).collect()
}
