//! When a wrapping arithmetic progression first passes a test.

use irscope_ir::{Literal, Op, Predicate};

/// How the bits of an integer are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signedness {
    Signed,
    Unsigned,
}

impl Signedness {
    pub(super) fn of_extension(op: Op) -> Option<Self> {
        match op {
            Op::SignExtend => Some(Signedness::Signed),
            Op::ZeroExtend => Some(Signedness::Unsigned),
            _ => None,
        }
    }

    /// The least number of a width.
    pub(super) fn least(self, width: u16) -> i128 {
        if self == Signedness::Signed { -1 << (width - 1) } else { 0 }
    }
}

/// `start + step × iteration`, wrapping at a width of at most 64 bits.
#[derive(Clone, Copy)]
pub(super) struct Progression {
    pub start: i128,
    pub step: i128,
    pub width: u16,
    /// How it is read if the test is made at a greater width.
    pub extension: Signedness,
}

/// A test of `left` against `right`.
#[derive(Clone, Copy)]
pub(super) struct Test {
    /// Whether it passes if `left` is less, equal and greater.
    pub passes: [bool; 3],
    pub signedness: Signedness,
    width: u16,
}

/// The low `width` bits of a value.
pub(super) fn read_as(value: i128, width: u16, signedness: Signedness) -> i128 {
    match (signedness, width) {
        (Signedness::Signed, 1) => -(value & 1),
        (Signedness::Signed, _) => Literal::wrap(value, width),
        (Signedness::Unsigned, _) => value & ((1 << width) - 1),
    }
}

impl Test {
    /// Passes when the predicate gives `outcome`.
    pub fn new(predicate: Predicate, outcome: bool, width: u16) -> Self {
        use Predicate::{Above, AboveOrEqual, Below, BelowOrEqual, Greater, GreaterOrEqual, Less, LessOrEqual};
        let holds = match predicate {
            Predicate::Equal => [false, true, false],
            Predicate::NotEqual => [true, false, true],
            Less | Below => [true, false, false],
            LessOrEqual | BelowOrEqual => [true, true, false],
            Greater | Above => [false, false, true],
            GreaterOrEqual | AboveOrEqual => [false, true, true],
        };
        let is_signed = matches!(predicate, Less | LessOrEqual | Greater | GreaterOrEqual);
        let signedness = if is_signed { Signedness::Signed } else { Signedness::Unsigned };
        Test { passes: holds.map(|holds| holds == outcome), signedness, width }
    }

    pub fn swapped(mut self) -> Self {
        self.passes.reverse();
        self
    }

    pub fn is_equality(self) -> bool {
        self.passes[0] == self.passes[2]
    }

    fn least(self) -> i128 {
        self.signedness.least(self.width)
    }

    fn most(self) -> i128 {
        self.least() + (1 << self.width) - 1
    }

    /// The first iteration in which the test passes.
    pub fn first_pass(self, left: Progression, right: Progression) -> Option<u128> {
        let value = |side: Progression| read_as(side.start, side.width, side.extension);
        match (left.step, right.step) {
            (_, 0) => self.against_constant(left, value(right)),
            (0, _) => self.swapped().against_constant(right, value(left)),
            _ => self.first_crossing(left, right),
        }
    }

    /// An iteration in which the test passes whatever `right` is: nothing is less than the least value.
    pub fn sure_pass(self, left: Progression) -> Option<u128> {
        match self.passes {
            [true, true, false] => self.against_constant(left, self.least()),
            [false, true, true] => self.against_constant(left, self.most()),
            _ => None,
        }
    }

    fn against_constant(self, left: Progression, right: i128) -> Option<u128> {
        let right = read_as(right, self.width, self.signedness);
        let ranges = [(self.least(), right - 1), (right, right), (right + 1, self.most())];
        let passing = ranges.into_iter().zip(self.passes).filter(|&(_, passes)| passes);
        // The progression's own values are `size` numbers from `least` on, each of which the test may read as another.
        let (size, whole) = (1i128 << left.width, 1i128 << self.width);
        let least = left.extension.least(left.width);
        let ranges = passing.flat_map(|((low, high), _)| [-whole, 0, whole].map(|shift| (low + shift, high + shift)));
        let clipped = ranges.map(|(low, high)| ((low - least).max(0), (high - least).min(size - 1)));
        let start = (left.start - least).rem_euclid(size);
        let first = |(low, high): (i128, i128)| {
            let from = (low - start).rem_euclid(size);
            if (low..=high).contains(&start) {
                return Some(0);
            }
            first_multiple(left.step.rem_euclid(size) as u128, size as u128, from as u128, (from + high - low) as u128)
        };
        clipped.filter(|(low, high)| low <= high).filter_map(first).min()
    }

    /// Where both sides move, answers only if neither has wrapped by then.
    fn first_crossing(self, left: Progression, right: Progression) -> Option<u128> {
        if self.is_equality() || left.width != self.width || right.width != self.width {
            return None;
        }
        if self.passes[0] {
            return self.swapped().first_crossing(right, left);
        }
        let [from_left, from_right] = [left, right].map(|side| read_as(side.start, self.width, self.signedness));
        let gap = u128::try_from(from_right - from_left + i128::from(!self.passes[1])).unwrap_or(0);
        let gain = u128::try_from(left.step - right.step).ok().filter(|&gain| gain > 0);
        let iteration = if gap == 0 { 0 } else { gap.div_ceil(gain?) };
        let fits = |from: i128, step: i128| {
            let last = step.checked_mul(iteration as i128).and_then(|distance| distance.checked_add(from));
            last.is_some_and(|last| (self.least()..=self.most()).contains(&last))
        };
        (fits(from_left, left.step) && fits(from_right, right.step)).then_some(iteration)
    }
}

/// The least `k` with `low <= k × step % modulus <= high`, where `0 < low <= high < modulus`.
///
/// It recurses as Euclid's algorithm does, on the number of times that the product wraps.
fn first_multiple(step: u128, modulus: u128, low: u128, high: u128) -> Option<u128> {
    if step == 0 {
        return None;
    }
    let direct = low.div_ceil(step);
    if direct * step <= high {
        return Some(direct);
    }
    let wraps = first_multiple(modulus % step, step, step - high % step, step - low % step)?;
    Some((low + modulus * wraps).div_ceil(step))
}
