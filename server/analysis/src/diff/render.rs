//! The changes as text in the syntax of a patch, and as Markdown for a pull request.

use std::path::Path;

use tdlens_dialects::markdown::{code, fenced};
use tdlens_dialects::prose::{count, list};

use super::Changes;
use super::summary::{Item, Topic, sections, totals};

/// GitHub refuses a comment of more than 65,536 characters. The rest is left for what a workflow adds.
const MARKDOWN_LIMIT: usize = 60_000;

type NameOf<'a> = &'a dyn Fn(&Path) -> String;

pub fn text(all: &[Changes], name_of: NameOf<'_>) -> String {
    let mut blocks = Vec::new();
    for section in sections(all) {
        let roots = Vec::from_iter(section.roots.iter().map(|root| one_line(&name_of(root))));
        blocks.extend((all.len() > 1).then(|| format!("=== {}\n", roots_title(&roots))));
        blocks.extend(section.items.iter().map(|item| block(item, name_of)));
    }
    blocks.push(totals(all).join(", ") + "\n");
    blocks.join("\n")
}

pub fn markdown(all: &[Changes], name_of: NameOf<'_>) -> String {
    let mut page = format!("**tdlens:** {}\n", totals(all).join(", "));
    let mut left_out = 0;
    for section in sections(all) {
        let roots = Vec::from_iter(section.roots.iter().map(|root| code(&name_of(root))));
        let mut heading = format!("\n#### {}\n", roots_title(&roots));
        // Findings are few and matter most, so the limit must not cost them their place.
        for (topic, title) in
            [(Topic::Findings, "Findings"), (Topic::Signatures, "Signatures"), (Topic::Records, "Records")]
        {
            let items = Vec::from_iter(section.items.iter().filter(|item| item.topic == topic));
            let mut room = MARKDOWN_LIMIT.saturating_sub(page.len() + heading.len());
            let fitting = items.iter().map(|item| block(item, name_of)).map_while(|block| {
                room = room.checked_sub(block.len() + 1)?;
                Some(block)
            });
            let blocks = Vec::from_iter(fitting);
            let body = fenced("diff", &blocks.join("\n"));
            // A fence grows with the backticks in the text.
            if blocks.is_empty() || page.len() + body.len() > MARKDOWN_LIMIT + 1000 {
                left_out += items.len();
                continue;
            }
            left_out += items.len() - blocks.len();
            page += &std::mem::take(&mut heading);
            page += &format!("\n<details><summary>{title} ({})</summary>\n\n{body}\n\n</details>\n", items.len());
        }
    }
    if left_out > 0 {
        page += &format!("\n{} did not fit. `tdlens diff` prints them all.\n", count(left_out, "more change"));
    }
    page
}

fn roots_title(roots: &[String]) -> String {
    if let [only] = roots { only.clone() } else { format!("{} roots: {}", roots.len(), list(roots)) }
}

fn block(item: &Item, name_of: NameOf<'_>) -> String {
    let title = format!("{} ({}:{})", item.title, name_of(&item.at.file), item.at.number);
    [&title].into_iter().chain(&item.lines).map(|line| one_line(line) + "\n").collect()
}

/// A line break in a name would start a line that looks like one of ours.
fn one_line(text: &str) -> String {
    text.replace(['\n', '\r'], " ")
}
