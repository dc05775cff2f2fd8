//! What may be typed at the cursor. This reads the text itself, since what is half typed does not parse.

mod front_matter;
mod messages;

use anyhow::Result;
use lsp_types::{CompletionItem, CompletionItemKind, CompletionList, CompletionTextEdit, TextEdit};

use super::view::View;

/// The suggestions for some text that ends at the cursor.
struct Offer<'a> {
    /// What a suggestion takes the place of.
    typed: &'a str,
    suggestions: Vec<Suggestion>,
    /// Whether the server chose the suggestions by `typed`. If so, the editor must not filter them, and must
    /// ask again after each keystroke.
    is_searched: bool,
}

struct Suggestion {
    text: String,
    label: String,
    detail: Option<String>,
    kind: CompletionItemKind,
}

pub fn at(view: &View, offset: usize) -> Result<Option<CompletionList>> {
    let text = &view.file.text;
    let offer = match messages::in_citation(view, last_line(&text.as_str()[..offset]))? {
        Some(offer) => Some(offer),
        None => front_matter::at(view, offset)?,
    };
    let Some(Offer { typed, suggestions, is_searched }) = offer else { return Ok(None) };

    let range = text.range(&(offset - typed.len()..offset));
    let mut items = Vec::new();
    for (rank, Suggestion { text, label, detail, kind }) in suggestions.into_iter().enumerate() {
        items.push(CompletionItem {
            filter_text: if is_searched && !typed.is_empty() { Some(typed.to_owned()) } else { None },
            sort_text: Some(format!("{rank:06}")),
            text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(range, text))),
            label,
            detail,
            kind: Some(kind),
            ..CompletionItem::default()
        });
    }
    Ok(Some(CompletionList { is_incomplete: is_searched, items }))
}

fn last_line(text: &str) -> &str {
    text.rsplit('\n').next().unwrap_or(text)
}
