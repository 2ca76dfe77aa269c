//! The fix that changes the function of a call, and updates the module's declarations to match.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;
use tdlens_syntax::{Edit, FileId, Fix, Location, Safety, Span};

use super::cursor::{is_name_character, line_around};
use super::read::{Call, calls};

/// The `dx.op` functions in one module, outside its `CHECK` lines. They are read when the first fix needs them.
pub struct Functions<'a> {
    text: &'a str,
    module: Range<usize>,
    by_name: OnceCell<FxHashMap<String, Function>>,
}

#[derive(Clone, Copy, Default)]
struct Function {
    calls: usize,
    /// The span of the name in the function's declaration, and the span of all lines of that declaration.
    declaration: Option<(Span, Span)>,
}

impl<'a> Functions<'a> {
    pub fn new(text: &'a str, module: Range<usize>) -> Functions<'a> {
        Functions { text, module, by_name: OnceCell::new() }
    }

    fn get(&self, name: &str) -> Function {
        let read = || {
            let mut functions = FxHashMap::<_, Function>::default();
            for call in calls(self.text, self.module.clone()).filter(|call| call.check_prefix.is_none()) {
                let function = functions.entry(call.name.to_owned()).or_default();
                function.calls += usize::from(!call.is_declaration);
                if call.is_declaration && function.declaration.is_none() {
                    let [first, last] = [call.span.start, call.span.end].map(|it| line_around(self.text, it as usize));
                    function.declaration = Some((call.name_span, Span::of(first.start..last.end)));
                }
            }
            functions
        };
        self.by_name.get_or_init(read).get(name).copied().unwrap_or_default()
    }

    /// `None` if the fix would leave a module that LLVM cannot read.
    pub fn rename(&self, call: &Call<'_>, name: &str, safety: Safety) -> Option<Fix> {
        let mut edits = vec![self.name_edit(call.name_span, name)];
        if call.check_prefix.is_none() {
            let (old, is_declared) = (self.get(call.name), self.get(name).declaration.is_some());
            match old.declaration {
                Some((_, lines)) if call.is_declaration && old.calls == 0 && is_declared => {
                    return self.removal(lines, safety);
                }
                _ if call.is_declaration && (old.calls > 0 || is_declared) => return None,
                _ if call.is_declaration || is_declared => {}
                Some((declared, _)) if old.calls == 1 => edits.push(self.name_edit(declared, name)),
                // The other calls still need the old declaration.
                Some((declared, lines)) => {
                    let (before, after) =
                        (lines.start as usize..declared.start as usize, declared.end as usize..lines.end as usize);
                    let copy = [&self.text[before], &self.name_edit(declared, name).text, &self.text[after]].concat();
                    edits.push(edit(Span::new(lines.start, lines.start), copy.replace("\r\n", "\n") + "\n"));
                }
                None => {}
            }
        }
        Some(Fix { title: format!("Change to `{name}`"), safety, edits })
    }

    fn name_edit(&self, old: Span, name: &str) -> Edit {
        let needs_quotes = !self.text[..old.start as usize].ends_with('"') && !name.chars().all(is_name_character);
        edit(old, if needs_quotes { format!("\"{name}\"") } else { name.to_owned() })
    }

    /// The fix that deletes a declaration. `None` if it would delete a comment too.
    fn removal(&self, lines: Span, safety: Safety) -> Option<Fix> {
        let rest = &self.text[lines.end as usize..];
        let ending = if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) as u32 };
        let edits = vec![edit(Span::new(lines.start, lines.end + ending), String::new())];
        let title = "Remove the unused declaration".to_owned();
        (!self.text[lines.range()].contains(';')).then_some(Fix { title, safety, edits })
    }
}

fn edit(span: Span, text: String) -> Edit {
    Edit { location: Location { file: FileId::ROOT, span }, text }
}
