//! Text reduced to what matters in a quotation.
//!
//! White space, quotation marks, letter case and Markdown marks go. Other punctuation stays, since
//! `a != b` is no quotation of `a == b`.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::redact::placeholder;
use crate::transcript::Message;

/// A quotation, as the stretches between its ellipses.
pub struct Wording {
    fragments: Vec<String>,
    /// Whether it may start or end in the middle of a word.
    is_open: (bool, bool),
}

impl Wording {
    pub fn new(quote: &str) -> Self {
        static ELLIPSIS: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"…|\.\s?\.\s?\.|\[(?:sic|\w+(?: \w+)?)\]").expect("the pattern is valid")
        });
        let trim = |fragment: String| {
            fragment.trim_matches(['.', ',', ';', ':', '!', '?', '(', ')', '。', '，']).to_owned()
        };
        let all: Vec<_> = ELLIPSIS.split(quote).map(reduce).map(trim).collect();
        let is_open = (all.first().is_some_and(String::is_empty), all.last().is_some_and(String::is_empty));
        Self { fragments: all.into_iter().filter(|fragment| !fragment.is_empty()).collect(), is_open }
    }

    pub fn first_fragment(&self) -> &str {
        self.fragments.first().map_or("", String::as_str)
    }

    /// Where the quotation starts in reduced text, if all of it is there in order.
    pub fn find(&self, reduced: &str) -> Option<usize> {
        let splits_word = |at: usize| {
            at > 0
                && reduced
                    .as_bytes()
                    .get(at - 1..=at)
                    .is_some_and(|pair| pair.iter().all(u8::is_ascii_alphanumeric))
        };
        let (mut start, mut from) = (None, 0);
        for (position, fragment) in self.fragments.iter().enumerate() {
            let (starts_word, ends_word) =
                (position == 0 && !self.is_open.0, position + 1 == self.fragments.len() && !self.is_open.1);
            let mut places =
                memchr::memmem::find_iter(&reduced.as_bytes()[from..], fragment).map(|at| from + at);
            let at = places.find(|at| {
                !(starts_word && splits_word(*at) || ends_word && splits_word(at + fragment.len()))
            })?;
            (start, from) = (start.or(Some(at)), at + fragment.len());
        }
        start
    }
}

pub fn of_message(message: &Message) -> String {
    message.readable().iter().map(|piece| reduce(piece) + " ").collect()
}

fn reduce(text: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^[ \t>]*(?:[-+•]|[0-9]{1,3}[.)]|```\w+$)(?: |$)|\]\([^)\s]*\)")
            .expect("the pattern is valid")
    });
    // A case and a transcript count their placeholders apart, so any two of one kind match.
    let text = if text.contains('‹') {
        Cow::Owned(placeholder::without_counters(text))
    } else {
        Cow::Borrowed(text)
    };
    let text = MARKUP.replace_all(&text, " ");
    let mut reduced = String::with_capacity(text.len());
    let mut after_space = false;
    for c in text.chars() {
        match c {
            '"' | '\'' | '“' | '”' | '‘' | '’' | '`' | '*' | '_' | '~' | '#' | '\\' | '[' | ']' => {
                continue;
            }
            _ if c.is_whitespace() || matches!(c, '|' | '>' | '·') => {
                after_space = true;
                continue;
            }
            '-' | '‐' | '‑' | '–' | '—' | '−' if reduced.ends_with('-') => {}
            '‐' | '‑' | '–' | '—' | '−' => reduced.push('-'),
            _ if c.is_ascii() => {
                if after_space
                    && c.is_ascii_alphanumeric()
                    && reduced.ends_with(|last: char| last.is_ascii_alphanumeric())
                {
                    reduced.push(' ');
                }
                reduced.push(c.to_ascii_lowercase());
            }
            _ => reduced.extend(c.to_lowercase()),
        }
        after_space = false;
    }
    reduced
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_found(quote: &str, message: &str) -> bool {
        Wording::new(quote).find(&reduce(message)).is_some()
    }

    #[test]
    fn form_does_not_matter() {
        let message =
            "I **can't** find\n  `~/kpro-uefi/` -- see [the notes](a.md), or:\n- ask \"them\" first";
        for quote in [
            "i can’t find ~/kpro-uefi/.",
            "I can't … the notes",
            "see the notes, or: ask 'them' first,",
            "…nd ~/kpro-uefi/ — see",
            "[We] can't find [...] notes",
        ] {
            assert!(is_found(quote, message), "{quote}");
        }
    }

    #[test]
    fn substance_does() {
        for quote in ["the lock == free", "it returned 10", "free and the lock", "returned … the lock"] {
            assert!(!is_found(quote, "the lock != free and it returned 100"), "{quote}");
        }
    }
}
