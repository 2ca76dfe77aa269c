//! The rules that evaluation itself reports. Each doc comment is the rule's page in the manual.

use tdlens_syntax::{Rule, rule};

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    [
        &UNKNOWN_NAME,
        &DUPLICATE_NAME,
        &TYPE_MISMATCH,
        &INVALID_ARGUMENTS,
        &INVALID_OPERANDS,
        &INVALID_RANGE,
        &INVALID_INHERITANCE,
        &FAILED_OPERATION,
        &UNRESOLVED_VALUE,
        &FAILED_ASSERTION,
        &REMOVED_OPERATOR,
        &LIMIT_EXCEEDED,
        &DROPPED_RECORD,
        &MISTYPED_ARGUMENT,
        &UNUSED_TEMPLATE_ARGUMENT,
        &DUMP,
    ]
    .into_iter()
}

rule! {
    /// A name that is not defined at this point.
    ///
    /// TableGen reads from top to bottom, so a class, multiclass, record, field or variable must be defined before it
    /// is used. The message says where the name is defined later, or else suggests the nearest name that is known.
    ///
    /// ## Bad
    /// ```tablegen
    /// class Register;
    /// def R0 : Regsiter;
    /// ```
    ///
    /// ## Good
    /// ```tablegen
    /// class Register;
    /// def R0 : Register;
    /// ```
    pub static UNKNOWN_NAME = "td-unknown-name", Error;
}

rule! {
    /// A name that is already taken.
    ///
    /// Records, classes and multiclasses each need a name of their own in the whole root, and variables in their
    /// scope. In a loop, paste the loop variable into the name. A file that is included twice without an `#ifndef` guard
    /// is one error, at the second `include`.
    ///
    /// ## Bad
    /// ```tablegen
    /// foreach i = 0...3 in
    ///   def R;
    /// ```
    ///
    /// ## Good
    /// ```tablegen
    /// foreach i = 0...3 in
    ///   def R#i;
    /// ```
    pub static DUPLICATE_NAME = "td-duplicate-name", Error;
}

rule! {
    /// A value of a type that does not fit its place.
    ///
    /// Only `bit`, `bits` and `int` convert to each other, and a record fits a class that it derives from.
    ///
    /// ## Bad
    /// ```tablegen
    /// def R0 { int Size = "32"; }
    /// ```
    ///
    /// ## Good
    /// ```tablegen
    /// def R0 { int Size = 32; }
    /// ```
    pub static TYPE_MISMATCH = "td-type-mismatch", Error;
}

rule! {
    /// Template arguments that do not match the parameters.
    ///
    /// Each parameter takes one argument, unless it has a default without a `?` in it. Named arguments come last.
    ///
    /// ## Bad
    /// ```tablegen
    /// class Register<int size> { int Size = size; }
    /// def R0 : Register;
    /// ```
    ///
    /// ## Good
    /// ```tablegen
    /// class Register<int size> { int Size = size; }
    /// def R0 : Register<32>;
    /// ```
    pub static INVALID_ARGUMENTS = "td-invalid-arguments", Error;
}

rule! {
    /// An operator with the wrong number of operands, or with a `<type>` missing or out of place.
    ///
    /// Hover over an operator to see what it takes.
    ///
    /// ## Bad
    /// ```tablegen
    /// defvar rest = !sub(8, 2, 1);
    /// ```
    ///
    /// ## Good
    /// ```tablegen
    /// defvar rest = !sub(8, !add(2, 1));
    /// ```
    pub static INVALID_OPERANDS = "td-invalid-operands", Error;
}

rule! {
    /// A range of bits or of loop rounds that cannot be used.
    ///
    /// Its ends must be known integers from 0, and bits must lie within the value. One `let` sets a bit only once.
    ///
    /// ## Bad
    /// ```tablegen
    /// def Add { bits<8> Inst; let Inst{8...1} = 0; }
    /// ```
    ///
    /// ## Good
    /// ```tablegen
    /// def Add { bits<8> Inst; let Inst{7...0} = 0; }
    /// ```
    pub static INVALID_RANGE = "td-invalid-range", Error;
}

rule! {
    /// A parent that the record or class cannot have.
    ///
    /// A class cannot derive from itself, and a parent cannot follow another that already brings it.
    ///
    /// ## Bad
    /// ```tablegen
    /// class Base;
    /// class Derived : Base;
    /// def Both : Derived, Base;
    /// ```
    ///
    /// ## Good
    /// ```tablegen
    /// class Base;
    /// class Derived : Base;
    /// def Both : Derived;
    /// ```
    pub static INVALID_INHERITANCE = "td-invalid-inheritance", Error;
}

rule! {
    /// An operator that has no result for the values it was given.
    ///
    /// Examples are a division by zero, a `!cond` without a true case and a `!cast` to a record of another class. The
    /// error stands at the record that led to it, and points to the operator.
    ///
    /// ## Bad
    /// ```tablegen
    /// class Vector<int lanes> { int LaneBits = !div(128, lanes); }
    /// def V : Vector<0>;
    /// ```
    ///
    /// ## Good
    /// ```tablegen
    /// class Vector<int lanes> { int LaneBits = !div(128, lanes); }
    /// def V : Vector<4>;
    /// ```
    pub static FAILED_OPERATION = "td-failed-operation", Error;
}

