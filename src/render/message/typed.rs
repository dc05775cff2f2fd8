//! What a person typed or pasted, as HTML. Read as Markdown, a pasted diff, script or log would lose
//! characters, so only code between fences is set apart.

use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};

use super::text::link_addresses;
use crate::base::ansi;
use crate::render::html::Html;
use crate::render::markup;

pub fn html(text: &str) -> Html {
    let text = ansi::plain(text);
    let mut events = Vec::new();
    let mut lines: Vec<&str> = Vec::new();
    // The fence that is open, and its place in `lines`. One that is never closed stays as typed.
    let mut open: Option<(TypedFence, usize)> = None;
    for line in text.lines() {
        match (&open, TypedFence::parse(line)) {
            (None, Some(fence)) => open = Some((fence, lines.len())),
            (Some((opening, start)), Some(fence)) if fence.closes(opening) => {
                paragraph(&lines[..*start], &mut events);
                code(opening.label, &lines[start + 1..], &mut events);
                lines.clear();
                open = None;
                continue;
            }
            _ => {}
        }
        lines.push(line);
    }
    paragraph(&lines, &mut events);
    markup::write(events.into_iter())
}

/// A line of three or more backticks. Tildes do not count, since compilers underline with them.
struct TypedFence<'a> {
    length: usize,
    label: &'a str,
}

impl<'a> TypedFence<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let line = line.trim();
        let label = line.trim_start_matches('`');
        let length = line.len() - label.len();
        // More than a language's name after the backticks is text, which must not be dropped.
        let is_name = !label.trim_start().contains(['`', ' ']);
        if length >= 3 && is_name { Some(Self { length, label: label.trim_start() }) } else { None }
    }

    fn closes(&self, opening: &Self) -> bool {
        self.label.is_empty() && self.length >= opening.length
    }
}

fn code<'a>(label: &'a str, lines: &[&'a str], events: &mut Vec<Event<'a>>) {
    events.push(Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(label.into()))));
    events.push(Event::Text((lines.join("\n") + "\n").into()));
    events.push(Event::End(TagEnd::CodeBlock));
}

/// Lines end with `<br>`, so that they stay apart under styles that know nothing of `typed`.
fn paragraph(lines: &[&str], events: &mut Vec<Event>) {
    let has_text = |line: &&str| !line.trim().is_empty();
    let (Some(first), Some(last)) = (lines.iter().position(has_text), lines.iter().rposition(has_text))
    else {
        return;
    };
    let lines = &lines[first..=last];
    let is_laid_out = |line: &&str| line.starts_with("  ") || line.contains('\t') || line.contains("   ");
    let is_aligned = lines.len() > 1 && lines.iter().any(is_laid_out);
    let start = if is_aligned { "<p class=\"typed aligned\">" } else { "<p class=\"typed\">" };
    events.push(Event::InlineHtml(start.into()));
    for (position, line) in lines.iter().enumerate() {
        if position > 0 {
            events.push(Event::InlineHtml("<br>".into()));
        }
        link_addresses(line, events);
    }
    events.push(Event::InlineHtml("</p>\n".into()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_taken_for_markup() {
        assert_eq!(
            html("# a \\\n- *b*\n+ <c>\n7. `d`").0,
            "<p class=\"typed\"># a \\<br>- *b*<br>+ &lt;c&gt;<br>7. `d`</p>\n"
        );
    }

    #[test]
    fn only_a_fence_that_is_closed_makes_code() {
        assert_eq!(
            html("````\n```\n````\n```sh\nls").0,
            "<pre tabindex=\"0\"><code>```\n</code></pre>\n<p class=\"typed\">```sh<br>ls</p>\n"
        );
    }
}
