//! The tokens of one statement.

/// What was expected where the statement has something else.
pub type Expected = &'static str;

/// Moves through a statement, past white space, commas (which are optional), comments and locators.
#[derive(Clone)]
pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
    /// Where the last token ended.
    end: usize,
    /// What stands within the last `@[…]` that was passed.
    pub locator: Option<&'a str>,
}

static IS_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || matches!(byte as u8, b'_' | b'$' | 128..);
        byte += 1;
    }
    table
};

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut cursor = Cursor { text, at: 0, end: 0, locator: None };
        cursor.advance(0);
        cursor
    }

    /// Where the next token starts.
    pub fn mark(&self) -> usize {
        self.at
    }

    /// The text from a mark to the end of the last token.
    pub fn since(&self, mark: usize) -> &'a str {
        &self.text[mark..self.end.max(mark)]
    }

    /// All from the next token on.
    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    #[inline]
    pub fn eat(&mut self, symbol: &str) -> bool {
        let is_next = self.rest().starts_with(symbol.as_bytes());
        if is_next {
            self.advance(symbol.len());
        }
        is_next
    }

    #[inline]
    pub fn expect(&mut self, symbol: &'static str) -> Result<(), Expected> {
        if self.eat(symbol) { Ok(()) } else { Err(symbol) }
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        let ends = || self.rest().get(word.len()).is_none_or(|&byte| !IS_WORD[usize::from(byte)]);
        self.rest().starts_with(word.as_bytes()) && ends() && self.eat(word)
    }

    /// A name, keyword or unsigned number, without the backticks that a name may have.
    pub fn word(&mut self) -> Result<&'a str, Expected> {
        match self.rest().iter().take_while(|&&byte| IS_WORD[usize::from(byte)]).count() {
            0 if self.peek() == Some(b'`') => Ok(self.quoted()?.trim_matches('`')),
            0 => Err("a name"),
            length => Ok(self.take(length)),
        }
    }

    /// A number in any notation, or a string with its quotes.
    pub fn scalar(&mut self) -> Result<&'a str, Expected> {
        let is_part = |&&byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.');
        match self.rest().iter().take_while(is_part).count() {
            0 if matches!(self.peek(), Some(b'"' | b'\'')) => self.quoted(),
            0 => Err("a number"),
            length => Ok(self.take(length)),
        }
    }

    /// A word, a string or one symbol.
    pub fn token(&mut self) -> Result<&'a str, Expected> {
        match self.peek() {
            Some(b'"' | b'\'') => self.quoted(),
            Some(b'@') if self.rest().starts_with(b"@[") => Err("the locator's ]"),
            Some(byte) if byte != b'`' && !IS_WORD[usize::from(byte)] => Ok(self.take(1)),
            _ => self.word(),
        }
    }

    /// Passes all tokens that are left.
    pub fn remainder(&mut self) -> Result<&'a str, Expected> {
        let start = self.mark();
        while self.peek().is_some() {
            self.token()?;
        }
        Ok(self.since(start))
    }

    /// Passes from an opening bracket to the one that closes it.
    pub fn bracketed(&mut self, open: u8, close: u8) -> Result<(), Expected> {
        let mut depth = 0usize;
        loop {
            let rest = self.rest();
            let next = rest.iter().position(|&byte| byte == open || byte == close || matches!(byte, b'"' | b';'));
            self.advance(next.ok_or("a closing bracket")?);
            match self.peek() {
                Some(byte) if byte == open => depth += 1,
                Some(byte) if byte == close => depth -= 1,
                _ => {}
            }
            self.token()?;
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Whether `<` comes next, as in `UInt<8>` and not as in a connection.
    pub fn at_parameters(&self) -> bool {
        matches!(self.rest(), [b'<', next, ..] if !matches!(next, b'=' | b'-'))
    }

    pub fn ty(&mut self) -> Result<&'a str, Expected> {
        let start = self.mark();
        self.eat_word("const");
        if self.peek() == Some(b'{') {
            self.bracketed(b'{', b'}')?;
        } else if self.word().or(Err("a type"))? == "Interval" && matches!(self.peek(), Some(b'[' | b'(')) {
            while !matches!(self.token()?, "]" | ")") {}
        }
        loop {
            match self.peek() {
                Some(b'<') => self.bracketed(b'<', b'>')?,
                Some(b'[') => self.bracketed(b'[', b']')?,
                Some(b'.') => drop(self.scalar()?),
                _ => return Ok(self.since(start)),
            }
        }
    }

    fn quoted(&mut self) -> Result<&'a str, Expected> {
        let rest = self.rest();
        let length = unescaped(&rest[1..], rest[0]).ok_or("a closing quote")?;
        Ok(self.take(length + 2))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let token = &self.text[self.at..self.at + length];
        self.advance(length);
        token
    }

    #[inline]
    fn advance(&mut self, length: usize) {
        self.at += length;
        self.end = self.at;
        while let Some(&byte) = self.text.as_bytes().get(self.at) {
            match byte {
                b' ' | b',' | b'\n' | b'\t' => self.at += 1,
                b';' | b'@' if self.pass_remark() => {}
                _ => break,
            }
        }
    }

    fn pass_remark(&mut self) -> bool {
        match self.rest() {
            [b';', comment @ ..] => self.at += memchr::memchr(b'\n', comment).unwrap_or(comment.len()) + 1,
            [b'@', b'[', inside @ ..] => {
                let Some(length) = unescaped(inside, b']') else { return false };
                self.locator = Some(&self.text[self.at + 2..][..length]);
                self.at += length + 3;
            }
            _ => return false,
        }
        true
    }
}

/// Where the first `end` stands that no backslash escapes.
fn unescaped(text: &[u8], end: u8) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr::memchr2(end, b'\\', text.get(at..)?)?;
        if text[at] == end {
            return Some(at);
        }
        at += 2;
    }
}
