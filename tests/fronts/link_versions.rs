//! Links and bundles that have been released open for ever, and those of a newer irscope open as far as they can.

use std::fs::File;
use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use fastrand::Rng;
use flate2::Compression;
use flate2::write::GzEncoder;
use irscope_analysis::GraphAnalyses;
use irscope_analysis::summary::Summary;
use irscope_ir::{Attribution, NodeId};
use irscope_link::{self as link, Choice, Error, Opened};
use irscope_state::{Against, ProbabilityEdit, View, ViewState};
use irscope_store::Store;
use irscope_store::comparison::UnitPair;
use irscope_view::{Action, Session};
use serde_json::{Value, json};

use crate::sharing::{bytes_of, fixture, gunzip, inflated, open, sealed};
use crate::view::{Page, VIEWS};

/// Each link's name and text.
fn frozen_links(file: &str) -> Vec<(String, String)> {
    let text = String::from_utf8(bytes_of(&format!("links/{file}"))).unwrap();
    text.lines().map(|line| line.split_once(' ').unwrap()).map(|(name, url)| (name.into(), url.into())).collect()
}

fn expected(file: &str) -> Value {
    serde_json::from_slice(&gunzip(&bytes_of(&format!("links/{file}")))).unwrap()
}

/// What a reader sees. It has only what is stored or counted, so that better estimates leave it as it is.
fn digest(dump: &Store, state: &ViewState) -> Value {
    let edits = Vec::from_iter(state.edits.iter().map(|edit| ProbabilityEdit { at: None, ..edit.clone() }));
    let graph = dump.snapshot(state.at()).unwrap().graph.load().unwrap();
    let nodes = graph.nodes().iter_enumerated().map(|(id, node)| {
        let texts =
            [node.class, node.ty, node.value, node.detail, node.name, graph.notes(id).title].map(|sym| graph.text(sym));
        let inputs: Vec<_> =
            graph.inputs(id).iter().map(|input| format!("{:?} {}", input.kind, graph.node_name(input.node))).collect();
        // The expected file has the flags' names as they were.
        let flags = node.flags.iter_names().map(|(name, _)| name.replace("UNCOUNTED", "AMBIENT"));
        let marks = (node.op, node.scalar, Vec::from_iter(flags));
        let line = graph.notes(id).position.map_or(0, |id| graph.positions()[id].line);
        let block = node.block.map(|block| graph.block_name(block)).unwrap_or_default();
        format!("{} {} {marks:?} ({}) {block} {line}", graph.node_name(id), texts.join("|"), inputs.join(", "))
    });
    let edges =
        graph.all_successors().iter().map(|next| (graph.block_name(next.to), next.probability.map(|it| it as f32)));
    let steps = dump.units[state.unit].steps.iter();
    json!({
        "unit": dump.units[state.unit].title(),
        "view": [state.step, state.view, state.selection, state.against, state.note, state.search],
        "choices": [state.focus, state.refolded, edits, state.stages, state.tables, state.camera],
        "phases": steps.map(|step| (&step.heading.name, step.summary().map(|it| (it.unique, it.nonequivalent)))).collect::<Vec<_>>(),
        "nonequivalent": GraphAnalyses::new(graph.clone(), &[]).equivalence.count(),
        "nodes": nodes.collect::<Vec<_>>(),
        "edges": edges.collect::<Vec<_>>(),
    })
}

fn link_digest(url: &str) -> Value {
    let link::Evidence { store, state } = open(url);
    let mut seen = digest(&store, &state);
    let summaries = store.units[state.unit].changes().map(|(_, at)| &at.summary);
    let uses = |it: &Summary| it.classes.iter().map(|class| class.uses).sum::<u32>();
    seen["counts"] = summaries.map(|it| json!([it.unique_from_previous, it.weighted, uses(it)])).collect();
    seen["findings"] = store.carried.findings.iter().map(|it| json!([it.kind, it.at.step, it.text])).collect();
    seen["part"] = json!(store.partial.map(|part| {
        let first = part.node(NodeId::new(0)).map(|node| (node.uses, node.equal, node.frequency));
        (part.carried, part.whole, first, part.constants().len())
    }));
    seen
}

