//! Gathers the evidence for a link from an open dump.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;

use super::copy::{Keep, copy};
use super::cut::Cut;
use super::excerpt::{Excerpt, Span};
use super::names::{Kind, Names};
use super::{Evidence, Part, Request, findings, state};
use irscope_analysis::GraphAnalyses;
use irscope_analysis::outliers::Outliers;
use irscope_analysis::structure::Diff;
use irscope_analysis::summary::{ClassCount, Summary};
use irscope_ir::Heading;
use irscope_ir::{Graph, NodeId, Source, Stored};
use irscope_state::{Scope, Subject, View};
use irscope_store::{File, Store};
use irscope_store::{Snapshot, StepId, StepRef, Timeline, UnitId};

/// How much one try at a link carries.
#[derive(Clone, Copy, Default)]
pub struct Plan {
    /// How many nodes of the shown graph, if not all.
    pub nodes: Option<usize>,
    /// How many steps on each side of the shown one.
    pub reach: usize,
    /// Very long texts are cut.
    pub clips: bool,
    /// Blocks, notes, class counts and findings are left behind.
    pub is_bare: bool,
    pub lines: bool,
    pub properties: bool,
    pub sources: bool,
    /// The class counts of every phase.
    pub classes: bool,
}

/// A graph that the view needs, with the snapshot that holds it.
struct Needed<'a> {
    snapshot: &'a Snapshot,
    graph: Arc<Graph>,
}

/// The analyses from which parts are cut.
struct Survey {
    /// One for each needed graph.
    all_analyses: Vec<GraphAnalyses>,
    diff: Option<Diff>,
    numbers: Part,
}

pub struct Gatherer<'a> {
    request: &'a Request<'a>,
    /// The shown graph, then the diff's other one.
    needed: Vec<Needed<'a>>,
    /// The names of the units that the link is not about.
    strangers: HashSet<&'a str>,
    survey: OnceCell<Survey>,
}

fn snapshot_at(dump: &Store, at: StepRef) -> Option<&Snapshot> {
    dump.step(at)?.snapshot.as_deref()
}

impl<'a> Gatherer<'a> {
    pub fn new(request: &'a Request) -> Option<Self> {
        let shown = request.state.at();
        Excerpt::new(request.dump, shown, request.other, 0, &|_| Vec::new())?;
        let needed = [shown].into_iter().chain(request.other).map_while(|at| {
            let snapshot = snapshot_at(request.dump, at)?;
            Some(Needed { snapshot, graph: snapshot.graph.load()? })
        });
        let name = |unit: UnitId| &*request.dump.units[unit].unit.name;
        let strangers = request.dump.units.indices().map(name).filter(|&other| other != name(shown.unit)).collect();
        Some(Gatherer { request, needed: needed.collect(), strangers, survey: OnceCell::new() })
    }

    /// The plan with all that the view needs, and no more.
    pub fn whole(&self) -> Plan {
        let view = self.request.state.view;
        let has_listing =
            self.needed.iter().any(|needed| needed.graph.is_scheduled() || needed.graph.nodes_are_blocks());
        let classes = matches!(view, View::Sharing | View::Phases);
        Plan { reach: usize::MAX, lines: view == View::Loops && has_listing, classes, ..Plan::default() }
    }

    /// How large the graphs are, and how long the timeline.
    pub fn entries(&self) -> (usize, usize) {
        let size = |Needed { graph, .. }: &Needed| graph.nodes().len() + graph.input_count() + graph.blocks().len();
        (self.needed.iter().map(size).sum(), self.timeline().steps.len())
    }

