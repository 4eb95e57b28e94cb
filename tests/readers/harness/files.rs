//! The files under `tests/fixtures`. Each file directly in a folder is a dump, or says what to expect of one.

use std::io::Read;
use std::path::{Path, PathBuf};

/// Frozen links and bundles, which have tests of their own.
const NOT_DUMPS: &str = "links";

pub const EXPECTED: &str = ".expected.json";
pub const SNAPSHOT: &str = ".snap";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

/// Where `name` is, with `.gz` added if need be.
pub fn locate(name: &str) -> Option<PathBuf> {
    [name, &format!("{name}.gz")].into_iter().map(|name| root().join(name)).find(|path| path.exists())
}

/// A fixture as it is stored.
pub fn stored(name: &str) -> Vec<u8> {
    std::fs::read(locate(name).unwrap_or_else(|| panic!("there is no fixture {name}"))).unwrap()
}

pub fn unpacked(bytes: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut plain = Vec::new();
    irscope_read::unpack(bytes)?.read_to_end(&mut plain)?;
    Ok(plain)
}

/// A fixture such as `llvm/odd.ll`, unpacked.
pub fn fixture(name: &str) -> Vec<u8> {
    unpacked(&stored(name)).unwrap()
}

pub fn fixture_text(name: &str) -> String {
    String::from_utf8_lossy(&fixture(name)).into_owned()
}

pub fn snapshot_path(dump: &str) -> PathBuf {
    root().join(format!("{dump}{SNAPSHOT}"))
}

fn names_in(folder: &Path, wanted: fn(&Path) -> bool) -> Vec<String> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| wanted(path));
    let mut names: Vec<String> = paths.map(|path| path.file_name().unwrap().to_str().unwrap().into()).collect();
    names.retain(|name| name != ".DS_Store");
    names.sort();
    names
}

pub fn folders() -> Vec<String> {
    names_in(&root(), Path::is_dir).into_iter().filter(|folder| folder != NOT_DUMPS).collect()
}

/// The dumps of a folder, as `folder/name` without `.gz`. Answers or a snapshot that belong to no dump are an error.
pub fn dumps_in(folder: &str) -> Vec<String> {
    let mut dumps = Vec::new();
    for file in names_in(&root().join(folder), Path::is_file) {
        let name = format!("{folder}/{}", file.strip_suffix(".gz").unwrap_or(&file));
        match name.strip_suffix(EXPECTED).or(name.strip_suffix(SNAPSHOT)) {
            Some(dump) => assert!(locate(dump).is_some(), "{name} belongs to no dump"),
            None => dumps.push(name),
        }
    }
    dumps
}

pub fn all_dumps() -> Vec<String> {
    folders().iter().flat_map(|folder| dumps_in(folder)).collect()
}
