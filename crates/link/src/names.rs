//! What each text of a dump is called in a link.
//!
//! Texts that differ stay different and equal ones stay equal, so no number changes.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::envelope::DICTIONARY;
use super::paths::{GAP, without_directories};
use irscope_analysis::words::{SEPARATORS, file_name};
use irscope_ir::{Attribution, Heading, LikelyPass};
use irscope_ir::{Graph, Unit};
use irscope_store::Step;

/// What a text is, which decides how much of it an anonymous link keeps.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// The compiler's own name for a kind of node. It is kept.
    Class,
    /// Mostly the compiler's words, such as an input's role. Those in the dictionary are kept.
    Jargon,
    /// A type, a value or a label. Machine types and the words of [`TERMS`] are kept.
    Term,
    /// The programmer's. Only numbers are kept.
    Name,
    File,
    /// Only ever shown, so two may become equal.
    Prose,
}

/// Words that say what an operation does, and nothing of whose it is.
const TERMS: &str = "true false null undef poison zeroinitializer default unwind NaN inf void bool boolean char short \
    int long float double ptr eq ne slt sle sgt sge ult ule ugt uge oeq olt ole ogt oge ueq une nsw nuw nneg \
    inbounds volatile UInt SInt Clock Reset Word32 Word64 Float32 Float64 Tagged Int32 Int64 Fixnum";

/// A link to a part cuts texts at this many bytes.
const LONGEST_TEXT: usize = 4096;

/// So many paths with spaces in them are looked for in other texts.
const MOST_PATHS: usize = 64;

/// A one-to-one map between texts.
#[derive(Default)]
struct Distinct {
    given: HashMap<String, String>,
    /// How often each has been asked for.
    taken: HashMap<String, usize>,
}

impl Distinct {
    fn give(&mut self, text: &str, wish: &dyn Fn() -> String) -> String {
        if let Some(given) = self.given.get(text) {
            return given.clone();
        }
        let mut name = wish();
        while let Some(times) = self.taken.get_mut(&name) {
            *times += 1;
            name = format!("{name}~{times}");
        }
        self.taken.insert(name.clone(), 1);
        self.given.insert(text.to_owned(), name.clone());
        name
    }
}

#[derive(Default)]
pub struct Names {
    is_anonymous: bool,
    clips: bool,
    /// Paths that are not one word, and so must be known to be found.
    paths: Vec<String>,
    texts: Distinct,
    files: Distinct,
    stand_ins: HashMap<String, usize>,
    terms: HashSet<&'static str>,
    jargon: HashSet<&'static str>,
    classes: HashSet<String>,
}

fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || !letter.is_ascii() && !"≈×…".contains(letter)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_letter(letter)).filter(|word| !word.is_empty())
}

/// `text` with each word replaced. `replace` also gets the text before and after the word.
fn map_words(text: &str, replace: &mut dyn FnMut(&str, [&str; 2]) -> Option<String>) -> String {
    let (mut out, mut start) = (String::new(), 0);
    for piece in text.split_inclusive(|letter| !is_letter(letter)) {
        let word = piece.trim_end_matches(|letter| !is_letter(letter));
        let around = [&text[..start], &text[start + word.len()..]];
        let new = if word.is_empty() || is_number(word) { None } else { replace(word, around) };
        out.extend([new.as_deref().unwrap_or(word), &piece[word.len()..]]);
        start += piece.len();
    }
    out
}

/// Such as `12`, `0x3f80`, or the `5e` of `1.5e-7`.
fn is_number(word: &str) -> bool {
    let is_hex = word.strip_prefix("0x").is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let is_decimal = word.replacen(['e', 'E'], "", 1).bytes().all(|byte| byte.is_ascii_digit());
    is_hex || word.as_bytes()[0].is_ascii_digit() && is_decimal
}

fn is_machine_type(word: &str) -> bool {
    word.strip_prefix(['i', 'u', 'f']).is_some_and(|width| ["1", "8", "16", "32", "64", "128"].contains(&width))
}

impl Names {
    /// Leaves out directory names, and if it `clips`, the ends of very long texts.
    pub fn plain(clips: bool) -> Self {
        Names { clips, ..Names::default() }
    }

    /// Replaces every word that may be a name. The words of the units' names are never taken for the compiler's.
    pub fn anonymous(clips: bool, units: &[&Unit]) -> Self {
        let (terms, jargon) = (words(TERMS).collect(), words(DICTIONARY).chain(words(TERMS)).collect());
        let mut names = Names { is_anonymous: true, clips, terms, jargon, ..Names::default() };
        for word in units.iter().flat_map(|unit| unit.title.iter().chain([&unit.name])).flat_map(|name| words(name)) {
            names.jargon.remove(word);
            names.stand_in(word);
        }
        names
    }

    /// Notes the files and methods of a graph, which other texts may mention.
    pub fn learn(&mut self, graph: &Graph) {
        let mut seen = HashSet::default();
        for position in graph.positions().iter().filter(|position| seen.insert((position.file, position.method))) {
            self.learn_path(&graph.text(position.file));
            self.of(Kind::Name, &graph.text(position.method));
        }
    }

    pub fn learn_path(&mut self, path: &str) {
        self.of(Kind::File, path);
        let is_missed = || without_directories(path, &self.paths) != [GAP, file_name(path)].concat();
        if path.contains(SEPARATORS) && self.paths.len() < MOST_PATHS && is_missed() {
            self.paths.push(path.to_owned());
        }
    }

