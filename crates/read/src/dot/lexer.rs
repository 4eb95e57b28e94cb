//! The tokens of DOT, and the search for a graph among log lines.

use std::io::BufRead;

use super::evolution;
use crate::Error;
use crate::lines::Lines;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token {
    /// A name, a number or a quoted string.
    Id,
    /// A string in angle brackets.
    Html,
    Strict,
    Digraph,
    Subgraph,
    Graph,
    Node,
    Edge,
    Arrow,
    Sign(u8),
    End,
}

const KEYWORDS: [(&str, Token); 6] = [
    ("strict", Token::Strict),
    ("digraph", Token::Digraph),
    ("subgraph", Token::Subgraph),
    ("graph", Token::Graph),
    ("node", Token::Node),
    ("edge", Token::Edge),
];

/// How a graph begins.
pub enum Start {
    Digraph {
        line: u64,
        name: String,
        is_strict: bool,
    },
    /// Statements with nothing around them.
    Bare {
        line: u64,
    },
}

pub struct Lexer<'a> {
    lines: Lines<'a>,
    /// Where the next token is sought in the current line.
    column: usize,
    has_ended: bool,
    /// Log lines may stand between bare statements.
    is_bare: bool,
    text: String,
}

impl<'a> Lexer<'a> {
    pub fn new(input: &'a mut dyn BufRead) -> Self {
        Lexer { lines: Lines::new(input), column: 0, has_ended: false, is_bare: false, text: String::new() }
    }

