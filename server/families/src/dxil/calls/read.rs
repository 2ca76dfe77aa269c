//! Finds the `dx.op` calls and declarations in a text, and in its `CHECK` lines. No other IR is read.

use std::ops::Range;

use tdlens_syntax::{Span, floor_char_boundary};

use super::cursor::{Cursor, is_name_character, line_around, lines_with};
use super::written::Written;
use crate::dxil::opcode::Opcode;
use crate::dxil::types::{Scalar, Type};

pub const NAME_START: &str = "dx.op.";

/// A list of arguments is cut off after this many bytes, so that lists which are never closed take linear time.
const LONGEST_LIST: usize = 1 << 20;

/// A call or a declaration, as far as its text shows it.
pub struct Call<'a> {
    pub is_declaration: bool,
    /// The FileCheck prefix of its line. `None` in real code.
    pub check_prefix: Option<&'a str>,
    /// The function's name, without `@` and quotes. In a pattern it may be only the start of the name.
    pub name: &'a str,
    pub is_name_complete: bool,
    pub name_span: Span,
    pub result: Option<(Written<'a>, Span)>,
    /// The opcode and the arguments after it, as far as their positions are certain.
    pub operands: Vec<Operand<'a>>,
    /// The least number of operands that the call has. `is_count_exact` says whether it has exactly that many.
    pub count: usize,
    pub is_count_exact: bool,
    /// The operands after a hole that may match several operands, so that their positions are uncertain. Empty if the
    /// list is not closed.
    pub floating: Vec<Operand<'a>>,
    /// From the name to the closing parenthesis, or to where the text stops.
    pub span: Span,
}

#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub ty: Option<(Written<'a>, Span)>,
    pub value: Value,
    /// The span of the value, or of the whole operand if the value is unknown.
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Integer(i64),
    /// The result of an instruction, or a parameter.
    Variable,
    /// Another kind of constant, a value that a hole hides, or no value.
    Unknown,
}

impl<'a> Call<'a> {
    pub fn opcode(&self) -> Option<Opcode> {
        match self.operands.first()?.value {
            Value::Integer(number) => Some(Opcode::new(number)),
            _ => None,
        }
    }

    /// The class and the suffixes in the name: `unary` and `f32`.
    pub fn class_and_suffix(&self) -> (&'a str, Option<&'a str>) {
        let rest = &self.name[NAME_START.len()..];
        rest.split_once('.').map_or((rest, None), |(class, suffix)| (class, Some(suffix)))
    }

    /// The arguments whose positions are known, given that the operation takes `count` arguments after the opcode. If a
    /// pattern writes exactly that many, each hole must match one argument, so all positions are known.
    pub fn arguments(&self, count: usize) -> impl Iterator<Item = &Operand<'a>> {
        self.operands.iter().chain(self.floating.iter().filter(move |_| self.count == count + 1)).skip(1)
    }
}

/// The calls whose names start within the range, in order.
pub fn calls(text: &str, within: Range<usize>) -> impl Iterator<Item = Call<'_>> {
    let (base, mut read_to) = (within.start, 0);
    lines_with(&text[within], NAME_START).flat_map(move |(line, _)| {
        let line = line_around(text, base + line.start);
        let comment = comment_start(&text[line.clone()]).map_or(line.end, |start| line.start + start);
        let mut found = calls_in(text, line.start.max(read_to)..comment, None, &mut read_to);
        if let Some((prefix, pattern)) = check_directive(&text[comment..line.end]) {
            let pattern_end = line.end - (pattern.len() - pattern.trim_end().len());
            found.extend(calls_in(&text[..pattern_end], line.end - pattern.len()..pattern_end, Some(prefix), &mut 0));
        }
        found
    })
}

