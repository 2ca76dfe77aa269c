//! Help for the bang operators.

use tdlens_dialects::markdown;
use tdlens_syntax::Operator;

pub(super) struct Help {
    operator: Operator,
    /// Separated by `, `. An operand in square brackets may be left out, and `...` repeats the one before it.
    operands: &'static str,
    pub(super) result: &'static str,
    /// Markdown.
    pub(super) summary: &'static str,
}

impl Help {
    pub(super) fn of(operator: Operator) -> Help {
        let (operands, result, summary) = describe(operator);
        Help { operator, operands, result, summary }
    }

    pub(super) fn takes_type(&self) -> bool {
        use Operator::*;
        matches!(self.operator, Cast | Exists | GetDagArg | Instances | Isa)
    }

    /// What stands before the parenthesis.
    pub(super) fn head(&self) -> String {
        format!("!{}{}", self.operator.name(), if self.takes_type() { "<type>" } else { "" })
    }

    pub(super) fn operands(&self) -> impl Iterator<Item = &'static str> {
        self.operands.split(", ")
    }

    pub(super) fn signature(&self) -> String {
        format!("{}({}) -> {}", self.head(), self.operands, self.result)
    }

    pub(super) fn markdown(&self) -> String {
        format!("{}\n\n{}", markdown::fenced("tablegen", &self.signature()), self.summary)
    }
}

