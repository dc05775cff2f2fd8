//! A message's Markdown as HTML. Nothing in a log is trusted: its HTML shows as text, it loads no
//! picture, and it links only to ordinary web addresses.

use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd, TextMergeStream};

use crate::base::ansi;
use crate::markdown::{self, Masked, url};
use crate::render::html::{Html, attribute};
use crate::render::markup;

pub fn html(text: &str) -> Html {
    let text = ansi::plain(text);
    let masked = Masked::message(&text);
    let parsed = markdown::message_events(&masked).map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        other => other,
    });

    let mut events = Vec::with_capacity(16);
    let mut closers = Vec::new();
    let mut in_code = false;
    for event in TextMergeStream::new(parsed) {
        let event = match event {
            Event::Text(text) if !in_code && closers.is_empty() && text.contains("://") => {
                link_addresses(&text, &mut events);
                continue;
            }
            // People break their lines on purpose when they type into a chat.
            Event::SoftBreak => Event::HardBreak,
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                let is_linked = closers.is_empty() && url::is_external(&dest_url);
                closers.push(if is_linked { "</a>" } else { "</span>" });
                Event::InlineHtml(
                    if is_linked {
                        link(&dest_url)
                    } else {
                        format!("<span class=\"dead-link\"{}>", attribute("title", &dest_url))
                    }
                    .into(),
                )
            }
            Event::End(end @ (TagEnd::Link | TagEnd::Image)) => {
                if end == TagEnd::Image {
                    events.push(Event::Text(" (picture)".into()));
                }
                Event::InlineHtml(closers.pop().unwrap_or_default().into())
            }
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            Event::Start(Tag::Heading { level, id, classes, attrs }) => {
                Event::Start(Tag::Heading { level: demoted(level), id, classes, attrs })
            }
            Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(demoted(level))),
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                in_code = !in_code;
                event
            }
            other => other,
        };
        events.push(event);
    }
    markup::write(events.into_iter())
}

/// A message's headings rank below those of the page.
fn demoted(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 2).unwrap_or(HeadingLevel::H6)
}

fn link(url: &str) -> String {
    format!("<a{} rel=\"nofollow noreferrer\">", attribute("href", url))
}

pub(super) fn link_addresses(text: &str, events: &mut Vec<Event>) {
    let piece = |piece: &str| Event::Text(piece.to_owned().into());
    let mut from = 0;
    for span in url::find(text) {
        let address = &text[span.clone()];
        events.extend([
            piece(&text[from..span.start]),
            Event::InlineHtml(link(address).into()),
            piece(address),
            Event::InlineHtml("</a>".into()),
        ]);
        from = span.end;
    }
    events.push(piece(&text[from..]));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn html_is_text_and_does_not_swallow_what_follows() {
        assert_eq!(
            html("<script>\n**a** <!-- b").0,
            "<p>&lt;script&gt;<br />\n<strong>a</strong> &lt;!-- b</p>\n"
        );
    }

    #[test]
    fn nothing_is_loaded_or_run() {
        let page = html("![a](https://x.example/a.png) [b](javascript:alert(1)) [c](../../x)").0;
        assert!(!page.contains("<img") && page.matches("href").count() == 1, "{page}");
    }

    #[test]
    fn a_row_with_a_cell_too_many_loses_no_word() {
        let table = |row: &str| html(&format!("| Ran | Got |\n|---|---|\n{row}\nlast | row")).0;
        assert!(table("| `make | tail` | no linker |").contains("no linker"));
        for whole in ["| make | no linker |", "| make |", "| make | no linker | |"] {
            assert!(table(whole).contains("<table>"), "{whole}");
        }
    }

    #[test]
    fn a_line_shaped_like_a_link_definition_is_kept() {
        assert_eq!(html("[ERROR]: timeout").0, "<p>[ERROR]: timeout</p>\n");
    }
}