    /// The text of the last [`Token::Id`] or [`Token::Html`].
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn line_number(&self) -> u64 {
        self.lines.number()
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub fn skip_line(&mut self) {
        self.column = self.lines.line().len();
    }

    pub fn cut(&self) -> Error {
        Error::Invalid(format!("the file is cut short at line {}", self.line_number()))
    }

    /// Moves to the first statement of the next graph.
    pub fn find_start(&mut self) -> Result<Option<Start>, Error> {
        self.is_bare = false;
        while self.skip_trivia()? {
            let (line, rest) = (self.line_number(), self.rest());
            if evolution::is_first_statement(rest) {
                self.is_bare = true;
                return Ok(Some(Start::Bare { line }));
            }
            if starts_header(rest)
                && let Some(start) = self.header(line)?
            {
                return Ok(Some(start));
            }
            if self.line_number() == line {
                self.skip_line();
            } else {
                self.column = 0;
            }
        }
        Ok(None)
    }

    fn header(&mut self, line: u64) -> Result<Option<Start>, Error> {
        let first = self.next()?;
        let is_strict = first == Token::Strict;
        if is_strict && self.next()? != Token::Digraph {
            return Ok(None);
        }
        let (mut token, mut name) = (self.next()?, String::new());
        if matches!(token, Token::Id | Token::Html) {
            name.clone_from(&self.text);
            token = self.next()?;
        }
        if token == Token::End {
            return Err(self.cut());
        }
        Ok((token == Token::Sign(b'{')).then_some(Start::Digraph { line, name, is_strict }))
    }

    pub fn next(&mut self) -> Result<Token, Error> {
        if !self.skip_trivia()? {
            return Ok(Token::End);
        }
        self.text.clear();
        let rest = &self.lines.line()[self.column..];
        let (token, length) = match rest.as_bytes() {
            [b'"', ..] => return self.quoted(),
            [b'<', ..] => return self.html(),
            [b'-', b'>', ..] => (Token::Arrow, 2),
            [b'0'..=b'9', ..] | [b'-' | b'.', b'0'..=b'9', ..] | [b'-', b'.', b'0'..=b'9', ..] => {
                (Token::Id, number_length(rest))
            }
            bytes => match word_length(rest) {
                0 => (Token::Sign(bytes[0]), 1),
                length => (keyword(&rest[..length]).unwrap_or(Token::Id), length),
            },
        };
        self.text.push_str(&rest[..length]);
        self.column += length;
        Ok(token)
    }

    fn rest(&self) -> &str {
        &self.lines.line()[self.column..]
    }

    fn next_line(&mut self) -> Result<bool, Error> {
        self.has_ended = self.has_ended || !self.lines.advance()?;
        self.column = if self.has_ended { self.lines.line().len() } else { 0 };
        Ok(!self.has_ended)
    }

    /// Passes over white space and comments; false at the end of the input, or of the bare statements.
    fn skip_trivia(&mut self) -> Result<bool, Error> {
        loop {
            let rest = self.rest().as_bytes();
            let trimmed = rest.trim_ascii_start();
            let indent = rest.len() - trimmed.len();
            match trimmed {
                [] | [b'#', ..] | [b'/', b'/', ..] => {
                    if !self.next_line()? {
                        return Ok(false);
                    }
                    if self.is_bare && !evolution::is_statement(self.rest(), self.lines.is_whole()) {
                        if starts_header(self.rest()) {
                            return Ok(false);
                        }
                        self.skip_line();
                    }
                }
                // A no-break space, as in text copied from a web page.
                [0xc2, 0xa0, ..] => self.column += indent + 2,
                [b'/', b'*', ..] => {
                    self.column += indent + 2;
                    self.skip_comment()?;
                }
                _ => {
                    self.column += indent;
                    return Ok(true);
                }
            }
        }
    }

    fn skip_comment(&mut self) -> Result<(), Error> {
        loop {
            if let Some(end) = self.rest().find("*/") {
                self.column += end + 2;
                return Ok(());
            }
            if !self.next_line()? {
                return Ok(());
            }
        }
    }

    /// Reads a quoted string, and those that `+` joins to it.
    fn quoted(&mut self) -> Result<Token, Error> {
        loop {
            self.column += 1;
            self.read_to_quote()?;
            if !(self.skip_trivia()? && self.rest().starts_with('+')) {
                return Ok(Token::Id);
            }
            self.column += 1;
            if !(self.skip_trivia()? && self.rest().starts_with('"')) {
                return Ok(Token::Sign(b'+'));
            }
        }
    }

    /// Only a quote and a line ending can be escaped; every other backslash is part of the text.
    fn read_to_quote(&mut self) -> Result<(), Error> {
        loop {
            let rest = &self.lines.line()[self.column..];
            let (plain, special) = rest.split_at(memchr::memchr2(b'"', b'\\', rest.as_bytes()).unwrap_or(rest.len()));
            self.text.push_str(plain);
            let (text, length) = match special.as_bytes() {
                [b'"', ..] => {
                    self.column += plain.len() + 1;
                    return Ok(());
                }
                [] => ("\n", 0),
                [_] => ("", 0),
                [_, b'"', ..] => ("\"", 2),
                [_, b'\\', ..] => ("\\\\", 2),
                _ => ("\\", 1),
            };
            self.text.push_str(text);
            self.column += plain.len() + length;
            if length == 0 && !self.next_line()? {
                return Err(self.cut());
            }
        }
    }

    fn html(&mut self) -> Result<Token, Error> {
        self.column += 1;
        let mut depth = 1_usize;
        loop {
            let rest = &self.lines.line()[self.column..];
            let end = memchr::memchr2_iter(b'<', b'>', rest.as_bytes()).find(|&at| {
                depth = if rest.as_bytes()[at] == b'<' { depth + 1 } else { depth - 1 };
                depth == 0
            });
            if let Some(end) = end {
                self.text.push_str(&rest[..end]);
                self.column += end + 1;
                return Ok(Token::Html);
            }
            self.text.extend([rest, "\n"]);
            if !self.next_line()? {
                return Err(self.cut());
            }
        }
    }
}

fn starts_header(text: &str) -> bool {
    matches!(keyword(&text[..word_length(text)]), Some(Token::Strict | Token::Digraph))
}

fn keyword(word: &str) -> Option<Token> {
    KEYWORDS.iter().find(|(keyword, _)| keyword.eq_ignore_ascii_case(word)).map(|&(_, token)| token)
}

fn word_length(text: &str) -> usize {
    let is_letter = |sign: char| sign.is_ascii_alphanumeric() || sign == '_' || (!sign.is_ascii() && sign != '\u{a0}');
    text.find(|sign| !is_letter(sign)).unwrap_or(text.len())
}

fn number_length(text: &str) -> usize {
    let past_digits = |start: usize| start + text.bytes().skip(start).take_while(u8::is_ascii_digit).count();
    let whole = past_digits(usize::from(text.starts_with('-')));
    if text[whole..].starts_with('.') { past_digits(whole + 1) } else { whole }
}
