//! The colours of a diff.

use std::borrow::Cow;

use crate::render::html::Marked;

pub fn highlight(diff: Cow<'_, str>) -> Marked<'_> {
    let mut marks = Vec::new();
    let mut at = 0;
    let mut lines = diff.split_inclusive('\n').peekable();
    let mut follows_old_name = false;
    while let Some(line) = lines.next() {
        // A removed SQL comment also starts with `--- `, but no `+++ ` follows it.
        let is_old_name =
            line.starts_with("--- ") && lines.peek().is_some_and(|next| next.starts_with("+++ "));
        let class = match line.as_bytes()[0] {
            _ if is_old_name || follows_old_name || line.starts_with("*** ") || line.starts_with("diff ") => {
                Some("diff-file")
            }
            b'+' => Some("diff-added"),
            b'-' => Some("diff-removed"),
            b'@' => Some("diff-hunk"),
            _ => None,
        };
        follows_old_name = is_old_name;
        marks.extend(class.map(|class| (at..at + line.len(), Cow::Borrowed(class))));
        at += line.len();
    }
    Marked { text: diff, marks }
}
