//! Numbers and texts, sorted into columns so that like stands beside like for the compressor.

use std::collections::BTreeSet;
use std::hash::Hash;

use foldhash::HashMap;
use index_vec::Idx;

use super::codes::Coded;

/// The columns, in the order in which they are stored.
#[derive(Clone, Copy)]
pub enum Column {
    Text,
    Bits,
    Main,
    Step,
    Pass,
    Affix,
    Path,
    Size,
    Number,
    Tally,
    Class,
    Form,
    Role,
    Type,
    Value,
    Detail,
    Title,
    Template,
    Stem,
    Key,
    Name,
    Group,
    Home,
    Input,
    From,
    Block,
    BlockName,
    Successor,
    Label,
    File,
    Method,
    SourceLine,
    SourceOffset,
    Position,
    Line,
    Property,
    PropertyValue,
    Part,
    Attribution,
    Attributes,
    Span,
    Margin,
    Extra,
}

const COLUMNS: usize = Column::Extra as usize + 1;
const COLUMNS_OF_VERSION_1: usize = Column::Part as usize + 1;

/// A column of at least this size repays a Huffman table of its own.
pub const OWN_TABLE: usize = 1000;

/// Ends each text. A text's own line feeds are stored as a byte that UTF-8 never uses.
const END: u8 = b'\n';
const LINE_FEED: u8 = 0xff;

/// How many bytes a link may stand for, once all that it refers to is spelled out.
const MOST_EXPANDED: usize = 64 << 20;

/// What any item of a list counts as, since it may take no bytes at all.
const LEAST_ITEM_BYTES: usize = 16;

/// The codes in [`Column::Number`]. Those from `WHOLE` on are whole numbers.
const NO_NUMBER: u64 = 0;
const RAW: u64 = 1;
const AGAIN: u64 = 2;
const COMPLEMENT: u64 = 3;
const WHOLE: u64 = 4;

pub fn zigzag(change: i64) -> u64 {
    (change << 1 ^ change >> 63) as u64
}

/// `base` moved by a change that [`zigzag`] coded.
pub fn moved(base: u32, code: u64) -> Option<u32> {
    i64::from(base).checked_add((code >> 1) as i64 ^ -((code & 1) as i64))?.try_into().ok()
}

