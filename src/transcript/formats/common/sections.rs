//! Cuts a log in Markdown at its headings, and passes over those that a message quotes in code.
//!
//! Tools paste text into Markdown without escaping it, so its fences need not pair up: a reply may be
//! cut short inside one, and an output may hold its own. CommonMark would let such a fence swallow
//! the messages after it. Here a block counts only if its fences pair up, the first has text after it,
//! and the second has none.

use regex::{Captures, Regex};

use crate::base::diagnostic::Span;

/// The text before the first heading, and each heading with the text up to the next.
pub fn split<'a>(text: &'a str, heading: &Regex) -> (&'a str, Vec<(Captures<'a>, &'a str)>) {
    let code = CodeBlocks::of(text);
    let headings = heading.captures_iter(text).filter(|heading| !code.contain(heading.get_match().start()));
    split_at(text, headings.collect())
}

/// As [`split`], for headings that the caller has chosen.
pub fn split_at<'a>(text: &'a str, headings: Vec<Captures<'a>>) -> (&'a str, Vec<(Captures<'a>, &'a str)>) {
    let mut sections = Vec::new();
    let mut end = text.len();
    for heading in headings.into_iter().rev() {
        let span = heading.get_match().range();
        sections.push((heading, &text[span.end..end]));
        end = span.start;
    }
    sections.reverse();
    (&text[..end], sections)
}

/// What lies between the fences of each code block, in order.
pub struct CodeBlocks(Vec<Span>);

impl CodeBlocks {
    pub fn of(text: &str) -> Self {
        let mut blocks = Vec::new();
        let mut open: Option<FenceLine> = None;
        for fence in fences(text) {
            match &open {
                Some(opening) if fence.backticks < opening.backticks => {}
                Some(opening) if fence.is_bare => {
                    if fence.may_close && !opening.may_close {
                        blocks.push(opening.span.end..fence.span.start);
                    }
                    open = None;
                }
                _ => open = Some(fence),
            }
        }
        Self(blocks)
    }

    pub fn contain(&self, offset: usize) -> bool {
        let next = self.0.partition_point(|block| block.end <= offset);
        self.0.get(next).is_some_and(|block| block.contains(&offset))
    }
}

/// A line that starts with three or more backticks.
pub struct FenceLine {
    /// With its line break.
    pub span: Span,
    pub backticks: usize,
    /// It names no language.
    pub is_bare: bool,
    /// It is bare, and what follows it is a blank line, a closing tag, a bare fence or nothing.
    pub may_close: bool,
}

pub fn fences(text: &str) -> impl Iterator<Item = FenceLine> {
    let mut end = 0;
    text.split_inclusive('\n').filter_map(move |line| {
        let start = end;
        end += line.len();
        let language = line.strip_prefix("```")?.trim_start_matches('`');
        let next = text[end..].lines().next().unwrap_or_default().trim();
        let is_bare = language.trim().is_empty();
        let may_close = is_bare && (next.is_empty() || next == "```" || next.starts_with("</"));
        let backticks = line.len() - language.len();
        // Any further backtick makes the line a code span.
        (!language.contains('`')).then_some(FenceLine { span: start..end, backticks, is_bare, may_close })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_is_passed_over_only_in_a_block_that_is_plainly_closed() {
        let heading = Regex::new("(?m)^# (.)$").unwrap();
        for (text, expected) in [
            ("# a\n```\n# b\n```\n\n# c\n", "ac"),
            ("# a\n````md\n```\nx\n```\n\n# b\n````\n\n# c\n", "ac"),
            ("# a\n```\n\n```\nx\n\n# b\n```\n\n```\n", "ab"),
            // Each of these has a block that was cut short.
            ("# a\n```py\nx\n\n# b\n", "ab"),
            ("# a\n```py\nx\n\n# b\n```sh\n# c\n```\n", "ab"),
            ("# a\n```py\nx\n\n# b\n```\nx\n```\n\n# c\n```\nx\n```\n", "abc"),
        ] {
            let found: String = split(text, &heading).1.iter().map(|(heading, _)| &heading[1]).collect();
            assert_eq!(found, expected, "{text}");
        }
    }
}
