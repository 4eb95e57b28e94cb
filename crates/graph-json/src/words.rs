//! Graph JSON's words for the marks of the model.

use irscope_ir::{EdgeKind, Identity, Op, Predicate, Scalar, Shape, Stage};

/// The words that one field may hold.
pub struct Words<T: 'static> {
    field: &'static str,
    list: &'static [(&'static str, T)],
}

impl<T: Copy + PartialEq> Words<T> {
    /// `None` for the empty word, which asks for the field's default.
    pub fn meaning(&self, word: &str) -> Result<Option<T>, String> {
        if word.is_empty() {
            return Ok(None);
        }
        let found = self.list.iter().find(|(known, _)| known.eq_ignore_ascii_case(word));
        found.map(|&(_, meaning)| Some(meaning)).ok_or_else(|| {
            let known: Vec<_> = self.list.iter().map(|&(known, _)| known).collect();
            format!("the {} `{word}` is none of {}", self.field, known.join(", "))
        })
    }

    pub fn word(&self, meaning: T) -> &'static str {
        self.list.iter().find(|(_, known)| *known == meaning).map_or("", |(word, _)| word)
    }
}

pub const SHAPES: Words<Shape> = Words {
    field: "shape",
    list: &[("sea", Shape::Sea), ("listing", Shape::Listing), ("flow", Shape::Flow), ("evolution", Shape::Evolution)],
};

pub const IDENTITIES: Words<Identity> =
    Words { field: "identity", list: &[("kept", Identity::Kept), ("matched", Identity::Matched)] };

pub const STAGES: Words<Stage> =
    Words { field: "stage", list: &[("INIT", Stage::Init), ("EARLY", Stage::Early), ("LATE", Stage::Late)] };

pub const EDGE_KINDS: Words<EdgeKind> = Words {
    field: "kind",
    list: &[
        ("value", EdgeKind::Value),
        ("control", EdgeKind::Control),
        ("effect", EdgeKind::Effect),
        ("state", EdgeKind::State),
        ("association", EdgeKind::Association),
    ],
};

pub const OPS: Words<Op> = Words {
    field: "op",
    list: &[
        ("other", Op::Other),
        ("integer", Op::Integer),
        ("float", Op::Float),
        ("null", Op::Null),
        ("parameter", Op::Parameter),
        ("phi", Op::Phi),
        ("add", Op::Add),
        ("sub", Op::Subtract),
        ("mul", Op::Multiply),
        ("neg", Op::Negate),
        ("shl", Op::ShiftLeft),
        ("and", Op::And),
        ("or", Op::Or),
        ("xor", Op::Xor),
        ("not", Op::Not),
        ("eq", Op::Compare(Predicate::Equal)),
        ("ne", Op::Compare(Predicate::NotEqual)),
        ("lt", Op::Compare(Predicate::Less)),
        ("le", Op::Compare(Predicate::LessOrEqual)),
        ("gt", Op::Compare(Predicate::Greater)),
        ("ge", Op::Compare(Predicate::GreaterOrEqual)),
        ("ult", Op::Compare(Predicate::Below)),
        ("ule", Op::Compare(Predicate::BelowOrEqual)),
        ("ugt", Op::Compare(Predicate::Above)),
        ("uge", Op::Compare(Predicate::AboveOrEqual)),
        ("copy", Op::Copy),
        ("sext", Op::SignExtend),
        ("zext", Op::ZeroExtend),
        ("trunc", Op::Truncate),
        ("slot", Op::Slot),
        ("load", Op::Load),
        ("store", Op::Store),
        ("call", Op::Call),
        ("branch", Op::Branch),
        ("return", Op::Return),
        ("trap", Op::Trap),
    ],
};

/// The scalar that a word such as `i32`, `u8`, `f64` or `ptr` names.
pub fn scalar(word: &str) -> Scalar {
    let width = |digits: &[u8]| std::str::from_utf8(digits).ok()?.parse().ok();
    match word.as_bytes() {
        b"ptr" => Scalar::Pointer,
        [b'i' | b'u', digits @ ..] => width(digits).map_or(Scalar::Other, Scalar::Integer),
        [b'f', digits @ ..] => width(digits).map_or(Scalar::Other, Scalar::Float),
        _ => Scalar::Other,
    }
}

pub fn scalar_word(scalar: Scalar) -> String {
    match scalar {
        Scalar::Other => "other".to_owned(),
        Scalar::Integer(width) => format!("i{width}"),
        Scalar::Float(width) => format!("f{width}"),
        Scalar::Pointer => "ptr".to_owned(),
    }
}
