//! A mistake spoils at most its own statement.

use tdlens_syntax::ast::{ItemKind, Statement, StatementKind};
use tdlens_syntax::visit::{Node, walk};
use tdlens_syntax::{FileId, Unit, tokens};

use crate::{SAMPLE, intact, load, messages, statements};

const STATEMENTS: &[&str] = &[
    r#"def New : Shape<"new", !add(1, x{0}), [(a b:$c)]>, Coloured { let Draw = [{ a }]; }"#,
    "class New<bits<2> b = {0, 1}, list<int> l = []> : Coloured;",
    "multiclass New<int n> : Sized<n> { defm _a # n : Sized<1>; }",
    "foreach i = 0...3 in { def New; }",
    "let Name = \"a\", Code<0> = 1 in { def New; }",
    "if !eq(a, b) then { def New; } else { def Other; }",
    "defset list<Shape> New = { def Other; }",
    "defvar new = !foreach(x, [1], x.y); /* note */",
    "assert true, \"message\";",
];

const ITEMS: &[&str] = &[
    "let Code{1-0} = {1, !if(a, 0, 1)};",
    "list<Shape> New = [Shape<\"a\">];",
    "Shape New = (a [{ b }], $c);",
    "defvar new = 1;",
];

/// Each statement that holds no other, and each item. A record counts through its items if it has any.
pub fn leaves(unit: &Unit) -> Vec<&str> {
    let mut leaves = Vec::new();
    walk(statements(unit), &mut |node| {
        let is_leaf = match node {
            Node::Statement(statement) => match &statement.kind {
                StatementKind::Class(class) => class.body.is_empty(),
                StatementKind::Def(def) => def.body.is_empty(),
                _ => statement.blocks().next().is_none(),
            },
            Node::Item(item) => !matches!(item.kind, ItemKind::Broken(_)),
            _ => return false,
        };
        leaves.extend(is_leaf.then(|| unit.source(FileId::ROOT).slice(node.span())));
        true
    });
    leaves
}

/// Types each line, key by key, above the line that starts with `anchor`. Returns what went wrong.
fn type_above(anchor: &str, lines: &[&str]) -> Vec<String> {
    let (before, after) = SAMPLE.split_at(SAMPLE.find(&format!("\n{anchor}")).unwrap() + 1);
    let is_closer = anchor.trim_start().starts_with('}');
    let indent = " ".repeat(anchor.len() - anchor.trim_start().len() + if is_closer { 2 } else { 0 });
    let clean = load(SAMPLE);
    let mut faults = Vec::new();
    for typed in lines.iter().flat_map(|line| (1..=line.len()).map(|length| &line[..length])) {
        // An open code block or comment runs to the end of the next one, in llvm-tblgen too.
        if typed.contains("[{") && !typed.contains("}]") && after.contains("}]") {
            continue;
        }
        let unit = load(&format!("{before}{indent}{typed}\n{after}"));
        let kept = leaves(&unit);
        let lost: Vec<_> = leaves(&clean).into_iter().filter(|leaf| !kept.contains(leaf)).collect();
        if !lost.is_empty() || unit.diagnostics().len() > 1 {
            faults.push(format!("`{typed}` above {anchor:?} loses {:?}: {:?}", lost.first(), messages(&unit)));
        }
    }
    faults
}

