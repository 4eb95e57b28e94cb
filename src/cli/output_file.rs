//! The file that `-o` names, which is written whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Failure;

/// As many as Linux follows.
const MOST_SYMLINKS: usize = 40;

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    replace(path, bytes).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::Output(error),
        _ => Failure::Input(format!("cannot write {}: {error}", path.display())),
    })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A device or a pipe cannot be replaced.
    let Some(target) = behind_symlinks(path).filter(|_| old.as_ref().is_none_or(fs::Metadata::is_file)) else {
        return fs::write(path, bytes);
    };
    if old.is_some() {
        // A rename would not mind that the file is read-only.
        File::options().append(true).open(&target)?;
    }
    let create = |path: &Path| File::create_new(path);
    let mut new = tempfile::Builder::new().make_in(target.parent().unwrap_or(&target), create)?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_all()?;
    new.persist(target).map(drop).map_err(|failure| failure.error)
}

/// The file that a path leads to, which need not exist yet. `None` for an open descriptor such as `/dev/stdout`.
fn behind_symlinks(path: &Path) -> Option<PathBuf> {
    let mut path = std::path::absolute(path).ok()?;
    for _ in 0..MOST_SYMLINKS {
        if path.starts_with("/dev/fd") || path.starts_with("/proc") {
            return None;
        }
        let Ok(target) = fs::read_link(&path) else { return Some(path) };
        path = path.parent()?.join(target);
    }
    None
}
