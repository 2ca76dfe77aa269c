//! Keeps the user's text from acting on a terminal or on a CI runner that reads the output.

use std::fmt::Write;

/// GitHub's runner takes this for the start of a command anywhere in a line.
const RUNNER_COMMAND: &str = "##[";

/// The commands of the runner that start a line, as `::error::` does. The others have a hyphen, as `::add-mask::` has.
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

/// Control characters, and those that reorder or break a line.
fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text that stays on one line. Each character gives exactly one, so columns hold.
pub fn line(text: &str) -> String {
    let visible = |character: char| match character {
        '\t' => '\t',
        // Unicode's pictures of control characters are in the same order.
        '\0'..='\x1f' => char::from_u32(0x2400 + character as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ if needs_escape(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    let shown = text.chars().map(visible).collect::<String>().replace(RUNNER_COMMAND, "##\u{2045}");
    if starts_with_command(&shown) { shown.replacen(':', "\u{2236}", 1) } else { shown }
}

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

/// JSON with the same value, and more escapes than JSON demands.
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