pub fn push_uint(bytes: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

pub fn take_uint(bytes: &mut &[u8]) -> Option<u64> {
    let length = bytes.iter().take(9).position(|byte| byte & 0x80 == 0)? + 1;
    Some(bytes.split_off(..length)?.iter().rfold(0, |value, byte| value << 7 | u64::from(byte & 0x7f)))
}

pub struct Writer {
    columns: [Vec<u8>; COLUMNS],
    texts: [HashMap<String, u64>; COLUMNS],
    latest: [u32; COLUMNS],
    latest_number: f64,
}

impl Writer {
    pub fn new() -> Self {
        Writer {
            columns: [const { Vec::new() }; COLUMNS],
            texts: std::array::from_fn(|_| HashMap::default()),
            latest: [0; COLUMNS],
            latest_number: 0.0,
        }
    }

    /// Which columns have anything, their lengths, then each column, in chunks that differ in their statistics.
    pub fn finish(mut self) -> Vec<Vec<u8>> {
        // A reader takes a column of uints that has run out to go on with zeros.
        for column in &mut self.columns[Column::Main as usize..] {
            column.truncate(column.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        }
        let mut lengths = Vec::new();
        push_uint(&mut lengths, self.columns.iter().rfold(0, |bits, column| bits << 1 | u64::from(!column.is_empty())));
        let used: Vec<_> = self.columns.iter().filter(|column| !column.is_empty()).collect();
        // The last is as long as what is left.
        used.iter().rev().skip(1).rev().for_each(|column| push_uint(&mut lengths, column.len() as u64));
        let [text, columns @ ..] = self.columns;
        let (mut chunks, mut chunk) = (vec![[lengths, text].concat()], Vec::new());
        for column in columns {
            if chunk.len().min(column.len()) >= OWN_TABLE {
                chunks.push(std::mem::take(&mut chunk));
            }
            chunk.extend(column);
        }
        chunks.push(chunk);
        chunks
    }

    pub fn uint(&mut self, column: Column, value: impl Into<u64>) {
        push_uint(&mut self.columns[column as usize], value.into());
    }

    pub fn count(&mut self, column: Column, count: usize) {
        self.uint(column, count as u64);
    }

    pub fn list<T>(&mut self, column: Column, items: &[T], mut item: impl FnMut(&mut Self, &T)) {
        self.count(column, items.len());
        items.iter().for_each(|each| item(self, each));
    }

    pub fn optional(&mut self, column: Column, value: Option<usize>) {
        self.uint(column, value.map_or(0, |value| value as u64 + 1));
    }

    pub fn bits(&mut self, column: Column, bits: &[bool]) {
        self.uint(column, bits.iter().rfold(0u64, |all, &bit| all << 1 | u64::from(bit)));
    }

    pub fn code(&mut self, column: Column, value: impl Coded) {
        self.uint(column, value.code());
    }

    pub fn change(&mut self, column: Column, from: u32, to: u32) {
        self.uint(column, zigzag(i64::from(to) - i64::from(from)));
    }

    /// A value that is likely to be near the column's previous one.
    pub fn near(&mut self, column: Column, value: Option<u32>) {
        let latest = &mut self.latest[column as usize];
        let change = value.map(|value| i64::from(value) - i64::from(std::mem::replace(latest, value)));
        self.uint(column, change.map_or(0, |change| zigzag(change) + 1));
    }

    pub fn number(&mut self, number: Option<f64>) {
        let Some(number) = number else { return self.uint(Column::Number, NO_NUMBER) };
        let latest = std::mem::replace(&mut self.latest_number, number);
        let is = |other: f64| other.to_bits() == number.to_bits() && !other.is_nan();
        let code = match number as u32 {
            whole @ 0..2 if is(whole.into()) => WHOLE + u64::from(whole),
            _ if is(latest) => AGAIN,
            whole if is(whole.into()) => WHOLE + u64::from(whole),
            _ if is(1.0 - latest) => COMPLEMENT,
            _ => RAW,
        };
        if code == RAW {
            self.columns[Column::Bits as usize].extend(number.to_be_bytes());
        }
        self.uint(Column::Number, code);
    }

    pub fn text(&mut self, column: Column, text: &str) {
        let known = &mut self.texts[column as usize];
        let code = if text.is_empty() { 0 } else { known.get(text).copied().unwrap_or(1) };
        if code == 1 {
            known.insert(text.to_owned(), known.len() as u64 + 2);
            let bytes = text.bytes().map(|byte| if byte == END { LINE_FEED } else { byte });
            self.columns[Column::Text as usize].extend(bytes.chain([END]));
        }
        self.uint(column, code);
    }

    pub fn maybe(&mut self, text: Option<&str>) {
        self.bits(Column::Main, &[text.is_some()]);
        self.text(Column::Main, text.unwrap_or_default());
    }

    /// A name such as `add12`, as a stem and a serial number.
    pub fn name(&mut self, serials: Column, name: &str) {
        let digits = &name[name.len() - name.bytes().rev().take(9).take_while(u8::is_ascii_digit).count()..];
        let length = digits.trim_start_matches('0').len().max(1).min(digits.len());
        let (stem, serial) = name.split_at(name.len() - length);
        self.text(Column::Stem, stem);
        self.near(serials, serial.parse().ok());
    }

    /// Refers to something that may have been written before. If it was not, the caller now writes it.
    pub fn is_new<T: Eq + Hash + Clone>(&mut self, column: Column, known: &mut HashMap<T, usize>, item: &T) -> bool {
        let index = known.get(item).copied();
        self.optional(column, index);
        if index.is_none() {
            known.insert(item.clone(), known.len());
        }
        index.is_none()
    }
}

/// The inflated bytes, split into columns.
pub struct Columns<'a> {
    columns: [&'a [u8]; COLUMNS],
    /// [`Column::Text`] with its line feeds put back.
    spelled: String,
}

impl<'a> Columns<'a> {
    pub fn new(mut bytes: &'a [u8]) -> Option<Self> {
        let used = take_uint(&mut bytes).filter(|used| used >> COLUMNS == 0)?;
        let (mut lengths, last) = ([0; COLUMNS], used.checked_ilog2().unwrap_or(0) as usize);
        for (_, length) in lengths[..last].iter_mut().enumerate().filter(|(column, _)| used >> column & 1 == 1) {
            *length = take_uint(&mut bytes)?;
        }
        lengths[last] = lengths.iter().try_fold(bytes.len() as u64, |left, &length| left.checked_sub(length))?;
        Self::split(bytes, &lengths)
    }

    pub fn of_version_1(mut bytes: &'a [u8]) -> Option<Self> {
        let lengths: Vec<u64> = (0..COLUMNS_OF_VERSION_1).map(|_| take_uint(&mut bytes)).collect::<Option<_>>()?;
        Self::split(bytes, &lengths)
    }

    fn split(mut bytes: &'a [u8], lengths: &[u64]) -> Option<Self> {
        let mut columns = [&[][..]; COLUMNS];
        for (column, &length) in columns.iter_mut().zip(lengths) {
            *column = bytes.split_off(..length.try_into().ok()?)?;
        }
        let spelled = columns[Column::Text as usize].iter().map(|&byte| if byte == LINE_FEED { END } else { byte });
        Some(Columns { spelled: String::from_utf8(spelled.collect()).ok()?, columns })
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader {
            columns: self.columns,
            spelled: &self.spelled,
            texts: [const { Vec::new() }; COLUMNS],
            latest: [0; COLUMNS],
            latest_number: 0.0,
            allowance: MOST_EXPANDED,
            unknown: BTreeSet::new(),
        }
    }
}

/// Undoes each method of [`Writer`]. `None` always means that the link is damaged.
pub struct Reader<'a> {
    columns: [&'a [u8]; COLUMNS],
    spelled: &'a str,
    texts: [Vec<&'a str>; COLUMNS],
    latest: [u32; COLUMNS],
    latest_number: f64,
    allowance: usize,
    /// What had a code from a newer irscope.
    pub unknown: BTreeSet<&'static str>,
}

impl<'a> Reader<'a> {
    /// Accounts for bytes that the link stands for but does not hold.
    pub fn spend(&mut self, bytes: usize) -> Option<()> {
        self.allowance = self.allowance.checked_sub(bytes)?;
        Some(())
    }

    pub fn uint<T: TryFrom<u64>>(&mut self, column: Column) -> Option<T> {
        let bytes = &mut self.columns[column as usize];
        if bytes.is_empty() { 0 } else { take_uint(bytes)? }.try_into().ok()
    }

    /// A count, then that many items. Nothing is allocated for an item until it has been read.
    pub fn list<T>(&mut self, column: Column, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        for _ in 0..self.uint::<u32>(column)? {
            self.spend(size_of::<T>().max(LEAST_ITEM_BYTES))?;
            items.push(item(self)?);
        }
        Some(items)
    }

    pub fn optional(&mut self, column: Column) -> Option<Option<usize>> {
        Some(self.uint::<usize>(column)?.checked_sub(1))
    }

    pub fn bits<const N: usize>(&mut self, column: Column) -> Option<[bool; N]> {
        let all = self.uint::<u64>(column).filter(|all| all >> N == 0)?;
        Some(std::array::from_fn(|bit| all >> bit & 1 == 1))
    }

    /// The inner `None` is a code from a newer irscope, which is noted.
    pub fn code<T: Coded>(&mut self, column: Column) -> Option<Option<T>> {
        let value = T::from_code(self.uint(column)?);
        self.unknown.extend(value.is_none().then_some(T::UNKNOWN));
        Some(value)
    }

    /// An index below `count`.
    pub fn id<I: Idx>(&mut self, column: Column, count: usize) -> Option<I> {
        self.uint(column).filter(|&index| index < count).map(I::from_usize)
    }

    pub fn optional_id<I: Idx>(&mut self, column: Column, count: usize) -> Option<Option<I>> {
        let index = self.optional(column)?;
        index.is_none_or(|index| index < count).then(|| index.map(I::from_usize))
    }

    pub fn change(&mut self, column: Column, from: u32) -> Option<u32> {
        moved(from, self.uint(column)?)
    }

    pub fn near(&mut self, column: Column) -> Option<Option<u32>> {
        let Some(code) = self.uint::<u64>(column)?.checked_sub(1) else { return Some(None) };
        let latest = &mut self.latest[column as usize];
        *latest = moved(*latest, code)?;
        Some(Some(*latest))
    }

    /// As [`Self::near`], for an index below `count`.
    pub fn near_below(&mut self, column: Column, count: usize) -> Option<Option<usize>> {
        let index = self.near(column)?.map(|index| index as usize);
        index.is_none_or(|index| index < count).then_some(index)
    }

    pub fn number(&mut self) -> Option<Option<f64>> {
        self.latest_number = match self.uint(Column::Number)? {
            NO_NUMBER => return Some(None),
            RAW => f64::from_be_bytes(self.columns[Column::Bits as usize].split_off(..8)?.try_into().ok()?),
            AGAIN => self.latest_number,
            COMPLEMENT => 1.0 - self.latest_number,
            code => u32::try_from(code - WHOLE).ok()?.into(),
        };
        Some(Some(self.latest_number))
    }

    /// A number that is there, finite and not negative.
    pub fn amount(&mut self) -> Option<f64> {
        self.number()?.filter(|amount| (0.0..=f64::MAX).contains(amount))
    }

    pub fn text(&mut self, column: Column) -> Option<&'a str> {
        let text = match self.uint::<usize>(column)? {
            0 => "",
            1 => {
                let bytes = &mut self.columns[Column::Text as usize];
                let length = memchr::memchr(END, bytes)?;
                let text = &self.spelled[..length];
                (*bytes, self.spelled) = (&bytes[length + 1..], &self.spelled[length + 1..]);
                self.texts[column as usize].push(text);
                text
            }
            code => self.texts[column as usize].get(code - 2)?,
        };
        self.spend(text.len())?;
        Some(text)
    }

    pub fn maybe(&mut self) -> Option<Option<String>> {
        let ([is_there], text) = (self.bits(Column::Main)?, self.string(Column::Main)?);
        Some(is_there.then_some(text))
    }

    pub fn string(&mut self, column: Column) -> Option<String> {
        self.text(column).map(str::to_owned)
    }

    pub fn name(&mut self, serials: Column) -> Option<String> {
        let stem = self.string(Column::Stem)?;
        Some(stem + self.near(serials)?.map_or(String::new(), |serial| serial.to_string()).as_str())
    }
}