    pub fn of<'a>(&mut self, kind: Kind, text: &'a str) -> Cow<'a, str> {
        let text: Cow<str> = match kind {
            _ if text.is_empty() => return text.into(),
            Kind::File if self.is_anonymous => {
                let name = self.files.give(text, &|| file_name(text).to_owned());
                self.disguise(Kind::Name, &name).into()
            }
            Kind::File => self.files.give(text, &|| file_name(text).to_owned()).into(),
            Kind::Class if self.is_anonymous => {
                self.classes.insert(text.to_ascii_lowercase());
                text.into()
            }
            _ if self.is_anonymous => self.disguise(kind, text).into(),
            _ => text.into(),
        };
        let has_path = !self.is_anonymous && text.contains(SEPARATORS);
        if !has_path && (!self.clips || text.len() < LONGEST_TEXT) {
            return text;
        }
        let shorten = || {
            let short = if has_path { without_directories(&text, &self.paths) } else { text.to_string() };
            let end = (LONGEST_TEXT..short.len()).find(|&end| short.is_char_boundary(end)).filter(|_| self.clips);
            end.map_or_else(|| short.clone(), |end| [&short[..end], "…"].concat())
        };
        if kind == Kind::Prose { shorten().into() } else { self.texts.give(&text, &shorten).into() }
    }

    pub fn rename(&mut self, kind: Kind, text: &mut String) {
        *text = self.of(kind, text).into_owned();
    }

    fn stand_in(&mut self, word: &str) -> String {
        let next = self.stand_ins.len() + 1;
        format!("n{}", self.stand_ins.entry(word.to_owned()).or_insert(next))
    }

    fn disguise(&mut self, kind: Kind, text: &str) -> String {
        map_words(text, &mut |word, [before, after]| {
            let is_symbol = before.ends_with(['@', '%', '.', '"', '#']);
            let is_kept = match kind {
                Kind::Jargon => self.jargon.contains(word) && !before.ends_with(['@', '%']),
                // As in `<4 x float>`.
                Kind::Term if word == "x" => {
                    before.strip_suffix(' ').is_some_and(|count| count.ends_with(char::is_numeric))
                        && after.starts_with(' ')
                }
                Kind::Term => (self.terms.contains(word) || is_machine_type(word)) && !is_symbol,
                _ => false,
            };
            (!is_kept).then(|| self.stand_in(word))
        })
    }

    /// A pass that the dictionary lacks keeps a name like `LoopPass` or `loop-pass`, unless the program uses it too.
    pub fn pass(&mut self, pass: &str) -> String {
        let is_one_word = pass.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-')
            && (pass.starts_with(char::is_uppercase) || pass.contains('-'));
        let is_free = |word| self.jargon.contains(word) || !self.stand_ins.contains_key(word);
        let looks_given =
            words(pass).any(|word| word.strip_prefix('n').is_some_and(|rest| rest.parse::<u32>().is_ok()));
        if self.is_anonymous && is_one_word && !looks_given && words(pass).all(is_free) {
            return pass.to_owned();
        }
        self.of(Kind::Jargon, pass).into_owned()
    }

    pub fn heading(&mut self, heading: &Heading) -> Heading {
        let pass = self.pass(&heading.pass);
        let name = match heading.name.split_once(&heading.pass).filter(|_| self.is_anonymous && pass == heading.pass) {
            Some((before, after)) => [&*self.of(Kind::Jargon, before), &pass, &self.of(Kind::Jargon, after)].concat(),
            None => self.of(Kind::Jargon, &heading.name).into_owned(),
        };
        Heading {
            name,
            pass,
            path: heading.path.iter().map(|outer| self.pass(outer)).collect(),
            other_units: Vec::new(),
        }
    }

    pub fn step(&mut self, step: &mut Step) {
        let Attribution { passes, likely, flag, kind } = &*step.attribution;
        let likely = likely.as_ref().map(|LikelyPass { pass, reason }| LikelyPass {
            pass: self.pass(pass),
            reason: self.of(Kind::Jargon, reason).into_owned(),
        });
        let passes = passes.iter().map(|pass| self.pass(pass)).collect();
        let flag = flag.clone().filter(|_| !self.is_anonymous);
        step.attribution = Attribution { passes, likely, flag, kind: *kind }.into();
        step.heading = self.heading(&step.heading).into();
    }

    pub fn unit(&mut self, unit: &Unit) -> Unit {
        let mut unit = unit.clone();
        unit.title.iter_mut().chain([&mut unit.name]).for_each(|name| self.rename(Kind::Name, name));
        unit
    }

    /// A search such as `class:Add total`. It keeps its fields, and what it asks of classes.
    pub fn query(&mut self, query: &str) -> String {
        if !self.is_anonymous {
            return query.to_owned();
        }
        map_words(query, &mut |word, [before, after]| {
            let is_field = after.starts_with(':') && !after.starts_with("::") && self.jargon.contains(word);
            let is_name = self.stand_ins.contains_key(word) && !before.trim_end_matches(['=', '"']).ends_with("class:");
            let in_class = |class: &String| class.contains(&word.to_ascii_lowercase());
            let is_known = self.jargon.contains(word) || is_machine_type(word) || self.classes.iter().any(in_class);
            (!is_field && (is_name || !is_known)).then(|| self.stand_in(word))
        })
    }

    /// The writer's own words, with the names that have been met so far replaced.
    pub fn note(&self, note: &str) -> String {
        map_words(note, &mut |word, _| self.stand_ins.get(word).map(|number| format!("n{number}")))
    }
}