#[test]
fn a_half_typed_statement_is_one_error_and_costs_nothing_else() {
    let top = ["class Shape", "def outline", "defvar primes", "multiclass", "let Name", "dump"];
    let mut faults: Vec<_> = top.iter().flat_map(|anchor| type_above(anchor, STATEMENTS)).collect();
    let nested = [STATEMENTS[0], STATEMENTS[3], STATEMENTS[4], STATEMENTS[5], STATEMENTS[7]];
    let inside = ["  def _small", "    def _ #", "    defvar n", "  defm Box", "  }\n  if", "}\n#else"];
    faults.extend(inside.iter().flat_map(|anchor| type_above(anchor, &nested)));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_half_typed_item_is_one_error_and_costs_nothing_else() {
    let anchors = ["  string Name", "  field list", "  let Outline", "      let Code{7", "}\n\nclass Coloured"];
    let faults: Vec<_> = anchors.iter().flat_map(|anchor| type_above(anchor, ITEMS)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_deleted_token_spoils_only_its_statement() {
    let clean = load(SAMPLE);
    let mut faults = Vec::new();
    for statement in statements(&clean) {
        let start = statement.span.start as usize;
        for token in tokens(&SAMPLE[statement.span.range()]) {
            let mut text = SAMPLE.to_owned();
            text.replace_range(start + token.span.start as usize..start + token.span.end as usize, "");
            let (unit, own) = (load(&text), &SAMPLE[statement.span.range()]);
            let kept = intact(&unit);
            let lost = intact(&clean).into_iter().any(|other| other != own && !kept.contains(&other));
            if lost || unit.diagnostics().len() > 1 {
                faults.push(format!("{:?} in `{}`: {:?}", token.kind, own.lines().next().unwrap(), messages(&unit)));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_broken_statement_keeps_its_name_and_the_statements_inside() {
    let unit = load("multiclass M<int> {\n  def a;\n  def b;\n}\n");
    let StatementKind::Broken(broken) = &statements(&unit)[0].kind else { panic!() };
    let words = [broken.keyword, broken.name].map(|name| name.unwrap().symbol.as_str());
    let inside = broken.repair().unwrap().blocks().next().unwrap();
    assert_eq!((words, inside.statements.len()), (["multiclass", "M"], 2));
}

#[test]
fn every_start_of_a_statement_is_repaired() {
    for typed in STATEMENTS.iter().flat_map(|line| tokens(line).map(|token| &line[..token.span.end as usize])) {
        walk(statements(&load(typed)), &mut |node| {
            match node {
                Node::Statement(Statement { kind: StatementKind::Broken(broken), .. }) => {
                    assert!(broken.repair().is_some(), "{typed}");
                }
                Node::Item(item) => assert!(item.kind != ItemKind::Broken(None), "{typed}"),
                _ => {}
            }
            true
        });
    }
}

/// The line of each error.
fn error_lines(text: &str) -> Vec<usize> {
    let line = |offset: u32| text[..offset as usize].matches('\n').count() + 1;
    load(text).diagnostics().iter().map(|error| line(error.location.span.start)).collect()
}

#[test]
fn indentation_tells_where_a_brace_is_lost() {
    let nested = "foreach i = [1] in {\n  foreach j = [2] in\n    def a#j;\n    def b#j;\n  }\n  def c#i;\n}\n";
    assert_eq!(error_lines(nested), [2]);
    assert_eq!(error_lines("if 1 then {\n  def a;\n} else\n  def b;\n  def c;\n}\ndef d;\n"), [3]);
    let rest = "def z;\n".repeat(40);
    assert_eq!(error_lines(&format!("let a = 1 in {{\n  def a;\n  def b;\n{rest}")), [3]);
    assert_eq!(error_lines(&format!("def a;\nlet a = 1 in {{\n{rest}")), [2]);
}

#[test]
fn a_stray_opener_before_a_keyword_or_a_name_costs_nothing() {
    for text in ["\"def a : C<\"x\">;", "def \"a : C<\"x\">;", "[{def a : C<\"x\">;", "def [{a : C<\"x\">;"] {
        let unit = load(&format!("{text}\ndef b;"));
        assert_eq!((unit.diagnostics().len(), intact(&unit).len()), (1, 2), "{text}");
    }
}

#[test]
fn a_stray_opener_of_a_code_block_costs_only_its_statement() {
    let text = "def a : [{ C;\nclass D;\ndef b {\n  code c = [{ x }];\n  int d = 1;\n}\n";
    assert_eq!(error_lines(text), [1]);
    assert!(leaves(&load(text)).ends_with(&["class D;", "code c = [{ x }];", "int d = 1;"]));
}
