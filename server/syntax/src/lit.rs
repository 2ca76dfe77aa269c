//! Reads the directives in the comments of a lit test, which may be TableGen or LLVM IR.

use shlex::Shlex;

/// A substitution is skipped if it would make a line longer than this. Nested substitutions can grow exponentially.
const LONGEST_LINE: usize = 10_000;

fn comments(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).map(|line| line.trim_start_matches(['\u{feff}', ' ', '\t', '/', '*', '#', ';']).trim_end())
}

/// Whether the test is marked as failing on every platform.
pub fn is_expected_to_fail(text: &str) -> bool {
    comments(text).any(|line| line.strip_prefix("XFAIL:").is_some_and(|on| on.trim() == "*"))
}

/// The `RUN:` lines, with continued lines joined and the substitutions of `DEFINE:` made.
pub fn run_lines(text: &str) -> Vec<String> {
    let (mut lines, mut open, mut substitutions) = (Vec::new(), String::new(), Vec::<(String, String)>::new());
    for (keyword, rest) in comments(text).filter_map(|line| line.split_once(':')) {
        if !["RUN", "DEFINE", "REDEFINE"].contains(&keyword) {
            continue;
        }
        open.push_str(rest.trim_end_matches('\\'));
        if rest.ends_with('\\') {
            continue;
        }
        let mut line = std::mem::take(&mut open);
        if keyword == "RUN" {
            for (name, value) in substitutions.iter().rev() {
                if line.len() + line.matches(name).count() * value.len() <= LONGEST_LINE {
                    line = line.replace(name, value);
                }
            }
            lines.push(line);
        } else if let Some((name, value)) = line.trim().split_once('=').filter(|(name, _)| name.starts_with("%{")) {
            match substitutions.iter_mut().find(|(known, _)| known == name.trim()) {
                Some((_, known)) => *known = value.trim().to_owned(),
                None => substitutions.push((name.trim().to_owned(), value.trim().to_owned())),
            }
        }
    }
    lines
}

/// One program of a `RUN:` line, with its arguments.
pub struct Command {
    /// The program and its arguments, without a leading `not`, `--crash`, `env` or variable assignment.
    pub words: Vec<String>,
    /// The command is run under `not`, or is followed by `||`.
    pub may_fail: bool,
    /// The command's output is piped into the next command.
    pub pipes_output: bool,
}

pub fn commands(line: &str) -> Vec<Command> {
    let words = Vec::from_iter(Shlex::new(&with_spaced_operators(&line.replace("%/s", "%s"))));
    let is_separator = |word: &String| ["|", "||", "&&", ";"].contains(&word.as_str());
    let command = |words: &[String]| {
        let separator = words.last().filter(|last| is_separator(last)).map(String::as_str);
        let words = &words[..words.len() - usize::from(separator.is_some())];
        let start =
            words.iter().take_while(|word| ["not", "--crash", "env"].contains(&word.as_str()) || word.contains('='));
        let (start, words) = words.split_at(start.count());
        let may_fail = start.iter().any(|word| word == "not") || separator == Some("||");
        Command { words: words.to_vec(), may_fail, pipes_output: separator == Some("|") }
    };
    words.split_inclusive(is_separator).map(command).collect()
}

/// Inserts spaces around shell operators, and between `%s` and a redirection. A shell needs none there, but `Shlex`
/// splits only at spaces.
fn with_spaced_operators(line: &str) -> String {
    let (mut spaced, mut quote, mut previous) = (String::new(), None, ' ');
    let is_operator = |character| matches!(character, ';' | '|' | '&');
    for character in line.chars() {
        let is_redirection = matches!(previous, '<' | '>') || character == '>' && previous == '&';
        let starts_redirection = matches!(character, '<' | '>') && spaced.ends_with("%s");
        let is_boundary = is_operator(character) != is_operator(previous) && !is_redirection && !spaced.ends_with(">&");
        if quote.is_none() && previous != '\\' && (is_boundary || starts_redirection) {
            spaced.push(' ');
        }
        if matches!(character, '"' | '\'') && previous != '\\' && quote.is_none_or(|open| open == character) {
            quote = quote.xor(Some(character));
        }
        spaced.push(character);
        previous = character;
    }
    spaced
}
