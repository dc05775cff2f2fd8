//! Long verbatim text, cut into a start, a folded middle and an end.

use serde::Serialize;

use crate::render::html::{Html, Marked};

/// Text up to this size is shown whole.
const UNFOLDED: TextSize = TextSize { lines: 20, bytes: 3000 };
const HEAD: TextSize = TextSize { lines: 8, bytes: 1200 };
const TAIL: TextSize = TextSize { lines: 6, bytes: 900 };
/// Beyond this size, the middle is left to a file of its own, to keep pages small.
pub const INLINE_BYTES: usize = 32 * 1024;

struct TextSize {
    lines: usize,
    bytes: usize,
}

#[derive(Default, Serialize)]
pub struct FoldedText {
    head: Html,
    middle: Option<Html>,
    tail: Option<Html>,
    lines: usize,
    /// Lines between the head and the tail.
    hidden: usize,
    /// The file that has it all, when the middle is not on the page.
    url: Option<String>,
}

impl FoldedText {
    /// `store` puts the whole text in a file and gives its address.
    pub fn new(marked: &Marked, store: impl FnOnce(&str) -> String) -> Self {
        let text = marked.text.trim_end();
        let breaks = |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).count();
        let lines = breaks(text) + 1;
        if lines <= UNFOLDED.lines && text.len() <= UNFOLDED.bytes {
            return Self { head: marked.html(0..text.len()), lines, ..Self::default() };
        }

        let mut ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        let head = ends.by_ref().take(HEAD.lines).take_while(|end| *end <= HEAD.bytes).last();
        let head = head.unwrap_or_else(|| text.floor_char_boundary(HEAD.bytes));
        let tail = ends.rev().take(TAIL.lines).take_while(|start| text.len() - start <= TAIL.bytes).last();
        let tail =
            tail.unwrap_or_else(|| text.ceil_char_boundary(text.len().saturating_sub(TAIL.bytes))).max(head);
        let is_inline = text.len() <= INLINE_BYTES;
        Self {
            head: marked.html(0..head),
            middle: is_inline.then(|| marked.html(head..tail)),
            tail: Some(marked.html(tail..text.len())),
            lines,
            hidden: breaks(&text[head..tail]),
            url: (!is_inline).then(|| store(&marked.text)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_loses_nothing() {
        let numbered: String = (1..=100).map(|number| format!("line {number}\n")).collect();
        for text in
            [numbered.as_str(), &"é".repeat(5000), &format!("a\n{}\nb", "x".repeat(4000)), &"\na".repeat(30)]
        {
            let block = FoldedText::new(&Marked::plain(text), |_| unreachable!());
            assert_eq!(
                [block.head.0, block.middle.unwrap().0, block.tail.unwrap().0].concat(),
                text.trim_end()
            );
        }
    }
}
