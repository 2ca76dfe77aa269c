//! The bang operators: one table of their names, operands, first versions and help.

use std::fmt;
use std::ops::RangeInclusive;

use crate::TableGenVersion;

/// One entry between an operator's parentheses, with the name that its help uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Value(&'static str),
    Optional(&'static str),
    /// Two values with a colon between them.
    Case(&'static str),
    /// Any number of repetitions of the preceding entry.
    More,
    /// A new variable that the last operand can use. It stands for each element of the second operand.
    Element(&'static str),
    /// A new variable that the last operand can use. It starts as the first operand.
    Accumulator(&'static str),
}

/// Whether an operator takes a type in `<>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeArgument {
    Refused,
    Optional,
    Required,
}

pub struct OperatorFacts {
    /// The spelling, without the `!`.
    pub name: &'static str,
    pub type_argument: TypeArgument,
    pub operands: &'static [Operand],
    pub result: &'static str,
    pub since: TableGenVersion,
    /// Markdown.
    pub help: &'static str,
}

impl Operator {
    #[inline]
    pub fn facts(self) -> &'static OperatorFacts {
        &TABLE[self as usize]
    }

    pub fn name(self) -> &'static str {
        self.facts().name
    }

    /// How many values the operator takes. A case counts as two.
    pub fn arity(self) -> RangeInclusive<usize> {
        let (least, most) = self.facts().operands.iter().fold((0, 0usize), |(least, most), operand| match operand {
            Operand::More => (least, usize::MAX),
            Operand::Optional(_) => (least, most.saturating_add(1)),
            Operand::Case(_) => (least + 2, most.saturating_add(2)),
            _ => (least + 1, most.saturating_add(1)),
        });
        least..=most
    }

    /// Whether the operand at this position names a new variable, instead of being a value.
    #[inline]
    pub fn declares_variable_at(self, position: usize) -> bool {
        self.facts().operands.get(position).is_some_and(Operand::is_variable)
    }

    #[inline]
    pub fn declares_variables(self) -> bool {
        self.facts().operands.iter().any(Operand::is_variable)
    }
}

impl Operand {
    fn is_variable(&self) -> bool {
        matches!(self, Operand::Element(_) | Operand::Accumulator(_))
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Operand::Optional(name) => write!(f, "[{name}]"),
            Operand::More => f.write_str("..."),
            Operand::Value(name) | Operand::Case(name) | Operand::Element(name) | Operand::Accumulator(name) => {
                f.write_str(name)
            }
        }
    }
}

/// Expands to its last argument, so that an optional macro argument can override a default.
macro_rules! last {
    ($only:expr) => {
        $only
    };
    ($default:expr, $given:expr) => {
        $given
    };
}