fn bundle_digest(file: &str) -> Value {
    let mut store = Store::default();
    let bytes = bytes_of(&format!("links/{file}"));
    store.read(std::io::Cursor::new(&bytes), file).unwrap();
    let state = link::bundle_view(&bytes[..]).unwrap().resolve(&mut store).unwrap();
    digest(&store, &state)
}

#[test]
fn version_1_opens_for_ever() {
    assert_eq!(crc32fast::hash(include_bytes!("../../crates/link/src/dictionary.txt")), 0xa59a_f160);
    let expected = expected("version-1.expected.json.gz");
    for (name, url) in frozen_links("version-1.txt") {
        assert_eq!(link_digest(&url), expected[&name], "{name}");
    }
    assert_eq!(bundle_digest("version-1.json.gz"), expected["bundle"]);
    let hosted = String::from_utf8(bytes_of("links/version-1.hosted.txt")).unwrap();
    let Ok(Opened::Hosted { url, view: Some(view) }) = link::open(&hosted) else { panic!("{hosted}") };
    let mut store = Store::default();
    store.read(std::io::Cursor::new(bytes_of("bgv/Loops-sieve.bgv.gz")), "sieve").unwrap();
    assert_eq!((&*url, view.resolve(&mut store).unwrap().step), ("https://example.org/sieve.bgv", 7.into()));
}

/// The expected lines are what the release that wrote the links printed for them.
#[test]
fn version_1_gives_the_answers_of_its_release() {
    let expected = expected("version-1.views.expected.json.gz");
    for (name, url) in frozen_links("version-1.views.txt") {
        let page = Page::of_link(&url);
        let markdown = page.link(false).markdown;
        for line in expected[&name]["markdown"].as_array().unwrap() {
            assert!(markdown.lines().any(|own| own == line), "{name}: no {line} in {markdown}");
        }
        let graph = page.session.store().snapshot(page.frame.state.at()).unwrap().analyse().unwrap();
        let [.., unique, distinct] =
            &expected[&name]["graphs"].as_array().unwrap().last().unwrap().as_array().unwrap()[..]
        else {
            panic!()
        };
        assert_eq!(json!([graph.graph.counted_nodes().count(), graph.equivalence.count()]), json!([unique, distinct]));
    }
    for choice in ["phase", "unit"] {
        let frame = Page::of_bundle(&bytes_of(&format!("links/version-1.runs-{choice}.json.gz"))).frame;
        assert_eq!([&frame.unit, &frame.counts], ["zorgscramble", "23 unique · 23 distinct"]);
        assert!(frame.state.runs.is_some() && frame.state.against.is_some() && frame.notices.is_empty());
    }
}

/// The digest, and what version 2 added.
fn second_digest(store: &Store, state: &ViewState) -> Value {
    let (carried, mut seen) = (&store.carried, digest(store, state));
    let graph = store.snapshot(state.at()).unwrap().graph.load().unwrap();
    let steps = store.units.iter().flat_map(|timeline| &timeline.steps);
    let likely = |it: &Attribution| it.likely.as_ref().map(|likely| format!("{}: {}", likely.pass, likely.reason));
    let attributions = steps.map(|step| &step.attribution).map(|it| json!([it.passes, likely(it), it.flag]));
    let pairs = carried.comparison.iter().flat_map(|(_, comparison)| &comparison.units);
    let difference = |pair: &UnitPair| pair.first_difference.map(|it| [it.steps.old, it.steps.new]);
    let events = carried.history.iter().flat_map(|history| &history.events);
    seen["attributions"] = attributions.collect();
    seen["text"] = graph.nodes().indices().map(|node| json!(graph.line(node))).collect();
    seen["findings"] = carried.findings.iter().map(|it| json!([it.kind, it.at.step, it.text])).collect();
    seen["comparison"] = pairs.map(|pair| json!([pair.old, pair.new, difference(pair), pair.outcome.nodes])).collect();
    seen["history"] = events.map(|event| json!([event.step, event.name, event.replacement, event.lines])).collect();
    seen["hits"] = carried.hits.iter().flat_map(|hits| &hits.counts).map(|count| json!(count)).collect();
    seen["left out"] = carried.left_out.iter().map(|count| json!(format!("{count:?}"))).collect();
    seen["others"] = json!([store.warnings, carried.unknown, state.runs, state.beside]);
    seen["part"] = json!(store.partial.as_ref().map(|part| (part.carried, part.whole)));
    seen
}

