//! Undoes emphasis that was really part of a path or an identifier.

use pulldown_cmark::{Event, Tag, TagEnd};

use crate::base::diagnostic::Span;

/// For each open emphasis, whether its marks are to be shown.
#[derive(Default)]
pub struct EmphasisStack(Vec<bool>);

impl EmphasisStack {
    /// Turns the start or end of emphasis back into its marks, if they are part of a path or an identifier.
    pub fn undo_if_literal<'a>(
        &mut self,
        event: Event<'a>,
        span: Span,
        source: &'a str,
    ) -> (Event<'a>, Span) {
        let text = |span: Span| (Event::Text(source[span.clone()].into()), span);
        let width = |end: TagEnd| if end == TagEnd::Strong { 2 } else { 1 };
        match &event {
            Event::Start(tag @ (Tag::Emphasis | Tag::Strong | Tag::Strikethrough)) => {
                let is_literal = is_literal(tag, source, span.clone());
                self.0.push(is_literal);
                if is_literal {
                    return text(span.start..span.start + width(tag.to_end()));
                }
            }
            Event::End(end @ (TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough)) => {
                let is_literal = self.0.pop().unwrap_or(false);
                if is_literal {
                    return text(span.end - width(*end)..span.end);
                }
            }
            _ => {}
        }
        (event, span)
    }
}

/// Whether the marks of the emphasis at `span` belong to a path or an identifier. The comments give examples.
fn is_literal(tag: &Tag, source: &str, span: Span) -> bool {
    const LONGEST_NAME: usize = 256;
    let written = &source[span.clone()];
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    match tag {
        // `~/a:~/b`. Real strikethrough has two tildes.
        Tag::Strikethrough => !written.starts_with("~~"),
        _ if written.starts_with('*') => {
            let before = &source[..span.start];
            // `src/**/*.rs`.
            if before.ends_with('/') {
                return true;
            }
            if *tag != Tag::Emphasis {
                return false;
            }
            let inside = written.trim_matches('*');
            let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
            // `*.log,*.tmp`, then `2*3*4`, then `*p = a*b`.
            inside.starts_with(['.', '/'])
                || before.ends_with(is_alphanumeric)
                || (source[span.end..].starts_with(is_alphanumeric) && inside.contains(' '))
        }
        // A long run of underscores nests deeply, and reading every level whole would take quadratic time.
        Tag::Strong if written.len() > LONGEST_NAME => false,
        // `__init__`.
        Tag::Strong => {
            written.chars().all(|c| is_word(c) && !c.is_uppercase())
                || written.chars().all(|c| is_word(c) && !c.is_lowercase())
        }
        // `_run_prefill and type_`.
        _ => {
            let inside = &written[1..written.len() - 1];
            let first_word = inside.split(|c| !is_word(c)).next().unwrap_or_default();
            first_word.trim_matches('_').contains('_')
        }
    }
}