macro_rules! operators {
    ($(
        $variant:ident = $name:literal $(<$type_argument:ident>)? [$($operand:expr),+] -> $result:literal
        $(since $since:literal)?, $help:literal;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Operator {
            $($variant,)*
        }

        impl Operator {
            pub const ALL: &[Operator] = &[$(Operator::$variant,)*];

            pub fn from_name(name: &str) -> Option<Operator> {
                match name {
                    $($name => Some(Operator::$variant),)*
                    _ => None,
                }
            }
        }

        static TABLE: [OperatorFacts; Operator::ALL.len()] = {
            use Operand::*;
            [$(OperatorFacts {
                name: $name,
                type_argument: last!(TypeArgument::Refused $(, TypeArgument::$type_argument)?),
                operands: &[$($operand),+],
                result: $result,
                since: last!(TableGenVersion::OLDEST $(, TableGenVersion($since))?),
                help: $help,
            },)*]
        };
    };
}

operators! {
    Add = "add" [Value("a"), Value("b"), More] -> "int", "The sum of the operands. It wraps at 64 bits.";
    And = "and" [Value("a"), Value("b"), More] -> "int", "Bitwise AND, which on bits is also the logical one.";
    Cast = "cast" <Required> [Value("value")] -> "type",
        "Converts the value. A string becomes the def of that name, which must exist once the def that asks is \
         finished. A record becomes its name, and an int its decimal digits.";
    Con = "con" [Value("a"), Value("b"), More] -> "dag",
        "One dag with the arguments of all these dags. Their operators must be the same.";
    Cond = "cond" [Case("test: value"), More] -> "value",
        "The value of the first test that holds. One must hold, so the last test is usually `true`. Before LLVM 24 it \
         evaluates every value, unlike `!if`, and so cannot end a recursion.";
    Dag = "dag" [Value("operator"), Value("arguments"), Value("names")] -> "dag",
        "Builds a dag from a list of arguments and a list of their names, written without `$`. Either list may \
         be `?`.";
    Div = "div" [Value("a"), Value("b")] -> "int",
        "`a` divided by `b`, rounded towards zero. Dividing by zero is an error.";
    Empty = "empty" [Value("value")] -> "bit",
        "Whether a string or list has nothing in it, or a dag has no arguments.";
    Eq = "eq" [Value("a"), Value("b")] -> "bit",
        "Whether two numbers, strings or records are the same. Lists and dags cannot be compared.";
    Exists = "exists" <Required> [Value("name")] -> "bit",
        "Whether there is a def of this name that derives from the class.";
    Filter = "filter" [Element("variable"), Value("list"), Value("test")] -> "list",
        "The elements of the list that pass the test, in which the variable stands for the element.";
    Find = "find" [Value("string"), Value("part"), Optional("start")] -> "int",
        "The byte position of the first `part` in the string at or after `start`, or -1 if there is none.";
    Foldl = "foldl"
        [Value("start"), Value("list"), Accumulator("accumulator"), Element("variable"), Value("expression")] -> "value",
        "Reduces a list from the left. The accumulator begins as `start`, and becomes the value of the expression \
         for each element in turn.";
    Foreach = "foreach" [Element("variable"), Value("sequence"), Value("expression")] -> "list or dag",
        "Replaces each element of a list by the expression, in which the variable stands for the element. In a \
         dag it replaces the operator and the arguments, also those of nested dags.";
    Ge = "ge" [Value("a"), Value("b")] -> "bit",
        "Whether `a` is greater than or equal to `b`. Takes two numbers or two strings.";
    GetDagArg = "getdagarg" <Required> [Value("dag"), Value("key")] -> "type",
        "The argument at a position, counted from 0, or with a name. It is `?` if the argument has another type.";
    GetDagName = "getdagname" [Value("dag"), Value("index")] -> "string",
        "The name of the argument at a position, without `$`, or `?` if it has none.";
    GetDagOp = "getdagop" <Optional> [Value("dag")] -> "record",
        "The operator of a dag. Write `!getdagop<Class>(dag)` to give the result a class.";
    GetDagOpName = "getdagopname" [Value("dag")] -> "string",
        "The name of the operator of a dag: `\"n\"` for `(op:$n 1)`.";
    Gt = "gt" [Value("a"), Value("b")] -> "bit", "Whether `a` is greater than `b`. Takes two numbers or two strings.";
    Head = "head" [Value("list")] -> "element", "The first element of a list, which must not be empty.";
    If = "if" [Value("test"), Value("then"), Value("else")] -> "value",
        "`then` if the test is not zero, and otherwise `else`.";
    Initialized = "initialized" [Value("value")] -> "bit", "Whether the value is anything but `?`.";
    Instances = "instances" <Required> [Optional("regex")] -> "list",
        "The defs so far that derive from the class, sorted by name. With a POSIX extended regular expression, \
         only those with a match in their name.";
    Interleave = "interleave" [Value("list"), Value("separator")] -> "string",
        "Joins strings or numbers, with the separator between each two.";
    Isa = "isa" <Required> [Value("value")] -> "bit",
        "Whether a record derives from the class, or another value converts to the type.";
    Le = "le" [Value("a"), Value("b")] -> "bit",
        "Whether `a` is less than or equal to `b`. Takes two numbers or two strings.";
    ListConcat = "listconcat" [Value("a"), Value("b"), More] -> "list",
        "The elements of all these lists, in order. `a # b` does the same for two.";
    ListFlatten = "listflatten" [Value("list")] -> "list",
        "Removes one level of nesting: `[[1], [2, 3]]` becomes `[1, 2, 3]`.";
    ListRemove = "listremove" [Value("list"), Value("unwanted")] -> "list",
        "The list without the elements that occur in the list `unwanted`.";
    ListSplat = "listsplat" [Value("value"), Value("count")] -> "list",
        "A list of `count` copies of the value: `!listsplat(0, 3)` is `[0, 0, 0]`.";
    LogTwo = "logtwo" [Value("a")] -> "int", "The base-2 logarithm of a positive number, rounded down.";
    Lt = "lt" [Value("a"), Value("b")] -> "bit", "Whether `a` is less than `b`. Takes two numbers or two strings.";
    Match = "match" [Value("string"), Value("regex")] -> "bit",
        "Whether a POSIX extended regular expression matches anywhere in the string. Anchor it with `^` and `$`.";
    Mul = "mul" [Value("a"), Value("b"), More] -> "int", "The product of the operands. It wraps at 64 bits.";
    Ne = "ne" [Value("a"), Value("b")] -> "bit",
        "Whether two numbers, strings or records differ. Lists and dags cannot be compared.";
    Not = "not" [Value("a")] -> "bit", "Logical NOT: 1 for zero, and 0 for every other number.";
    Or = "or" [Value("a"), Value("b"), More] -> "int", "Bitwise OR, which on bits is also the logical one.";
    Range = "range" [Optional("start"), Value("end"), Optional("step")] -> "list<int>",
        "The numbers from `start`, or 0, up to but not including `end`. `!range(list)` gives the indices of a list.";
    Repr = "repr" [Value("value")] -> "string",
        "The value as text, for `dump` and `assert` messages. A record is printed in full.";
    SetDagArg = "setdagarg" [Value("dag"), Value("key"), Value("value")] -> "dag",
        "A copy of the dag with a new value for the argument at a position or with a name.";
    SetDagName = "setdagname" [Value("dag"), Value("key"), Value("name")] -> "dag",
        "A copy of the dag with a new name for the argument at a position or with a name.";
    SetDagOp = "setdagop" [Value("dag"), Value("operator")] -> "dag",
        "A copy of the dag with another operator, which has no name.";
    SetDagOpName = "setdagopname" [Value("dag"), Value("name")] -> "dag",
        "A copy of the dag whose operator has this name, written without `$`.";
    Shl = "shl" [Value("a"), Value("count")] -> "int", "Shifts left by 0 to 63 bits.";
    Size = "size" [Value("value")] -> "int",
        "The number of bytes in a string, elements in a list or arguments in a dag.";
    Sort = "sort" [Element("variable"), Value("list"), Value("key")] -> "list" since 23,
        "The list in ascending order of the key, a number or a string in which the variable stands for the element. \
         Elements with equal keys keep their order.";
    Sra = "sra" [Value("a"), Value("count")] -> "int", "Shifts right by 0 to 63 bits and keeps the sign.";
    Srl = "srl" [Value("a"), Value("count")] -> "int", "Shifts right by 0 to 63 bits and fills with zeros.";
    StrConcat = "strconcat" [Value("a"), Value("b"), More] -> "string",
        "Joins strings. Unlike `#`, it does not convert numbers or records.";
    Sub = "sub" [Value("a"), Value("b")] -> "int", "`a` minus `b`. It wraps at 64 bits.";
    Subst = "subst" [Value("old"), Value("new"), Value("value")] -> "value",
        "In a string, replaces every `old` by `new`. A record is replaced by `new` if it is `old`.";
    Substr = "substr" [Value("string"), Value("start"), Optional("length")] -> "string",
        "The part of the string from byte `start`, counted from 0, to its end or of at most `length` bytes.";
    Switch = "switch" [Value("key"), Case("case: value"), More, Value("default")] -> "value" since 23,
        "The value of the first case that equals the key, or else the default. It is a `!cond` whose tests are `!eq`.";
    Tail = "tail" [Value("list")] -> "list", "All elements but the first of a list, which must not be empty.";
    ToLower = "tolower" [Value("string")] -> "string", "The string with its ASCII letters in lower case.";
    ToUpper = "toupper" [Value("string")] -> "string", "The string with its ASCII letters in upper case.";
    Xor = "xor" [Value("a"), Value("b"), More] -> "int",
        "Bitwise exclusive OR, which on bits is also the logical one.";
}
