//! Completion. It offers what the syntax allows at the cursor, and narrows values down to the expected type.
//!
//! Start with [`completions`]. `site.rs` decides which kind of word belongs at the cursor, `keywords.rs` and `names.rs`
//! supply the candidates, and `list.rs` ranks them. The text around the cursor is read through `context`.

mod keywords;
mod list;
mod names;
mod site;
#[cfg(test)]
mod tests;

use tdlens_families::ArgumentSite;
use tdlens_syntax::{Edit, Feature, FileId, Operator, Source, Span, Token, TokenKind};

use self::list::List;
use self::site::Site;
use super::context::{Context, Ty};
use super::{Kind, dollar_names, language_help};
use crate::Analysis;

/// `items` are ordered best first, and each replaces the text at `replace`. If `incomplete` is set, the editor must ask
/// again at the next keystroke.
#[derive(Default)]
pub struct Completions {
    pub replace: Span,
    pub items: Vec<Completion>,
    pub incomplete: bool,
    /// Whether more text must follow on this line. Only then may a trigger character open the list, because an open
    /// list captures the Enter key.
    pub may_open_unasked: bool,
}

#[derive(Default)]
pub struct Completion {
    pub label: String,
    pub kind: Kind,
    pub detail: Option<String>,
    /// Markdown.
    pub documentation: Option<String>,
    /// What the typed text is matched against, if not the label.
    pub filter: Option<String>,
    /// The plain text to insert, if not the label.
    pub text: Option<String>,
    /// The text to insert if the editor supports snippets.
    pub snippet: Option<String>,
    /// Lines that the item needs above it. Each comes with the offset of the line end to insert it after, in the
    /// analysed text. The offset is `None` if that place is in another file.
    pub additions: Vec<(Option<u32>, String)>,
}

impl Completion {
    fn new(label: impl Into<String>, kind: Kind) -> Completion {
        Completion { label: label.into(), kind, ..Completion::default() }
    }
}

/// `offset` is in `current`, which may be newer than the analysis. `list_folder("llvm/IR/")` returns the `.td` files
/// and the folders that an include finds under that path. The name of a folder ends in `/`.
pub fn completions(
    analysis: &Analysis,
    file: FileId,
    current: &Source,
    offset: u32,
    list_folder: &dyn Fn(&str) -> Vec<String>,
) -> Completions {
    let context = Context::new(&analysis.records, current.text(), offset);
    let list = |start| List::new(&context, file, current, Span::new(start, offset));
    let Token { kind, span, .. } =
        context.current.unwrap_or(Token { kind: TokenKind::Identifier, span: Span::new(offset, offset), flaw: None });
    // Any other code literal is C++, where `$` starts a backend's placeholder and not an operand's name.
    let is_format = kind == TokenKind::CodeLiteral && context.field_being_set() == Some("assemblyFormat");
    if (kind == TokenKind::StringLiteral || is_format)
        && let Some(start) = dollar_names::start_of_name(current.slice(Span::new(span.start, offset)))
    {
        return operands(list(span.start + start), span.start);
    }
    match kind {
        TokenKind::Operator => operators(list(span.start)),
        TokenKind::StringLiteral if context.previous() == TokenKind::Include => {
            let path = current.slice(Span::new(span.start + 1, offset));
            let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
            paths(list(span.start + 1 + folder.len() as u32), list_folder(folder))
        }
        TokenKind::StringLiteral => {
            let mut list = list(span.start + 1);
            context.class_to_look_in().into_iter().for_each(|class| list.offer_defs(class.instances()));
            list.finish()
        }
        // A complete keyword needs no completion, and it may be the last word of its line.
        _ if kind.is_keyword() && offset == span.end => Completions { incomplete: true, ..list(offset).finish() },
        _ if kind == TokenKind::Identifier || kind.is_keyword() => words(analysis, &context, list(span.start)),
        TokenKind::Integer if context.previous() == TokenKind::Def => words(analysis, &context, list(span.start)),
        _ => list(offset).finish(),
    }
}

fn words(analysis: &Analysis, context: &Context<'_>, mut list: List<'_>) -> Completions {
    match Site::of(context) {
        Site::Statement => list.statement_keywords(),
        Site::Item => {
            list.item_keywords();
            list.offer_types();
        }
        Site::Type => list.offer_types(),
        Site::Keyword(keyword) => list.keywords(&[(keyword, "")]),
        Site::DefName if list.ends_line() && !context.is_in_multiclass() => family_defs(analysis, &mut list),
        Site::Parent => list.offer_parents(),
        Site::FieldToSet => {
            list.offer_fields_to_set(|_| true);
            list.joinings();
        }
        Site::FieldToJoin => {
            list.offer_fields_to_set(|ty| matches!(ty, Ty::List(_) | Ty::String | Ty::Dag | Ty::Unknown))
        }
        Site::Member => list.offer_names(context.receiver().fields()),
        Site::NamePart => list.offer_locals(),
        Site::Value => {
            family_values(analysis, &mut list);
            list.offer_values();
        }
        Site::DefName | Site::Nothing => {}
    }
    list.finish()
}

