//! Defines and expands C macros, whose definitions may differ between configurations.

use std::borrow::Cow;
use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::HeaderError;
use super::configs::ConfigSet;
use super::lexer::{self, Token, text_at};

/// The most tokens that reading one header may look at.
pub const MAX_TOKENS: usize = 10_000_000;
pub const MAX_DEPTH: usize = 64;

struct Definition<'a> {
    configs: ConfigSet,
    parameters: Option<Vec<Cow<'a, str>>>,
    body: Vec<Token<'a>>,
}

#[derive(Default)]
pub struct Macros<'a> {
    /// The definitions of one name hold in disjoint configurations.
    definitions: FxHashMap<Cow<'a, str>, Vec<Definition<'a>>>,
    /// For each name, the configurations in which its `#define`s have no effect.
    blocked: FxHashMap<&'a str, ConfigSet>,
    tokens_seen: Cell<usize>,
}

impl<'a> Macros<'a> {
    pub fn predefine(&mut self, name: &'a str, value: u32, configs: ConfigSet) {
        let body = vec![Token { text: value.to_string().into(), line: 0, follows_space: true }];
        self.definitions.entry(name.into()).or_default().push(Definition { configs, parameters: None, body });
    }

    pub fn block(&mut self, name: &'a str, configs: ConfigSet) {
        self.blocked.insert(name, configs);
    }

    /// `rest` is what follows the name in the `#define`.
    pub fn define(&mut self, name: &Token<'a>, rest: &[Token<'a>], configs: ConfigSet) {
        let configs = configs - self.blocked.get(&*name.text).copied().unwrap_or_default();
        self.undefine(&name.text, configs);
        let (parameters, body) = match lexer::arguments(rest).filter(|_| !rest[0].follows_space) {
            Some((list, body)) => (Some(list.iter().filter_map(|it| Some(it.first()?.text.clone())).collect()), body),
            None => (None, rest),
        };
        let definition = Definition { configs, parameters, body: body.to_vec() };
        self.definitions.entry(name.text.clone()).or_default().push(definition);
    }

    pub fn undefine(&mut self, name: &str, configs: ConfigSet) {
        if let Some(definitions) = self.definitions.get_mut(name) {
            definitions.iter_mut().for_each(|definition| definition.configs = definition.configs - configs);
            definitions.retain(|definition| !definition.configs.is_empty());
        }
    }

    pub fn defining(&self, name: &str) -> ConfigSet {
        ConfigSet::union(self.definitions.get(name).into_iter().flatten().map(|definition| definition.configs))
    }

    /// Expands `tokens` once for each part of `configs` in which the result differs. `defined` becomes 0 or 1.
    pub fn expand(
        &self,
        tokens: &[Token<'a>],
        configs: ConfigSet,
    ) -> Result<Vec<(ConfigSet, Vec<Token<'a>>)>, HeaderError> {
        let (mut variants, mut remaining) = (Vec::new(), configs);
        while !remaining.is_empty() {
            let mut expansion = Expansion { macros: self, configs: remaining, open: Vec::new(), depth: 0 };
            let mut output = Vec::new();
            expansion.run(tokens, &mut output)?;
            remaining = remaining - expansion.configs;
            variants.push((expansion.configs, output));
        }
        Ok(variants)
    }
}

struct Expansion<'m, 'a> {
    macros: &'m Macros<'a>,
    /// Shrinks to the configurations that agree on each macro met so far.
    configs: ConfigSet,
    /// The macros that are being expanded. A macro is not expanded inside itself.
    open: Vec<&'m str>,
    depth: usize,
}

impl<'m, 'a> Expansion<'m, 'a> {
    fn choose(&mut self, name: &str) -> Option<(&'m str, &'m Definition<'a>)> {
        let (name, definitions) = self.macros.definitions.get_key_value(name)?;
        let definition = definitions.iter().find(|definition| !(definition.configs & self.configs).is_empty())?;
        self.configs = self.configs & definition.configs;
        Some((name, definition))
    }

