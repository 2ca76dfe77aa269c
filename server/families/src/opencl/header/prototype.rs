//! Reads one C function declaration.

use super::HeaderError;
use super::lexer::{self, Token, text_at};
use crate::opencl::c_type::{self, Access, Attributes, CType, Space};
use crate::opencl::interner::{Id, Interner};

pub struct Prototype {
    pub name: Id,
    pub line: u32,
    pub last_line: u32,
    pub attributes: Attributes,
    pub is_overloadable: bool,
    /// The result, then the parameters. A vector's width is part of its name.
    pub types: Vec<CType>,
    /// The positions of pointers without an address space. They are generic in `types`.
    pub default_pointers: Vec<usize>,
}

/// Parses macro-expanded tokens that end with a `;` or the `{` of a body. `None` for anything but a plain function.
pub fn parse(tokens: &[Token<'_>], words: &mut Interner<str>) -> Option<Prototype> {
    let (end, tokens) = tokens.split_last()?;
    let is_overloadable = tokens.iter().any(is_overloadable);
    let (tokens, attributes) = without_attributes(tokens)?;
    let open = tokens.iter().position(|token| token.text == "(")?;
    let (name, result) = tokens[..open].split_last().filter(|(name, _)| name.is_identifier())?;
    let (mut parameters, _) = lexer::arguments(&tokens[open..]).filter(|(_, after)| after.is_empty())?;
    if matches!(parameters[..], [only] if only.is_empty() || (only.len() == 1 && only[0].text == "void")) {
        parameters.clear();
    }
    let (mut types, mut default_pointers) = (Vec::new(), Vec::new());
    for (position, tokens) in [result].into_iter().chain(parameters).enumerate() {
        let (ty, has_default_space) = parse_type(tokens, position > 0, words)?;
        types.push(ty);
        default_pointers.extend(has_default_space.then_some(position));
    }
    let (name, line) = (words.intern(&name.text), name.line);
    Some(Prototype { name, line, last_line: end.line, attributes, is_overloadable, types, default_pointers })
}

fn is_overloadable(token: &Token<'_>) -> bool {
    token.text.trim_matches('_') == "overloadable"
}

/// Finds a definite syntax error in an overloadable declaration that [`parse`] has rejected.
pub fn syntax_error(tokens: &[Token<'_>]) -> Option<HeaderError> {
    let mut marks = tokens.iter().filter(|token| is_overloadable(token));
    let line = marks.next()?.line;
    let count = |text: &str| tokens.iter().filter(|token| token.text == text).count();
    if count("(") != count(")") {
        return Some(HeaderError::new(line, "the parentheses of this declaration do not match"));
    }
    marks.any(|other| other.line > line).then(|| HeaderError::new(line, "this declaration lacks its `;`"))
}

fn without_attributes<'a>(mut tokens: &[Token<'a>]) -> Option<(Vec<Token<'a>>, Attributes)> {
    let (mut kept, mut attributes) = (Vec::with_capacity(tokens.len()), Attributes::default());
    while let Some((token, rest)) = tokens.split_first() {
        tokens = rest;
        if token.text != "__attribute__" {
            kept.push(token.clone());
            continue;
        }
        let (outer, after) = lexer::arguments(rest)?;
        for attribute in lexer::arguments(outer[0])?.0 {
            match text_at(attribute, 0).trim_matches('_') {
                "pure" => attributes.is_pure = true,
                "const" => attributes.is_const = true,
                "convergent" => attributes.is_convergent = true,
                _ => {}
            }
        }
        tokens = after;
    }
    Some((kept, attributes))
}

/// Parses a result or a parameter. Also returns whether the type is a pointer without an address space.
fn parse_type(tokens: &[Token<'_>], may_be_named: bool, words: &mut Interner<str>) -> Option<(CType, bool)> {
    let end = tokens.iter().position(|token| token.text == "*" || token.text == "[").unwrap_or(tokens.len());
    let (specifiers, declarator) = tokens.split_at(end);
    let mut ty = CType::plain(Id::default());
    let (mut space, mut is_unsigned, mut names) = (None, None, Vec::new());
    for token in specifiers {
        let keyword = token.text.strip_prefix("__").unwrap_or(&token.text);
        match keyword {
            "typedef" => return None,
            _ if !token.is_identifier() => return None,
            "const" => ty.is_const = true,
            "volatile" => ty.is_volatile = true,
            "signed" | "unsigned" => is_unsigned = Some(keyword == "unsigned"),
            "static" | "inline" | "extern" | "struct" | "enum" => {}
            _ => match (Space::from_keyword(keyword), Access::from_keyword(keyword)) {
                (None, None) => names.push(&*token.text),
                (new_space, access) => (space, ty.access) = (new_space.or(space), access.or(ty.access)),
            },
        }
    }
    if matches!(names[..], ["short" | "long", "int", ..]) {
        names.remove(1);
    }
    if is_unsigned.is_some() && !matches!(names[..], ["char" | "short" | "int" | "long", ..]) {
        names.insert(0, "int");
    }
    let name = *names.first().filter(|_| names.len() <= 1 + usize::from(may_be_named))?;
    ty.name = if is_unsigned == Some(true) { words.intern(&format!("u{name}")) } else { words.intern(name) };
    if c_type::is_image(name) {
        ty.access.get_or_insert(Access::ReadOnly);
    }
    let levels = declarator.iter().filter(|token| token.text == "*" || token.text == "[").count();
    // An array parameter is private even where pointers are generic.
    let is_array = text_at(declarator, 0) == "[";
    ty.pointer = (levels > 0).then(|| space.unwrap_or(if is_array { Space::Private } else { Space::Generic }));
    (levels <= 1).then_some((ty.unqualified(), levels == 1 && space.is_none() && !is_array))
}
