//! What a graph's title and scope say of its place in the compilation.

use irscope_ir::Stage;

use super::entry::{LONGEST_TEXT, Value, clip, push_clipped, without_package};

/// The scopes that every phase stands in.
const OUTER_SCOPES: [&str; 5] = ["Compiling", "GraalCompiler", "FrontEnd", "Truffle", "TruffleGraal"];

pub struct Heading {
    pub name: String,
    pub path: Vec<String>,
    /// The phase that the graph comes just before or after, or else whatever the title names.
    subject: String,
    is_before: bool,
    /// Whether the subject is a phase in its own right, and not a step of another.
    is_phase: bool,
}

impl Heading {
    pub fn new(format: &str, arguments: &[Value], scope: &str) -> Self {
        let name = fill(clip(format, LONGEST_TEXT), arguments);
        let (is_before, rest) = match name.split_once(' ') {
            Some(("Before" | "before", rest)) => (true, rest),
            Some(("After" | "after", rest)) => (false, rest),
            _ => (false, &*name),
        };
        let class = rest.strip_prefix("phase ").or_else(|| rest.strip_prefix("subphase "));
        let mut path: Vec<&str> = clip(scope, LONGEST_TEXT).split('.').collect();
        // The first is the thread's name.
        path.drain(..=path.iter().rposition(|scope| OUTER_SCOPES.contains(scope)).unwrap_or(0));
        if class.is_some_and(|class| path.last() == Some(&&*class.replace('$', "_"))) {
            path.pop();
        }
        let subject = class.map_or(rest, phase_name).to_owned();
        let is_phase = rest.starts_with("phase ");
        Heading { path: path.into_iter().map(str::to_owned).collect(), subject, is_before, is_phase, name }
    }

    /// What answers for any change since the previous graph.
    ///
    /// A phase does its work and then has the canonicalizer tidy up, so the growth that first shows at such a step is
    /// the enclosing phase's.
    pub fn pass(&self, previous: Option<&Heading>) -> String {
        let is_bracketed = previous.is_some_and(|previous| previous.is_before && previous.subject == self.subject);
        let enclosing = self.path.iter().rfind(|outer| outer.ends_with("Phase") && !outer.contains("Canonicalizer"));
        match enclosing {
            Some(phase) if self.is_before || !(self.is_phase || is_bracketed) => phase.clone(),
            _ if self.is_before => format!("passes before {}", self.subject),
            _ => self.subject.clone(),
        }
    }

    fn is_within(&self, is_wanted: fn(&str) -> bool) -> bool {
        is_wanted(&self.subject) || self.path.iter().any(|outer| is_wanted(outer))
    }
}

/// Fills in a Java format string, leaving out the packages of classes.
fn fill(format: &str, arguments: &[Value]) -> String {
    let (mut text, mut rest, mut arguments) = (String::new(), format, arguments.iter());
    while let Some((before, after)) = rest.split_once('%')
        && let Some(end) = after.find(|letter: char| letter.is_ascii_alphabetic() || letter == '%')
    {
        text.push_str(before);
        rest = &after[end + 1..];
        match after.as_bytes()[end] {
            b'%' => text.push('%'),
            b'n' => text.push(' '),
            _ => match arguments.next() {
                Some(Value::Object(name)) if is_class_name(name.short_text()) => {
                    push_clipped(&mut text, without_package(name.short_text()));
                }
                Some(argument) => argument.write(&mut text),
                None => {}
            },
        }
    }
    text + rest
}

fn is_class_name(text: &str) -> bool {
    text.starts_with(char::is_lowercase)
        && without_package(text).starts_with(char::is_uppercase)
        && text.chars().all(|letter| letter.is_alphanumeric() || "._$".contains(letter))
}

/// `CanonicalizerPhase` for `CanonicalizerPhase$Instance`, but the inner class where that is a phase itself.
fn phase_name(class: &str) -> &str {
    class.rsplit('$').find(|name| name.ends_with("Phase")).unwrap_or(class)
}

/// Where Graal counts nodes among a unit's graphs: at its three counting phases, or else where those would stand.
pub fn stages(headings: &[Heading]) -> Vec<(Stage, usize)> {
    let counts = |&nth: &usize| !headings[nth].is_before && headings[nth].subject == "NodeCounterPhase";
    let counted: Vec<usize> = (0..headings.len()).filter(counts).collect();
    if counted.len() == Stage::ALL.len() {
        return Stage::ALL.into_iter().zip(counted).collect();
    }
    let just_before = |is_wanted: fn(&str) -> bool| {
        let first = headings.iter().position(|heading| heading.is_within(is_wanted))?;
        Some(if headings[first].is_before { first } else { first.saturating_sub(1) })
    };
    let is_inlining = |phase: &str| phase.ends_with("InliningPhase");
    let late = just_before(|phase| matches!(phase, "LoweringPhase" | "HighTierLoweringPhase"));
    let unlowered = &headings[..late.map_or(headings.len(), |late| late + 1)];
    let inlined = unlowered.iter().rposition(|heading| heading.is_within(is_inlining));
    let init = inlined.and(just_before(is_inlining));
    // The middle graph, which is the default, must not come after LATE.
    let early = inlined.or(late.filter(|&late| late < headings.len() / 2));
    Stage::ALL.into_iter().zip([init, early, late]).filter_map(|(stage, nth)| Some((stage, nth?))).collect()
}
