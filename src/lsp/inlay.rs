//! The speaker and the first words of the message, after each citation.

use anyhow::Result;
use lsp_types::{InlayHint, InlayHintLabel};

use super::view::{self, View};
use crate::base::diagnostic::Span;
use crate::markdown;
use crate::skim::line;
use crate::text::excerpt;
use crate::transcript::Message;

const WIDTH: usize = 40;

pub fn within(view: &View, visible: &Span) -> Result<Vec<InlayHint>> {
    let mut hints = Vec::new();
    for (cited, span) in view.references() {
        if (visible.start..=visible.end).contains(&span.end)
            && let Some(message) = view.read(cited, 1)?.pop()
        {
            hints.push(InlayHint {
                position: view.file.text.position(span.end),
                label: InlayHintLabel::String(first_words(&message, WIDTH)),
                padding_left: Some(true),
                padding_right: None,
                kind: None,
                text_edits: None,
                tooltip: None,
                data: None,
            });
        }
    }
    hints.sort_by_key(|hint| hint.position);
    Ok(hints)
}

/// The speaker, and about `width` bytes of what they said or else did.
pub fn first_words(message: &Message, width: usize) -> String {
    let words = if let Some(text) = message.texts().next() {
        markdown::plain_start(text, width)
    } else if let Some(call) = message.calls().next() {
        match call.command() {
            Some(command) => format!("$ {}", excerpt::plain(line::main_part(&command, width), width)),
            None => excerpt::plain(&format!("{} {}", call.name, line::short_path(&call.subject())), width),
        }
    } else {
        excerpt::plain(message.readable().first().map_or("", |text| text), width)
    };
    let kind = message.kind.map(|kind| format!(" ({})", kind.name())).unwrap_or_default();
    let separator = if words.is_empty() { "" } else { ": " };
    format!("{}{kind}{separator}{words}", view::speaker(message))
}
