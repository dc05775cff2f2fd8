//! Emoji codes such as `:warning:`, as GitHub and MkDocs show them.
//!
//! This comes after redaction, which must see the text as written, and after the headings have their anchors,
//! which GitHub makes from the codes. Code and quotations are evidence, and stay as they are.

use std::collections::HashMap;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::run::Run;
use super::{Body, Node, Spanned, text};
use crate::base::diagnostic::Span;
use crate::base::edit::{self, Edit};
use crate::base::slug;
use crate::markdown;

pub fn apply(nodes: Vec<Spanned>, source: &str, body: &mut Body) -> Vec<Spanned> {
    if codes(source).is_empty() {
        return nodes;
    }
    for words in body.headings.iter_mut().map(|heading| &mut heading.text).chain(&mut body.title) {
        let edits: Vec<_> =
            codes(words).into_iter().map(|(span, emoji)| Edit { span, text: emoji.into() }).collect();
        *words = edit::apply(words, &edits);
    }

    let mut output = Vec::with_capacity(nodes.len());
    let mut verbatim_depth = 0_usize;
    // How many double quotation marks the block has had.
    let mut quotation_marks = 0;
    let mut next = 0;
    while let Some((node, span)) = nodes.get(next) {
        match node {
            Node::Event(Event::Text(_)) if verbatim_depth == 0 => {
                let run = Run::starting(&nodes[next..], source);
                let (mut kept_from, mut counted_to) = (0, 0);
                for (code, emoji) in codes(&run.text) {
                    quotation_marks += count_quotation_marks(&run.text[counted_to..code.start]);
                    counted_to = code.start;
                    if quotation_marks.is_multiple_of(2) && !run.is_escaped(&code) {
                        output.extend(run.nodes(kept_from..code.start));
                        output.push((text(emoji), run.source_span(&code)));
                        kept_from = code.end;
                    }
                }
                quotation_marks += count_quotation_marks(&run.text[counted_to..]);
                output.extend(run.nodes(kept_from..run.text.len()));
                next += run.node_count;
                continue;
            }
            Node::Event(Event::Start(Tag::BlockQuote(None))) => verbatim_depth += 1,
            Node::Event(Event::End(TagEnd::BlockQuote(None))) => {
                verbatim_depth = verbatim_depth.saturating_sub(1)
            }
            Node::Event(Event::End(end)) if !markdown::is_inline(*end) => quotation_marks = 0,
            _ => {}
        }
        verbatim_depth = verbatim_depth.saturating_add_signed(node.code_step());
        output.push((node.clone(), span.clone()));
        next += 1;
    }
    output
}

/// The emoji with this code on GitHub, or else with this name in Unicode, which MkDocs and Discord use.
fn named(code: &str) -> Option<&'static str> {
    static BY_NAME: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
        emojis::iter().map(|emoji| (slug::segment(emoji.name()).replace('-', "_"), emoji.as_str())).collect()
    });
    match emojis::get_by_shortcode(code) {
        Some(emoji) => Some(emoji.as_str()),
        None if code.is_empty() => None,
        None => BY_NAME.get(code).copied(),
    }
}

fn count_quotation_marks(text: &str) -> usize {
    text.matches(['"', '“', '”']).count()
}

/// The codes in a text, each with its emoji. The middles of `10:100:20` and `arn:aws:key:1` are none.
fn codes(text: &str) -> Vec<(Span, &'static str)> {
    let mut found: Vec<(Span, _)> = Vec::new();
    for start in memchr::memchr_iter(b':', text.as_bytes()) {
        let last_end = found.last().map_or(0, |(last, _)| last.end);
        let follows_word = text[..start].ends_with(|c: char| c.is_ascii_alphanumeric() || ":/".contains(c));
        if start < last_end || (follows_word && start != last_end) {
            continue;
        }
        let rest = &text[start + 1..];
        let after_name = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_+-".contains(c));
        if let Some(after) = after_name.strip_prefix(':')
            && !after.starts_with(|c: char| c.is_ascii_alphanumeric())
            && let Some(emoji) = named(&rest[..rest.len() - after_name.len()])
        {
            found.push((start..text.len() - after.len(), emoji));
        }
    }
    found
}
