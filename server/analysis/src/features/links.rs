//! Document links from `include` lines to the included files.

use tdlens_syntax::{FileId, Span, Unit};

pub struct Link {
    /// The path, without its quotes.
    pub span: Span,
    pub target: FileId,
}

pub fn include_links(unit: &Unit, file: FileId) -> Vec<Link> {
    let resolved = unit.file(file).includes.iter().filter_map(|&(at, target)| Some((at, target?)));
    resolved.map(|(at, target)| Link { span: Span::new(at.start + 1, at.end - 1), target }).collect()
}

#[cfg(test)]
mod tests {
    use super::super::testing::Fixture;
    use super::*;

    #[test]
    fn links_the_includes_that_resolve() {
        let fixture = Fixture::new("include \"missing.td\"\ninclude \"é.td\"\n//- é.td\n");
        let [link] = &include_links(fixture.unit(), fixture.file)[..] else { panic!("expected one link") };
        assert_eq!(fixture.source().slice(link.span), "é.td");
        assert_eq!(fixture.unit().source(link.target).path().as_os_str(), "é.td");
    }
}