/// Each line of the file is a name and a link, or a name and a bundle in base64.
fn second_digests() -> Value {
    let digests = frozen_links("version-2.txt").into_iter().map(|(name, text)| {
        let page = URL_SAFE_NO_PAD.decode(&text).map_or_else(|_| Page::of_link(&text), |it| Page::of_bundle(&it));
        (name, second_digest(page.session.store(), &page.frame.state))
    });
    digests.collect()
}

#[test]
fn version_2_opens_for_ever() {
    assert_eq!(crc32fast::hash(include_bytes!("../../crates/link/src/dictionary-2.txt")), 0xd58c_fe2e);
    let (seen, expected) = (second_digests(), expected("version-2.expected.json.gz"));
    for (name, expected) in expected.as_object().unwrap() {
        assert_eq!(&seen[name], expected, "{name}");
    }
}

/// `cargo test --test fronts freeze -- --ignored` writes the fixtures of version 2. It overwrites nothing.
#[test]
#[ignore = "run once, when a version is released"]
fn freeze() {
    let mut file = File::create_new(fixture("links/version-2.txt")).unwrap();
    let mut add = |name: &str, text: &str| writeln!(file, "{name} {text}").unwrap();
    let dumps = [
        "bgv/Loops-sieve.bgv.gz",
        "dot/tally.cfg.dot",
        "firrtl/Beacon.trace.log.gz",
        "ion/sieve-zjit.json.gz",
        "llvm/tiny-changed-quiet-g.log.gz",
        "spirv/modes.print-all.log.gz",
        "v8/gcd-node26.json.gz",
    ];
    for (name, view) in dumps.into_iter().zip(VIEWS) {
        let mut page = Page::of(&bytes_of(name));
        page.act(Action::View(View::Graph)).act(Action::NextBox(true).then(Action::Search("add".into())));
        add(name, &page.act(Action::View(view)).link(false).url);
    }
    let [old, new] = ["plain", "no-unroll"].map(|name| bytes_of(&format!("links/{name}.log.gz")));
    let mut runs = Page::of_runs(&[("old", &old), ("new", &new)]);
    runs.act(Action::Against(Some(Against::OtherRun)).then(Action::Note("Two runs".into())));
    add("runs", &runs.link(false).url);
    add("anonymous", &runs.link(true).url);
    let small = Page::of_runs(&[("old", &bytes_of("firrtl/Beacon.fir")), ("new", &bytes_of("firrtl/Beacon.lo.fir"))]);
    for (page, choice) in [(&runs, Choice::Phase), (&small, Choice::Unit), (&small, Choice::Dump)] {
        add(&format!("{choice:?}"), &URL_SAFE_NO_PAD.encode(page.bundle(choice)));
    }
    let whole = gunzip(&bytes_of("ion/sieve-zjit.json.gz"));
    add("cut", &Page::of(&whole[..whole.len() / 2]).link(false).url);
    add("part", &crate::shared_frames::vast(20).act(Action::View(View::Sharing)).link(false).url);
    let file = File::create_new(fixture("links/version-2.expected.json.gz")).unwrap();
    let mut packed = GzEncoder::new(file, Compression::best());
    serde_json::to_writer(&mut packed, &second_digests()).unwrap();
    packed.finish().unwrap();
}