    /// Adds `tokens` to the count for the header, and fails if the count or the nesting is past its limit.
    fn check_limits(&self, tokens: usize, line: u32) -> Result<(), HeaderError> {
        let seen = self.macros.tokens_seen.get() + tokens;
        self.macros.tokens_seen.set(seen);
        if seen > MAX_TOKENS {
            return Err(HeaderError::new(line, format!("macros expand to more than {MAX_TOKENS} tokens")));
        }
        if self.depth > MAX_DEPTH {
            return Err(HeaderError::new(line, format!("macros nest more than {MAX_DEPTH} deep")));
        }
        Ok(())
    }

    fn run(&mut self, mut tokens: &[Token<'a>], output: &mut Vec<Token<'a>>) -> Result<(), HeaderError> {
        self.depth += 1;
        self.check_limits(tokens.len(), tokens.first().map_or(0, |token| token.line))?;
        while let Some((token, rest)) = tokens.split_first() {
            tokens = if token.text == "defined" {
                let (at, length) = if text_at(rest, 0) == "(" { (1, 3) } else { (0, 1) };
                let text = if self.choose(text_at(rest, at)).is_some() { "1" } else { "0" };
                output.push(Token { text: text.into(), ..*token });
                rest.get(length..).unwrap_or_default()
            } else {
                self.replace(token, rest, output)?
            };
        }
        self.depth -= 1;
        Ok(())
    }

    /// Writes the expansion of one token, and returns the tokens that follow the token and its arguments.
    fn replace<'t>(
        &mut self,
        token: &Token<'a>,
        rest: &'t [Token<'a>],
        output: &mut Vec<Token<'a>>,
    ) -> Result<&'t [Token<'a>], HeaderError> {
        let may_expand = token.is_identifier() && !self.open.contains(&&*token.text);
        let chosen = if may_expand { self.choose(&token.text) } else { None };
        let Some((name, definition)) = chosen.filter(|(_, it)| it.parameters.is_none() || text_at(rest, 0) == "(")
        else {
            output.push(token.clone());
            return Ok(rest);
        };
        let (arguments, rest) = match definition.parameters {
            None => (Vec::new(), rest),
            Some(_) => lexer::arguments(rest)
                .ok_or_else(|| HeaderError::new(token.line, format!("the arguments of `{name}` have no end")))?,
        };
        let body = self.substitute(definition, &arguments, token.line)?;
        self.open.push(name);
        self.run(&body, output)?;
        self.open.pop();
        Ok(rest)
    }

    fn substitute(
        &mut self,
        definition: &Definition<'a>,
        arguments: &[&[Token<'a>]],
        line: u32,
    ) -> Result<Vec<Token<'a>>, HeaderError> {
        let body = &definition.body;
        let mut output: Vec<Token<'a>> = Vec::with_capacity(body.len());
        // Where the left operand of a `##` starts. It may be empty.
        let mut operand = 0;
        for (index, token) in body.iter().enumerate().filter(|(_, token)| token.text != "##") {
            let (start, is_pasted) = (output.len(), index > 0 && body[index - 1].text == "##");
            match argument(definition, arguments, token) {
                Some(tokens) if is_pasted || text_at(body, index + 1) == "##" => {
                    self.check_limits(tokens.len(), line)?;
                    output.extend_from_slice(&tokens);
                }
                Some(tokens) => self.run(&tokens, &mut output)?,
                None => output.push(Token { line, ..token.clone() }),
            }
            if !is_pasted {
                operand = start;
            } else if operand < start && start < output.len() {
                let right = output.remove(start);
                output[start - 1].text.to_mut().push_str(&right.text);
                self.check_limits(output[start - 1].text.len(), line)?;
            }
        }
        Ok(output)
    }
}

/// What a token of a macro's body stands for, if it is a parameter.
fn argument<'a>(definition: &Definition<'a>, arguments: &[&[Token<'a>]], token: &Token<'a>) -> Option<Vec<Token<'a>>> {
    let parameters = definition.parameters.as_ref()?;
    if token.text == "__VA_ARGS__" {
        let comma = Token { text: ",".into(), ..*token };
        return Some(arguments.get(parameters.len().checked_sub(1)?..).unwrap_or_default().join(&comma));
    }
    let index = parameters.iter().position(|name| token.is_identifier() && *name == token.text)?;
    Some(arguments.get(index).copied().unwrap_or_default().to_vec())
}