    fn timeline(&self) -> &'a Timeline {
        &self.request.dump.units[self.request.state.unit]
    }

    pub fn gather(&self, plan: Plan) -> Option<Evidence> {
        let Request { dump: whole, state, other, anonymous, .. } = *self.request;
        let excerpt = Excerpt::new(whole, state.at(), other, plan.reach, &|unit| self.marks(unit))?;
        let mut names = self.names(&excerpt, plan);
        let cuts = plan.nodes.map_or(Vec::new(), |size| self.cuts([size, if plan.is_bare { 0 } else { size }]));
        let copies = self.needed.iter().enumerate().map(|(index, Needed { graph, .. })| {
            copy(graph, cuts.get(index), self.keep(graph, plan), &mut names).ok().map(Arc::new)
        });
        let graphs: Vec<Arc<Graph>> = copies.collect::<Option<_>>()?;
        let mut dump = Store::default();
        for span in &excerpt.spans {
            let File { name, format, .. } = &whole.files[whole.units[span.timeline].file];
            let (name, units) = (names.of(Kind::File, name).into_owned(), vec![dump.units.next_idx()]);
            let file = dump.files.push(File { name, format: format.clone(), units });
            let timeline = self.carry(span, plan, &graphs, &mut names);
            dump.units.push(Timeline { file, run: file.index().into(), ..timeline });
        }
        let mut state = excerpt.state(whole, state).validated(&dump)?;
        state::rename(&mut state, &mut names, &graphs);
        // The pool of a whole unit needs graphs that stay behind.
        if state.view == View::Constants {
            state.scope = Scope::Graph;
        }
        if let Some(graph) = graphs.first().filter(|_| plan.sources && !anonymous) {
            dump.units[state.unit].sources = quoted_sources(&self.timeline().sources, graph, &mut names);
        }
        let span = &excerpt.spans[state.unit.index()];
        let findings =
            if plan.is_bare { Vec::new() } else { findings::carry(self.request, span, state.unit, &mut names) };
        let mut part = self.part(plan, cuts.first(), graphs.first(), span);
        part.iter_mut().for_each(|part| super::part::rename(part, &mut names));
        Some(Evidence { dump, state, findings, part })
    }

    /// The steps of a unit that its stages and findings name.
    fn marks(&self, unit: UnitId) -> Vec<StepId> {
        let Request { dump, state, findings, .. } = self.request;
        let moved = state.stages.iter().filter(|moved| moved.0 == unit).map(|moved| moved.1);
        let found = findings.iter().filter(|finding| finding.at.unit == unit);
        let found = found.flat_map(|finding| finding.since.into_iter().chain([finding.at.step]));
        dump.units[unit].stages().into_iter().chain(moved).flatten().chain(found).collect()
    }

    fn names(&self, excerpt: &Excerpt, plan: Plan) -> Names {
        let dump = self.request.dump;
        let timelines = excerpt.spans.iter().map(|span| &dump.units[span.timeline]);
        let units: Vec<_> = timelines.clone().map(|timeline| &timeline.unit).collect();
        let mut names =
            if self.request.anonymous { Names::anonymous(plan.clips, &units) } else { Names::plain(plan.clips) };
        self.needed.iter().for_each(|needed| names.learn(&needed.graph));
        timelines.for_each(|timeline| names.learn_path(&dump.files[timeline.file].name));
        names
    }

    fn selected_node(&self, graph: &Graph) -> Option<NodeId> {
        let Some(Subject::Node(name)) = &self.request.state.selection else { return None };
        graph.find_node(name)
    }

    fn keep(&self, graph: &Graph, plan: Plan) -> Keep {
        if self.request.anonymous || plan.is_bare {
            return Keep::NONE;
        }
        Keep { lines: plan.lines, properties: plan.properties, selected: self.selected_node(graph), ..Keep::ALL }
    }

    /// One timeline, with the copies of the needed graphs and no others.
    fn carry(&self, span: &Span, plan: Plan, graphs: &[Arc<Graph>], names: &mut Names) -> Timeline {
        let mut timeline = span.of(self.request.dump);
        timeline.unit = names.unit(&timeline.unit);
        let is_part = plan.clips || self.request.part.is_some();
        let mut latest = None;
        for step in &mut timeline.steps {
            step.heading = Arc::new(self.without_strangers(&step.heading));
            names.step(step);
            if let Some(snapshot) = step.snapshot.as_deref().filter(|_| step.changed) {
                let place = self.needed.iter().position(|needed| std::ptr::eq(needed.snapshot, snapshot));
                let has_classes = plan.classes || place.is_some() && is_part && !plan.is_bare;
                let summary = Summary {
                    classes: if has_classes { renamed_classes(&snapshot.summary, names) } else { Vec::new() },
                    outliers: Outliers { redundant: snapshot.summary.outliers.redundant, ..Outliers::default() },
                    ..snapshot.summary.clone()
                };
                let graph = place.map_or(Stored::Absent, |place| Stored::Live(graphs[place].clone()));
                latest = Some(Arc::new(Snapshot::new(summary, graph)));
            }
            step.snapshot.clone_from(&latest);
        }
        timeline
    }

    /// A pass over several units lists them all after its name, as in `InlinerPass on (f, g)`.
    fn without_strangers(&self, heading: &Heading) -> Heading {
        let end = heading.name.find(&heading.pass).map_or(0, |start| start + heading.pass.len());
        let mut name = heading.name[..end].to_owned();
        for piece in heading.name[end..].split_inclusive([' ', '(']) {
            let word = piece.trim_end_matches(", ").trim_end_matches(") ").trim_end_matches(')');
            name.extend([if end > 0 && self.strangers.contains(word) { "…" } else { word }, &piece[word.len()..]]);
        }
        Heading { name, ..heading.clone() }
    }

    /// The numbers that an earlier link gave for the shown graph.
    fn inherited(&self) -> Option<&'a Part> {
        let shown = self.needed.first()?.snapshot;
        let is_shown =
            |part: &&Part| snapshot_at(self.request.dump, part.at).is_some_and(|its| std::ptr::eq(its, shown));
        self.request.part.filter(is_shown)
    }

    fn survey(&self) -> &Survey {
        self.survey.get_or_init(|| {
            let analyses = |Needed { graph, snapshot }: &Needed| GraphAnalyses::new(graph.clone(), &snapshot.edits);
            let all_analyses: Vec<GraphAnalyses> = self.needed.iter().map(analyses).collect();
            let is_one_run = self.request.other.is_some_and(|other| other.unit == self.request.state.unit);
            let compare = if is_one_run { Diff::new } else { Diff::matching };
            let diff = all_analyses.get(1).map(|before| compare(&before.graph, &all_analyses[0].graph));
            let numbers = Part::measure(&all_analyses[0], diff.as_ref());
            Survey { all_analyses, diff, numbers }
        })
    }

    /// A cut of each needed graph.
    fn cuts(&self, sizes: [usize; 2]) -> Vec<Cut<'_>> {
        let Some(Needed { graph, .. }) = self.needed.first() else { return Vec::new() };
        let Survey { all_analyses, diff, .. } = self.survey();
        let selection = self.request.state.selection.as_ref();
        let block = selection
            .and_then(|subject| if let Subject::Block(name) = subject { graph.find_block(name) } else { None });
        let is_within = |&id: &NodeId| match selection {
            Some(Subject::Group(name)) => graph.text(graph.nodes()[id].group) == **name,
            _ => block.is_some() && graph.nodes()[id].block == block,
        };
        let wanted = self.request.wanted.iter().copied().filter(|node| node.index() < graph.nodes().len());
        let within = graph.nodes().indices().filter(is_within);
        let mut seeds: Vec<NodeId> = self.selected_node(graph).into_iter().chain(wanted).chain(within).collect();
        if seeds.is_empty() {
            seeds.extend(graph.nodes().indices().take(sizes[0]));
        }
        let shown = Cut::around(&all_analyses[0], &seeds, block, sizes);
        let other = diff.as_ref().map(|diff| shown.before(&all_analyses[1], diff, sizes));
        [shown].into_iter().chain(other).collect()
    }

    fn part(&self, plan: Plan, cut: Option<&Cut>, graph: Option<&Arc<Graph>>, span: &Span) -> Option<Part> {
        let earlier = self.request.part;
        let numbers = match cut {
            _ if !plan.clips && earlier.is_none() => return None,
            Some(cut) if earlier.is_none_or(|part| part.nodes.is_empty()) => {
                self.survey().numbers.select(&cut.nodes, &cut.blocks)
            }
            Some(cut) => self.inherited().map(|part| part.select(&cut.nodes, &cut.blocks)).unwrap_or_default(),
            None => self.inherited().cloned().unwrap_or_default(),
        };
        let left_before = earlier.map_or(0, |part| part.whole_phases - part.carried_phases);
        Some(Part {
            carried: graph.map_or(0, |graph| graph.counted_nodes().count() as u32),
            whole: self.needed.first().map_or(0, |needed| needed.snapshot.summary.unique),
            carried_phases: span.steps.len() as u32,
            whole_phases: (self.timeline().steps.len() as u32).saturating_add(left_before),
            class_changes: if plan.is_bare { Vec::new() } else { numbers.class_changes },
            constants: if self.request.state.view == View::Constants { numbers.constants } else { Vec::new() },
            ..numbers
        })
    }
}