#[rustfmt::skip]
fn describe(operator: Operator) -> (&'static str, &'static str, &'static str) {
    use Operator::*;
    match operator {
        Add => ("a, b, ...", "int", "The sum of the operands. It wraps at 64 bits."),
        And => ("a, b, ...", "int", "Bitwise AND, which on bits is also the logical one."),
        Cast => ("value", "type",
            "Converts the value. A string becomes the def of that name, which must exist once the def that asks is \
             finished. A record becomes its name, and an int its decimal digits."),
        Con => ("a, b, ...", "dag", "One dag with the arguments of all these dags. Their operators must be the same."),
        Cond => ("test: value, ...", "value",
            "The value of the first test that holds. One must hold, so the last test is usually `true`. Unlike `!if`, \
             it evaluates every value."),
        Dag => ("operator, arguments, names", "dag",
            "Builds a dag from a list of arguments and a list of their names, written without `$`. Either list may \
             be `?`."),
        Div => ("a, b", "int", "`a` divided by `b`, rounded towards zero. Dividing by zero is an error."),
        Empty => ("value", "bit", "Whether a string or list has nothing in it, or a dag has no arguments."),
        Eq => ("a, b", "bit", "Whether two numbers, strings or records are the same. Lists and dags cannot be compared."),
        Exists => ("name", "bit", "Whether there is a def of this name that derives from the class."),
        Filter => ("variable, list, test", "list",
            "The elements of the list that pass the test, in which the variable stands for the element."),
        Find => ("string, part, [start]", "int",
            "The byte position of the first `part` in the string at or after `start`, or -1 if there is none."),
        Foldl => ("start, list, accumulator, variable, expression", "value",
            "Reduces a list from the left. The accumulator begins as `start`, and becomes the value of the expression \
             for each element in turn."),
        Foreach => ("variable, sequence, expression", "list or dag",
            "Replaces each element of a list by the expression, in which the variable stands for the element. In a \
             dag it replaces the operator and the arguments, also those of nested dags."),
        Ge => ("a, b", "bit", "Whether `a` is greater than or equal to `b`. Takes two numbers or two strings."),
        GetDagArg => ("dag, key", "type",
            "The argument at a position, counted from 0, or with a name. It is `?` if the argument has another type."),
        GetDagName => ("dag, index", "string", "The name of the argument at a position, without `$`, or `?` if it has none."),
        GetDagOp => ("dag", "record", "The operator of a dag. Write `!getdagop<Class>(dag)` to give the result a class."),
        GetDagOpName => ("dag", "string", "The name of the operator of a dag: `\"n\"` for `(op:$n 1)`."),
        Gt => ("a, b", "bit", "Whether `a` is greater than `b`. Takes two numbers or two strings."),
        Head => ("list", "element", "The first element of a list, which must not be empty."),
        If => ("test, then, else", "value", "`then` if the test is not zero, and otherwise `else`."),
        Initialized => ("value", "bit", "Whether the value is anything but `?`."),
        Instances => ("[regex]", "list",
            "The defs so far that derive from the class, sorted by name. With a POSIX extended regular expression, \
             only those with a match in their name."),
        Interleave => ("list, separator", "string", "Joins strings or numbers, with the separator between each two."),
        Isa => ("value", "bit", "Whether a record derives from the class, or another value converts to the type."),
        Le => ("a, b", "bit", "Whether `a` is less than or equal to `b`. Takes two numbers or two strings."),
        ListConcat => ("a, b, ...", "list", "The elements of all these lists, in order. `a # b` does the same for two."),
        ListFlatten => ("list", "list", "Removes one level of nesting: `[[1], [2, 3]]` becomes `[1, 2, 3]`."),
        ListRemove => ("list, unwanted", "list", "The list without the elements that occur in the list `unwanted`."),
        ListSplat => ("value, count", "list", "A list of `count` copies of the value: `!listsplat(0, 3)` is `[0, 0, 0]`."),
        LogTwo => ("a", "int", "The base-2 logarithm of a positive number, rounded down."),
        Lt => ("a, b", "bit", "Whether `a` is less than `b`. Takes two numbers or two strings."),
        Match => ("string, regex", "bit",
            "Whether a POSIX extended regular expression matches anywhere in the string. Anchor it with `^` and `$`."),
        Mul => ("a, b, ...", "int", "The product of the operands. It wraps at 64 bits."),
        Ne => ("a, b", "bit", "Whether two numbers, strings or records differ. Lists and dags cannot be compared."),
        Not => ("a", "bit", "Logical NOT: 1 for zero, and 0 for every other number."),
        Or => ("a, b, ...", "int", "Bitwise OR, which on bits is also the logical one."),
        Range => ("[start], end, [step]", "list<int>",
            "The numbers from `start`, or 0, up to but not including `end`. `!range(list)` gives the indices of a list."),
        Repr => ("value", "string", "The value as text, for `dump` and `assert` messages. A record is printed in full."),
        SetDagArg => ("dag, key, value", "dag", "A copy of the dag with a new value for the argument at a position or with a name."),
        SetDagName => ("dag, key, name", "dag", "A copy of the dag with a new name for the argument at a position or with a name."),
        SetDagOp => ("dag, operator", "dag", "A copy of the dag with another operator, which has no name."),
        SetDagOpName => ("dag, name", "dag", "A copy of the dag whose operator has this name, written without `$`."),
        Shl => ("a, count", "int", "Shifts left by 0 to 63 bits."),
        Size => ("value", "int", "The number of bytes in a string, elements in a list or arguments in a dag."),
        Sra => ("a, count", "int", "Shifts right by 0 to 63 bits and keeps the sign."),
        Srl => ("a, count", "int", "Shifts right by 0 to 63 bits and fills with zeros."),
        StrConcat => ("a, b, ...", "string", "Joins strings. Unlike `#`, it does not convert numbers or records."),
        Sub => ("a, b", "int", "`a` minus `b`. It wraps at 64 bits."),
        Subst => ("old, new, value", "value",
            "In a string, replaces every `old` by `new`. A record is replaced by `new` if it is `old`."),
        Substr => ("string, start, [length]", "string",
            "The part of the string from byte `start`, counted from 0, to its end or of at most `length` bytes."),
        Tail => ("list", "list", "All elements but the first of a list, which must not be empty."),
        ToLower => ("string", "string", "The string with its ASCII letters in lower case."),
        ToUpper => ("string", "string", "The string with its ASCII letters in upper case."),
        Xor => ("a, b, ...", "int", "Bitwise exclusive OR, which on bits is also the logical one."),
    }
}
