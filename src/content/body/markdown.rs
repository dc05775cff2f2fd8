//! Markdown read into nodes.

use pulldown_cmark::{Event, Options};

use super::{Node, Spanned, admonitions, raw_html};
use crate::base::diagnostic::{Code, Diagnostic, Source, Span};
use crate::markdown::{self, Masked, MaskedSpan};

pub fn read(source: &Source, start: usize, problems: &mut Vec<Diagnostic>) -> Vec<Spanned> {
    let (text, admonitions) = admonitions::disguise(&source.text[start..], start);
    let text = &*text;
    // A comment of any length is closed if it starts before the last `-->`.
    let after_comments = text.rfind("-->").map_or(text.len(), |at| text.len() - at);
    let starts_comment = |rest: &str| rest.starts_with("<!--") && rest.len() > after_comments;
    let masked = Masked::case(text, |rest| starts_comment(rest) || raw_html::starts_tag(rest));
    let mut excerpts = Vec::new();
    for masked_span in &masked.masked_spans {
        match masked_span {
            MaskedSpan::Excerpt { whole, content } => excerpts.push((whole, content)),
            MaskedSpan::Definition(span) => {
                let message = format!(
                    "other Markdown tools take `{}` for a link definition and hide the line",
                    &text[span.clone()]
                );
                let problem = source.diagnostic(
                    Code::CitationAsDefinition,
                    start + span.start..start + span.end,
                    message,
                );
                problems.push(
                    problem.hint("put a word before the citation, or use a dash in place of the colon"),
                );
            }
        }
    }

    let node = |(event, span): (Event, Span)| {
        let next = excerpts.get(excerpts.partition_point(|(whole, _)| whole.start < span.start));
        let node = match next {
            // The parser has seen the masked excerpt as a horizontal rule.
            Some((whole, content)) if event == Event::Rule && span.contains(&whole.start) => {
                excerpt(&outdented(text, whole.start, &text[(*content).clone()]))
            }
            _ => Node::Event(event.into_static()),
        };
        (node, start + span.start..start + span.end)
    };
    let nodes = markdown::parse(&masked, markdown::OPTIONS | Options::ENABLE_FOOTNOTES).map(node).collect();
    admonitions::restore(nodes, &source.text, &admonitions)
}

pub fn excerpt(content: &str) -> Node {
    Node::Excerpt(content.trim_end().trim_start_matches('\n').to_owned())
}

/// `content` without the quote marks and indentation of the block that opens at `start`.
fn outdented(text: &str, start: usize, content: &str) -> String {
    let margin = text[..start].rsplit('\n').next().unwrap_or_default().replace(|c| c != '>', " ");
    let mut lines = Vec::new();
    for line in content.split('\n') {
        lines.push(line.strip_prefix(&margin).or(line.strip_prefix(margin.trim_end())).unwrap_or(line));
    }
    lines.join("\n")
}
