//! Writes a report as text in the syntax of a patch, or as Markdown for a pull request.

use tdlens_families::markdown::{code, fenced};
use tdlens_families::prose::count;

use super::{Item, MAX_LINES, Report, SHARED, Section, Topic};
use crate::diff::{Change, Changes};

/// GitHub refuses a comment of more than 65,536 characters. The rest is left for what a workflow adds.
const MARKDOWN_LIMIT: usize = 60_000;
/// The section of new findings starts expanded if it has at most this many bytes.
const SHORT_MARKDOWN: usize = 4000;

impl Report<'_> {
    pub fn text(&self) -> String {
        let mut blocks = vec![self.totals() + "\n"];
        let mut last_heading = None;
        for section in self.sections() {
            let heading = self.heading(&section);
            if heading != last_heading {
                blocks.extend(heading.iter().map(|heading| format!("=== {heading}\n")));
                last_heading = heading;
            }
            blocks.extend(section.items.iter().map(|item| self.block(item)));
        }
        blocks.join("\n")
    }

    pub fn markdown(&self) -> String {
        let mut page = format!("**tdlens:** {}\n", self.totals());
        let (mut left_out, mut last_heading) = (0, None);
        for section in self.sections() {
            let roots = format!("\n#### {}\n", self.roots(&section, code));
            let heading = if last_heading.as_ref() == Some(&roots) { "" } else { &roots };
            let mut room = MARKDOWN_LIMIT.saturating_sub(page.len() + heading.len());
            let fits = |block: &String| room.checked_sub(block.len() + 1).map(|rest| room = rest).is_some();
            let blocks = Vec::from_iter(section.items.iter().map(|item| self.block(item)).filter(fits));
            let body = fenced("diff", &blocks.join("\n"));
            // A fence grows with the backticks in the text.
            if blocks.is_empty() || page.len() + body.len() > MARKDOWN_LIMIT + 1000 {
                left_out += section.items.len();
                continue;
            }
            left_out += section.items.len() - blocks.len();
            let (title, number) = (title(section.topic), section.items.len());
            let is_open = section.topic == Topic::NewFindings && body.len() <= SHORT_MARKDOWN;
            let open = if is_open { " open" } else { "" };
            page +=
                &format!("{heading}\n<details{open}><summary>{title} ({number})</summary>\n\n{body}\n\n</details>\n");
            last_heading = Some(roots);
        }
        if left_out > 0 {
            page += &format!("\n{} did not fit. `tdlens diff` prints them all.\n", count(left_out, "more change"));
        }
        page
    }

    /// `None` if the report is about one root, which both sides have.
    fn heading(&self, section: &Section<'_>) -> Option<String> {
        (self.all.len() > 1 || section.roots[0].change != Change::Changed).then(|| self.roots(section, one_line))
    }

    fn roots(&self, section: &Section<'_>, quote: fn(&str) -> String) -> String {
        let name =
            |root: &&Changes| quote(&(self.name_of)(&root.root)) + [" (new)", " (deleted)", ""][root.change as usize];
        let most = if self.is_detailed { usize::MAX } else { SHARED - 1 };
        let names = Vec::from_iter(section.roots.iter().take(most).map(name)).join(", ");
        match section.roots.len() {
            1 => names,
            number => format!("{number} roots: {names}{}", if number > most { ", …" } else { "" }),
        }
    }

    fn block(&self, item: &Item) -> String {
        let title = format!("{} ({}:{})", item.title, (self.name_of)(&item.at.file), item.at.number);
        let is_cut = !self.is_detailed && item.lines.len() > MAX_LINES + 1;
        let (shown, rest) = item.lines.split_at(if is_cut { MAX_LINES } else { item.lines.len() });
        let note = is_cut.then(|| format!("  … and {} more lines, which `--name` shows", rest.len()));
        [&title].into_iter().chain(shown).chain(&note).map(|line| one_line(line) + "\n").collect()
    }
}

fn title(topic: Topic) -> &'static str {
    match topic {
        Topic::NewFindings => "New findings",
        Topic::Signatures => "Signatures",
        Topic::EditedRecords => "Records",
        Topic::OtherRecords => "Other records",
        Topic::Order => "Order",
        Topic::MendedFindings => "Mended findings",
    }
}

/// Replaces line breaks. In a name, a line break would start a line that looks like part of the report.
fn one_line(text: &str) -> String {
    text.replace(['\n', '\r'], " ")
}