/// Links of version 2 that have every section between them.
fn new_links() -> Vec<String> {
    let [old, new] = ["plain", "no-unroll"].map(|name| bytes_of(&format!("links/{name}.log.gz")));
    let mut runs = Page::of_runs(&[("old", &old), ("new", &new)]);
    runs.act(Action::NextBox(true).then(Action::Search("new".into())));
    let old_links = frozen_links("version-1.txt").into_iter().map(|(_, url)| Page::of_link(&url));
    old_links.chain([runs]).map(|page| page.link(false).url).collect()
}

#[test]
fn changed_bytes_under_a_right_checksum_never_panic() {
    let (mut rng, mut opened) = (Rng::with_seed(5), 0);
    let old = frozen_links("version-1.txt").into_iter().map(|(_, url)| (1, url));
    for (version, url) in old.chain(new_links().into_iter().map(|url| (2, url))) {
        let bytes = inflated(&url);
        for _ in 0..100 {
            let mut bytes = bytes.clone();
            for _ in 0..rng.usize(1..3) {
                let at = rng.usize(..bytes.len());
                bytes[at] = rng.choice([0, 1, 0x7f, 0xff, bytes[at] ^ 1, bytes[at].wrapping_add(2)]).unwrap();
            }
            let Ok(Opened::Evidence(evidence)) = link::open(&sealed(version, &bytes)) else { continue };
            opened += 1;
            if opened % 12 == 0 {
                let mut page = Page::showing(Session::from(*evidence));
                page.act(Action::View(rng.choice(VIEWS).unwrap())).link(rng.bool());
            }
        }
    }
    assert!(opened > 100);
}

fn replaced(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = bytes.windows(old.len()).position(|window| window == old).unwrap();
    [&bytes[..at], new, &bytes[at + old.len()..]].concat()
}

#[test]
fn what_a_newer_irscope_wrote_is_skipped_and_named() {
    let mut writer = Page::of(&bytes_of("graph_json/loop.json"));
    let bytes = inflated(&writer.act(Action::View(View::Loops).then(Action::Note("hello".into()))).link(false).url);
    let newer = replaced(&replaced(&bytes, br#""loops""#, br#""text2""#), br#""camera""#, br#""panels""#);
    let reader = Page::of_link(&sealed(2, &[b"remarks\n\x03abc", &newer[..]].concat()));
    let skipped = "A newer irscope wrote this, and this one skips the section “remarks”, the setting “panels” and the \
        setting “view”.";
    assert_eq!(reader.frame.notices, ["Note: hello", skipped]);
    assert_eq!((reader.frame.state.view, &reader.frame.counts), (View::Graph, &writer.frame.counts));
    assert_eq!(Page::of_link(&reader.link(false).url).frame.notices, reader.frame.notices);
}

#[test]
fn an_unknown_operation_is_named_as_newer_and_equals_nothing() {
    let link = |op: &str| {
        let node = |id| json!({"id": id, "class": "X", "op": op});
        let file = json!({"irscope": 1, "graphs": [{"nodes": [node(1), node(2)]}]}).to_string();
        inflated(&Page::of(file.as_bytes()).link(false).url)
    };
    // The two differ in the code alone.
    let bytes: Vec<u8> = link("and").into_iter().zip(link("or")).map(|(a, b)| if a == b { a } else { 100 }).collect();
    let link::Evidence { store, state } = open(&sealed(2, &bytes));
    assert_eq!(Vec::from_iter(&store.carried.unknown), ["the meaning of some nodes"]);
    assert_eq!(store.snapshot(state.at()).unwrap().analyse().unwrap().equivalence.count(), 2);
    assert_eq!(link::open(&sealed(3, &bytes)).unwrap_err(), Error::Newer);
}
