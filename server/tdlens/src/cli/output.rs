//! Prints results to standard output, and errors, warnings and notes to standard error.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::sync::Mutex;

use annotate_snippets::{Group, Level, Renderer};
use anstream::ColorChoice;

use super::escape;

/// Writes to standard output, without escaping or colour. A closed pipe, as after `| head`, is not a failure.
pub fn write(produce: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), String> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    check_write(produce(&mut out).and_then(|()| out.flush()))
}

pub fn print(text: &str) -> Result<(), String> {
    write(|out| out.write_all(text.as_bytes()))
}

/// Prints to standard output, in colour if the terminal and the environment allow it.
pub fn print_styled(render: impl FnOnce(&Renderer) -> String) -> Result<(), String> {
    let mut out = anstream::stdout();
    check_write(out.write_all(render(&renderer(out.current_choice())).as_bytes()).and_then(|()| out.flush()))
}

/// Prints to standard error. A failure is ignored, because there is nowhere left to report it.
pub fn eprint_styled(render: impl FnOnce(&Renderer) -> String) {
    let mut out = anstream::stderr();
    _ = out.write_all(render(&renderer(out.current_choice())).as_bytes());
}

pub fn error(message: &str) {
    eprint(Level::ERROR, message);
}

/// Prints a warning unless it has been printed before. Many roots share their settings, so a command comes across the
/// same warning many times.
pub fn warn_once(message: &str) {
    static PRINTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if PRINTED.lock().is_ok_and(|mut printed| printed.insert(message.to_owned())) {
        eprint(Level::WARNING, message);
    }
}

pub fn note(message: &str) {
    eprint(Level::NOTE, message);
}

fn eprint(level: Level<'_>, message: &str) {
    eprint_styled(|renderer| renderer.render(&[Group::with_title(level.primary_title(escape::line(message)))]) + "\n");
}

fn renderer(choice: ColorChoice) -> Renderer {
    if choice == ColorChoice::Never { Renderer::plain() } else { Renderer::styled() }
}

fn check_write(result: io::Result<()>) -> Result<(), String> {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("cannot write the output: {error}")),
        _ => Ok(()),
    }
}
