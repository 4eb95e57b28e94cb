//! Random programs over a few narrow variables, so that loops are short and arithmetic often wraps.

use fastrand::Rng;
use irscope_ir::Predicate::{self, *};
use irscope_ir::{Graph, NodeId, Op};

use crate::dynamics_support::Sketch;

const WIDTH: u16 = 8;
const WIDE: u16 = 16;
const VARIABLES: usize = 5;
pub const PREDICATES: [Predicate; 10] =
    [Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, Below, BelowOrEqual, Above, AboveOrEqual];

enum Term {
    Constant(u16, i128),
    Variable(usize),
    Apply(Op, u16, Vec<Term>),
}

#[derive(Default)]
struct Step {
    assignments: Vec<(usize, Term)>,
    condition: Option<Term>,
    successors: Vec<usize>,
}

pub struct Program {
    rng: Rng,
    blocks: Vec<Step>,
}

/// How variables become nodes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Slots,
    /// With a phi for every variable at every merge.
    Phis,
    /// The same nodes, but the pure ones have no block.
    Floating,
}

impl Program {
    pub fn random(seed: u64) -> Self {
        let mut program = Program { rng: Rng::with_seed(seed), blocks: vec![Step::default()] };
        for variable in 0..VARIABLES {
            let value = if program.rng.bool() { program.constant(WIDTH) } else { Term::Apply(Op::Call, WIDTH, vec![]) };
            program.blocks[0].assignments.push((variable, value));
        }
        program.statements(0, 3);
        // Some jumps go anywhere, which makes more exits, more latches and irreducible flow.
        for _ in 0..program.rng.usize(..5).saturating_sub(2) {
            let count = program.blocks.len();
            let from = program.rng.usize(..count);
            if let [next] = program.blocks[from].successors[..] {
                let (condition, to) = (program.condition(None), program.rng.usize(1..count));
                if to != next {
                    program.branch(from, condition, next, to);
                }
            }
        }
        program
    }

    fn block(&mut self) -> usize {
        self.blocks.push(Step::default());
        self.blocks.len() - 1
    }

    fn branch(&mut self, from: usize, condition: Term, one: usize, other: usize) {
        let is_negated = self.rng.u8(..4) == 0;
        self.blocks[from].condition =
            Some(if is_negated { Term::Apply(Op::Not, 1, vec![condition]) } else { condition });
        self.blocks[from].successors = vec![one, other];
    }

    /// Returns the block in which they end.
    fn statements(&mut self, mut at: usize, depth: u32) -> usize {
        for _ in 0..self.rng.usize(1..4) {
            let variable = self.rng.usize(..VARIABLES);
            match if depth == 0 { 0 } else { self.rng.u8(..6) } {
                0 | 1 => {
                    let value = if self.rng.bool() { self.term(3) } else { self.increment(variable) };
                    self.blocks[at].assignments.push((variable, value));
                }
                2 => {
                    let (condition, arms, join) = (self.condition(None), [self.block(), self.block()], self.block());
                    self.branch(at, condition, arms[0], arms[1]);
                    for arm in arms {
                        let end = self.statements(arm, depth - 1);
                        self.blocks[end].successors = vec![join];
                    }
                    at = join;
                }
                _ => at = self.counted_loop(at, variable, depth - 1),
            }
        }
        at
    }

    fn counted_loop(&mut self, before: usize, counter: usize, depth: u32) -> usize {
        let start = if self.rng.u8(..4) == 0 { self.term(1) } else { self.constant(WIDTH) };
        let [header, body, after] = [(); 3].map(|()| self.block());
        self.blocks[before].assignments.push((counter, start));
        self.blocks[before].successors = vec![header];
        let latch = self.statements(body, depth);
        let (increment, condition) = (self.increment(counter), self.condition(Some(counter)));
        self.blocks[latch].assignments.push((counter, increment));
        let [(tested, stay), (plain, next)] =
            if self.rng.bool() { [(header, body), (latch, header)] } else { [(latch, header), (header, body)] };
        self.blocks[plain].successors = vec![next];
        if self.rng.bool() {
            self.branch(tested, condition, stay, after)
        } else {
            self.branch(tested, condition, after, stay)
        }
        after
    }

    fn constant(&mut self, width: u16) -> Term {
        Term::Constant(width, if self.rng.bool() { self.rng.i128(-2..8) } else { self.rng.i128(-200..300) })
    }

    fn increment(&mut self, variable: usize) -> Term {
        let step = if self.rng.u8(..4) == 0 { self.term(1) } else { self.constant(WIDTH) };
        Term::Apply(self.rng.choice([Op::Add, Op::Subtract]).unwrap(), WIDTH, vec![Term::Variable(variable), step])
    }

