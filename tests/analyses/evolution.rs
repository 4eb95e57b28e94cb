//! Scalar evolution, against an interpreter and on shapes that could go wrong.

use fastrand::Rng;
use irscope_analysis::dynamics::{Basis, Dynamics, Evolution, Flow, LoopFrequency, LoopId};
use irscope_ir::{Graph, NodeId, Op, Predicate};

use crate::dynamics_support::Sketch;
use crate::machine::{Machine, Tally, holds};
use crate::programs::{Form, PREDICATES, Program};

#[test]
fn every_expression_and_trip_count_is_true_when_the_program_runs() {
    for form in [Form::Slots, Form::Phis, Form::Floating] {
        let mut tally = Tally::default();
        for seed in 0..700 {
            println!("{form:?}, seed {seed}");
            let program = Program::random(seed);
            let (graph, listing) =
                (program.lower(form), program.lower(if form == Form::Slots { form } else { Form::Phis }));
            let dynamics = Dynamics::new(&graph, &[]);
            Machine::new(&listing, &dynamics).run(&mut Evolution::new(&graph, &dynamics.flow), &mut tally);
        }
        assert!(tally.recurrences > 2000 && tally.trip_counts > 500, "{form:?}: {tally:?}");
        assert!(tally.symbolic_trip_counts > 30 && tally.nonlinear > 1000, "{form:?}: {tally:?}");
    }
}

/// A loop of one block, 1, with its counter and the counter's next value.
fn counting(width: u16, start: i128, step: i128) -> (Sketch, NodeId, NodeId) {
    let mut sketch = Sketch::new(&[&[1][..], &[1, 2], &[]]);
    let [start, step] = [start, step].map(|value| sketch.constant(width, value));
    let counter = sketch.node(1, Op::Phi, width, &[]);
    let next = sketch.node(1, Op::Add, width, &[counter, step]);
    sketch.feed(counter, 0, start);
    sketch.feed(counter, 1, next);
    (sketch, counter, next)
}

fn repeat_while(sketch: &mut Sketch, predicate: Predicate, sides: [NodeId; 2]) {
    let condition = sketch.node(1, Op::Compare(predicate), 1, &sides);
    sketch.node(1, Op::Branch, 0, &[condition]);
}

fn first_loop(graph: &Graph) -> LoopFrequency {
    Dynamics::new(graph, &[]).frequencies.of_loop(LoopId::new(0))
}

fn counted(width: u16, start: i128, step: i128, predicate: Predicate, bound: i128) -> LoopFrequency {
    let (mut sketch, counter, _) = counting(width, start, step);
    let bound = sketch.constant(width, bound);
    repeat_while(&mut sketch, predicate, [counter, bound]);
    first_loop(&sketch.finish())
}

fn formulas<const N: usize>(sketch: Sketch, nodes: [NodeId; N]) -> [String; N] {
    let graph = sketch.finish();
    let flow = Flow::new(&graph);
    let mut evolution = Evolution::new(&graph, &flow);
    nodes.map(|node| evolution.simplified(node)).map(|id| evolution.formula(id))
}

#[test]
fn a_trip_count_is_found_whenever_a_loop_of_constants_ends() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..10_000 {
        let (width, predicate) = (rng.u16(2..10), rng.choice(PREDICATES).unwrap());
        let [start, step, bound] = [(); 3].map(|()| rng.i128(0..1 << width));
        let last = (0..1 << width).find(|iteration| !holds(predicate, start + step * iteration, bound, width));
        assert_eq!(counted(width, start, step, predicate, bound).trip_count, last.map(|last| last as u128 + 1));
    }
}

#[test]
fn a_trip_count_is_the_frequency() {
    let found = counted(32, 0, 1, Predicate::Less, 48);
    assert_eq!((found.frequency, found.basis), (49.0, Basis::TripCount));
    assert_eq!(counted(64, 0, 1, Predicate::NotEqual, -1).trip_count, Some(1 << 64));
    // 3 × 0xaaaa_aaaa_aaaa_aaab wraps to 1.
    assert_eq!(counted(64, 0, 3, Predicate::NotEqual, 1).trip_count, Some(0xaaaa_aaaa_aaaa_aaac));
}

#[test]
fn like_terms_are_gathered_and_recurrences_merged() {
    let (mut sketch, i, next) = counting(32, 3, 1);
    let [x, y] = [(); 2].map(|()| sketch.node(None, Op::Parameter, 32, &[]));
    let [one, two] = [1, 2].map(|value| sketch.constant(32, value));
    let mut apply = |op, left, right| sketch.node(1, op, 32, &[left, right]);
    let (sum, swapped, shifted) = (apply(Op::Add, x, y), apply(Op::Add, y, x), apply(Op::ShiftLeft, i, two));
    let nodes = [
        apply(Op::Subtract, sum, swapped),
        apply(Op::Add, sum, x),
        apply(Op::Subtract, next, i),
        apply(Op::Subtract, shifted, sum),
        apply(Op::Or, shifted, one),
        apply(Op::Multiply, i, x),
        apply(Op::Multiply, i, i),
    ];
    let expected = [
        "0",
        "2 * %4 + %5",
        "1",
        "{-%4 - %5 + 12,+,4}<L1>",
        "{13,+,4}<L1>",
        "{3 * %4,+,%4}<L1>",
        "{3,+,1}<L1> * {3,+,1}<L1>",
    ];
    assert_eq!(formulas(sketch, nodes), expected);
}