/// The offset of the `;` that starts a line's comment. A leading `//` counts too: some tests write their directives
/// that way, in a part of the file that no tool reads as IR.
pub fn comment_start(line: &str) -> Option<usize> {
    if line.trim_start().starts_with("//") {
        return line.find('/');
    }
    let mut is_in_string = false;
    memchr::memchr2_iter(b';', b'"', line.as_bytes()).find(|&at| {
        is_in_string ^= line.as_bytes()[at] == b'"';
        !is_in_string && line.as_bytes()[at] == b';'
    })
}

/// The prefix and the pattern of a comment that may be a positive directive of FileCheck.
fn check_directive(comment: &str) -> Option<(&str, &str)> {
    let (directive, pattern) = comment.trim_start_matches([';', '/', ' ', '\t']).split_once(':')?;
    let without_count = directive.trim_end_matches(|it: char| it.is_ascii_digit()).strip_suffix("-COUNT-");
    let without_kind = ["-NEXT", "-SAME", "-DAG", "-LABEL"].iter().find_map(|kind| directive.strip_suffix(kind));
    let prefix = without_count.or(without_kind).unwrap_or(directive);
    let is_prefix = prefix.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    // An expected diagnostic may quote a call that is wrong on purpose.
    let is_diagnostic = ["error:", "warning:", "note:"].iter().any(|word| pattern.contains(word));
    (is_prefix && !prefix.ends_with("-NOT") && !is_diagnostic).then_some((prefix, pattern))
}

/// The calls whose names start in `range`. Sets `read_to` to the end of the last call, which may lie on a later line.
fn calls_in<'a>(text: &'a str, mut range: Range<usize>, prefix: Option<&'a str>, read_to: &mut usize) -> Vec<Call<'a>> {
    let mut calls = Vec::new();
    while let Some(found) = text.get(range.clone()).and_then(|rest| rest.find(NAME_START)) {
        let (head, start) = (range.start..range.start + found, range.start + found);
        let mut cursor = Cursor::new(&text[..floor_char_boundary(text, start + LONGEST_LIST)], start, prefix.is_some());
        calls.extend(call(text, head, &mut cursor, prefix));
        range.start = cursor.offset.max(start + NAME_START.len());
        *read_to = range.start;
    }
    calls
}

/// Parses the call whose name is at the cursor. `head` is the text before the name. `None` for a mention of a function
/// that is neither a call nor a declaration.
fn call<'a>(text: &'a str, head: Range<usize>, cursor: &mut Cursor<'a>, prefix: Option<&'a str>) -> Option<Call<'a>> {
    let is_quoted = text[head.clone()].ends_with("@\"");
    let before = &text[head.clone()];
    // A pattern may start after the `@`.
    let without_sign = Some(before).filter(|it| prefix.is_some() && it.trim().is_empty());
    let before = before.strip_suffix(if is_quoted { "@\"" } else { "@" }).or(without_sign)?;
    let keyword = before.split_whitespace().rfind(|word| ["call", "declare", "define"].contains(word));
    if keyword == Some("define") || keyword.is_none() && prefix.is_none() {
        return None;
    }
    let is_in_name = |it: char| if is_quoted { !matches!(it, '"' | '\n' | '\r') } else { is_name_character(it) };
    let mut name = cursor.eat_while(is_in_name);
    let mut is_name_complete = true;
    if let Some(hole) = ["{{", "[["].iter().filter_map(|it| name.find(it)).min().filter(|_| prefix.is_some()) {
        (name, is_name_complete) = (&name[..hole], false);
    }
    let name_span = Span::of(head.end..head.end + name.len());
    while cursor.eat_hole().is_some() {
        is_name_complete = false;
        cursor.eat_while(is_name_character);
    }
    cursor.eat("\"");
    cursor.eat_while(|it| matches!(it, ' ' | '\t'));
    let has_list = cursor.eat("(");
    if !has_list && prefix.is_none() {
        return None;
    }
    let mut call = Call {
        is_declaration: keyword == Some("declare"),
        check_prefix: prefix,
        name,
        is_name_complete: is_name_complete && has_list,
        name_span,
        result: keyword.and_then(|_| result(text, head.start..head.start + before.len(), prefix.is_some())),
        operands: Vec::new(),
        count: 0,
        is_count_exact: false,
        floating: Vec::new(),
        span: name_span,
    };
    if has_list {
        read_operands(text, cursor, &mut call);
    }
    Some(call)
}

