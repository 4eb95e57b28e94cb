//! Reads files and analyses their graphs on all cores, and hands on the results in file order.
//!
//! A reader cuts its file's events into batches. Each batch goes to the pool that analyses, and a ticket for its
//! result goes to the caller's thread. All queues are bounded, so memory does not grow with the input.

use std::io;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use indicatif::ProgressBar;
use irscope_read::{Detail, Error};
use irscope_store::{Content, Event, NewGraph, ingest};
use rayon::prelude::*;

use super::filter::Filter;
use super::inputs::{Input, Inputs};
use super::{Failure, complain};

/// A batch is full at about this many nodes: enough work to outweigh waking a thread.
const BATCH: usize = 4096;
/// What an event without a graph counts for.
const EVENT: usize = 8;
/// How many batches a file may be ahead of the output.
const LEAD: usize = 512;

/// What a reader tells the caller's thread.
enum Ticket<T> {
    Batch(Receiver<Vec<Event<T>>>),
    /// The file gave no graph.
    Unreadable(String),
}

type Job<T> = (Vec<Event<NewGraph>>, SyncSender<Vec<Event<T>>>);

/// How the reading went, when it gave at least one graph. Each trouble has been told on stderr.
#[derive(Default)]
pub struct Reading {
    unreadable: usize,
    warnings: usize,
}

impl Reading {
    pub fn all_read(&self) -> Result<(), Failure> {
        match self.unreadable {
            0 => Ok(()),
            count => Err(Failure::Input(format!("{count} of the files could not be read"))),
        }
    }

    pub fn all_whole(&self) -> Result<(), Failure> {
        self.all_read()?;
        if self.warnings == 0 { Ok(()) } else { Err(Failure::Input("only a part of the input could be read".into())) }
    }
}

/// Gives `consume` the events of all `inputs`, with each new graph of the wanted units put through `analyse`.
pub fn run<T: Send>(
    inputs: &Inputs,
    filter: &Filter,
    progress: &ProgressBar,
    analyse: fn(&NewGraph) -> T,
    consume: &mut dyn FnMut(Event<T>) -> io::Result<()>,
) -> Result<Reading, Failure> {
    let threads = rayon::current_num_threads();
    let (jobs, queue) = sync_channel::<Job<T>>(2 * threads);
    let (announce, files) = sync_channel(2 * threads);
    let next_file = &Mutex::new((inputs.0.iter(), announce));
    let outcome = std::thread::scope(|scope| {
        scope.spawn(move || {
            queue.into_iter().par_bridge().for_each(|(events, result)| {
                result.send(events.into_iter().map(|event| event.map(|fresh| analyse(&fresh))).collect()).ok();
            });
        });
        for jobs in std::iter::repeat_n(jobs, threads.min(inputs.0.len())) {
            scope.spawn(move || {
                while let Some((input, tickets)) = claim(next_file) {
                    Reader { jobs: &jobs, tickets, batch: Vec::new(), weight: 0 }.read(input, filter, progress);
                }
            });
        }
        gather(inputs, files, filter, progress, consume)
    });
    progress.finish_and_clear();
    outcome
}

type Files<'a, T> = (std::slice::Iter<'a, Input>, SyncSender<Receiver<Ticket<T>>>);

/// Takes the next file, and announces its tickets under the same lock, which keeps the files in order.
fn claim<'a, T>(files: &Mutex<Files<'a, T>>) -> Option<(&'a Input, SyncSender<Ticket<T>>)> {
    let (inputs, announce) = &mut *files.lock().ok()?;
    let (input, (tickets, receiver)) = (inputs.next()?, sync_channel(LEAD));
    announce.send(receiver).ok().map(|()| (input, tickets))
}

struct Reader<'a, T> {
    jobs: &'a SyncSender<Job<T>>,
    tickets: SyncSender<Ticket<T>>,
    batch: Vec<Event<NewGraph>>,
    weight: usize,
}

impl<T> Reader<'_, T> {
    fn read(mut self, input: &Input, filter: &Filter, progress: &ProgressBar) {
        let (name, mut wanted) = (input.name(), Vec::new());
        let mut listener = |event: Event<NewGraph>| {
            match &event {
                Event::File { .. } => wanted.clear(),
                Event::Unit(unit) => wanted.push(filter.has_unit(unit)),
                Event::Phase { unit, .. } if !wanted[*unit] => return Ok(()),
                _ => {}
            }
            self.add(event)
        };
        let source = input.open().map_err(|error| Error::Invalid(format!("{name}: {error}")));
        match source.and_then(|source| ingest(progress.wrap_read(source), &name, Detail::Numbers, &mut listener)) {
            Ok(()) => self.flush().ok(),
            Err(error) => {
                let mut cause = error.to_string();
                // Advice on what to open instead would be repeated for each stray file in a folder.
                if !input.is_named
                    && let Some(end) = cause.get(name.len()..).and_then(|rest| rest.find(". "))
                {
                    cause.truncate(name.len() + end);
                }
                self.tickets.send(Ticket::Unreadable(cause)).ok()
            }
        };
    }

    fn add(&mut self, event: Event<NewGraph>) -> Result<(), Error> {
        self.weight += EVENT;
        if let Event::Phase { content: Content::New(fresh), .. } = &event {
            self.weight += fresh.graph.nodes().len() + fresh.graph.blocks().len();
        }
        self.batch.push(event);
        if self.weight < BATCH { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<(), Error> {
        let (result, ticket) = sync_channel(1);
        self.weight = 0;
        self.tickets.send(Ticket::Batch(ticket)).map_err(|_| Error::Stopped)?;
        self.jobs.send((std::mem::take(&mut self.batch), result)).map_err(|_| Error::Stopped)
    }
}

fn gather<T>(
    inputs: &Inputs,
    files: Receiver<Receiver<Ticket<T>>>,
    filter: &Filter,
    progress: &ProgressBar,
    consume: &mut dyn FnMut(Event<T>) -> io::Result<()>,
) -> Result<Reading, Failure> {
    let (mut reading, mut unread, mut has_graph) = (Reading::default(), 0, false);
    let tell = |message: &str| progress.suspend(|| complain(message));
    for (input, tickets) in inputs.0.iter().zip(files) {
        for ticket in tickets {
            let events = match ticket {
                Ticket::Batch(batch) => batch.recv().map_err(io::Error::other)?,
                Ticket::Unreadable(cause) if inputs.0.len() == 1 => return Err(Failure::Input(cause)),
                Ticket::Unreadable(cause) => {
                    unread += 1;
                    reading.unreadable += usize::from(input.is_named);
                    tell(&if input.is_named { cause.clone() } else { format!("skipped {cause}") });
                    consume(Event::Warning(cause))?;
                    continue;
                }
            };
            for event in events {
                match &event {
                    Event::Warning(message) => {
                        reading.warnings += 1;
                        tell(&format!("warning: {message}"));
                    }
                    Event::Phase { heading, .. } => has_graph = has_graph || filter.has_phase(heading),
                    _ => {}
                }
                consume(event)?;
            }
        }
    }
    match has_graph {
        true => Ok(reading),
        false if unread == inputs.0.len() => Err(Failure::Input("none of the files could be read".into())),
        false => Err(Failure::Input(format!("nothing matches {filter}"))),
    }
}