#[test]
fn a_sum_of_a_recurrence_is_one_and_a_power_is_unknown() {
    let (mut sketch, i, next) = counting(32, 1, 1);
    let [doubled, total] = [(); 2].map(|()| sketch.node(1, Op::Phi, 32, &[]));
    let one = sketch.constant(32, 1);
    for (phi, addend) in [(doubled, doubled), (total, i)] {
        let sum = sketch.node(1, Op::Add, 32, &[phi, addend]);
        sketch.feed(phi, 0, one);
        sketch.feed(phi, 1, sum);
    }
    let (after, unbounded) = (sketch.node(2, Op::Add, 32, &[next, one]), sketch.node(1, Op::SignExtend, 64, &[i]));
    assert_eq!(
        formulas(sketch, [doubled, total, after, unbounded]),
        ["%4", "{1,+,{1,+,1}<L1>}<L1>", "%3 + 1", "(sext i32 {1,+,1}<L1> to i64)"]
    );
}

#[test]
fn a_counter_below_any_bound_is_extended_since_it_cannot_wrap() {
    let (mut sketch, i, next) = counting(32, 0, 1);
    let bound = sketch.node(1, Op::Call, 32, &[]);
    let wide = sketch.node(1, Op::SignExtend, 64, &[i]);
    repeat_while(&mut sketch, Predicate::Less, [next, bound]);
    assert_eq!(formulas(sketch, [wide]), ["{0,+,1}<L1>"]);
}

#[test]
fn a_slot_is_seen_through_unless_its_address_is_handed_on() {
    for (user, expected) in [(Op::Load, "{1,+,1}<L1>"), (Op::Call, "%3"), (Op::Copy, "%3")] {
        let mut sketch = Sketch::new(&[&[1][..], &[1, 2], &[]]);
        let (slot, one) = (sketch.node(0, Op::Slot, 0, &[]), sketch.constant(32, 1));
        sketch.node(0, Op::Store, 0, &[slot, one]);
        let load = sketch.node(1, Op::Load, 32, &[slot]);
        let next = sketch.node(1, Op::Add, 32, &[load, one]);
        sketch.node(1, Op::Store, 0, &[slot, next]);
        sketch.node(2, user, 32, &[slot]);
        assert_eq!(formulas(sketch, [load]), [expected]);
    }
}

#[test]
fn a_long_chain_and_a_doubling_dag_stay_small() {
    let (mut sketch, i, _) = counting(64, 0, 1);
    let one = sketch.constant(64, 1);
    let chain = (0..300_000).fold(i, |last, _| sketch.node(None, Op::Add, 64, &[last, one]));
    let power = (0..1000).fold(chain, |last, _| sketch.node(None, Op::Multiply, 64, &[last, last]));
    let graph = sketch.finish();
    let dynamics = Dynamics::new(&graph, &[]);
    let mut evolution = Evolution::new(&graph, &dynamics.flow);
    let ids = [evolution.raw(power), evolution.simplified(power), evolution.simplified(chain)];
    assert!(ids.iter().all(|&id| evolution.formula(id).len() < 500));
    assert_eq!(evolution.formula(ids[2]), "{300000,+,1}<L1>");
}

#[test]
fn nonsense_graphs_get_an_answer() {
    use Op::{
        Add, And, Branch, Call, Compare, Copy, Load, Multiply, Negate, Not, Or, Phi, ShiftLeft, Slot, Store, Xor,
    };
    let ops =
        [Add, Add, And, Branch, Call, Copy, Load, Multiply, Negate, Not, Or, Phi, Phi, ShiftLeft, Slot, Store, Xor];
    let ops = [&ops[..], &[Compare(Predicate::Less), Op::SignExtend, Op::ZeroExtend, Op::Truncate]].concat();
    let mut rng = Rng::with_seed(2);
    for _ in 0..5000 {
        let mut sketch = Sketch::new(&[&[1][..], &[2], &[2, 3], &[1, 4], &[], &[5, 3]]);
        let (widths, count) = ([rng.choice([1, 8, 64, 128, 200]).unwrap(), rng.choice([0, 1, 64, 127]).unwrap()], 16);
        for index in 0..count {
            let (op, width) = (*rng.choice(&ops).unwrap(), widths[usize::from(rng.u8(..8) == 0)]);
            if index < 4 {
                sketch.constant(width, rng.choice([0, 1, -1, 126, i128::MIN, i128::MAX]).unwrap());
                continue;
            }
            let operands: Vec<_> = (0..rng.usize(..8).min(2)).map(|_| rng.usize(..count).into()).collect();
            let block = Some(rng.usize(..7)).filter(|&block| block < 6);
            let node = sketch.node(block, op, width, if op == Phi { &[] } else { &operands });
            for (&operand, from) in operands.iter().zip([0, 3]).filter(|_| op == Phi) {
                sketch.feed(node, from, operand);
            }
        }
        let graph = sketch.finish();
        let dynamics = Dynamics::new(&graph, &[]);
        let mut evolution = Evolution::new(&graph, &dynamics.flow);
        for node in graph.nodes().indices() {
            let ids = [evolution.raw(node), evolution.simplified(node)];
            assert!(ids.iter().all(|&id| !evolution.formula(id).is_empty()));
            assert!(dynamics.node_frequency(node).is_finite());
        }
    }
}

