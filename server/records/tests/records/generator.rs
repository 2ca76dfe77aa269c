//! Random TableGen that is mostly well typed. Values reach operators as constants, parameters, fields and loop
//! variables, because each of these is evaluated at another time.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Ty {
    Bit,
    Bits,
    Int,
    String,
    Record,
    Dag,
    Ints,
    Strings,
    Records,
}

const TYPES: [(Ty, &str); 9] = [
    (Ty::Bit, "bit"),
    (Ty::Bits, "bits<4>"),
    (Ty::Int, "int"),
    (Ty::String, "string"),
    (Ty::Record, "Base"),
    (Ty::Dag, "dag"),
    (Ty::Ints, "list<int>"),
    (Ty::Strings, "list<string>"),
    (Ty::Records, "list<Base>"),
];

/// `%` and a letter stands for an expression of that type, `%T` for one of the result's. `%x` declares a variable for
/// elements of the type that follows, which the rest may use.
fn forms(ty: Ty) -> (&'static [&'static str], &'static [&'static str]) {
    match ty {
        Ty::Bit => (
            &["0", "1", "true", "!eq(1, 1)"],
            &[
                "!eq(%i, %i)",
                "!ne(%s, %s)",
                "!eq(%r, %r)",
                "!lt(%i, %B)",
                "!ge(%s, %s)",
                "!not(%b)",
                "!empty(%I)",
                "!isa<Derived>(%r)",
                "!exists<Base>(%s)",
                "!match(%s, \"a.*\")",
                "!initialized(%i)",
                "!cast<bits<4>>(%B){2}",
                "!and(%b, %b)",
                "!or(%b, %b)",
                "!empty(%d)",
                "!isa<int>(%B)",
            ],
        ),
        Ty::Bits => (
            &["0b0110", "5", "{1, 0, 1, 1}", "{?, 0, ?, 1}", "-3"],
            &[
                "{%b, %b, 0b10}",
                "!cast<bits<4>>(%B){0-3}",
                "!and(%i, 7)",
                "{%b, !cast<bits<4>>(%B){3...1}}",
                "!cast<Base>(%r).b",
            ],
        ),
        Ty::Int => (
            &["0", "1", "2", "3", "-1", "7", "0x7fffffffffffffff", "0b10"],
            &[
                "!add(%i, %i, %i)",
                "!sub(%i, %B)",
                "!mul(%i, %i)",
                "!div(%i, 3)",
                "!and(%i, %i)",
                "!or(%i, %b)",
                "!xor(%i, %i)",
                "!shl(%i, 3)",
                "!sra(%i, 1)",
                "!srl(%i, 60)",
                "!size(%I)",
                "!size(%s)",
                "!size(%d)",
                "!find(%s, %s)",
                "!logtwo(!or(!and(%i, 255), 1))",
                "!head(!listconcat(%I, [4]))",
                "!cast<Base>(%r).v",
                "!cast<int>(%B)",
                "!foldl(0, %I, %xi, %xi, !add(%i, %i))",
                "!getdagarg<int>(!con(%d, (op 9:$z)), \"z\")",
                "Twice<%i>.v",
                "Sum<!and(%i, 3)>.v",
            ],
        ),
        Ty::String => (
            &["\"\"", "\"a\"", "\"b\"", "\"ab\\n\"", "[{c}]"],
            &[
                "!strconcat(%s, %s)",
                "\"x\" # %s",
                "\"\" # %i # %r",
                "!cast<string>(%r)",
                "!cast<string>(%B)",
                "!subst(\"a\", %s, %s)",
                "!substr(%s, 0, 1)",
                "!toupper(%s)",
                "!tolower(%s)",
                "!interleave(%S, %s)",
                "!interleave(%I, \",\")",
                "!repr(%d)",
                "!repr(%R)",
                "!repr(%r)",
                "!cast<Base>(%r).s",
                "!getdagname(!con(%d, (op 9:$z)), 0)",
                "!getdagopname((op:$n))",
            ],
        ),
        Ty::Record => (
            &["a", "b", "Base<1>", "Derived<n = 2>"],
            &[
                "Base<%i>",
                "Derived<%i, %s>",
                "Derived<%i>",
                "!cast<Base>(!if(%b, \"a\", \"b\"))",
                "!subst(a, %r, %r)",
                "!head(!listconcat(%R, [b]))",
            ],
        ),
        Ty::Dag => (
            &["(op)", "(op 1:$a, $b)", "(op:$n a)", "(? \"s\")"],
            &[
                "(op %i, %s:$a, %d)",
                "!con(%d, %d)",
                "!dag(op, %I, ?)",
                "!dag(op, ?, %S)",
                "!setdagop(%d, op)",
                "!setdagopname(%d, %s)",
                "!setdagarg(!con(%d, (op 1)), 0, %r)",
                "!setdagname(!con(%d, (op 1)), 0, %s)",
                "!foreach(%xd, (op a, (op b)), !subst(a, %r, %v))",
                "(!getdagop(!setdagop(%d, op)) %B)",
            ],
        ),
        Ty::Ints => (
            &["[]<int>", "[1]", "[1, 2, 3]", "[0b10, 1]"],
            &[
                "[%i, %i]",
                "!listconcat(%I, %I)",
                "[1] # %I",
                "!listsplat(%i, 2)",
                "!listremove(%I, %I)",
                "!range(!and(%i, 3))",
                "!range(%S)",
                "!range(5, !and(%i, 3), -2)",
                "!foreach(%xr, %R, %v.v)",
                "!foreach(%xi, %I, %i)",
                "!filter(%xi, %I, %b)",
                "!tail(!listconcat([0], %I))",
                "!listflatten([%I, %I])",
                "!listconcat(%I, [1, 2])[1...0, 1]",
                "!cast<Base>(%r).l",
            ],
        ),
        Ty::Strings => (
            &["[]<string>", "[\"a\", \"b\"]"],
            &["[%s]", "!foreach(%xi, %I, %s)", "!listconcat(%S, %S)", "!filter(%xs, %S, %b)", "!listremove(%S, [%s])"],
        ),
        Ty::Records => (
            &["[]<Base>", "[a, b]", "[b]"],
            &[
                "[%r, %r]",
                "!foreach(%xi, %I, %r)",
                "!listconcat(%R, %R)",
                "!filter(%xr, %R, %b)",
                "!instances<Derived>()",
                "!listsplat(%r, 2)",
            ],
        ),
    }
}

