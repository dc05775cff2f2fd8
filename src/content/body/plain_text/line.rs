//! What a single line of plain text looks like.

use crate::base::diagnostic::Span;

#[derive(Clone)]
pub struct PlainLine<'a> {
    /// The line without white space at either end.
    pub text: &'a str,
    pub span: Span,
    /// The bytes of the line with its indentation and its line break.
    pub whole: Span,
    pub indent: usize,
}

/// The start of a list item.
#[derive(Clone, Copy)]
pub struct ListMarker {
    pub number: Option<u64>,
    /// Bytes up to the item's text.
    pub length: usize,
}

pub fn split(text: &str, start: usize) -> Vec<PlainLine<'_>> {
    let mut next = start;
    let line = |raw: &str| {
        let whole = next..next + raw.len();
        next = whole.end;
        let span = super::table::trimmed(text, whole.clone());
        let indent = text[whole.start..span.start].chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
        PlainLine { text: &text[span.clone()], span, whole, indent }
    };
    text[start..].split_inclusive('\n').map(line).collect()
}

impl PlainLine<'_> {
    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    /// A row of dashes or the like: a horizontal rule, or the underline of a heading.
    pub fn is_rule(&self) -> bool {
        self.text.len() >= 3 && ['-', '=', '*', '_'].iter().any(|mark| self.text.chars().all(|c| c == *mark))
    }

    pub fn marker(&self) -> Option<ListMarker> {
        let digits = self.text.len() - self.text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
        let rest = match digits {
            0 if let Some(rest) = self.text.strip_prefix(['•', '◦', '▪']) => rest,
            0 => self.text.strip_prefix(['-', '*'])?.strip_prefix(' ')?,
            1..=3 => self.text[digits..].strip_prefix(['.', ')'])?.strip_prefix([' ', '\t'])?,
            _ => return None,
        };
        Some(ListMarker {
            number: self.text[..digits].parse().ok(),
            length: self.text.len() - rest.trim_start().len(),
        })
    }

    /// The level and the bytes of the marks, for a heading written as in Markdown.
    pub fn hashes(&self) -> Option<(usize, usize)> {
        let rest = self.text.trim_start_matches('#');
        let level = self.text.len() - rest.len();
        if !(1..=6).contains(&level) || !rest.starts_with(' ') {
            return None;
        }
        Some((level, self.text.len() - rest.trim_start().len()))
    }

    /// Whether the line by itself would read as a heading, and not as a sentence, a command or a line of
    /// output.
    pub fn reads_as_heading(&self) -> bool {
        // A line with more characters or words than these is more likely a sentence that lacks its full stop.
        const LONGEST: usize = 90;
        const MOST_WORDS: usize = 14;
        let words = match self.marker() {
            Some(ListMarker { number: None, .. }) => return false,
            Some(ListMarker { length, .. }) => &self.text[length..],
            None => self.text,
        };
        let first = words.split(' ').next().unwrap_or_default().trim_start_matches(['"', '“']);
        let word_count = words.split(' ').count();
        let is_title_case = words.split(' ').filter(|word| is_title_word(word)).count() * 2 >= word_count;
        // A heading may start in lower case if it goes on in title case: "bf16 Versus fp8", but not "make
        // test".
        let is_capitalised = first.starts_with(|c: char| c.is_alphanumeric() && !c.is_lowercase())
            || (first.starts_with(char::is_alphabetic) && is_title_case);
        let ends_sentence = words
            .trim_end_matches(['"', '”', '\'', ')'])
            .ends_with(['.', ',', ';', ':', '!', '…', '。', '：', '，', '{', '}']);
        let is_quotation = words.starts_with(['"', '“']) && words.ends_with(['"', '”']);
        let lower = words.to_ascii_lowercase();
        is_capitalised
            && words.contains(char::is_alphabetic)
            && !ends_sentence
            && !is_quotation
            && self.indent < 4
            && words.chars().count() <= LONGEST
            && word_count <= MOST_WORDS
            && !first.contains('=')
            && !words.contains('|')
            && !lower.contains("://")
            && !(lower.starts_with("subject") && lower.contains("msg"))
    }
}

fn is_title_word(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase)
}