#[test]
fn a_value_defined_in_a_circle_cannot_be_computed_from_itself() {
    let (mut sketch, i, next) = counting(32, 0, 1);
    let circular = sketch.node(None, Op::Add, 32, &[i, next + 1]);
    assert_eq!(formulas(sketch, [circular]), ["?"]);
}

#[test]
fn a_narrow_counter_is_followed_through_wide_arithmetic() {
    let (mut sketch, i, _) = counting(8, 0, 1);
    let operands = [sketch.node(1, Op::ZeroExtend, 32, &[i]), sketch.constant(32, 261)];
    let wide = sketch.node(1, Op::Add, 32, &operands);
    let narrow = sketch.node(1, Op::Truncate, 8, &[wide]);
    let graph = sketch.finish();
    let flow = Flow::new(&graph);
    let mut evolution = Evolution::new(&graph, &flow);
    let last = evolution.recurrences().pop().unwrap();
    assert_eq!((last.value, evolution.formula(last.start)), (narrow, "5".to_owned()));
}

fn function(file: impl std::io::Read + std::io::Seek, name: &str) -> Graph {
    let mut dump = irscope_read::Collected::default();
    irscope_read::read(file, "dump", &mut dump).unwrap();
    Graph::clone(dump.phases.iter().find(|(unit, _)| unit.name == name).unwrap().1.graph.as_ref().unwrap())
}

/// `opt -passes='print<scalar-evolution>'` has `(sext i32 {(20 + %n),+,12} to i64)` and `{0,+,5,+,3}`.
#[test]
fn a_subscript_is_followed_through_its_extension() {
    let graph = function(std::fs::File::open("tests/fixtures/llvm/pairs/hot-ssa.ll.gz").unwrap(), "idx");
    let flow = Flow::new(&graph);
    let mut evolution = Evolution::new(&graph, &flow);
    let [index, sum] = ["idxprom", "s.0"].map(|name| graph.find_node(name).unwrap());
    let ids = [evolution.simplified(index), evolution.raw(index), evolution.simplified(sum)];
    let expected = [
        "(sext i32 {%n + 20,+,12}<for.cond> to i64)",
        "(sext i32 (%n + 4 * {5,+,3}<for.cond>) to i64)",
        "{0,+,{5,+,3}<for.cond>}<for.cond>",
    ];
    assert_eq!(ids.map(|id| evolution.formula(id)), expected);
    for value in [index, sum] {
        assert!(evolution.evolving_values().iter().any(|found| found.value == value));
        assert!(evolution.recurrences().iter().all(|found| found.value != value));
    }
}

/// Each is one more than the count of back edges that `opt` gives.
#[test]
fn a_trip_count_is_a_formula_of_the_bounds() {
    let cases = [
        ("true", "1", "1", "ne", Some("%n - 1")),
        ("true", "0", "1", "slt", Some("smax(1, %n)")),
        ("%positive", "0", "1", "slt", Some("%n")),
        ("%positive", "0", "1", "ult", Some("umax(1, %n)")),
        ("true", "%m", "-1", "sgt", Some("%m - smin(%m - 1, %n)")),
        ("true", "0", "2", "slt", None),
        ("true", "0", "1", "sgt", None),
    ];
    for (guard, start, step, predicate, expected) in cases {
        let text = format!(
            "define void @f(i32 %m, i32 %n) {{
entry:
  %positive = icmp sgt i32 %n, 0
  br i1 {guard}, label %body, label %done
body:
  %i = phi i32 [ {start}, %entry ], [ %next, %body ]
  %next = add i32 %i, {step}
  %again = icmp {predicate} i32 %next, %n
  br i1 %again, label %body, label %done
done:
  ret void
}}
"
        );
        let graph = function(std::io::Cursor::new(&text), "f");
        let flow = Flow::new(&graph);
        let mut evolution = Evolution::new(&graph, &flow);
        assert_eq!(evolution.trip_count(LoopId::new(0)).map(|id| evolution.formula(id)).as_deref(), expected, "{text}");
    }
}
