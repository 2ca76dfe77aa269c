//! The general rules, for mistakes that llvm-tblgen's front end accepts in any TableGen file. These rules read the
//! syntax as well as the records, and use no other family. Each rule has a file, and `lets.rs` is the model for the
//! rules that look for overridden `let`s. Start with `RULES` below.

mod dropped_list;
mod duplicate_feature;
mod duplicate_let;
mod joined_words;
mod lets;
mod overridden_let;

use tdlens_records::Records;
use tdlens_syntax::{Diagnostic, Rule, Symbol};

use self::lets::Lets;
use crate::Run;
use crate::engine::{self, rules_of};
use crate::family::{Family, FamilyModel};
use crate::finding_cache::CacheScope;
use crate::spelling::{Form, Spelling};

pub(crate) static FAMILY: Family = Family {
    title: "TableGen",
    detect: |_, _| Some(Box::new(General)),
    rules: || rules_of(RULES),
    cache_scope: CacheScope::Statements,
    // Clang's diagnostics have no rules and therefore no family, so their spelling is listed here.
    spellings: &[Spelling {
        classes: &["Diagnostic"],
        form: Form::Qualified,
        write: |_, name| Some(format!("diag::{name}")),
        root: |name| name.starts_with("diag::").then(|| "clang/include/clang/Basic/Diagnostic.td".to_owned()),
        only_in: "",
    }],
    ..Family::PLAIN
};

/// The parts that a rule marks as reported are fields.
type Context<'a> = engine::Context<'a, Lets<'a>, Symbol>;
type Check = fn(&mut Context<'_>);

static RULES: &[(&Rule, Check)] = &[
    (&duplicate_let::RULE, duplicate_let::check),
    (&joined_words::RULE, joined_words::check),
    (&dropped_list::RULE, dropped_list::check),
    (&overridden_let::RULE, overridden_let::check),
    (&duplicate_feature::RULE, duplicate_feature::check),
];

struct General;

impl FamilyModel for General {
    /// No rule runs in a root with errors, because the records that a broken statement failed to make could change any
    /// finding.
    fn check(&self, records: &Records, run: Run<'_>) -> Vec<Diagnostic> {
        let lets = Lets::new(records);
        let mut cx = Context::new(&lets, records, run);
        if !records.has_errors() {
            cx.run(RULES, |cx, check| check(cx));
        }
        cx.finish()
    }
}

#[cfg(test)]
#[track_caller]
fn check(rule: &Rule, source: &str) {
    crate::testing::check("class I { int x = 0; bits<4> b; list<I> l = []; } def p : I; def q : I;", rule, source);
}