fn forms_since_23(ty: Ty) -> &'static [&'static str] {
    match ty {
        Ty::Bit | Ty::Bits | Ty::Int => {
            &["!switch(%i, %i : !or(0, %T), 1 : !or(0, %T), !or(0, %T))", "!switch(%r, %r : !or(0, %T), !or(0, %T))"]
        }
        Ty::Ints => &["!sort(%xi, %I, %i)", "!sort(%xi, %I, %s)", "!sort(%xi, %I, %v)", "!switch(%b, 0 : %T, %T)"],
        Ty::Strings => &["!sort(%xs, %S, %v)", "!sort(%xs, %S, %b)"],
        Ty::Records => &["!sort(%xr, %R, %v.v)", "!sort(%xr, %R, %s)", "!sort(%xr, %R, %B)"],
        Ty::String | Ty::Record | Ty::Dag => &["!switch(%s, %s : %T, \"a\" : %T, %T)", "!switch(%i, %B : %T, %T)"],
    }
}

fn ty_of(letter: char) -> Ty {
    TYPES["bBisrdISR".find(letter).unwrap()].0
}

pub const PRELUDE: &str = "\
class Base<int n> { int v = n; string s = \"s\" # n; list<int> l = [n, v]; bits<4> b = !and(n, 7); }
class Derived<int n, string t = \"t\" # n> : Base<n> { let s = t; }
class Twice<int n> { int v = !mul(Base<n>.v, 2); }
class Sum<int n> { int v = !if(!eq(n, 0), 0, !add(n, Sum<!sub(n, 1)>.v)); }
def op; def a : Base<1>; def b : Derived<2>;
";

/// A class or multiclass.
#[derive(Clone)]
struct Template {
    name: String,
    parameters: Vec<Ty>,
    required: usize,
    fields: Vec<(String, Ty)>,
}

pub struct Generator {
    rng: Rng,
    version: u32,
    variables: Vec<(String, Ty)>,
    /// The suffix that makes the names of defs differ between loop iterations.
    loop_suffix: String,
    classes: Vec<Template>,
    multiclasses: Vec<Template>,
    names: usize,
}

impl Generator {
    pub fn new(seed: u64, version: u32) -> Generator {
        let (variables, classes, multiclasses) = Default::default();
        Generator {
            rng: Rng::with_seed(seed),
            version,
            variables,
            loop_suffix: String::new(),
            classes,
            multiclasses,
            names: 0,
        }
    }

    /// One top-level statement, which may use the prelude and the statements before it.
    pub fn top_level(&mut self) -> String {
        match self.rng.u8(..8) {
            0..3 => self.class(),
            3 => self.multiclass(),
            _ => self.statement(2),
        }
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    /// What stands before the field in a `let`.
    fn joining(&mut self, ty: Ty) -> &'static str {
        let can_join = matches!(ty, Ty::String | Ty::Dag | Ty::Ints | Ty::Strings | Ty::Records);
        if self.version >= 23 && can_join { ["", "append ", "prepend "][self.rng.usize(..3)] } else { "" }
    }