/// The result type, which is the type at the end of `head`.
fn result(text: &str, head: Range<usize>, is_pattern: bool) -> Option<(Written<'_>, Span)> {
    // This is enough for the largest of DXIL's structs, if it is written out.
    const MAX_WORDS: usize = 10;
    let end = head.start + text[head.clone()].trim_end().len();
    let spaces = text[head.start..end].rmatch_indices([' ', '\t']).take(MAX_WORDS);
    spaces.map(|(space, _)| head.start + space + 1).find_map(|start| {
        let mut cursor = Cursor::new(&text[..end], start, is_pattern);
        Some((Written::read(&mut cursor)?, Span::of(start..end))).filter(|_| cursor.offset == end)
    })
}

fn read_operands<'a>(text: &'a str, cursor: &mut Cursor<'a>, call: &mut Call<'a>) {
    let (is_pattern, list_start) = (call.check_prefix.is_some(), cursor.offset);
    let mut is_floating = false;
    loop {
        let item = cursor.item();
        if item.span.start < item.span.end {
            let is_cut = item.delimiter.is_none();
            let operand = operand(&text[..item.span.end as usize], item.span, is_pattern, is_cut);
            if is_floating { &mut call.floating } else { &mut call.operands }.push(operand);
            is_floating |= item.may_be_several;
            call.count += 1;
        }
        call.span.end = if item.delimiter.is_some() { cursor.offset as u32 } else { item.span.end };
        match item.delimiter {
            Some(b',') => {}
            Some(b')') => return call.is_count_exact = !is_floating,
            _ => break,
        }
    }
    call.floating.clear();
    // Outside a pattern, an unclosed list is still being typed, and the scan has run on into the lines below. Keep only
    // the opcode.
    if !is_pattern {
        call.operands.truncate(1);
        (call.count, call.span.end) = (call.operands.len(), list_start as u32);
    }
}

/// Parses the operand that `text` ends with. `is_cut` says that the pattern stops there, so its last word may be the
/// start of a longer word.
fn operand(text: &str, span: Span, is_pattern: bool, is_cut: bool) -> Operand<'_> {
    let mut cursor = Cursor::new(text, span.start as usize, is_pattern);
    let is_float = |ty| matches!(ty, Written::Plain(Type::Scalar(Scalar::F16 | Scalar::F32 | Scalar::F64)));
    let ty = Written::read(&mut cursor).filter(|&ty| !is_cut || !cursor.rest().is_empty() || is_float(ty));
    let Some(ty) = ty.map(|ty| (ty, Span::new(span.start, cursor.offset as u32))) else {
        return Operand { ty: None, value: Value::Unknown, span };
    };
    // Attributes such as `noundef` may stand between the type and the value.
    let last_word = cursor.rest().split_whitespace().next_back().filter(|_| !cursor.rest().trim().starts_with('{'));
    let has_hole = is_pattern && (cursor.rest().contains("{{") || cursor.rest().contains("[["));
    let value = match last_word {
        _ if cursor.rest().trim_start().starts_with('%') => Value::Variable,
        _ if has_hole || is_cut => Value::Unknown,
        Some("true") => Value::Integer(1),
        Some("false") => Value::Integer(0),
        Some(word) if word.starts_with('%') => Value::Variable,
        word => word.and_then(|it| it.parse().ok()).map_or(Value::Unknown, Value::Integer),
    };
    let length = last_word.filter(|_| value != Value::Unknown && !has_hole).map(str::len);
    Operand { ty: Some(ty), value, span: length.map_or(span, |length| Span::new(span.end - length as u32, span.end)) }
}
