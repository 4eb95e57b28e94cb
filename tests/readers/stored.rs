//! Graphs at rest.

use std::io::Cursor;

use irscope_store::Store;

use crate::harness::*;

fn store(bytes: &[u8]) -> Store {
    let mut dump = Store::default();
    dump.read(Cursor::new(bytes), "dump").unwrap();
    dump
}

#[test]
fn every_graph_of_a_dump_loads_as_it_was_read() {
    let names = "bgv/Loops-sieve.bgv.gz bgv/Growth-mix2-level3.bgv.gz llvm/blowup-changed.log.gz \
                 llvm/flow-clang22-O2-g.ll.gz firrtl/Beacon.trace.log.gz v8/gcd-node26.json.gz ion/sieve-zjit.json.gz";
    for name in names.split(' ') {
        let bytes = fixture(name);
        let phases = open(&bytes).phases;
        for timeline in store(&bytes).units {
            let own = phases.iter().filter(|(unit, _)| *unit == timeline.unit);
            let expected: Vec<_> = own.filter_map(|(_, phase)| phase.graph.clone()).collect();
            let printed = timeline.steps.iter().filter(|step| step.printed);
            let loaded: Vec<_> = printed.map(|step| step.snapshot.as_ref().unwrap().graph.load().unwrap()).collect();
            assert_eq!(loaded.len(), expected.len());
            for (loaded, read) in loaded.iter().zip(&expected) {
                // The store gives a graph that has no positions those of the one before.
                let only_gained_positions =
                    loaded.inherits_positions() && read.positions().is_empty() && loaded.nodes() == read.nodes();
                assert!(loaded == read || only_gained_positions, "{name}, {}", timeline.unit.name);
            }
        }
    }
}

#[test]
fn a_phase_that_changes_little_of_a_large_graph_costs_little() {
    let mut random = fastrand::Rng::with_seed(1);
    let line = |n| format!("  %v{} = xor i32 %v{}, {}\n", n + 1, random.usize(..=n), random.u32(..));
    let mut lines: Vec<String> = (0..5000).map(line).collect();
    let mut log = String::new();
    for pass in 0..40 {
        lines.insert(pass * 100 + 10, format!("  %new{pass} = add i32 %v1, %v2\n"));
        let body = lines.concat();
        log += &format!("*** IR Dump After P{pass} on f ***\ndefine void @f(i32 %v0) {{\n{body}  ret void\n}}\n");
    }
    let dump = store(log.as_bytes());
    let sizes = dump.units[0].changes().map(|(_, at)| postcard::to_stdvec(&at.graph).unwrap().len());
    let sizes: Vec<_> = sizes.collect();
    assert!(sizes.len() == 40 && sizes.iter().sum::<usize>() < sizes[0] * 10, "{sizes:?}");
    let (_, last) = dump.units[0].changes().next_back().unwrap();
    assert_eq!(last.graph.load().unwrap().counted_nodes().count(), 5041);
}
