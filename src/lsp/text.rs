//! Between an editor's positions and offsets in a file's text.

use lsp_types::{Position, Range};

use crate::base::diagnostic::Span;
use crate::base::read;

/// What an editor counts to give a column.
#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    Utf8,
    Utf16,
}

impl Encoding {
    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
        }
    }

    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
        }
    }
}

/// A file's text as spans count it: with `\n` for every line end, and no byte order mark.
pub struct Text {
    text: String,
    encoding: Encoding,
    line_starts: Vec<usize>,
    /// For each character that has more bytes than columns: where it ends, and how many such extra bytes
    /// there are up to that point.
    surplus: Vec<(usize, usize)>,
    /// The columns that a byte order mark takes on the editor's first line.
    mark_width: usize,
}

impl Text {
    pub fn new(written: &str, encoding: Encoding) -> Self {
        const MARK: char = '\u{feff}';
        let text = read::decode("", written.into(), &mut Vec::new()).unwrap_or_default();
        let (mut line_starts, mut surplus) = (vec![0], Vec::new());
        let mut total = 0;
        for (at, character) in text.char_indices() {
            if character == '\n' {
                line_starts.push(at + 1);
            } else if character.len_utf8() > encoding.width(character) {
                total += character.len_utf8() - encoding.width(character);
                surplus.push((at + character.len_utf8(), total));
            }
        }
        let mark_width = if written.starts_with(MARK) { encoding.width(MARK) } else { 0 };
        Self { text, encoding, line_starts, surplus, mark_width }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn range(&self, span: &Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    pub fn span(&self, range: Range) -> Span {
        self.offset(range.start)..self.offset(range.end)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_starts.partition_point(|start| *start <= offset) - 1;
        let column = self.columns_before(offset) - self.columns_before(self.line_starts[line]);
        Position::new(line as u32, (self.first_column(line) + column) as u32)
    }

    /// The offset of a position. One past the end of its line gives that end, and one inside a character
    /// gives the character's start.
    pub fn offset(&self, position: Position) -> usize {
        let line = position.line as usize;
        let Some(&start) = self.line_starts.get(line) else { return self.text.len() };
        let mut column = self.first_column(line);
        for (at, character) in self.text[start..].char_indices() {
            column += self.encoding.width(character);
            if character == '\n' || column > position.character as usize {
                return start + at;
            }
        }
        self.text.len()
    }

    fn first_column(&self, line: usize) -> usize {
        if line == 0 { self.mark_width } else { 0 }
    }

    fn columns_before(&self, offset: usize) -> usize {
        let passed = self.surplus.partition_point(|(end, _)| *end <= offset);
        offset - self.surplus[..passed].last().map_or(0, |(_, total)| *total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::arbitrary;

    #[test]
    fn a_position_counts_what_the_editor_has_and_leads_back_to_its_offset() {
        for mut random in arbitrary::seeds(300) {
            let [before, after] =
                [(); 2].map(|()| arbitrary::text(&mut random, &["é", "障", "🔥", "\r\n", "\r", "\n"]));
            let mark = if random.bool() { "\u{feff}" } else { "" };
            let before = format!("{mark}{}", before.replace('¤', ""));
            let lines: Vec<_> = before.split("\r\n").flat_map(|part| part.split(['\r', '\n'])).collect();
            let last = lines[lines.len() - 1];
            for (encoding, column) in
                [(Encoding::Utf8, last.len()), (Encoding::Utf16, last.encode_utf16().count())]
            {
                let text = Text::new(&format!("{before}¤{after}"), encoding);
                let offset = text.as_str().find('¤').unwrap();
                let position = Position::new(lines.len() as u32 - 1, column as u32);
                assert_eq!(text.position(offset), position, "{before:?}");
                assert_eq!(text.offset(position), offset, "{before:?}");
            }
        }
    }

    #[test]
    fn a_position_that_is_not_in_the_text_is_the_nearest_that_is() {
        let text = Text::new("a🔥\r\nb", Encoding::Utf16);
        let offsets =
            [(0, 2), (0, 99), (9, 0)].map(|(line, column)| text.offset(Position::new(line, column)));
        assert_eq!(offsets, [1, 5, 7]);
    }
}
