//! The widths of values, where declared types give them.

use foldhash::HashMap;
use irscope_ir::{GraphBuilder, Scalar, Sym};

use super::cursor::Cursor;

/// Types may nest without limit, and each level is read once for each level around it.
const LONGEST_PATH: usize = 16;

fn bits(width: Option<u32>) -> Scalar {
    width.and_then(|width| width.try_into().ok()).filter(|&width| width > 0).map_or(Scalar::Other, Scalar::Integer)
}

pub fn of_type(ty: &str) -> Scalar {
    let width = ty.strip_prefix("UInt<").or(ty.strip_prefix("SInt<")).and_then(|rest| rest.strip_suffix('>'));
    bits(width.and_then(|width| width.parse().ok()))
}

/// The result of a primitive operation, from its `parameters` as in `7, 0`.
pub fn of_operation(name: &str, operands: impl Iterator<Item = Scalar>, parameters: &str) -> Scalar {
    let mut widths = operands.map(|it| if let Scalar::Integer(width) = it { Some(u32::from(width)) } else { None });
    let [first, second, third, fourth] = [(); 4].map(|()| widths.next());
    let parameter = |index| parameters.split(", ").nth(index)?.parse::<u32>().ok();
    let width = || match name {
        "eq" | "neq" | "lt" | "leq" | "gt" | "geq" | "andr" | "orr" | "xorr" => Some(1),
        "bits" => parameter(0)?.checked_sub(parameter(1)?)?.checked_add(1),
        "mux" if fourth.is_none() => Some(second??.max(third??)),
        "and" | "or" | "xor" => Some(first??.max(second??)),
        "add" | "sub" => Some(first??.max(second??) + 1),
        "mul" | "cat" if third.is_none() => Some(first?? + second??),
        "rem" => Some(first??.min(second??)),
        "not" | "dshr" | "asUInt" | "asSInt" => first?,
        "neg" => Some(first?? + 1),
        "pad" => Some(first??.max(parameter(0)?)),
        "shl" => first??.checked_add(parameter(0)?),
        "shr" | "tail" => first??.checked_sub(parameter(0)?),
        "head" => parameter(0),
        _ => None,
    };
    bits(width())
}

/// The types of the fields of each bundle that has been looked into.
#[derive(Default)]
pub struct Bundles(HashMap<Sym, Aggregate>);

/// A type, read only as far as paths have led into it.
#[derive(Default)]
struct Aggregate {
    text: String,
    /// A vector's element is under the empty name.
    parts: Option<HashMap<String, Aggregate>>,
}

impl Bundles {
    /// The width at a constant path such as `.bits[3]`.
    pub fn at(&mut self, builder: &GraphBuilder, ty: Sym, path: &str) -> Scalar {
        let new = || Aggregate { text: builder.text(ty).into_owned(), parts: None };
        let mut found = Some(self.0.entry(ty).or_insert_with(new));
        for (depth, step) in path.split(['.', '[']).skip(1).enumerate() {
            let name = if step.ends_with(']') { "" } else { step };
            found = found.filter(|_| depth < LONGEST_PATH).and_then(|it| it.part(name));
        }
        found.map_or(Scalar::Other, |it| of_type(&it.text))
    }
}

impl Aggregate {
    fn part(&mut self, name: &str) -> Option<&mut Aggregate> {
        self.parts.get_or_insert_with(|| parts_of(&self.text)).get_mut(name)
    }
}

fn parts_of(ty: &str) -> HashMap<String, Aggregate> {
    let part = |name: &str, ty: &str| (name.to_owned(), Aggregate { text: ty.to_owned(), parts: None });
    if let Some((element, _)) = ty.strip_suffix(']').and_then(|ty| ty.rsplit_once('[')) {
        return HashMap::from_iter([part("", element.trim_ascii_end())]);
    }
    let mut cursor = Cursor::new(ty.strip_prefix('{').unwrap_or_default());
    let field = || {
        let mut name = cursor.word().ok()?;
        if name == "flip" && cursor.peek() != Some(b':') {
            name = cursor.word().ok()?;
        }
        cursor.expect(":").ok()?;
        Some(part(name, cursor.ty().ok()?))
    };
    std::iter::from_fn(field).collect()
}
