//! Interned text. Each graph owns its strings, so it can be stored, sent or dropped alone.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::HashMap;
use hashbrown::HashTable;
use serde::{Deserialize, Serialize, Serializer};

/// The most bytes of text in one graph. A small file can name the same long text for each of many nodes.
pub(crate) const MOST_TEXT: usize = 512 << 20;

/// A piece of text in one graph's [`Strings`]. Two interned ones of one graph are equal if their text is.
///
/// Most ids are small numbers, so those are held in the symbol itself: the low bit tells which.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct Sym(pub(super) u32);

/// Most of a packed graph is small symbols. Postcard spells those as it spells a byte, which it does far quicker.
/// Without this, packing a listing of 5,000 nodes takes 18% more instructions.
impl Serialize for Sym {
    #[inline(always)]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0 < 0x80 { serializer.serialize_u8(self.0 as u8) } else { serializer.serialize_u32(self.0) }
    }
}

impl Sym {
    /// The empty text, which stands for "none".
    pub const EMPTY: Sym = Sym(0);
    const NUMBERS: u32 = 1_000_000_000;

    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// The number that this symbol spells, if it is a decimal of at most nine digits.
    pub fn as_number(self) -> Option<u32> {
        (self.0 & 1 == 1).then_some(self.0 >> 1)
    }

    fn from_number(number: u32) -> Self {
        Sym(number << 1 | 1)
    }

    fn from_digits(text: &[u8]) -> Option<Self> {
        let canonical = matches!(text, [b'0'] | [b'1'..=b'9', ..]) && text.len() <= 9;
        (canonical && text.iter().all(u8::is_ascii_digit))
            .then(|| Self::from_number(text.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0'))))
    }

    fn slot(self) -> usize {
        (self.0 >> 1) as usize
    }
}

/// The text behind one graph's symbols.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strings {
    text: String,
    /// Slot `i` is `text[bounds[i]..bounds[i + 1]]`.
    #[serde(with = "crate::rows::deltas")]
    bounds: Vec<u32>,
    /// Text was refused, so no graph can be made.
    #[serde(skip)]
    pub(super) is_overfull: bool,
}

impl Default for Strings {
    fn default() -> Self {
        Strings { text: String::new(), bounds: vec![0, 0], is_overfull: false }
    }
}

impl Strings {
    pub fn get(&self, sym: Sym) -> Cow<'_, str> {
        match sym.as_number() {
            Some(number) => Cow::Owned(itoa::Buffer::new().format(number).to_owned()),
            None => Cow::Borrowed(&self.text[self.span(sym)]),
        }
    }

    /// Tells the symbols that spell `text`.
    pub(super) fn spelling(&self, text: &str) -> impl Fn(Sym) -> bool {
        let number = Sym::from_digits(text.as_bytes());
        move |sym| number.map_or_else(|| sym.as_number().is_none() && self.bytes(sym) == text.as_bytes(), |n| n == sym)
    }

    pub(super) fn slots(&self) -> usize {
        self.bounds.len() - 1
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.bounds[..])
    }

    fn span(&self, sym: Sym) -> std::ops::Range<usize> {
        self.bounds[sym.slot()] as usize..self.bounds[sym.slot() + 1] as usize
    }

    fn bytes(&self, sym: Sym) -> &[u8] {
        &self.text.as_bytes()[self.span(sym)]
    }

    pub(super) fn push(&mut self, text: &str) -> Sym {
        self.is_overfull |= text.len() > MOST_TEXT - self.text.len();
        if self.is_overfull {
            return Sym::EMPTY;
        }
        self.text.push_str(text);
        self.bounds.push(self.text.len() as u32);
        Sym((self.bounds.len() as u32 - 2) << 1)
    }
}

/// [`Strings`] under construction.
#[derive(Default)]
pub(super) struct Interner {
    pub strings: Strings,
    /// Each symbol with its [`Self::fingerprint`], so that growing the table never reads the text again.
    table: HashTable<(u64, Sym)>,
    hasher: foldhash::fast::RandomState,
}

impl Interner {
    /// Up to this many bytes, a text is all in its fingerprint.
    const SHORT: usize = 7;

    /// Most of a graph's text is lines, of which few hold a new word.
    const BYTES_PER_WORD: usize = 200;

    pub fn reserve(&mut self, text_bytes: usize) {
        self.strings.text.reserve(text_bytes);
        self.table.reserve(text_bytes / Self::BYTES_PER_WORD, |&(fingerprint, _)| self.hasher.hash_one(fingerprint));
    }

