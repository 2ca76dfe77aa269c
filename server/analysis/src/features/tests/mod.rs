//! Tests that run many features at every position of valid and broken text.

mod llvm;

use tdlens_syntax::{FileId, Span};

use super::testing::Fixture;
use super::*;
use crate::Analysis;

const SAMPLE: &str = r#"include "missing.td"
// Één 😀
#ifdef OFF
not TableGen ü
#endif
deftype N = bits<2>;
class A<int n, list<string> l = ["é"]<string>> { field N b = { 1, 0 }; code c = [{ ü
}]; int x = !foldl(0, l, s, e, !add(s, !size(e))); let b{0} = n{0}; }
multiclass M<A a> { defvar v = a.x; if !eq(v, 1) then def NAME#_a : A<v>; else { dump "😀"; } }
defset list<A> all = { foreach i = {0-1} in let x = 2, b<1> = 0 in defm m#i : M<A<n = i>>; }
def d { dag g = (all[0] $a, !cond(true: !cast<A>("d").b):$b); assert 1, "é"; }
"#;

/// Runs the features that take a position, and checks that each span in their answers is valid in the text.
fn ask_at(analysis: &Analysis, file: FileId, offset: u32) {
    let source = analysis.unit().source(file);
    let mut spans = selection_ranges(analysis.unit(), file, offset);
    assert!(spans.is_sorted_by(|inner, outer| outer.covers(*inner)));
    spans.extend(definition(analysis, file, offset).map(|it| it.origin));
    spans.extend(highlights(analysis, file, offset).iter().map(|it| it.span));
    spans.extend(hover(analysis, file, offset).map(|it| it.span));
    spans.extend(prepare_rename(analysis, file, offset));
    spans.push(completions(analysis, file, source, offset, &|_| vec!["a.td".into()]).replace);
    for span in spans {
        assert!(source.text().get(span.range()).is_some(), "{span:?} at {offset} in {}", source.text());
    }
    references(analysis, (file, offset), true, &[analysis], &|_| Vec::new(), &crate::project::Search::quiet());
    signature_help(analysis, source, offset);
    hierarchy_item(analysis, file, offset);
    preview_title(analysis, file, offset);
}

fn ask_about_file(analysis: &Analysis, file: FileId) {
    let (unit, source) = (analysis.unit(), analysis.unit().source(file));
    let whole = Span::new(0, source.text().len() as u32);
    let tokens = semantic_tokens(analysis, file, whole);
    assert!(tokens.is_sorted_by(|a, b| a.span.end <= b.span.start));
    assert!(tokens.iter().all(|token| !source.slice(token.span).contains(['\r', '\n'])));
    assert!(inlay_hints(analysis, file, whole).iter().all(|hint| source.text().is_char_boundary(hint.offset as usize)));
    assert!(folds(unit, file).iter().all(|fold| fold.first_line < fold.last_line));
    assert!(outline(unit, file).iter().all(|item| item.span.covers(item.name_span)));
    code_lenses(analysis, file);
    code_actions(analysis, file, whole, &analysis.records.diagnostics());
    preview(analysis, file, None);
}

fn boundaries(text: &str) -> impl Iterator<Item = usize> {
    (0..=text.len()).filter(|&offset| text.is_char_boundary(offset))
}

#[test]
fn every_position_has_an_answer() {
    let Fixture { analysis, file, .. } = Fixture::new(SAMPLE);
    ask_about_file(&analysis, file);
    for offset in boundaries(SAMPLE) {
        ask_at(&analysis, file, offset as u32);
        _ = rename(&analysis, file, offset as u32, "n", &|_| Vec::new(), &crate::project::Search::quiet());
    }
}

#[test]
fn every_half_typed_text_has_an_answer() {
    for cut in boundaries(SAMPLE).skip(1) {
        let next_line = SAMPLE[cut..].find('\n').map_or(SAMPLE.len(), |length| cut + length);
        for rest in ["", &SAMPLE[next_line..]] {
            let Fixture { analysis, file, .. } = Fixture::new(&format!("{}{rest}", &SAMPLE[..cut]));
            ask_about_file(&analysis, file);
            ask_at(&analysis, file, cut as u32);
        }
    }
}

proptest::proptest! {
    #[test]
    fn any_sequence_of_tokens_has_an_answer(picks in proptest::collection::vec(proptest::num::usize::ANY, 1..30)) {
        let words: Vec<_> = tdlens_syntax::tokens(SAMPLE).map(|token| &SAMPLE[token.span.range()]).collect();
        let text: String = picks.iter().flat_map(|pick| [words[pick % words.len()], " "]).collect();
        let Fixture { analysis, file, .. } = Fixture::new(&format!("class A<int n> {{ A x; }} {text}"));
        ask_about_file(&analysis, file);
        boundaries(analysis.unit().source(file).text()).for_each(|offset| ask_at(&analysis, file, offset as u32));
    }
}