fn renamed_classes(summary: &Summary, names: &mut Names) -> Vec<ClassCount> {
    let rename = |count: &ClassCount| ClassCount { class: names.of(Kind::Class, &count.class).into(), ..*count };
    let mut classes: Vec<_> = summary.classes.iter().map(rename).collect();
    classes.sort_by(|a, b| a.class.cmp(&b.class));
    classes
}

/// The lines that the graph's positions name. The rest are left blank, as they may be other units'.
fn quoted_sources(sources: &[Source], graph: &Graph, names: &mut Names) -> Vec<Source> {
    let quote = |source: &Source| {
        let file = names.of(Kind::File, &source.file).into_owned();
        let here = graph.positions().iter().filter(|position| graph.text(position.file) == file);
        let wanted: BTreeSet<u32> = here.map(|position| position.line).collect();
        let lines = (source.first_line..u32::MAX).zip(source.text.lines());
        let mut lines = lines.skip_while(|(number, _)| !wanted.contains(number)).peekable();
        let first_line = lines.peek()?.0;
        let lines: Vec<_> = lines.map(|(number, line)| if wanted.contains(&number) { line } else { "" }).collect();
        Some(Source { file, first_line, text: names.of(Kind::Prose, lines.join("\n").trim_end()).into_owned() })
    };
    sources.iter().filter_map(quote).collect()
}