    /// A short text's bytes and length, or else a hash with the top bit set.
    fn fingerprint(&self, bytes: &[u8]) -> u64 {
        let length = bytes.len();
        let packed = match (bytes.first_chunk(), bytes.last_chunk()) {
            _ if length > Self::SHORT => return self.hasher.hash_one(bytes) | 1 << 63,
            (Some(&low), Some(&high)) => {
                u64::from(u32::from_le_bytes(low)) | u64::from(u32::from_le_bytes(high)) << (8 * (length - 4))
            }
            _ => bytes.iter().fold(0, |packed, &byte| packed << 8 | u64::from(byte)),
        };
        packed | (length as u64) << 56
    }

    pub fn intern(&mut self, text: &str) -> Sym {
        let bytes = text.as_bytes();
        if bytes.is_empty() || self.strings.is_overfull {
            return Sym::EMPTY;
        }
        if let Some(number) = Sym::from_digits(bytes) {
            return number;
        }
        let fingerprint = self.fingerprint(bytes);
        let Interner { strings, table, hasher } = self;
        let same = |&(other, sym): &(u64, Sym)| {
            other == fingerprint && (bytes.len() <= Self::SHORT || strings.bytes(sym) == bytes)
        };
        let entry = table.entry(hasher.hash_one(fingerprint), same, |&(fingerprint, _)| hasher.hash_one(fingerprint));
        entry.or_insert_with(|| (fingerprint, strings.push(text))).get().1
    }

    pub fn number(&mut self, number: i64) -> Sym {
        match u32::try_from(number) {
            Ok(small) if small < Sym::NUMBERS => Sym::from_number(small),
            _ => self.intern(itoa::Buffer::new().format(number)),
        }
    }

    pub fn store(&mut self, text: &str) -> Sym {
        if text.is_empty() { Sym::EMPTY } else { self.strings.push(text) }
    }
}

/// A map from one graph's symbols: an array where they are dense, a hash map for stray large numbers.
#[derive(Clone, Debug)]
pub struct SymMap<T> {
    dense: Vec<Option<T>>,
    sparse: HashMap<Sym, T>,
    entries: usize,
}

impl<T> Default for SymMap<T> {
    fn default() -> Self {
        SymMap { dense: Vec::new(), sparse: HashMap::default(), entries: 0 }
    }
}

impl<T: Copy> SymMap<T> {
    pub fn get(&self, sym: Sym) -> Option<T> {
        match self.dense.get(sym.0 as usize) {
            Some(&Some(value)) => Some(value),
            _ => self.sparse.get(&sym).copied(),
        }
    }

    /// Returns the value that `sym` had before.
    pub fn insert(&mut self, sym: Sym, value: T) -> Option<T> {
        let (index, previous) = (sym.0 as usize, self.get(sym));
        self.entries += 1;
        // The array grows with the entries, never with a number that a file merely claims.
        if index >= self.dense.len() && index < 1024 + self.entries * 16 {
            self.dense.resize(index + 1, None);
        }
        match self.dense.get_mut(index) {
            Some(slot) => *slot = Some(value),
            None => drop(self.sparse.insert(sym, value)),
        }
        previous
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_one_symbol_however_it_arrives() {
        let mut interner = Interner::default();
        for number in [0, 7, 999_999_999, 1_000_000_000, -3] {
            let sym = interner.number(number);
            assert_eq!(interner.intern(&number.to_string()), sym);
            assert_eq!(interner.strings.get(sym), number.to_string());
        }
        assert_ne!(interner.intern("007"), interner.number(7));
    }

    #[test]
    fn symbols_are_equal_just_when_their_texts_are() {
        let (mut interner, mut known, mut random) =
            (Interner::default(), HashMap::default(), fastrand::Rng::with_seed(1));
        for _ in 0..20_000 {
            let text: String = (0..random.usize(..11)).map(|_| ['\0', 'a', 'b'][random.usize(..3)]).collect();
            let sym = interner.intern(&text);
            assert_eq!(interner.strings.get(sym), text);
            assert_eq!(*known.entry(text).or_insert(sym), sym);
        }
    }

    #[test]
    fn a_stray_large_number_costs_no_memory() {
        let mut map = SymMap::default();
        let far = Sym::from_number(999_999_999);
        assert_eq!(map.insert(far, 1), None);
        assert_eq!(map.insert(far, 2), Some(1));
        assert_eq!((map.get(far), map.dense.len()), (Some(2), 0));
    }
}
