//! Events as Markdown for GitHub, in which text stays text.

use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd, TextMergeStream};
use regex::Regex;

use crate::{markdown, render};

/// The most that GitHub takes in an issue or a comment.
pub const ISSUE_CHARACTERS: usize = 65_536;

pub fn blocks(events: Vec<Event<'static>>) -> String {
    let mut blocks = Vec::new();
    let (mut block, mut depth) = (Vec::new(), 0);
    let mut follows_list = false;
    for event in inert(events) {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        block.push(event);
        if depth == 0 {
            // Two lists with nothing between them would be read as one.
            let is_list = matches!(block[0], Event::Start(Tag::List(_)));
            if std::mem::replace(&mut follows_list, is_list) && is_list {
                blocks.push("<!---->".to_owned());
            }
            blocks.push(spelt(std::mem::take(&mut block)));
        }
    }
    blocks.join("\n\n")
}

/// Words for a heading or an item of a list.
pub fn line(events: Vec<Event<'static>>) -> String {
    let mut paragraph = vec![Event::Start(Tag::Paragraph)];
    for event in events {
        paragraph.push(if event == Event::HardBreak { Event::SoftBreak } else { event });
    }
    paragraph.push(Event::End(TagEnd::Paragraph));
    blocks(paragraph)
}

pub fn code_block(text: &str) -> Vec<Event<'static>> {
    vec![
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced("text".into()))),
        Event::Text(format!("{}\n", text.trim_end_matches('\n')).into()),
        Event::End(TagEnd::CodeBlock),
    ]
}

/// One block. Markdown cannot spell every one, such as an author's HTML with a citation in it, but it may hold
/// HTML. That is written on one line, since Markdown would start again after an empty one.
fn spelt(block: Vec<Event>) -> String {
    let options = pulldown_cmark_to_cmark::Options {
        code_block_token_count: 3,
        list_token: '-',
        increment_ordered_list_bullets: true,
        ..Default::default()
    };
    let mut text = String::new();
    let written =
        pulldown_cmark_to_cmark::cmark_with_options(block.iter(), &mut text, markdown::OPTIONS, options);
    // Inside a block of HTML, backslashes and backticks would protect nothing.
    let has_html = Parser::new_ext(&text, markdown::OPTIONS).any(|event| matches!(event, Event::Html(_)));
    if written.is_ok() && !has_html {
        return text.trim_matches('\n').to_owned();
    }
    let is_authors_html = block.first() == Some(&Event::Start(Tag::HtmlBlock));
    let html = render::write_markup(block.into_iter()).0.trim().replace('\n', "&#10;");
    // An author's element may end in a later block, so it cannot be put inside another. Any line that starts
    // with a comment is HTML, whatever tag follows.
    if is_authors_html { format!("<!---->{html}") } else { format!("<div>{html}</div>") }
}

/// Sets as code each word that GitHub would make a mention, a reference, a link, an emoji or a formula. No
/// backslash prevents those. A line break inside a paragraph becomes a space, since an issue would keep it.
fn inert(events: Vec<Event<'static>>) -> Vec<Event<'static>> {
    static LIVE: LazyLock<Regex> = LazyLock::new(|| {
        let word = r#"[^\s"“”()\[\]]*"#;
        let sign = r"@\w|#\d|(?i:\bgh-\d|\bwww\.\w)|://\w|:[a-z_+-][\w+-]*:|\$[^\s\d]";
        Regex::new(&format!(r#"{word}(?:{sign})(?:{word}[^\s"“”()\[\].,;:!?])?"#))
            .expect("the pattern is valid")
    });
    let unbroken = events.into_iter().map(|event| match event {
        Event::SoftBreak => Event::Text(" ".into()),
        other => other,
    });
    let mut inert = Vec::new();
    let mut is_literal = false;
    for event in TextMergeStream::new(unbroken) {
        match event {
            Event::Text(text) if !is_literal => {
                let text = text.replace('\n', " ");
                let mut from = 0;
                for live in LIVE.find_iter(&text) {
                    inert.push(Event::Text(text[from..live.start()].to_owned().into()));
                    inert.push(Event::Code(live.as_str().to_owned().into()));
                    from = live.end();
                }
                inert.push(Event::Text(text[from..].to_owned().into()));
            }
            Event::Start(Tag::CodeBlock(_) | Tag::Link { .. })
            | Event::End(TagEnd::CodeBlock | TagEnd::Link) => {
                is_literal = matches!(event, Event::Start(_));
                inert.push(event);
            }
            other => inert.push(other),
        }
    }
    inert.retain(|event| !matches!(event, Event::Text(text) if text.is_empty()));
    // Markdown cannot spell two code spans that touch.
    inert.dedup_by(|next, kept| {
        let (Event::Code(next), Event::Code(kept)) = (next, kept) else { return false };
        *kept = format!("{kept}{next}").into();
        true
    });
    inert
}
