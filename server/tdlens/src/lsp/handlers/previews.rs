//! Handles the requests about the text of a preview or a hover: its links, the definitions of its names, and the trail
//! that shows where a field's value comes from.
//!
//! The client sends the text with each request, so the server need not track what the client shows.

use serde::{Deserialize, Serialize};
use tdlens_analysis::Analysis;
use tdlens_analysis::driver::Need;
use tdlens_analysis::features::{self, FieldChoice, FileSpan};
use tdlens_families::markdown;
use tdlens_syntax::Source;
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::*;

use crate::lsp::from_proto;
use crate::lsp::request::{Request, refusal};

/// The most records to offer as a choice. A longer list would be of no use.
const MAX_RECORDS: usize = 5000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    pub text_document: TextDocumentIdentifier,
    /// The text of a preview. If present, `position` refers to this text and not to the document.
    pub text: Option<String>,
    #[serde(default)]
    pub position: Position,
    pub record: Option<String>,
}

impl Params {
    fn text_and_offset(&self, request: &Request<'_>) -> Option<(Source, u32)> {
        let text = Source::new(Default::default(), self.text.clone()?);
        let offset = text.offset(from_proto::position(self.position), request.session.capabilities().column_unit());
        Some((text, offset))
    }
}

pub fn links(request: &Request<'_>, params: &Params) -> Option<Vec<DocumentLink>> {
    let (snapshot, (text, _)) = (request.snapshot(Need::Latest)?, params.text_and_offset(request)?);
    let links = features::mentioned_places(snapshot.analysis(), text.text()).into_iter().map(|mention| DocumentLink {
        range: request.convert.range(&text, mention.span),
        target: link_target(request, &mention.target),
        tooltip: None,
        data: None,
    });
    Some(links.filter(|link| link.target.is_some()).collect())
}

pub fn definition(request: &Request<'_>, params: &Params) -> Option<Vec<Location>> {
    let (snapshot, (text, offset)) = (request.snapshot(Need::Latest)?, params.text_and_offset(request)?);
    let places = features::definition_in_preview(snapshot.analysis(), text.text(), offset);
    Some(places.iter().filter_map(|place| request.convert.location(place)).collect())
}

#[derive(Serialize)]
pub struct Trail {
    title: String,
    /// The records to choose from, if several records have the field. `steps` is empty in that case.
    records: Vec<String>,
    steps: Vec<TrailItem>,
}

#[derive(Serialize)]
struct TrailItem {
    location: Location,
    text: String,
}

pub fn why(request: &Request<'_>, params: &Params) -> Result<Option<Trail>> {
    let Some(snapshot) = request.snapshot(Need::Fresh) else { return Ok(None) };
    let analysis = snapshot.analysis();
    let choice = match params.text_and_offset(request) {
        Some((text, offset)) => FieldChoice::in_preview(analysis, text.text(), offset),
        None => {
            let offset = snapshot.mapping.nearest_old(request.offset(params.position));
            FieldChoice::in_source(analysis, snapshot.file(), offset)
        }
    };
    let Some(choice) = choice else { return Ok(None) };
    let record = match (&params.record, &choice.records[..]) {
        (Some(name), _) => analysis.records.def(name).ok_or_else(|| refusal(format!("there is no record {name}")))?,
        (None, &[only]) => only,
        (None, several) => {
            let records = several.iter().take(MAX_RECORDS).map(|record| record.name().into_owned()).collect();
            let title = format!("{} of which of {} records?", choice.field, several.len());
            return Ok(Some(Trail { title, records, steps: Vec::new() }));
        }
    };
    let lacks_field = || refusal(format!("{} has no field {}", record.name(), choice.field));
    let (title, steps) = choice.trail(analysis, record).ok_or_else(lacks_field)?;
    let steps = steps.into_iter().filter_map(|step| {
        let location = request.convert.location(&FileSpan::new(analysis.unit(), step.at))?;
        Some(TrailItem { location, text: step.text })
    });
    Ok(Some(Trail { title, records: Vec::new(), steps: steps.collect() }))
}

/// The URI of the file, with the line in its fragment.
fn link_target(request: &Request<'_>, place: &FileSpan) -> Option<Url> {
    let Location { mut uri, range } = request.convert.location(place)?;
    uri.set_fragment(Some(&format!("L{}", range.start.line + 1)));
    Some(uri)
}

/// Turns the locations that a hover mentions into links. Markdown allows no links inside a code block, so a block's
/// links are listed below it.
pub fn with_links(request: &Request<'_>, analysis: &Analysis, hover: &str) -> String {
    let link = |label: &str, place: &FileSpan| match link_target(request, place) {
        Some(uri) => format!("[{}](<{uri}>)", markdown::code(label)),
        None => markdown::code(label),
    };
    let mut linked = String::new();
    for (part, is_code_block) in markdown::split_at_fences(hover) {
        let mentions = features::mentioned_places(analysis, part);
        if is_code_block {
            let links = mentions.iter().map(|mention| link(&part[mention.span.range()], &mention.target));
            let links = tdlens_families::groups::distinct(links).join(" · ");
            linked += &if links.is_empty() { part.to_owned() } else { format!("{}\n\n{links}\n", part.trim_end()) };
            continue;
        }
        let mut copied = 0;
        for mention in mentions {
            let range = mention.span.range();
            let ticks = usize::from(part[copied..range.start].ends_with('`') && part[range.end..].starts_with('`'));
            // Skip a mention in the middle of a code span, where the link would show as raw Markdown.
            if ticks == 1 || part[..range.start].matches('`').count().is_multiple_of(2) {
                linked += &part[copied..range.start - ticks];
                copied = range.end + ticks;
                linked += &link(&part[range], &mention.target);
            }
        }
        linked += &part[copied..];
    }
    linked
}
