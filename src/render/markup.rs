//! Markdown events written as HTML, for cases and messages alike.
//!
//! The parser's own writer does most of it. The rest is here because that writer has no
//! highlighting, aligns cells with inline styles, which the Content-Security-Policy forbids, and
//! leaves check boxes and alerts without labels.

use pulldown_cmark::{Alignment, BlockQuoteKind, CodeBlockKind, Event, Tag, TagEnd};

use super::code;
use super::html::{self, Html};

pub fn write<'a>(mut events: impl Iterator<Item = Event<'a>>) -> Html {
    /// Room for most messages, which saves growing the text several times.
    const USUAL_BYTES: usize = 512;
    let mut table = OpenTable::default();
    let events = std::iter::from_fn(|| {
        let markup = match events.next()? {
            Event::Start(Tag::CodeBlock(kind)) => code_block(&kind, &mut events),
            Event::Start(Tag::BlockQuote(Some(kind))) => alert(kind),
            Event::TaskListMarker(true) => {
                "<input type=\"checkbox\" disabled checked aria-label=\"Done\"> ".into()
            }
            Event::TaskListMarker(false) => "<input type=\"checkbox\" disabled aria-label=\"To do\"> ".into(),
            other => match table.markup(&other) {
                Some(markup) => markup,
                None => return Some(other),
            },
        };
        Some(Event::Html(markup.into()))
    });
    let mut html = String::with_capacity(USUAL_BYTES);
    pulldown_cmark::html::push_html(&mut html, events);
    Html(html)
}

/// Code and tables take the focus, or a keyboard could not scroll them.
fn code_block<'a>(kind: &CodeBlockKind, events: &mut impl Iterator<Item = Event<'a>>) -> String {
    let mut text = String::new();
    while let Some(Event::Text(line)) = events.next() {
        text.push_str(&line);
    }
    let language = match kind {
        CodeBlockKind::Fenced(label) => label.split([' ', ',', '{', ':']).next().unwrap_or_default(),
        CodeBlockKind::Indented => "",
    };
    let class = if language.is_empty() {
        String::new()
    } else {
        html::attribute("class", &format!("language-{language}"))
    };
    format!("<pre tabindex=\"0\"><code{class}>{}</code></pre>\n", code::highlight(text, language).whole().0)
}

fn alert(kind: BlockQuoteKind) -> String {
    format!("{}<p class=\"alert-title\">{}</p>\n", untitled_alert(kind), alert_name(kind))
}

/// The start of an alert that brings its own title.
pub fn untitled_alert(kind: BlockQuoteKind) -> String {
    format!("<blockquote class=\"markdown-alert markdown-alert-{}\">\n", alert_name(kind).to_lowercase())
}

fn alert_name(kind: BlockQuoteKind) -> &'static str {
    match kind {
        BlockQuoteKind::Note => "Note",
        BlockQuoteKind::Tip => "Tip",
        BlockQuoteKind::Important => "Important",
        BlockQuoteKind::Warning => "Warning",
        BlockQuoteKind::Caution => "Caution",
    }
}

#[derive(Default)]
struct OpenTable {
    alignments: Vec<Alignment>,
    column: usize,
    cell: &'static str,
}

impl OpenTable {
    fn markup(&mut self, event: &Event) -> Option<String> {
        Some(match event {
            Event::Start(Tag::Table(alignments)) => {
                self.alignments.clone_from(alignments);
                "<div class=\"table\" tabindex=\"0\"><table>".into()
            }
            Event::Start(Tag::TableHead) => self.row("th", "<thead><tr>"),
            Event::Start(Tag::TableRow) => self.row("td", "<tr>"),
            Event::Start(Tag::TableCell) => {
                self.column += 1;
                match self.alignments.get(self.column - 1) {
                    Some(Alignment::Center) => format!("<{} class=\"align-center\">", self.cell),
                    Some(Alignment::Right) => format!("<{} class=\"align-right\">", self.cell),
                    _ => format!("<{}>", self.cell),
                }
            }
            Event::End(TagEnd::TableCell) => format!("</{}>", self.cell),
            Event::End(TagEnd::TableRow) => "</tr>\n".into(),
            Event::End(TagEnd::TableHead) => "</tr></thead><tbody>\n".into(),
            Event::End(TagEnd::Table) => "</tbody></table></div>\n".into(),
            _ => return None,
        })
    }

    fn row(&mut self, cell: &'static str, markup: &str) -> String {
        (self.column, self.cell) = (0, cell);
        markup.to_owned()
    }
}