fn operators(mut list: List<'_>) -> Completions {
    let has_operands = list.is_followed_by(['(', '<']);
    let context = list.context;
    for &operator in Operator::ALL.iter().filter(|&&operator| context.allows(Feature::Operator(operator))) {
        let label = format!("!{}", operator.name());
        list.offer(&label, list::Group::Local, || {
            let operands = if language_help::needs_type(operator) { "<$1>($2)" } else { "($1)" };
            Some(Completion {
                detail: Some(language_help::signature(operator)),
                documentation: Some(language_help::of_operator(operator)),
                snippet: (!has_operands).then(|| format!("{label}{operands}")),
                ..Completion::new(&label, Kind::Operator)
            })
        });
    }
    list.finish()
}

/// Completes a `$name` in the string that starts at the offset `literal`. The analysis may be older than the statement,
/// so the `$name`s among the statement's tokens are offered too.
fn operands(mut list: List<'_>, literal: u32) -> Completions {
    let (context, analysed) = (list.context, list.context.records.unit().source(list.file).text());
    let is_analysed = analysed.get(..literal as usize) == list.source.text().get(..literal as usize);
    let declared = if is_analysed { dollar_names::names_at(context.records, list.file, literal) } else { Vec::new() };
    for name in context.dag_names().chain(declared.iter().map(String::as_str)) {
        list.offer(name, list::Group::Local, || Some(Completion::new(name, Kind::Variable)));
    }
    Completions { may_open_unasked: true, ..list.finish() }
}

fn paths(mut list: List<'_>, names: Vec<String>) -> Completions {
    for name in names {
        let (kind, group) =
            if name.ends_with('/') { (Kind::Folder, list::Group::Global) } else { (Kind::File, list::Group::Local) };
        list.offer(&name, group, || Some(Completion::new(&name, kind)));
    }
    list.finish()
}

/// Offers whole records that a family can write, such as the DXIL operations that the file lacks.
fn family_defs(analysis: &Analysis, list: &mut List<'_>) {
    let (typed, file, line_ending) = (list.typed(), list.file, list.source.line_ending());
    let is_number = typed.starts_with(|first: char| first.is_ascii_digit());
    // Typing a digit switches from names to numbers, so the editor cannot just filter the list that it has.
    list.may_gain_candidates = true;
    for def in analysis.families.def_completions(&analysis.records) {
        let filter = match typed.strip_prefix("0x") {
            Some(digits) if digits.contains(char::is_lowercase) => format!("{:#x}", def.number),
            Some(_) => format!("{:#X}", def.number),
            None if is_number => def.number.to_string(),
            None => def.label.clone(),
        };
        if is_number && !filter.starts_with(typed) {
            continue;
        }
        let group = if def.text.is_some() { list::Group::Local } else { list::Group::Global };
        list.offer(&filter.clone(), group, || {
            let text = def.text.map(|text| text.trim_start_matches("def ").replace('\n', line_ending));
            // Some editors insert only the first line of plain text.
            let escaped = text.as_ref().map(|text| text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}"));
            let addition = |Edit { location, text }| {
                ((location.file == file).then_some(location.span.start), text.replace('\n', line_ending))
            };
            Some(Completion {
                detail: Some(def.detail),
                documentation: def.documentation,
                filter: Some(filter),
                snippet: escaped.map(|text| text.replacen("\"\"", "\"$0\"", 1)),
                text,
                additions: def.prerequisites.into_iter().map(addition).collect(),
                ..Completion::new(def.label, Kind::Def)
            })
        });
    }
}

/// Offers the values that a family knows for the template argument at the cursor.
fn family_values(analysis: &Analysis, list: &mut List<'_>) {
    let context = list.context;
    let (Some(record), Some(field)) = (context.enclosing_def(), context.field_being_set()) else { return };
    let class = |opener: usize| (context.kind(opener) == TokenKind::Less).then(|| context.word(opener - 1));
    let brackets = context.brackets.iter().map(|it| (class(it.opener), it.position())).collect();
    for value in analysis.families.value_completions(&analysis.records, &ArgumentSite { record, field, brackets }) {
        list.offer(&value.label, list::Group::Known, || {
            let plain = Completion::new(&value.label, Kind::Variable);
            Some(Completion { detail: Some(value.detail), text: Some(value.text), ..plain })
        });
    }
}
