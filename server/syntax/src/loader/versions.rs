//! Reports the syntax that a root's version of TableGen lacks. That syntax is still parsed and evaluated.

use rustc_hash::FxHashSet;

use crate::{Diagnostic, Edit, Feature, Fix, Location, Related, Safety, Span, TableGenVersion, Unit};
use crate::{NEWER_SYNTAX, REMOVED_SYNTAX};

/// A newer feature gets one error, which lists at most this many further uses as related locations.
const MAX_RELATED: usize = 100;

pub(super) fn errors(unit: &Unit, version: TableGenVersion, uses: &[(Feature, Location)]) -> Vec<Diagnostic> {
    let (mut seen, mut errors) = (FxHashSet::default(), Vec::<(Feature, Diagnostic)>::new());
    for &(feature, location) in uses.iter().filter(|(feature, _)| !version.has(*feature)) {
        if !seen.insert((unit.source(location.file).path(), location.span)) {
            continue;
        }
        let (first, last) = feature.versions().into_inner();
        let (rule, needed) = if version > last {
            (&REMOVED_SYNTAX, format!("{last} or earlier"))
        } else if let Some((_, error)) = errors.iter_mut().find(|(reported, _)| *reported == feature) {
            // All uses have one cause, which is often that the version is wrong.
            let has_room = error.related.len() < MAX_RELATED;
            error.related.extend(has_room.then(|| Related { location, message: "also used here".into() }));
            continue;
        } else {
            (&NEWER_SYNTAX, format!("{first} or later"))
        };
        let mut error = Diagnostic::new(rule, location, format!("{feature} needs {needed}, and this is {version}"));
        error.fixes.extend(replacement(feature, location));
        errors.push((feature, error));
    }
    errors.into_iter().map(|(_, error)| error).collect()
}

/// A fix that rewrites the feature in the syntax of the other versions, if they have an equivalent.
fn replacement(feature: Feature, Location { file, span }: Location) -> Option<Fix> {
    let (open, close) = match feature {
        Feature::AngledOuterBits => ("{", "}"),
        Feature::BracedOuterBits => ("<", ">"),
        _ => return None,
    };
    let edit =
        |start, text: &str| Edit { location: Location { file, span: Span::new(start, start + 1) }, text: text.into() };
    let edits = vec![edit(span.start, open), edit(span.end - 1, close)];
    Some(Fix { title: format!("Write the bits in `{open}{close}`"), safety: Safety::Safe, edits })
}
