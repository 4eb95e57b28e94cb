//! The files that a command's arguments stand for.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};
use walkdir::WalkDir;

use super::Failure;

pub struct Input {
    pub path: PathBuf,
    /// The user named it, so it must be a dump. A file that was only found in a folder need not be.
    pub is_named: bool,
    /// 0 if unknown.
    pub bytes: u64,
}

pub struct Inputs(pub Vec<Input>);

impl Inputs {
    /// Folders are searched to any depth, in order of name, hidden files aside.
    pub fn find(paths: &[PathBuf]) -> Result<Self, Failure> {
        let mut inputs = Vec::new();
        for path in paths {
            let size = |path: &Path| path.metadata().map_or(0, |metadata| metadata.len());
            if !path.is_dir() {
                inputs.push(Input { path: path.clone(), is_named: true, bytes: size(path) });
                continue;
            }
            let (walk, before) = (WalkDir::new(path).sort_by_file_name().min_depth(1).into_iter(), inputs.len());
            for entry in walk.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
                let path = entry.map_err(|error| Failure::Input(error.to_string()))?.into_path();
                if path.is_file() {
                    inputs.push(Input { bytes: size(&path), path, is_named: false });
                }
            }
            if inputs.len() == before {
                return Err(Failure::Input(format!("{}: the folder holds no files", path.display())));
            }
        }
        Ok(Inputs(inputs))
    }

    /// It shows only if stderr is a terminal.
    pub fn progress_bar(&self) -> ProgressBar {
        let total = self.0.iter().map(|input| input.bytes).sum();
        let template = if total == 0 { "reading {bytes}" } else { "reading {wide_bar} {bytes} of {total_bytes}" };
        ProgressBar::new(total).with_style(ProgressStyle::with_template(template).expect("the template is valid"))
    }
}

impl Input {
    fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    pub fn name(&self) -> String {
        if self.is_stdin() { "standard input".to_owned() } else { self.path.display().to_string() }
    }

    pub fn open(&self) -> io::Result<Source> {
        Ok(if self.is_stdin() { Source::Stdin } else { Source::File(File::open(&self.path)?) })
    }
}

pub enum Source {
    File(File),
    Stdin,
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Source::File(file) => file.read(buffer),
            Source::Stdin => io::stdin().read(buffer),
        }
    }
}

impl Seek for Source {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        match self {
            Source::File(file) => file.seek(position),
            Source::Stdin => Err(io::ErrorKind::NotSeekable.into()),
        }
    }
}
