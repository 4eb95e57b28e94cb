//! The reader of SPIR-V's binaries, text and logs.

use std::collections::HashSet;
use std::sync::Arc;

use irscope_analysis::structure::{Diff, unique_from};
use irscope_ir::{Flags, Op};
use irscope_read::Collected;

use crate::harness::*;

#[test]
fn a_binary_of_either_byte_order_reads_as_its_text_does() {
    let binary = fixture("spirv/modes.lines.spv");
    let swapped: Vec<u8> = binary.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    let (little, big, text) = (open(binary), open(swapped), open(fixture("spirv/modes.lines.raw.spvasm")));
    assert!(little.graphs().eq(big.graphs()));
    assert_eq!(signatures(&little), signatures(&text));
    assert_eq!(little.sources, text.sources);
}

#[test]
fn a_renumbered_module_does_not_differ_from_itself() {
    for name in ["spirv/modes.lines.raw.spvasm", "spirv/strides.ssa.spvasm", "spirv/wide.spvasm"] {
        let text = fixture_text(name);
        let (old, new) = (open(text.clone()), open(text.replace('%', "%70")));
        assert_eq!(old.graphs().count(), new.graphs().count());
        for (old, new) in old.graphs().zip(new.graphs()) {
            assert_eq!(Diff::matching(old, new).by_class(), [], "{name}");
        }
    }
}

#[test]
fn a_binary_names_built_ins_as_text_does() {
    let dump = open(fixture("spirv/scan.opt.spv"));
    let mut details = dump.graphs().flat_map(|graph| graph.nodes().iter().map(|node| graph.text(node.detail)));
    assert!(details.any(|detail| detail == "BuiltIn GlobalInvocationId"));
}

#[test]
fn twin_declarations_stay_apart() {
    let dump = open(
        "OpCapability Shader
        %1 = OpTypeInt 32 1
        %2 = OpTypeStruct %1
        %3 = OpTypeStruct %1
        %4 = OpSpecConstant %1 8
        %5 = OpSpecConstant %1 8
        %6 = OpTypeArray %2 %4
        %7 = OpTypeArray %2 %5
        %8 = OpTypeFunction %1
        %9 = OpFunction %1 None %8
        %10 = OpLabel
        %12 = OpUndef %2
        %13 = OpUndef %3
        %16 = OpUndef %6
        %17 = OpUndef %7
        OpUnreachable
        OpFunctionEnd
        ",
    );
    let main = graph(&dump, "9");
    let types = ["12", "13", "16", "17"].map(|key| main.text(node(main, key).ty));
    assert_eq!(types, ["{i32}", "{i32}#2", "[{i32}; SpecConstant(8)]", "[{i32}; SpecConstant(8)#2]"]);
}

#[test]
fn wide_and_special_literals_keep_their_bits() {
    for name in ["spirv/wide.spv", "spirv/wide.spvasm"] {
        let dump = open(fixture(name));
        let main = graph(&dump, "1");
        let bits = ["11", "12", "13", "17", "14"].map(|key| main.text(node(main, key).detail));
        assert_eq!(bits, ["0x7fc00000", "0xff800000", "0x00000001", "0x80000000", "0x3fb999999999999a"]);
        assert_eq!(["10", "16"].map(|key| main.integer(id(main, key))), [Some(-5_000_000_000), Some(-1)]);
        let cases: Vec<_> = edges(main, "30").into_iter().map(|(to, label, _)| format!("{label}: {to}")).collect();
        assert_eq!(cases, ["default: 52", "-5000000000: 50", "4294967297: 51"]);
    }
}

#[test]
fn instructions_carry_their_marks() {
    let dump = open(fixture("spirv/wide.spv"));
    let main = graph(&dump, "1");
    assert_eq!(["31", "32", "33", "40"].map(|key| node(main, key).op), [Op::Slot, Op::Other, Op::Other, Op::Truncate]);
    assert_eq!(["34", "37"].map(|key| node(main, key).flags), [Flags::COMMUTATIVE, Flags::empty()]);
    assert_ne!(signature(main, id(main, "34")), signature(main, id(main, "36")), "a decoration");
    assert_eq!(main.text(node(main, "31").name), "counter");
}

#[test]
fn branches_have_weights_and_merges_are_no_edges() {
    let dump = open(fixture("spirv/weights.spv"));
    let wanted = [("25".into(), "true".into(), Some(0.9)), ("50".into(), "false".into(), Some(0.1))];
    assert_eq!(edges(graph(&dump, "1"), "20"), wanted);
    assert_eq!(dump.phases[0].0.title.as_deref(), Some("main ; not a comment \"quoted\""));
}

