//! An open dump: a timeline for each unit, with a summary of every graph.
//!
//! `digest` reads a file into [`Event`]s and [`Dump::apply`] gathers them. The two may run in different threads or
//! workers.

use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashSet;

use crate::digest::{Content, Event, Fresh, digest};

use crate::timeline::{Heading, Snapshot, Step, Timeline};
use irscope_ir::Packer;
use irscope_read::{Detail, Error};

/// One graph in so many is packed whole, which bounds the time to unpack any.
const LONGEST_CHAIN: usize = 16;

/// One of the files that a dump was read from.
#[derive(Clone, Debug)]
pub struct File {
    pub name: String,
    pub format: String,
}

/// All that was read from one drop.
#[derive(Debug, Default)]
pub struct Dump {
    pub files: Vec<File>,
    pub timelines: Vec<Timeline>,
    pub warnings: Vec<String>,
    headings: HashSet<Arc<Heading>>,
    classes: HashSet<Arc<str>>,
}

/// Where one stream of events has got to, so that several can feed one dump.
#[derive(Debug, Default)]
pub struct Cursor {
    file: usize,
    timelines: Vec<usize>,
}

impl Cursor {
    /// The timeline of a unit of the current file.
    pub fn timeline(&self, unit: usize) -> usize {
        self.timelines[unit]
    }
}

impl Dump {
    /// Reads a file into this dump, keeping all of every graph.
    pub fn read(&mut self, input: impl std::io::Read + std::io::Seek, name: &str) -> Result<(), Error> {
        let (mut cursor, mut packer) = (Cursor::default(), Packer::default());
        digest(input, name, Detail::Full, &mut |event| {
            self.apply(&mut cursor, event.map(|fresh| fresh.snapshot_with(&mut packer)));
            Ok(())
        })
    }

    pub fn apply(&mut self, cursor: &mut Cursor, event: Event<Snapshot>) {
        match event {
            Event::File { name, format } => {
                *cursor = Cursor { file: self.files.len(), timelines: Vec::new() };
                self.files.push(File { name, format });
            }
            Event::Unit(unit) => {
                cursor.timelines.push(self.timelines.len());
                self.timelines.push(Timeline { unit, file: cursor.file, ..Timeline::default() });
            }
            Event::Phase { unit, heading, content } => self.add_step(cursor.timeline(unit), heading, content),
            Event::Stage { unit, stage, nth } => {
                self.timelines[cursor.timeline(unit)].marked_stages[stage as usize] = Some(nth);
            }
            Event::Source { unit, source } => self.timelines[cursor.timeline(unit)].sources.push(source),
            Event::Warning(message) => self.warnings.push(message),
        }
    }

    fn add_step(&mut self, timeline: usize, heading: Heading, content: Content<Snapshot>) {
        let steps = &mut self.timelines[timeline].steps;
        let (printed, changed) = (!matches!(content, Content::Nothing), matches!(content, Content::New(_)));
        let previous = steps.last().and_then(|step| step.snapshot.as_ref());
        let snapshot = match content {
            Content::New(mut snapshot) => {
                for count in &mut snapshot.summary.classes {
                    count.class = share(&mut self.classes, count.class.clone());
                }
                if let Some(previous) = previous {
                    snapshot.graph.follow(&previous.graph);
                }
                Some(Arc::new(snapshot))
            }
            Content::Nothing | Content::Same => previous.cloned(),
        };
        steps.push(Step { heading: share(&mut self.headings, Arc::new(heading)), snapshot, printed, changed });
    }
}

impl Fresh {
    /// The graph's summary, with the graph packed for later.
    pub fn snapshot(&self) -> Snapshot {
        self.snapshot_with(&mut Packer::default())
    }

    /// The same, and quicker if the `packer` had the unit's previous graph last.
    pub fn snapshot_with(&self, packer: &mut Packer) -> Snapshot {
        let base = self.previous.as_ref().filter(|_| !self.nth.is_multiple_of(LONGEST_CHAIN));
        Snapshot { summary: self.analyse().1, graph: packer.pack(&self.graph, base) }
    }
}

/// The copy of `value` that is already in `known`: a long dump repeats the same few names without end.
fn share<T: Eq + Hash + ?Sized>(known: &mut HashSet<Arc<T>>, value: Arc<T>) -> Arc<T> {
    known.get(&value).cloned().unwrap_or_else(|| {
        known.insert(value.clone());
        value
    })
}
