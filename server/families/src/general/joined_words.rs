use tdlens_syntax::ast::{Expr, ExprKind};
use tdlens_syntax::visit::Node;
use tdlens_syntax::{Diagnostic, Fix, Location, Safety, Span, rule};

use super::Context;

rule! {
    /// Two adjacent string literals of prose have no space between them, so two words become one.
    ///
    /// TableGen joins adjacent literals as they are. The joined word ends up in a message, a help text or the documentation.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Help {
    ///   string Text = "Keeps the frame pointer in every"
    ///                 "function of the module";
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Help {
    ///   string Text = "Keeps the frame pointer in every "
    ///                 "function of the module";
    /// }
    /// ```
    pub static RULE = "td-joined-words", Warning, own_files_only: true;
}

pub fn check(cx: &mut Context<'_>) {
    for (file, contents) in cx.cancellable(cx.records.unit().files()) {
        let text = contents.source.text();
        // Searching the text is far cheaper than visiting every expression.
        for quote in memchr::memchr_iter(b'"', text.as_bytes()) {
            let Some(after) = text[quote + 1..].trim_ascii_start().strip_prefix('"') else { continue };
            let Some((last, first)) = last_word(&text[..quote]).zip(first_word(after)) else { continue };
            let span = Span::of(quote - last.len()..quote);
            let is_one_string = matches!(
                cx.records.unit().nodes_at(Location { file, span }).last(),
                Some(Node::Expr(Expr { kind: ExprKind::String(_), span })) if span.end as usize > text.len() - after.len()
            );
            if is_one_string {
                let end = Location { file, span: Span::new(span.end, span.end) };
                let message = format!("this literal and the next join to `{last}{first}`");
                let fix = Fix::replace("Add a space", Safety::Unsafe, end, " ");
                cx.findings.push(Diagnostic::new(&RULE, Location { file, span }, message).with_fix(fix));
            }
        }
    }
}

fn is_word(text: &str) -> bool {
    let word = text.strip_suffix(['.', ',']).unwrap_or(text);
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// The last word of the literal that `before` ends in, if the literal looks like prose. That takes three plain words,
/// which code and assembly rarely have.
fn last_word(before: &str) -> Option<&str> {
    let literal = before.rsplit(['"', '\n']).next()?;
    let mut words = literal.rsplit(' ');
    let last = words.next().filter(|word| is_word(word))?;
    (words.filter(|word| is_word(word) && !word.ends_with(',')).count() >= 2).then_some(last)
}

fn first_word(after: &str) -> Option<&str> {
    after.split([' ', '"']).next().filter(|word| is_word(word))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::general::check;
    use crate::testing::check_fix;

    #[test]
    fn reports_prose_and_leaves_code_and_split_names_alone() {
        check(
            &RULE,
            r#"
            defvar a = "Uses the fast path." "It is on by default";
            //                        ^^^^^ warning: join to `path.It`
            defvar b = ["a list of two", "literals in all"];
            defvar c = "ends in a line\n" "and goes on" " with a space, or with a non-" "empty part";
            defvar d = "add rd, rs, rt" "imm"; // "not in a comment" "either"
            defvar e = [{ "nor in a block" "of code" }];
            "#,
        );
    }

    #[test]
    fn adds_the_space() {
        let text = "defvar a = \"one of the\"\n  \"two\";";
        check_fix("", &RULE, tdlens_syntax::Safety::Unsafe, text, &text.replace("the", "the "));
    }
}