#[test]
fn both_kinds_of_line_information_point_into_the_embedded_source() {
    for (name, class, code) in
        [("spirv/modes.lines.spv", "OpSwitch", "switch (mode"), ("spirv/debug-info.spv", "OpAtomicIAdd", "atomicAdd")]
    {
        let dump = open(fixture(name));
        let graph = dump.graphs().next().unwrap();
        let id = graph.nodes().position(|node| graph.text(node.class) == class).unwrap();
        let (position, (_, source)) = (graph.positions()[graph.notes(id).position.unwrap()], &dump.sources[0]);
        assert_eq!(graph.text(position.file), source.file);
        assert!(source.text.lines().nth(position.line as usize - 1).unwrap().contains(code), "{name}");
    }
}

#[test]
fn comments_give_the_numbers_behind_friendly_names() {
    let units: Vec<_> = open(fixture("spirv/modes.ssa.nested.spvasm"))
        .phases
        .into_iter()
        .map(|(it, _)| (it.name, it.title.unwrap()))
        .collect();
    assert_eq!(units, [("4".into(), "main".into()), ("10".into(), "ripple".into())]);
}

#[test]
fn a_change_belongs_to_the_previous_banner() {
    let dump = open(fixture("spirv/modes.print-all.log"));
    let main: Vec<_> = dump.phases.iter().filter(|(unit, _)| unit.name == "main").map(|(_, phase)| phase).collect();
    let graphs: Vec<_> = main.iter().flat_map(|phase| &phase.graph).collect();
    assert!(Arc::ptr_eq(graphs[0], graphs[1]));
    let inlined = graphs.iter().position(|graph| graph.nodes().iter().all(|node| node.op != Op::Call)).unwrap();
    assert_eq!(main[inlined].heading.pass, "inline-entry-points-exhaustive");
}

#[test]
fn an_unknown_opcode_is_kept_and_opaque() {
    let mut binary = fixture("spirv/wide.spv");
    let multiply = binary.chunks(4).position(|word| word == [132, 0, 5, 0]).unwrap() * 4;
    binary[multiply..multiply + 2].copy_from_slice(&60_000u16.to_le_bytes());
    let text = fixture_text("spirv/wide.spvasm").replace("OpIMul", "OpNovelEXT");
    for (dump, class) in [(open(binary), "Op60000"), (open(text), "OpNovelEXT")] {
        let main = graph(&dump, "1");
        assert_eq!((&*main.text(node(main, "41").class), node(main, "41").flags), (class, Flags::OPAQUE));
        assert_eq!(main.operands(id(main, "41")).collect::<Vec<_>>(), [id(main, "40"), id(main, "16")]);
    }
}

#[test]
fn a_cut_keeps_the_whole_functions_and_says_where() {
    for (name, place) in
        [("spirv/modes.spv", "cut short at byte 2512"), ("spirv/modes.lines.raw.spvasm", "cut short at line")]
    {
        let bytes = fixture(name);
        let (dump, complaint) = complaints(&bytes[..bytes.len() - 20]);
        assert!(complaint.contains(place), "{complaint}");
        assert_eq!(dump.graphs().count(), 1);
    }
}

#[test]
fn a_function_is_followed_when_friendly_names_are_handed_out_anew() {
    let sizes = |dump: &Collected, unit: &str| -> Vec<usize> {
        let own = dump.phases.iter().filter(|(own, _)| own.name == unit);
        own.map(|(_, phase)| phase.graph.as_ref().unwrap().counted_nodes().count()).collect()
    };
    let overloads = open(fixture("spirv/overload.log"));
    assert_eq!(["shade", "shade_0"].map(|unit| sizes(&overloads, unit)), [vec![2], vec![122, 122]]);

    let stripped = open(fixture("spirv/strip.log"));
    let units: HashSet<_> = stripped.phases.iter().map(|(unit, _)| unit).collect();
    assert_eq!(units.len(), 3);
    let [before, after] = [0, 3].map(|index| graphs(&stripped)[index]);
    assert_eq!(unique_from(before, after), 0);
}

#[test]
fn the_scopes_of_memory_operands_are_uses_in_a_binary_too() {
    let [binary, text] = ["spirv/coherent.spv", "spirv/coherent.spvasm"].map(|name| open(fixture(name)));
    assert_eq!(input_names(graphs(&binary)[0], "42"), ["41", "43"]);
    // The disassembler spells a 16-bit float in hexadecimal.
    let in_decimal = |line: &String| line.replace("0x1.8p+0", "1.5");
    assert_eq!(signatures(&binary).concat(), Vec::from_iter(signatures(&text).concat().iter().map(in_decimal)));
}

#[test]
fn a_function_without_a_name_is_titled_by_its_entry_point() {
    assert_eq!(open(fixture("spirv/twin-constants.spv")).phases[0].0.title.as_deref(), Some("main"));
}

#[test]
fn operands_of_any_kind_may_stand_on_further_lines() {
    let text = fixture_text("spirv/coherent.spvasm");
    let split = text.replace(" Function\n", "\n  Function\n").replace(" MakePointer", "\n  MakePointer");
    assert_eq!(signatures(&open(split)), signatures(&open(text)));
}
