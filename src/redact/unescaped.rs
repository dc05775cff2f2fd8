//! A line as it was before a tool escaped it or broke it up, with a map back to where it stands.

use super::{lines, wrapped};
use crate::base::diagnostic::Span;

#[derive(Default)]
pub struct UnescapedLine {
    pub text: String,
    /// For each stretch that was rewritten: its place here, and its place in the original.
    edits: Vec<(Span, Span)>,
    /// Where in the original this line starts, and how far it has been read.
    pub source: Span,
}

impl UnescapedLine {
    /// The line that starts at `start`, and those that continue it, with their escapes resolved.
    pub fn of_line(original: &str, start: usize) -> Self {
        let mut unescaped = Self { source: start..start, ..Self::default() };
        let mut line = lines::first(&original[start..]);
        for next in lines::below_line(original, line, start + line.len()) {
            let is_wrapped = || wrapped::breaks_token(original, line, next.text);
            let Some(continued) =
                without_continuation(line).or_else(|| is_wrapped().then(|| line.trim_end()))
            else {
                break;
            };
            let is_marked = continued.len() < line.trim_end().len();
            let continued = lines::span_in(original, continued);
            unescaped.resolve_escapes(original, continued.clone());
            line = next.text.trim_start();
            let gap = if is_marked && line.starts_with('-') { " " } else { "" };
            unescaped.rewrite(original, continued.end..lines::span_in(original, line).start, gap);
        }
        let last = lines::span_in(original, line);
        unescaped.resolve_escapes(original, last.clone());
        // Most lines have no escape, and need no copy.
        if unescaped.differs() {
            unescaped.text.push_str(&original[unescaped.source.end..last.end]);
        }
        unescaped.source.end = last.end;
        unescaped
    }

    pub fn differs(&self) -> bool {
        !self.edits.is_empty()
    }

    /// Where a span of the unescaped text stands in the original. What was dropped at its edges is left out.
    pub fn original(&self, span: &Span) -> Span {
        let shifted = |offset: usize, edits_passed: usize| match self.edits[..edits_passed].last() {
            Some((here, there)) => there.end + offset.saturating_sub(here.end),
            None => self.source.start + offset,
        };
        let before_start = self.edits.partition_point(|(here, _)| here.end <= span.start);
        let before_end = self.edits.partition_point(|(here, _)| here.start < span.end);
        shifted(span.start, before_start)..shifted(span.end, before_end)
    }

    fn resolve_escapes(&mut self, original: &str, span: Span) {
        let mut from = span.start;
        while let Some(skipped) = memchr::memchr3(b'\\', b'%', b'&', &original.as_bytes()[from..span.end]) {
            let start = from + skipped;
            let rest = &original[start..span.end];
            let Some((length, meaning)) = escape(rest) else {
                from = start + lines::leading(rest, |c| c == '\\').len().max(1);
                continue;
            };
            from = start + length;
            self.rewrite(original, start..from, &meaning.map(String::from).unwrap_or_default());
        }
    }

    fn rewrite(&mut self, original: &str, span: Span, replacement: &str) {
        self.text.push_str(&original[self.source.end..span.start]);
        self.source.end = span.end;
        self.edits.push((self.text.len()..self.text.len() + replacement.len(), span));
        self.text.push_str(replacement);
    }
}

/// The line without the mark by which a Unix shell, PowerShell or `cmd` continues it.
fn without_continuation(line: &str) -> Option<&str> {
    let is_continued = line.ends_with('\\') || line.ends_with(" `") || line.ends_with(" ^");
    is_continued.then(|| &line[..line.len() - 1])
}

/// The length of the escape that `text` starts with, and the character that it stands for, if any.
fn escape(text: &str) -> Option<(usize, Option<char>)> {
    const ENTITIES: [(&str, char); 8] = [
        ("&quot;", '"'),
        ("&#34;", '"'),
        ("&apos;", '\''),
        ("&#39;", '\''),
        ("&#x27;", '\''),
        ("&amp;", '&'),
        ("&lt;", '<'),
        ("&gt;", '>'),
    ];
    if text.starts_with('%') {
        return Some((3, Some(coded(text.get(1..3)?).filter(char::is_ascii)?)));
    }
    if text.starts_with('&') {
        let (entity, meaning) = ENTITIES.iter().find(|(entity, _)| text.starts_with(entity))?;
        return Some((entity.len(), Some(*meaning)));
    }
    // Each level of quoting doubles the backslashes.
    let code = text.trim_start_matches('\\');
    let backslashes = text.len() - code.len();
    if let Some(length) = colour_code(code) {
        return Some((backslashes + length, None));
    }
    let (length, meaning) = match code.chars().next()? {
        'n' | 'r' => (1, '\n'),
        't' => (1, '\t'),
        'u' => (5, coded(code.get(1..5)?)?),
        'x' => (3, coded(code.get(1..3)?).filter(char::is_ascii)?),
        mark @ ('"' | '\'' | '/' | '_' | '.' | '*' | '-') => (1, mark),
        _ => return None,
    };
    Some((backslashes + length, Some(meaning)))
}

fn coded(hex: &str) -> Option<char> {
    char::from_u32(u32::from_str_radix(hex, 16).ok()?)
}

/// The length of a colour code that has been written out, such as `u001b[31m`.
fn colour_code(text: &str) -> Option<usize> {
    let openings = ["u001b[", "u001B[", "x1b[", "x1B[", "033[", "e["];
    let parameters = openings.iter().find_map(|opening| text.strip_prefix(opening))?;
    let rest =
        parameters.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix(['m', 'K'])?;
    Some(text.len() - rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_of_the_text_maps_to_what_was_written() {
        let original = "skipped\n1: a\\\"b%3Dc\\e[0m d \\\n2:   e&amp;f\n3: g";
        let unescaped = UnescapedLine::of_line(original, 8);
        assert_eq!(unescaped.text, "1: a\"b=c d e&f");
        for (seen, written) in [("b=c", "b%3Dc"), ("\"", "\\\""), ("e&f", "e&amp;f"), (" d", " d")] {
            let start = unescaped.text.find(seen).unwrap();
            assert_eq!(&original[unescaped.original(&(start..start + seen.len()))], written);
        }
    }
}
