//! Escapes text from the user's files, so that it cannot control a terminal or a CI runner that reads the output.

use std::fmt::Write;

/// GitHub's runner takes this for the start of a command anywhere in a line.
const RUNNER_COMMAND: &str = "##[";

/// The runner's commands without a hyphen. A command starts a line, as in `::error::`. All other commands are
/// recognised by their hyphen, as in `::add-mask::`.
const PLAIN_COMMANDS: [&str; 7] = ["debug", "echo", "endgroup", "error", "group", "notice", "warning"];

/// Whether GitHub's runner would act on the line. C++ such as `::mlir::Value` names no command.
pub fn is_runner_command(line: &str) -> bool {
    line.contains(RUNNER_COMMAND) || starts_with_command(line)
}

fn starts_with_command(line: &str) -> bool {
    let head = line.trim_start().strip_prefix("::").and_then(|rest| rest.split_once("::"));
    let name = head.and_then(|(head, _)| head.split(' ').next());
    name.is_some_and(|name| name.contains('-') || PLAIN_COMMANDS.iter().any(|it| it.eq_ignore_ascii_case(name)))
}

/// Whether this is a control character, or a Unicode character that breaks a line or changes the direction of text.
fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes text so that it stays on one line. Each character becomes exactly one character, so columns do not shift.
pub fn line(text: &str) -> String {
    let visible = |character: char| match character {
        '\t' => '\t',
        // Unicode has a picture for each control character, in the same order, from U+2400 on.
        '\0'..='\x1f' => char::from_u32(0x2400 + character as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ if needs_escape(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    let shown = text.chars().map(visible).collect::<String>().replace(RUNNER_COMMAND, "##\u{2045}");
    if starts_with_command(&shown) { shown.replacen(':', "\u{2236}", 1) } else { shown }
}

/// Escapes each line of the text, and ends each with `\n`.
pub fn lines(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len() + 1);
    for each in text.lines() {
        // `show` prints millions of lines. This test has no early exit, so that the compiler vectorises it.
        let is_plain = each.bytes().fold(true, |so_far, byte| so_far & matches!(byte, b' '..=b'~') & (byte != b'#'));
        if is_plain && !starts_with_command(each) {
            escaped += each
        } else {
            escaped += &line(each)
        }
        escaped.push('\n');
    }
    escaped
}

/// Serializes a value as indented JSON. Characters that could control a terminal or a runner become `\u` escapes, which
/// leaves the value unchanged.
pub fn json(value: &impl serde::Serialize) -> String {
    let plain = serde_json::to_string_pretty(value).expect("all keys are strings");
    let mut escaped = String::with_capacity(plain.len() + 1);
    for character in plain.chars().chain(['\n']) {
        if character != '\n' && needs_escape(character) {
            _ = write!(escaped, "\\u{:04x}", character as u32);
        } else {
            escaped.push(character);
        }
    }
    escaped.replace(RUNNER_COMMAND, "##\\u005b")
}
