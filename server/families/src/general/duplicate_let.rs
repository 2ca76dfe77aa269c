use tdlens_syntax::ast::{Binding, StatementKind};
use tdlens_syntax::visit::{Node, walk};
use tdlens_syntax::{Diagnostic, FileId, Location, Span, TokenKind, Unit, rule, tokens};

use super::Context;
use super::lets::body_lets;

rule! {
    /// One body sets a field twice, so the first value is lost.
    ///
    /// Often one of the two was meant for another field. Two `let`s that say the same are left alone, and so are two with
    /// an `#ifdef` between them.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// class Operation { string summary; string description; }
    /// def Return : Operation {
    ///   let summary = "Return operation";
    ///   let summary = "Ends a function and gives its results to the caller.";
    /// }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// class Operation { string summary; string description; }
    /// def Return : Operation {
    ///   let summary = "Return operation";
    ///   let description = "Ends a function and gives its results to the caller.";
    /// }
    /// ```
    pub static RULE = "td-duplicate-let", Warning, own_files_only: true;
}

pub fn check(cx: &mut Context<'_>) {
    let (unit, mut lets) = (cx.records.unit(), Vec::<&Binding>::new());
    for (file, contents) in cx.cancellable(unit.files()) {
        walk(&contents.statements, &mut |node| {
            let Node::Statement(statement) = node else { return false };
            let (name, body) = match &statement.kind {
                StatementKind::Class(class) => (Some(class.name.span), &class.body),
                StatementKind::Def(def) => (def.name.as_ref().map(|name| name.span), &def.body),
                _ => return true,
            };
            lets.clear();
            lets.extend(body_lets(body).filter(|binding| binding.bits.is_empty()));
            // The sort is stable, so the `let`s of one field stay in the order of the text.
            lets.sort_by_key(|binding| binding.name.symbol.as_str());
            for pair in lets.windows(2).filter(|pair| is_lost(unit, file, pair[0], pair[1])) {
                let [first, second] = [pair[0], pair[1]].map(|it| Location { file, span: it.name.span });
                let message =
                    format!("`{}` is set twice in this body, so the first value is lost", pair[0].name.symbol);
                let mut finding = Diagnostic::new(&RULE, second, message).with_related(first, "first set here");
                finding.record = name.map(|span| unit.text(Location { file, span }).to_owned());
                cx.findings.push(finding);
            }
            false
        });
    }
}

/// Whether `second` replaces the whole value of `first` with a different one, with no directive between the two.
fn is_lost(unit: &Unit, file: FileId, first: &Binding, second: &Binding) -> bool {
    let text = |span| unit.source(file).slice(span);
    let words =
        |span| tokens(text(span)).filter(|it| !it.kind.is_comment()).map(move |it| &text(span)[it.span.range()]);
    let between = || tokens(text(Span::new(first.value.span.end, second.name.span.start)));
    first.name.symbol == second.name.symbol
        && !second.is_partial()
        && !words(first.value.span).eq(words(second.value.span))
        && between().all(|token| token.kind != TokenKind::Directive)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::general::check;

    #[test]
    fn reports_the_second_let_of_a_class_or_def() {
        check(
            &RULE,
            r#"
            class C : I { let x = 1; let b = 1; let x = 2; }
            //                                      ^ warning: `x` is set twice
            multiclass M { def a : I { let l = [p]; let l = [q]; } }
            //                                          ^ warning: the first value is lost
            "#,
        );
    }

    #[test]
    fn leaves_alone_what_loses_nothing_or_is_deliberate() {
        check(
            &RULE,
            r#"
            def a : I { let x = 1; let x = /* again */ 1; let b = 0; let b{1} = 1; let l = [p]; let append l = [q]; }
            #define FAST
            def b : I {
              let x = 1;
            #ifdef FAST
              let x = 2;
            #endif
            }
            "#,
        );
    }
}
