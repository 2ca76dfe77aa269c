//! Editors highlight from this tree, so a half-typed line must not take the rest of the file with it.

use tree_sitter::{InputEdit, Parser, Point, Tree};

const FILE: &str = r#"class Shape<string name, int sides = 0> {
  string Name = name;
  bits<8> Code = {0, 0, 0, 0, 1, 1, 0, 1};
  list<int> Sizes = [1, 2];
}

def outline;
defvar primes = [2, 3, 5, 7];

def Circle : Shape<"circle"> {
  let Code{3...0} = 0b1010;
  let Sizes = primes[0...1];
}

multiclass Sized<int low> {
  def _small : Shape<NAME, low>;
  def _large : Shape<NAME, !add(low, 1)>;
  defm _more : Other<(outline 1:$a)>;
}

let Name = "box" in {
  defm Box : Sized<2>;
  def Cone : Shape<"cone", 3>;
}

foreach points = 5...8 in
  def Star # points : Shape<"star", points>;

def Square : Shape<"square", 4>;
class Last;
"#;

const STATEMENTS: &[&str] = &[
    r#"def New : Shape<"new", !add(1, x{0}), [(a b:$c)]>, Other { let Name = "a"; }"#,
    "def : Shape<1, 2, (outs), [(set R:$a, (add R:$b, (mul R:$c, (neg !cast<R>(x # y):$d, [z.w]))))]>;",
    "class New<bits<2> b = {0, 1}, list<int> l = []> : Shape;",
    "multiclass New<int n> : Sized<n> { defm _a # n : Sized<1>; }",
    "foreach i = 0...3 in { def New; }",
    "let Name = \"a\", Code<0> = 1 in { def New; }",
    "if !eq(a, b) then { def New; } else { def Other; }",
    "defset list<Shape> New = { def Other; }",
    "defvar new = !foreach(x, [1], x.y); /* note */",
    "include \"other.td\"",
];

const ITEMS: &[&str] =
    &["let Code{1-0} = {1, !if(a, 0, 1)};", "list<Shape> New = [Shape<\"a\">];", "dag d = (a [{ b }]);"];

fn parse(text: &str, old: Option<&Tree>) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_td::LANGUAGE.into()).unwrap();
    parser.parse(text, old).unwrap()
}

/// The kind of the node that the first token of a line belongs to.
fn kind_on_line(tree: &Tree, row: usize, line: &str) -> &'static str {
    let column = line.len() - line.trim_start().len();
    let token = tree.root_node().descendant_for_point_range(Point::new(row, column), Point::new(row, column + 1));
    token.and_then(|token| token.parent()).map_or("", |node| node.kind())
}

/// Types each text, key by key, above each of these lines. Returns the cases in which more than one other line changes.
fn type_above(anchors: &[&str], texts: &[&str]) -> Vec<String> {
    let (clean, mut faults) = (parse(FILE, None), Vec::new());
    for anchor in anchors {
        let at = FILE.lines().position(|line| line.starts_with(anchor)).unwrap();
        for typed in texts.iter().flat_map(|text| (1..=text.len()).map(|length| &text[..length])) {
            let mut lines: Vec<_> = FILE.lines().collect();
            lines.insert(at, typed);
            let tree = parse(&lines.join("\n"), None);
            let is_changed = |&(row, line): &(usize, &str)| {
                !matches!(line, "" | "}")
                    && kind_on_line(&clean, row, line) != kind_on_line(&tree, row + usize::from(row >= at), line)
            };
            let changed = FILE.lines().enumerate().filter(is_changed).count();
            if changed > 1 {
                faults.push(format!("{changed} `{typed}` above `{anchor}`"));
            }
        }
    }
    faults
}

#[test]
fn a_half_typed_statement_costs_at_most_one_other_line() {
    let anchors =
        ["class Shape", "def outline", "defvar", "def Circle", "multiclass", "  def _large", "let", "  def Cone"];
    let faults = type_above(&anchors, STATEMENTS);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_half_typed_item_costs_at_most_one_other_line() {
    let faults = type_above(&["  string", "  list", "  let Code", "}"], ITEMS);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_line_typed_key_by_key_ends_as_a_fresh_parse_does() {
    for line in STATEMENTS {
        let (mut text, mut tree) = (format!("\n{FILE}"), parse(&format!("\n{FILE}"), None));
        for (at, key) in line.char_indices() {
            text.insert(at, key);
            let (start, end) = (Point::new(0, at), Point::new(0, at + 1));
            tree.edit(&InputEdit {
                start_byte: at,
                old_end_byte: at,
                new_end_byte: at + 1,
                start_position: start,
                old_end_position: start,
                new_end_position: end,
            });
            tree = parse(&text, Some(&tree));
            assert_eq!(tree.root_node().has_error(), parse(&text, None).root_node().has_error(), "{text}");
        }
        assert_eq!(tree.root_node().to_sexp(), parse(&text, None).root_node().to_sexp(), "{line}");
    }
}