rule! {
    /// A value that is still unknown when its record is finished.
    ///
    /// llvm-tblgen says that it "could not be fully resolved". The message here gives the cause: a number that is too
    /// wide for its bits, an index out of range, a field that is unset, or fields that depend on each other.
    ///
    /// ## Bad
    /// ```tablegen
    /// def Add { bits<4> Opcode = 16; }
    /// ```
    ///
    /// ## Good
    /// ```tablegen
    /// def Add { bits<5> Opcode = 16; }
    /// ```
    pub static UNRESOLVED_VALUE = "td-unresolved-value", Error;
}

rule! {
    /// An `assert` whose condition does not hold.
    ///
    /// An assertion in a class is checked for each record when that is finished, after every `let`. One in another
    /// file is reported at the record.
    ///
    /// ## Bad
    /// ```tablegen
    /// class Register<int size> { assert !gt(size, 0), "a register has a size"; }
    /// def R0 : Register<0>;
    /// ```
    ///
    /// ## Good
    /// ```tablegen
    /// class Register<int size> { assert !gt(size, 0), "a register has a size"; }
    /// def R0 : Register<32>;
    /// ```
    pub static FAILED_ASSERTION = "td-failed-assertion", Error;
}

rule! {
    /// `!getop` or `!setop`, which LLVM 22 no longer has.
    ///
    /// `!getdagop` and `!setdagop` do the same, in older releases too. The fix renames them. A root of no known version may
    /// use either. The examples have this `tdlens.toml`:
    ///
    /// ```toml
    /// tablegen-version = 22
    /// ```
    ///
    /// ## Bad
    /// ```tablegen
    /// def add;
    /// defvar operator = !getop((add 1, 2));
    /// ```
    ///
    /// ## Good
    /// ```tablegen
    /// def add;
    /// defvar operator = !getdagop((add 1, 2));
    /// ```
    pub static REMOVED_OPERATOR = "td-removed-operator", Error;
}

rule! {
    /// Evaluation that passes one of the limits of tdlens.
    ///
    /// The usual causes are a class that makes itself without end and a huge range. Nothing after this point is
    /// checked. `docs/limits.md` lists the limits.
    ///
    /// ## Bad
    /// ```tablegen
    /// foreach i = 0...2000000000 in
    ///   def R#i;
    /// ```
    ///
    /// ## Good
    /// ```tablegen
    /// foreach i = 0...31 in
    ///   def R#i;
    /// ```
    pub static LIMIT_EXCEEDED = "td-limit-exceeded", Error;
}

rule! {
    /// A record that llvm-tblgen drops without a word.
    ///
    /// A `defm` without a name takes one anonymous name, however often a loop repeats it. Named defs of its multiclass
    /// then collide, and only the first round's are kept. Give the `defm` a name that differs in each round.
    ///
    /// ## Bad
    /// ```tablegen
    /// multiclass Sized<int n> { def _size { int Size = n; } }
    /// foreach n = [8, 16] in
    ///   defm : Sized<n>;
    /// ```
    ///
    /// ## Good
    /// ```tablegen
    /// multiclass Sized<int n> { def _size { int Size = n; } }
    /// foreach n = [8, 16] in
    ///   defm I#n : Sized<n>;
    /// ```
    pub static DROPPED_RECORD = "td-dropped-record", Warning;
}

rule! {
    /// A multiclass passes its parent an argument of the wrong type.
    ///
    /// Before LLVM 23, llvm-tblgen checks every argument but these. The value goes into the records as it is, or fails
    /// far from here. In later versions it is a `td-type-mismatch`.
    ///
    /// ## Bad
    /// ```tablegen
    /// multiclass Sized<int n> { def _size { int Size = n; } }
    /// multiclass Word : Sized<"32">;
    /// ```
    ///
    /// ## Good
    /// ```tablegen
    /// multiclass Sized<int n> { def _size { int Size = n; } }
    /// multiclass Word : Sized<32>;
    /// ```
    pub static MISTYPED_ARGUMENT = "td-mistyped-argument", Warning;
}

rule! {
    /// A parameter that its class or multiclass never reads.
    ///
    /// What callers pass for it is lost, often because a field was meant to take it.
    ///
    /// ## Bad
    /// ```tablegen
    /// class Register<int size> { int Size = 32; }
    /// ```
    ///
    /// ## Good
    /// ```tablegen
    /// class Register<int size> { int Size = size; }
    /// ```
    pub static UNUSED_TEMPLATE_ARGUMENT = "td-unused-template-argument", Warning;
}

rule! {
    /// The output of a `dump` statement.
    ///
    /// `dump` is for debugging. Remove it when you are done.
    ///
    /// ## Bad
    /// ```tablegen
    /// defvar size = !mul(4, 8);
    /// dump "size is " # !repr(size);
    /// ```
    ///
    /// ## Good
    /// ```tablegen
    /// defvar size = !mul(4, 8);
    /// ```
    pub static DUMP = "td-dump", Info;
}
