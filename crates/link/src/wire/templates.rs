//! What many nodes have in common, written once for all the graphs of a link.

use std::borrow::Cow;

use foldhash::HashMap;
use irscope_ir::{EdgeKind, Flags, Graph, Input, Node, NodeId, Op, Scalar};

use super::codes::{flag_bits, flags_from};
use super::columns::{Column, Reader, Writer};
use super::titles;

/// An input without its node.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Slot<'a> {
    pub kind: EdgeKind,
    pub role: Cow<'a, str>,
    pub has_from: bool,
}

/// A class of node with one list of inputs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Form<'a> {
    pub class: Cow<'a, str>,
    pub op: Op,
    pub flags: Flags,
    pub has_key: bool,
    /// The key is the type, a space and the value, as a literal's often is.
    pub spells_key: bool,
    pub has_pattern: bool,
    pub slots: Vec<Slot<'a>>,
}

/// A form with a label.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Template<'a> {
    pub form: usize,
    pub scalar: Scalar,
    /// One for each of [`LABEL`].
    pub label: [Cow<'a, str>; 4],
}

const LABEL: [Column; 4] = [Column::Type, Column::Value, Column::Detail, Column::Title];

#[derive(Default)]
pub struct Written<'a> {
    forms: HashMap<Form<'a>, usize>,
    templates: HashMap<Template<'a>, usize>,
}

impl<'a> Written<'a> {
    /// Writes a node's template and key, and returns the number of its form.
    pub fn write(&mut self, out: &mut Writer, graph: &'a Graph, id: NodeId) -> usize {
        // The graph's record has those that are not named here.
        let Node { key, class, ty, value, detail, op, scalar, flags, attributes: _, name: _, group: _, block: _ } =
            graph.nodes()[id];
        let slot =
            |input: &Input| Slot { kind: input.kind, role: graph.text(input.role), has_from: input.from.is_some() };
        let [key, ty, value, detail] = [key, ty, value, detail].map(|sym| graph.text(sym));
        let (title, has_pattern) = titles::pattern(graph, id);
        let spells_key = key == [&*ty, " ", &value].concat();
        let form = Form {
            class: graph.text(class),
            op,
            flags,
            has_key: !key.is_empty() && !spells_key,
            spells_key,
            has_pattern,
            slots: graph.inputs(id).iter().map(slot).collect(),
        };
        let template = Template {
            form: self.forms.get(&form).copied().unwrap_or(self.forms.len()),
            scalar,
            label: [ty, value, detail, title],
        };
        if out.is_new(Column::Template, &mut self.templates, &template) {
            if out.is_new(Column::Form, &mut self.forms, &form) {
                write_form(out, &form);
            }
            write_scalar(out, template.scalar);
            LABEL.into_iter().zip(&template.label).for_each(|(column, text)| out.text(column, text));
        }
        if form.has_key {
            out.name(Column::Key, &key);
        }
        template.form
    }
}

fn write_form(out: &mut Writer, form: &Form) {
    out.text(Column::Class, &form.class);
    out.code(Column::Form, form.op);
    out.uint(Column::Form, flag_bits(form.flags));
    out.bits(Column::Form, &[form.has_key, form.spells_key, form.has_pattern]);
    out.count(Column::Form, form.slots.len());
    for slot in &form.slots {
        out.code(Column::Role, slot.kind);
        out.bits(Column::Role, &[slot.has_from]);
        out.text(Column::Role, &slot.role);
    }
}

fn write_scalar(out: &mut Writer, scalar: Scalar) {
    let code = match scalar {
        Scalar::Other => 0,
        Scalar::Pointer => 1,
        Scalar::Integer(width) => 2 + 2 * u32::from(width),
        Scalar::Float(width) => 3 + 2 * u32::from(width),
    };
    out.uint(Column::Type, code);
}

#[derive(Default)]
pub struct Known<'a> {
    pub forms: Vec<Form<'a>>,
    templates: Vec<Template<'a>>,
}

impl<'a> Known<'a> {
    pub fn read(&mut self, input: &mut Reader<'a>) -> Option<(&Template<'a>, &Form<'a>)> {
        let index = match input.optional(Column::Template)? {
            Some(index) => index,
            None => self.read_new(input)?,
        };
        let template = self.templates.get(index)?;
        let form = self.forms.get(template.form)?;
        let texts = template.label.iter().chain([&form.class]).chain(form.slots.iter().map(|slot| &slot.role));
        input.spend(texts.map(|text| text.len() + size_of::<Input>()).sum())?;
        Some((template, form))
    }

    fn read_new(&mut self, input: &mut Reader<'a>) -> Option<usize> {
        let form = match input.optional(Column::Form)? {
            Some(form) => form,
            None => {
                self.forms.push(read_form(input)?);
                self.forms.len() - 1
            }
        };
        let scalar = read_scalar(input)?;
        let [ty, value, detail, title] = LABEL.map(|column| input.text(column).map(Cow::Borrowed));
        self.templates.push(Template { form, scalar, label: [ty?, value?, detail?, title?] });
        Some(self.templates.len() - 1)
    }
}

fn read_form<'a>(input: &mut Reader<'a>) -> Option<Form<'a>> {
    let (class, op) = (input.text(Column::Class)?.into(), input.code(Column::Form)?);
    let (mut flags, are_known) = flags_from(input.uint(Column::Form)?);
    input.unknown.extend((!are_known).then_some("a mark on some nodes"));
    // What is not understood must not pass for equal to anything.
    flags.set(Flags::OPAQUE, flags.contains(Flags::OPAQUE) || op.is_none());
    let op = op.unwrap_or_default();
    let [has_key, spells_key, has_pattern] = input.bits(Column::Form)?;
    let slots = input.list(Column::Form, |input| {
        let (kind, [has_from]) =
            (input.code(Column::Role)?.unwrap_or(EdgeKind::Association), input.bits(Column::Role)?);
        Some(Slot { kind, has_from, role: input.text(Column::Role)?.into() })
    })?;
    Some(Form { class, op, flags, has_key, spells_key, has_pattern, slots })
}

fn read_scalar(input: &mut Reader) -> Option<Scalar> {
    Some(match input.uint::<u32>(Column::Type)? {
        0 => Scalar::Other,
        1 => Scalar::Pointer,
        code if code % 2 == 0 => Scalar::Integer((code / 2 - 1).try_into().ok()?),
        code => Scalar::Float((code / 2 - 1).try_into().ok()?),
    })
}
