//! The files in a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use irscope_read::is_clutter;
use walkdir::{DirEntry, WalkDir};

/// A path in a folder, and why it cannot be read, if that is plain already.
pub struct Found {
    pub path: PathBuf,
    pub fault: Option<String>,
}

/// Searches to any depth, in order of name, and passes over nothing but clutter.
pub fn search(folder: &Path) -> Vec<Found> {
    let root = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let mut linked = HashSet::new();
    // A link to a folder that is searched anyway would only repeat its files.
    let mut is_repeat = |entry: &DirEntry| {
        entry.path_is_symlink()
            && entry.file_type().is_dir()
            && entry.path().canonicalize().is_ok_and(|target| target.starts_with(&root) || !linked.insert(target))
    };
    let is_wanted = |path: &Path| !is_clutter(&path.strip_prefix(folder).unwrap_or(path).to_string_lossy());
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().min_depth(1).into_iter();
    let entries = walk.filter_entry(|entry| is_wanted(entry.path()) && !is_repeat(entry));
    let found = entries.filter_map(|entry| match entry {
        Ok(entry) if entry.file_type().is_dir() => None,
        Ok(entry) => {
            let fault = (!entry.file_type().is_file()).then(|| "this is not a regular file".to_owned());
            Some(Found { path: entry.into_path(), fault })
        }
        Err(error) => {
            // The only other error is a link to a folder around it.
            let (path, cause) = (error.path().unwrap_or(folder), error.io_error()?);
            let is_broken_link = path.is_symlink() && cause.kind() == std::io::ErrorKind::NotFound;
            let fault = if is_broken_link { "this is a broken symbolic link".to_owned() } else { cause.to_string() };
            is_wanted(path).then(|| Found { path: path.to_owned(), fault: Some(fault) })
        }
    });
    found.collect()
}