    fn widened(&mut self, term: Term) -> Term {
        Term::Apply(self.rng.choice([Op::SignExtend, Op::ZeroExtend]).unwrap(), WIDE, vec![term])
    }

    fn condition(&mut self, counter: Option<usize>) -> Term {
        let left = counter.map_or_else(|| self.term(1), Term::Variable);
        let mut sides = match self.rng.u8(..8) {
            0 => {
                let parts = vec![self.condition(counter), self.condition(counter)];
                return Term::Apply(self.rng.choice([Op::And, Op::Or]).unwrap(), 1, parts);
            }
            1 | 2 => vec![self.widened(left), self.constant(WIDE)],
            3 | 4 => vec![left, self.term(1)],
            _ => vec![left, self.constant(WIDTH)],
        };
        self.rng.shuffle(&mut sides);
        Term::Apply(Op::Compare(self.rng.choice(PREDICATES).unwrap()), 1, sides)
    }

    fn term(&mut self, depth: u32) -> Term {
        let (op, operands) = match self.rng.u8(..if depth == 0 { 3 } else { 14 }) {
            0 => return self.constant(WIDTH),
            1..=4 => return Term::Variable(self.rng.usize(..VARIABLES)),
            5 => (Op::Call, vec![]),
            6 => (self.rng.choice([Op::Negate, Op::Copy, Op::Other]).unwrap(), vec![self.term(depth - 1)]),
            7 => (Op::ShiftLeft, vec![self.term(depth - 1), Term::Constant(WIDE, self.rng.i128(0..10))]),
            8 => {
                (self.rng.choice([Op::And, Op::Or, Op::Xor]).unwrap(), vec![self.term(depth - 1), self.constant(WIDTH)])
            }
            9 => {
                let narrow = self.term(depth - 1);
                let operands = vec![self.widened(narrow), self.constant(WIDE)];
                (Op::Truncate, vec![Term::Apply(self.rng.choice([Op::Add, Op::Multiply]).unwrap(), WIDE, operands)])
            }
            _ => {
                let op = self.rng.choice([Op::Add, Op::Subtract, Op::Multiply]).unwrap();
                (op, vec![self.term(depth - 1), self.term(depth - 1)])
            }
        };
        Term::Apply(op, WIDTH, operands)
    }

    pub fn lower(&self, form: Form) -> Graph {
        let mut sketch = Sketch::new(&self.blocks.iter().map(|step| &step.successors).collect::<Vec<_>>());
        let slots = [(); VARIABLES].map(|()| sketch.node(0, Op::Slot, 0, &[]));
        let mut lowering = Lowering { sketch, form, block: 0, variables: slots };
        let (mut at_starts, mut at_ends) = (Vec::new(), Vec::new());
        for (block, step) in self.blocks.iter().enumerate() {
            lowering.block = block;
            if form != Form::Slots && block > 0 {
                lowering.variables = [(); VARIABLES].map(|()| lowering.sketch.node(block, Op::Phi, WIDTH, &[]));
            }
            at_starts.push(lowering.variables);
            lowering.step(step);
            at_ends.push(lowering.variables);
        }
        for (from, step) in self.blocks.iter().enumerate().filter(|_| form != Form::Slots) {
            for (&phi, &value) in step.successors.iter().flat_map(|&to| at_starts[to].iter().zip(&at_ends[from])) {
                lowering.sketch.feed(phi, from, value);
            }
        }
        lowering.sketch.finish()
    }
}

struct Lowering {
    sketch: Sketch,
    form: Form,
    block: usize,
    /// Each variable's slot, or its value so far.
    variables: [NodeId; VARIABLES],
}

impl Lowering {
    fn step(&mut self, step: &Step) {
        for (variable, term) in &step.assignments {
            let value = self.term(term);
            if self.form == Form::Slots {
                self.sketch.node(self.block, Op::Store, 0, &[self.variables[*variable], value]);
            } else {
                self.variables[*variable] = value;
            }
        }
        if let Some(condition) = &step.condition {
            let condition = self.term(condition);
            self.sketch.node(self.block, Op::Branch, 0, &[condition]);
        }
    }

    fn term(&mut self, term: &Term) -> NodeId {
        match *term {
            Term::Constant(width, value) => self.sketch.constant(width, value),
            Term::Variable(variable) if self.form != Form::Slots => self.variables[variable],
            Term::Variable(variable) => self.sketch.node(self.block, Op::Load, WIDTH, &[self.variables[variable]]),
            Term::Apply(op, width, ref operands) => {
                let operands: Vec<_> = operands.iter().map(|operand| self.term(operand)).collect();
                let block = (self.form != Form::Floating || op == Op::Call).then_some(self.block);
                self.sketch.node(block, op, width, &operands)
            }
        }
    }
}