    fn any_type(&mut self) -> (Ty, &'static str) {
        TYPES[self.rng.usize(..TYPES.len())]
    }

    fn value(&mut self, ty: Ty) -> String {
        let depth = self.rng.u8(..4);
        self.expr(ty, depth)
    }

    /// The value uses only names that were declared before the field, or most values would depend on themselves.
    fn value_for(&mut self, field: &str, ty: Ty) -> String {
        let later = self.variables.split_off(self.variables.iter().position(|(name, _)| name == field).unwrap());
        let value = self.value(ty);
        self.variables.extend(later);
        value
    }

    fn expr(&mut self, mut ty: Ty, depth: u8) -> String {
        match self.rng.u16(..400) {
            0 => return "?".into(),
            1..3 => ty = self.any_type().0,
            _ => {}
        }
        let variables: Vec<_> = self.variables.iter().filter(|(_, other)| *other == ty).collect();
        if let Some((name, _)) = self.rng.choice(variables).filter(|_| self.rng.u8(..depth + 3) < 2) {
            return name.clone();
        }
        let (constants, operators) = forms(ty);
        let form = match self.rng.u8(..10) {
            _ if depth == 0 => return constants[self.rng.usize(..constants.len())].into(),
            0 => "!if(%b, %T, %T)",
            // llvm-tblgen loses a `!cond` whose result it cannot convert; see docs/limits.md.
            1 if matches!(ty, Ty::Bit | Ty::Bits | Ty::Int) => "!cond(%b : !or(0, %T), 1 : !or(0, %T))",
            1 => "!cond(%b : %T, 1 : %T)",
            2 if self.version >= 23 => self.rng.choice(forms_since_23(ty)).unwrap(),
            _ => operators[self.rng.usize(..operators.len())],
        };
        self.fill(form, ty, depth - 1)
    }

