//! The shape of the AST, where TableGen is surprising.

use tdlens_syntax::ast::*;
use tdlens_syntax::visit::{Node, path_to, walk};
use tdlens_syntax::{FileId, doc_comment, is_identifier};

use crate::{SAMPLE, load, messages, statements};

fn first(text: &str) -> StatementKind {
    let unit = load(text);
    assert_eq!(messages(&unit), [""; 0], "{text}");
    statements(&unit)[0].kind.clone()
}

fn value(text: &str) -> Expr {
    let StatementKind::Dump(value) = first(&format!("dump {text};")) else { unreachable!() };
    value
}

/// `Kind(children)`, with the text of each leaf.
fn shape(text: &str) -> String {
    fn print(node: Node, text: &str) -> String {
        let mut children = Vec::new();
        node.children(&mut |child| children.push(print(child, text)));
        match node {
            _ if children.is_empty() => text[node.span().range()].into(),
            Node::Expr(value) => {
                format!("{}({})", format!("{:?}", value.kind).split('(').next().unwrap(), children.join(" "))
            }
            _ => children.join(" "),
        }
    }
    print(Node::Expr(&value(text)), &format!("dump {text};"))
}

#[test]
fn literals_have_their_values() {
    for (text, kind) in [
        ("017", ExprKind::Int(17)),
        ("+5", ExprKind::Int(5)),
        ("-9223372036854775808", ExprKind::Int(i64::MIN)),
        ("0xFFFFFFFFFFFFFFFF", ExprKind::Int(-1)),
        ("0b0110", ExprKind::Binary { value: 6, width: 4 }),
        ("true", ExprKind::Bool(true)),
        (r#""a\t\"" /* joined */ "é""#, ExprKind::String("a\t\"é".into())),
        ("[{1,0}}] }]", ExprKind::Code("1,0}}] ".into())),
        ("?", ExprKind::Unset),
    ] {
        assert_eq!(value(text).kind, kind, "{text}");
    }
}

#[test]
fn names_may_start_with_digits() {
    assert!(["4x", "0X1F", "0b2", "0x", "_", "append"].into_iter().all(is_identifier));
    assert!(!["4", "0x1F", "4x4", "def", "", "a b"].into_iter().any(is_identifier));
}

#[test]
fn suffixes_and_pastes_nest_as_in_llvm_tblgen() {
    for (text, expected) in [
        ("a # b # c", "Paste(a Paste(b c))"),
        ("a.b # c.d[0]", "Paste(Member(a) ListSlice(Member(c) 0))"),
        ("a #", "Paste(a)"),
        ("C<1, n = 2>.f{3...0}", "BitSlice(Member(Instance(1 2)) 3 0)"),
        ("(op [0])", "Dag(ListSlice(op 0))"),
        ("(op:$n [0], $a, b:$c)", "Dag(op List(0) b)"),
        ("[ {1, 0} ]<bits<2>>", "TypedList(Bits(1 0) bits<2>)"),
        ("!cond(a: b, c: d,)", "Call(a b c d)"),
        ("!cast<list<int>>(x)", "Call(int x)"),
    ] {
        assert_eq!(shape(text), expected);
    }
}

#[test]
fn a_hyphen_in_a_range_is_no_sign() {
    for text in ["x{7-4}", "x{7 - 4}", "x{7...4}"] {
        let ExprKind::BitSlice(slice) = value(text).kind else { panic!("{text}") };
        assert_eq!(slice.ranges[0].end.as_ref().unwrap().kind, ExprKind::Int(4), "{text}");
    }
}

#[test]
fn a_trailing_comma_in_a_slice_is_kept() {
    for (text, expected) in [("x[0,]", true), ("x[0 /* , */ ]", false), ("x[[0,]]", false)] {
        assert!(matches!(value(text).kind, ExprKind::ListSlice(slice) if slice.trailing_comma == expected), "{text}");
    }
}

#[test]
fn a_brace_behind_a_record_name_starts_the_body() {
    for text in ["def a { int x; }", "def a # b { int x; }", "def a # { int x; }", "def { int x; }"] {
        assert!(matches!(first(text), StatementKind::Def(def) if def.body.len() == 1), "{text}");
    }
}

#[test]
fn else_belongs_to_the_nearest_if() {
    let StatementKind::If(outer) = first("if a then if b then def x; else def y;") else { panic!() };
    assert_eq!(outer.otherwise, None);
    assert!(matches!(&outer.then.statements[0].kind, StatementKind::If(inner) if inner.otherwise.is_some()));
}

#[test]
fn joining_lets_and_unknown_operators_are_lowered() {
    let StatementKind::Let(outer) = first("let append a = 1, prepend = 2 in {}") else { panic!() };
    let names = outer.bindings.iter().map(|it| (it.mode.map(|mode| mode.symbol.as_str()), it.name.symbol.as_str()));
    assert_eq!(Vec::from_iter(names), [(Some("append"), "a"), (None, "prepend")]);
    assert!(matches!(value("!choose(x, 1: a, b)").kind, ExprKind::Call(call) if call.operator.is_none()));
}

#[test]
fn children_lie_inside_their_parent_in_order() {
    let unit = load(SAMPLE);
    assert_eq!((messages(&unit), statements(&unit).len()), (vec![], 11));
    walk(statements(&unit), &mut |node| {
        let mut end = node.span().start;
        node.children(&mut |child| {
            assert!(end <= child.span().start && node.span().covers(child.span()), "{child:?}");
            end = child.span().end;
        });
        true
    });
}

#[test]
fn the_path_to_an_offset_ends_at_the_innermost_node() {
    let text = "def a : B<[1, two]>;";
    let unit = load(text);
    let path = path_to(statements(&unit), text.find("wo").unwrap() as u32);
    let texts: Vec<_> = path.iter().map(|node| &text[node.span().range()]).collect();
    assert_eq!(texts, [text, "B<[1, two]>", "[1, two]", "[1, two]", "two"]);
}

#[test]
fn the_comment_right_above_documents_a_statement() {
    for (above, expected) in [
        ("// One\r\n///  two\r\n", Some("One\n two")),
        ("/* One\n * two\n */\n", Some("One\ntwo")),
        ("//===---===//\n// One\n// tdlens: ignore[x]\n", Some("One")),
        ("// Far\n\n", None),
        ("def a; // Theirs\n", None),
        ("def a; /* Theirs */\n", None),
    ] {
        let unit = load(&format!("{above}def b;"));
        assert_eq!(doc_comment(unit.source(FileId::ROOT), above.len() as u32).as_deref(), expected, "{above}");
    }
}
