//! The mistakes that are found before evaluation.

use crate::{Rule, rule};

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    [
        &SYNTAX_ERROR,
        &NEWER_SYNTAX,
        &REMOVED_SYNTAX,
        &INVALID_DIRECTIVE,
        &DUPLICATE_MACRO,
        &UNRESOLVED_INCLUDE,
        &UNSUPPORTED_ENCODING,
        &INPUT_TOO_LARGE,
    ]
    .into_iter()
}

rule! {
    /// The text is not TableGen, or a statement stands where it is not allowed.
    ///
    /// llvm-tblgen stops here. tdlens checks all but that statement, or that one line of a record body.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// def Origin { int x = 0 }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Origin { int x = 0; }
    /// ```
    pub static SYNTAX_ERROR = "td-syntax-error", Error;
}

rule! {
    /// Syntax that needs a newer TableGen than the root's.
    ///
    /// Each construct is reported once in a root, with the version that has it, and is evaluated all the same. If the
    /// root's version is wrong, set `tablegen-version` in `tdlens.toml` or pass `--tablegen-version`. An operator that
    /// tdlens does not know at all is reported too, and its value stays unknown.
    ///
    /// ```toml
    /// tablegen-version = 22
    /// ```
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// class Base { list<int> Sizes = [8]; }
    /// def Wide : Base { let append Sizes = [16]; }
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// class Base { list<int> Sizes = [8]; }
    /// def Wide : Base { let Sizes = [8, 16]; }
    /// ```
    pub static NEWER_SYNTAX = "td-newer-syntax", Error;
}

rule! {
    /// Syntax that the root's version of TableGen no longer has.
    ///
    /// Since LLVM 23, a `let` outside a record takes its bits in braces, as one in a body does. The fix changes the
    /// brackets.
    ///
    /// ```toml
    /// tablegen-version = 23
    /// ```
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// class Instruction { bits<8> Encoding = 0; }
    /// let Encoding<3-0> = 5 in def Halt : Instruction;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// class Instruction { bits<8> Encoding = 0; }
    /// let Encoding{3-0} = 5 in def Halt : Instruction;
    /// ```
    pub static REMOVED_SYNTAX = "td-removed-syntax", Error;
}

rule! {
    /// A preprocessor directive is malformed or has no partner.
    ///
    /// `#ifdef`, `#ifndef` and `#define` take one name, and only comments may follow a directive. Each condition needs
    /// an `#endif` in the same file. A name given with `-D` must be an identifier, with no value.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// #ifndef SHAPES_TD
    /// def Circle;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// #ifndef SHAPES_TD
    /// def Circle;
    /// #endif
    /// ```
    pub static INVALID_DIRECTIVE = "td-invalid-directive", Error;
}

rule! {
    /// A macro is defined twice.
    ///
    /// The second `#define` does nothing. Often two files share one include guard by mistake.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// #define FAST
    /// #define FAST
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// #define FAST
    /// ```
    pub static DUPLICATE_MACRO = "td-duplicate-macro", Warning;
}

rule! {
    /// An included file cannot be found or read, or includes itself without end.
    ///
    /// Check the spelling and the include folders (`-I`). A file that is included from itself needs an `#ifndef` guard.
    ///
    /// For a file that the build generates, this is only a note. What the file would define is not checked until it is
    /// built.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// include "no-such-file.td"
    /// def Circle;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Circle;
    /// ```
    pub static UNRESOLVED_INCLUDE = "td-unresolved-include", Error;
}

rule! {
    /// The file is UTF-16, or starts with a byte order mark.
    ///
    /// llvm-tblgen rejects both. Save the file as UTF-8 without a byte order mark. Editors do not show the mark, so the
    /// two examples look alike.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    #[doc = " \u{feff}def Circle;"]
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// def Circle;
    /// ```
    pub static UNSUPPORTED_ENCODING = "td-unsupported-encoding", Error;
}

rule! {
    /// The text is past a limit on file size, nesting or includes.
    ///
    /// Each limit is at least ten times what LLVM needs, and the message gives its value. Split the file, or name the
    /// parts of a deep value with `defvar`.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// defvar deep =
    ///   [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[
    ///   [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[
    ///   [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[
    ///   [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[
    ///   [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[0]]]]
    ///   ]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]
    ///   ]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]
    ///   ]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]
    ///   ]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]
    ///   ]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]]];
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// defvar shallow = [[0]];
    /// ```
    pub static INPUT_TOO_LARGE = "td-input-too-large", Error;
}