    fn fill(&mut self, form: &str, ty: Ty, depth: u8) -> String {
        let (outer, mut declared) = (self.variables.len(), Vec::new());
        let mut pieces = form.split('%').peekable();
        let mut text = pieces.next().unwrap().to_owned();
        // In `!foreach` and `!filter` the list comes after the variable, but cannot use it.
        let mut is_list_next = false;
        for piece in pieces {
            let mut letters = piece.chars();
            text += &match letters.next().unwrap() {
                'x' => {
                    declared.push((self.name("x"), ty_of(letters.next().unwrap())));
                    is_list_next = !form.starts_with("!foldl") && !form.contains("(op a");
                    declared.last().unwrap().0.clone()
                }
                'v' => declared.last().unwrap().0.clone(),
                letter => {
                    if !std::mem::take(&mut is_list_next) {
                        self.variables.truncate(outer);
                        self.variables.extend(declared.iter().filter(|(_, ty)| *ty != Ty::Dag).cloned());
                    }
                    self.expr(if letter == 'T' { ty } else { ty_of(letter) }, depth)
                }
            };
            text += letters.as_str();
        }
        self.variables.truncate(outer);
        text
    }

    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.variables.len(), self.loop_suffix.len());
        let result = write(self);
        self.variables.truncate(outer.0);
        self.loop_suffix.truncate(outer.1);
        result
    }

    fn template(&mut self, prefix: &str) -> (Template, String) {
        let count = self.rng.usize(..4);
        let mut template = Template {
            name: self.name(prefix),
            parameters: Vec::new(),
            required: self.rng.usize(..=count),
            fields: Vec::new(),
        };
        let mut written = Vec::new();
        for index in 0..count {
            let ((ty, spelling), name) = (self.any_type(), self.name("p"));
            let default = if index < template.required { String::new() } else { format!(" = {}", self.value(ty)) };
            written.push(format!("{spelling} {name}{default}"));
            template.parameters.push(ty);
            self.variables.push((name, ty));
        }
        let header =
            if count == 0 { template.name.clone() } else { format!("{}<{}>", template.name, written.join(", ")) };
        (template, header)
    }

    fn reference(&mut self, template: &Template) -> String {
        let given = &template.parameters[..self.rng.usize(template.required..=template.parameters.len())];
        format!("{}<{}>", template.name, given.iter().map(|&ty| self.value(ty)).collect::<Vec<_>>().join(", "))
    }

    /// The parents and body of a class or def, and its fields.
    fn body(&mut self) -> (String, Vec<(String, Ty)>) {
        let (mut parents, mut fields) = (Vec::new(), Vec::new());
        for _ in 0..[0, 1, 1, 1, 1, 1, 2][self.rng.usize(..7)] {
            let Some(parent) = self.rng.choice(&self.classes).cloned() else { break };
            parents.push(self.reference(&parent));
            fields.extend(parent.fields);
        }
        self.variables.extend(fields.clone());
        let mut text = if parents.is_empty() { " {\n".into() } else { format!(" : {} {{\n", parents.join(", ")) };
        for _ in 0..self.rng.u8(..4) {
            let ((ty, spelling), name) = (self.any_type(), self.name("f"));
            text += &match (self.rng.u8(..12), self.rng.choice(&fields).cloned()) {
                (0, Some((field, Ty::Bits))) => format!("  let {field}{{1-0}} = {{{}, 1}};\n", self.value(Ty::Bit)),
                (0..3, Some((field, ty))) => {
                    format!("  let {}{field} = {};\n", self.joining(ty), self.value_for(&field, ty))
                }
                (3, _) => format!("  {}\n", self.defvar()),
                (kind, _) => {
                    let value = if kind == 4 && ty == Ty::Bits { "?".into() } else { self.value(ty) };
                    fields.push((name.clone(), ty));
                    self.variables.push((name.clone(), ty));
                    format!("  {}{spelling} {name} = {value};\n", if kind == 5 { "field " } else { "" })
                }
            };
        }
        (text + "}", fields)
    }

    fn class(&mut self) -> String {
        self.scoped(|this| {
            let (template, header) = this.template("C");
            let (body, fields) = this.body();
            this.classes.push(Template { fields, ..template });
            format!("class {header}{body}")
        })
    }

    fn multiclass(&mut self) -> String {
        self.scoped(|this| {
            let (template, header) = this.template("M");
            this.variables.push(("NAME".into(), Ty::String));
            let parent = this.rng.choice(&this.multiclasses).cloned().filter(|_| this.rng.u8(..4) == 0);
            let parent = parent.map_or(String::new(), |parent| format!(" : {}", this.reference(&parent)));
            let body = this.block(2);
            this.multiclasses.push(template);
            format!("multiclass {header}{parent} {body}")
        })
    }

    fn defvar(&mut self) -> String {
        let (ty, name) = (self.any_type().0, self.name("v"));
        let text = format!("defvar {name} = {};", self.value(ty));
        self.variables.push((name, ty));
        text
    }

    fn block(&mut self, depth: u8) -> String {
        self.scoped(|this| {
            format!("{{\n{}\n}}", (0..this.rng.u8(1..4)).map(|_| this.statement(depth)).collect::<Vec<_>>().join("\n"))
        })
    }

    fn statement(&mut self, depth: u8) -> String {
        let name = if self.rng.u8(..4) == 0 { String::new() } else { self.name("d") + &self.loop_suffix };
        match (self.rng.u8(..10), self.rng.choice(&self.multiclasses).cloned()) {
            (0, _) => self.defvar(),
            (1 | 2, _) if depth > 0 => self.scoped(|this| {
                let (list, variable) = (this.value(Ty::Ints), this.name("i"));
                this.loop_suffix += &format!(" # \"_\" # {variable}");
                this.variables.push((variable.clone(), Ty::Int));
                format!("foreach {variable} = !range({list}) in {}", this.block(depth - 1))
            }),
            (3, _) if depth > 0 => {
                format!("if {} then {} else {}", self.value(Ty::Bit), self.block(depth - 1), self.block(depth - 1))
            }
            (4, _) if self.version >= 23 && self.rng.bool() => {
                let list = format!("{}l = {}", self.joining(Ty::Ints), self.value(Ty::Ints));
                let string = format!("{}s = {}", self.joining(Ty::String), self.value(Ty::String));
                let body = format!("{{ let {}l = [5]; }}", self.joining(Ty::Ints));
                format!("let {list}, b{{1-0}} = 2 in let {string} in def {name} : Derived<1> {body}")
            }
            (4, _) => format!("let v = {} in def {name} : Derived<{}>;", self.value(Ty::Int), self.value(Ty::Int)),
            (5..8, Some(multiclass)) => {
                let class = self.rng.choice(&self.classes).cloned().filter(|_| self.rng.u8(..4) == 0);
                let class = class.map_or(String::new(), |class| format!(", {}", self.reference(&class)));
                let name = if name.is_empty() && !self.loop_suffix.is_empty() {
                    self.name("d") + &self.loop_suffix
                } else {
                    name
                };
                format!("defm {name} : {}{class};", self.reference(&multiclass))
            }
            _ => format!("def {name}{}", self.scoped(Self::body).0),
        }
    }
}

/// The program uses the syntax of the given version of LLVM.
pub fn program(seed: u64, version: u32) -> String {
    let mut generator = Generator::new(seed, version);
    (0..2 + seed % 6).fold(PRELUDE.into(), |text, _| text + &generator.top_level() + "\n")
}
