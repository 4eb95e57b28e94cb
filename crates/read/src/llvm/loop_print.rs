//! What a loop pass prints: the loop's preheader, its blocks, and the blocks that it exits to.

use foldhash::HashSet;

use super::cursor::Cursor;
use super::opcode;
use irscope_ir::Flags;

pub const PREHEADER: &str = "; Preheader:";
pub const BODY: &str = "; Loop:";
pub const EXITS: &str = "; Exit blocks";

/// The name that a line gives to a block, with any quotes.
pub fn label(line: &str) -> Option<&str> {
    let mut cursor = Cursor::new(line.trim_ascii_start());
    let name = cursor.name();
    (!name.is_empty() && cursor.eat_text(":") && matches!(cursor.next_byte(), b';' | b'\n')).then_some(name)
}

/// The marks of the instruction that a line starts with.
pub fn instruction_flags(line: &str) -> Option<Flags> {
    let mut cursor = Cursor::new(line);
    if cursor.next_byte() == b'%' {
        cursor.sigil_name();
        cursor.eat(b'=');
        cursor.next_byte();
    }
    opcode::find(cursor.word()).map(|opcode| opcode.flags)
}

/// Whether the print has every block that the loop branches to, and the end of the last.
pub fn is_whole(text: &str) -> bool {
    let printed: HashSet<&str> = text.lines().filter_map(label).collect();
    let inside = text.split(EXITS).next().unwrap_or(text);
    let last =
        text.lines().rev().find_map(|line| label(line).map(|_| Flags::empty()).or_else(|| instruction_flags(line)));
    last.is_some_and(|flags| flags.contains(Flags::CONTROL))
        && crate::wrapping::is_balanced(text)
        && inside.split("label %").skip(1).all(|target| printed.contains(Cursor::new(target).name()))
}
