//! Help for the language itself: the bang operators, `let append` and `let prepend`.

use tdlens_syntax::ast::Joining;
use tdlens_syntax::{Feature, Operator, TypeArgument};

pub(super) fn needs_type(operator: Operator) -> bool {
    operator.facts().type_argument == TypeArgument::Required
}

/// The text before the operator's parenthesis, such as `!cast<type>`.
pub(super) fn head(operator: Operator) -> String {
    format!("!{}{}", operator.name(), if needs_type(operator) { "<type>" } else { "" })
}

pub(super) fn operands(operator: Operator) -> Vec<String> {
    operator.facts().operands.iter().map(ToString::to_string).collect()
}

pub(super) fn signature(operator: Operator) -> String {
    format!("{}({}) -> {}", head(operator), operands(operator).join(", "), operator.facts().result)
}

/// The operator's help text, as Markdown.
pub(super) fn of_operator(operator: Operator) -> String {
    with_version(operator.facts().help, Feature::Operator(operator))
}

/// The help text for `let append` or `let prepend`, as Markdown.
pub(super) fn of_joining(joining: Joining) -> String {
    let end = if joining == Joining::Append { "end" } else { "start" };
    let help = format!(
        "Adds the value to the {end} of a list, string or dag, instead of replacing it. An unset field is simply set. \
         The `let`s around a `def` apply first, then its body, then the `let`s around a `defm`."
    );
    with_version(&help, Feature::JoiningLet(joining))
}

fn with_version(help: &str, feature: Feature) -> String {
    if feature.is_in_all_versions() { help.to_owned() } else { format!("{help} Since {}.", feature.versions().start()) }
}
