use tdlens_records::RecordId;
use tdlens_syntax::{Diagnostic, Location, Safety, Span, rule};

use crate::edit::Spot;
use crate::opencl::context::Context;
use crate::opencl::read;
use crate::query;

rule! {
    /// An extension's string has a space too many, or other white space.
    ///
    /// Clang cuts the string at each space, and offers a builtin only if every piece is a defined macro. A space at either
    /// end or a double space gives an empty piece, and a tab stays part of a name. No such macro is ever defined.
    ///
    /// ## Bad
    ///
    /// ```tablegen
    /// let Extension = FunctionExtension<"cl_khr_subgroup_shuffle "> in
    /// def : Builtin<"sub_group_shuffle", [Int, Int, UInt]>;
    /// ```
    ///
    /// ## Good
    ///
    /// ```tablegen
    /// let Extension = FunctionExtension<"cl_khr_subgroup_shuffle"> in
    /// def : Builtin<"sub_group_shuffle", [Int, Int, UInt]>;
    /// ```
    pub static RULE = "opencl-stray-space", Error;
}

struct Stray {
    record: RecordId,
    names: String,
    spot: Spot,
}

pub fn check(cx: &mut Context<'_>) {
    let mut strays = Vec::new();
    for record in read::extensions(cx.records) {
        let names = query::text(record, "ExtName");
        if read::has_stray_space(&names) {
            strays.push(Stray { record: record.id(), names, spot: cx.field(record.id(), "ExtName") });
        }
    }
    if strays.is_empty() {
        return;
    }
    let table = cx.model;
    for builtin in table.builtins.iter().filter(|it| table.overloads(it).any(|overload| overload.has_stray_space())) {
        cx.mark_reported(builtin.record, [RULE.name]);
    }
    let (written, computed): (Vec<Stray>, Vec<Stray>) = strays.into_iter().partition(|stray| is_written(cx, stray));
    // A string that is pasted together from a wrong one only repeats the mistake.
    let repeats = |stray: &Stray| written.iter().any(|it| stray.names.contains(&it.names));
    for stray in &written {
        report(cx, stray, Safety::Unsafe);
    }
    for stray in computed.into_iter().filter(|stray| !repeats(stray)) {
        // Another string may be pasted from the same part, and need its space.
        report(cx, &wrong_part(cx, &stray).unwrap_or(stray), Safety::Guess);
    }
}

fn is_written(cx: &Context<'_>, stray: &Stray) -> bool {
    stray.spot.is_exact && cx.records.unit().text(stray.spot.location).starts_with('"')
}

fn tidy(names: &str) -> String {
    names.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Finds a string literal in the same file that is part of the pasted string, and has all of its stray white space.
fn wrong_part(cx: &Context<'_>, stray: &Stray) -> Option<Stray> {
    let file = stray.spot.location.file;
    let text = cx.records.unit().source(file).text();
    let quotes: Vec<usize> = text.match_indices('"').map(|(offset, _)| offset).collect();
    quotes.windows(2).find_map(|pair| {
        let part = &text[pair[0] + 1..pair[1]];
        let is_cause = !part.trim().is_empty() && stray.names.replacen(part, &tidy(part), 1) == tidy(&stray.names);
        let spot = Spot { location: Location { file, span: Span::of(pair[0]..pair[1] + 1) }, is_exact: true };
        is_cause.then(|| Stray { record: stray.record, names: part.to_owned(), spot })
    })
}

fn report(cx: &mut Context<'_>, stray: &Stray, safety: Safety) {
    let tested = match stray.names.split(' ').find(|piece| piece.contains(char::is_whitespace)) {
        Some(piece) => format!("{piece:?} as one macro name"),
        None => "an empty macro name".to_owned(),
    };
    let message = format!(
        "stray white space in {:?}: Clang tests {tested}, and never offers what needs this extension",
        stray.names
    );
    let mut finding = Diagnostic::new(&RULE, stray.spot.location, message);
    let fix = stray.spot.replace(&format!("\"{}\"", tidy(&stray.names)), safety);
    finding.fixes.extend(fix.filter(|_| is_written(cx, stray)));
    cx.add_once(stray.record, finding);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::opencl::tests::{check, check_fix};

    #[test]
    fn finds_each_kind_of_white_space() {
        check(
            &RULE,
            r#"
                def A : FunctionExtension<" cl_a">;
                //                        ^^^^^^^ error: Clang tests an empty macro name
                def B : TypeExtension<"cl_a  cl_b">;
                //                    ^^^^^^^^^^^^ error: Clang tests an empty macro name
                def C : FunctionExtension<"cl_a\tcl_b">;
                //                        ^^^^^^^^^^^^ error: Clang tests "cl_a\tcl_b" as one macro name
                def D : FunctionExtension<" ">;
                //                        ^^^ error: an empty macro name
                def E : FunctionExtension<"cl_a " # "cl_b">;
            "#,
        );
    }

    #[test]
    fn a_pasted_string_is_reported_only_for_a_mistake_of_its_own() {
        check(
            &RULE,
            r#"
                class Both<FunctionExtension base, string more> : FunctionExtension<base.ExtName # " " # more>;
                def A : FunctionExtension<"cl_a ">;
                //                        ^^^^^^^ error: in "cl_a "
                def : Both<A, "cl_c">;
                def : Both<FunctionExtension<"cl_b">, "">;
             // ^^^ error: stray white space in
                def : Both<FunctionExtension<"cl_d">, " cl_e">;
                //                                    ^^^^^^^ error: in " cl_e"
            "#,
        );
    }

    #[test]
    fn the_fix_leaves_single_spaces() {
        let [before, after] = [" cl_a  cl_b ", "cl_a cl_b"].map(|it| format!("def A : FunctionExtension<\"{it}\">;"));
        check_fix(&RULE, Safety::Unsafe, &before, &after);
    }
}
