//! Markup that is made in Rust: runs of styled text, which are too many and too small for templates.

use std::borrow::Cow;
use std::fmt::Write;

use serde::{Serialize, Serializer};

use crate::base::ansi::{self, Style};
use crate::base::diagnostic::Span;

/// Markup that templates print as it is. Any other string is escaped.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Html(pub String);

impl Serialize for Html {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        tera::Value::safe_string(&self.0).serialize(serializer)
    }
}

/// Text with a class for some stretches of it.
#[derive(Default)]
pub struct Marked<'a> {
    pub text: Cow<'a, str>,
    /// In order, and not overlapping.
    pub marks: Vec<(Span, Cow<'static, str>)>,
}

impl<'a> Marked<'a> {
    pub fn plain(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), marks: Vec::new() }
    }

    /// Terminal output, with its colours.
    pub fn terminal(raw: &'a str) -> Self {
        let ansi::Styled { text, styles } = ansi::resolve(raw);
        let ends = styles.iter().skip(1).map(|(start, _)| *start).chain([text.len()]);
        let styled = styles.iter().zip(ends).filter(|((_, style), _)| *style != Style::default());
        let marks = styled.map(|((start, style), end)| (*start..end, classes(*style).into())).collect();
        Self { text, marks }
    }

    pub fn html(&self, span: Span) -> Html {
        let mut html = String::with_capacity(span.len() + span.len() / 4);
        let mut from = span.start;
        let first = self.marks.partition_point(|(marked, _)| marked.end <= span.start);
        for (marked, class) in self.marks[first..].iter().take_while(|(marked, _)| marked.start < span.end) {
            let (start, end) = (marked.start.max(from), marked.end.min(span.end));
            push_text(&mut html, &self.text[from..start]);
            html.extend(["<span class=\"", class, "\">"]);
            push_text(&mut html, &self.text[start..end]);
            html.push_str("</span>");
            from = end;
        }
        push_text(&mut html, &self.text[from..span.end]);
        Html(html)
    }

    pub fn whole(&self) -> Html {
        self.html(0..self.text.len())
    }
}

fn classes(style: Style) -> String {
    let mut classes = String::from("ansi");
    for (prefix, colour) in [("fg", style.foreground), ("bg", style.background)] {
        if let Some(colour) = colour {
            let _ = write!(classes, " {prefix}{colour}");
        }
    }
    let flags = [
        (style.bold, " bold"),
        (style.dim, " dim"),
        (style.italic, " italic"),
        (style.underline, " underline"),
    ];
    classes.extend(flags.into_iter().filter_map(|(is_set, class)| is_set.then_some(class)));
    classes
}

/// Escapes text for use between tags.
pub fn escape(text: &str) -> String {
    Marked::plain(text).whole().0
}

/// Between tags a `>` means nothing, and logs have many.
fn push_text(html: &mut String, text: &str) {
    let mut from = 0;
    for at in memchr::memchr2_iter(b'<', b'&', text.as_bytes()) {
        html.push_str(&text[from..at]);
        html.push_str(if text.as_bytes()[at] == b'<' { "&lt;" } else { "&amp;" });
        from = at + 1;
    }
    html.push_str(&text[from..]);
}

/// ` name="value"`, or nothing for an empty value.
pub fn attribute(name: &str, value: &str) -> String {
    let mut html = String::new();
    if !value.is_empty() {
        html.extend([" ", name, "=\""]);
        let _ = pulldown_cmark_escape::escape_html(&mut html, value);
        html.push('"');
    }
    html
}
