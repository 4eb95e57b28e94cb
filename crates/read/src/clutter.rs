//! The only files that are passed over without a word, in folders and archives alike.

const FOLDERS: [&str; 8] = [".git", ".hg", ".svn", ".bzr", ".jj", "__MACOSX", ".Spotlight-V100", ".fseventsd"];
const FILES: [&str; 4] = [".DS_Store", "Thumbs.db", "desktop.ini", ".directory"];

/// Whether a path, relative to the folder or archive that was opened, is of version control or of a desktop.
pub fn is_clutter(path: &str) -> bool {
    let mut names = path.rsplit(['/', '\\']);
    names.clone().next().is_some_and(|file| FILES.contains(&file)) || names.any(|name| FOLDERS.contains(&name))
}

/// Whether a file holds the attributes that macOS keeps beside another. Its name, `._` and the other's, does not
/// tell: LLVM writes the graph of a C++ function to `._Z3hoti.dot`.
pub fn is_apple_double(head: &[u8]) -> bool {
    head.starts_with(b"\0\x05\x16\x07")
}
