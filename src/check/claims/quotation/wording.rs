//! A quotation, as the fragments of reduced text that a message must hold in order.

use std::sync::LazyLock;

use regex::Regex;

use super::reduced;
use crate::base::diagnostic::Span;
use crate::content::body::claims::Party;
use crate::text::english;
use crate::text::word::is_spaced;

/// A quotation, as the stretches between its gaps.
pub struct QuotationWording {
    fragments: Vec<Fragment>,
    written: Vec<WrittenFragment>,
}

/// A fragment as the author wrote it.
pub struct WrittenFragment {
    pub text: String,
    pub follows_ellipsis: bool,
    /// The party that a label such as `User:` last named.
    pub speaker: Option<Party>,
}

/// A fragment starts and ends where words do, or "is … safe" would be found in "is unsafe". The
/// exceptions are a word that the author altered, as in "[T]he", and a quotation that breaks off.
#[derive(PartialEq, Eq, Hash)]
pub struct Fragment {
    /// Reduced, and never empty.
    pub text: String,
    starts_word: bool,
    ends_word: bool,
}

impl QuotationWording {
    pub fn new(quote: &str) -> Self {
        let mut wording = Self { fragments: Vec::new(), written: Vec::new() };
        let (mut from, mut follows_ellipsis, mut speaker) = (0, false, None);
        for gap in gaps(quote).chain(std::iter::once(quote.len()..quote.len())) {
            let (words, mark) = (&quote[from..gap.start], &quote[gap.clone()]);
            let is_cut = mark.starts_with('[') || (!gap.is_empty() && gap.end == quote.len());
            let text = reduced::of_text(words);
            let text = text.trim_matches(['.', ',', ';', ':', '!', '?', '(', ')', '。', '，']);
            if !text.is_empty() {
                wording.fragments.push(Fragment {
                    text: text.to_owned(),
                    starts_word: !(quote[..from].ends_with(']') && words.starts_with(char::is_alphanumeric)),
                    ends_word: !(is_cut && words.ends_with(char::is_alphanumeric)),
                });
                wording.written.push(WrittenFragment { text: words.to_owned(), follows_ellipsis, speaker });
                follows_ellipsis = false;
            }
            match mark.strip_suffix(':') {
                Some(label) => speaker = Party::named(&label.trim_start_matches(['…', ' ']).to_lowercase()),
                // Words in brackets stand for others, which are left out as an ellipsis leaves them.
                None => follows_ellipsis = true,
            }
            from = gap.end;
        }
        // If the whole quotation is in brackets, they belong to the quoted text and mark no insertion.
        if wording.fragments.is_empty() && quote.contains('[') {
            return Self::new(&quote.replace('[', ""));
        }
        wording
    }

    pub fn written(&self, fragment: usize) -> &WrittenFragment {
        &self.written[fragment]
    }

    /// Where each fragment is in a reduced text, at the first match from `from` on.
    pub fn starts_in(&self, reduced: &str, mut from: usize) -> Option<Vec<usize>> {
        let mut starts = Vec::new();
        for fragment in &self.fragments {
            let start = loop {
                let start = from + reduced[from..].find(&fragment.text)?;
                if fragment.fits_at(reduced, start) {
                    break start;
                }
                from = reduced.ceil_char_boundary(start + 1);
            };
            starts.push(start);
            from = start + fragment.text.len();
        }
        if starts.is_empty() { None } else { Some(starts) }
    }

    pub fn fragments(&self) -> &[Fragment] {
        &self.fragments
    }

    /// Whether finding it spread over several messages would mean anything. A few short words turn
    /// up in order in any long conversation.
    pub fn is_distinctive(&self) -> bool {
        const FEWEST_BYTES: usize = 12;
        self.fragments.iter().all(|fragment| fragment.text.len() >= FEWEST_BYTES)
    }
}

impl Fragment {
    /// Whether a match of the fragment at `offset` starts and ends between words, where it has to.
    pub fn fits_at(&self, reduced: &str, offset: usize) -> bool {
        let cuts_first_word = self.starts_word && splits_word(reduced, offset);
        let cuts_last_word = self.ends_word && splits_word(reduced, offset + self.text.len());
        !cuts_first_word && !cuts_last_word
    }
}

/// What in a quotation is the author's: an ellipsis, a speaker's name, or a word or two in brackets.
fn gaps(quote: &str) -> impl Iterator<Item = Span> {
    static GAP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)(?:^|… )(?:User|Assistant):|…|\.\s?\.\s?\.|\[\pL\p{Ll}*(?: \pL+)?\]")
            .expect("the pattern is valid")
    });
    let candidates = GAP.find_iter(quote).map(|found| found.range());
    candidates.filter(|gap| !quote[gap.clone()].starts_with('[') || is_insertion(quote, gap))
}

/// Whether the words in `brackets` are the author's, and may be passed over.
fn is_insertion(quote: &str, brackets: &Span) -> bool {
    let words = &quote[brackets.start + 1..brackets.end - 1];
    // `lease[s]` has an ending added, but `rows[i]` is code.
    if quote[..brackets.start].ends_with(char::is_alphanumeric) {
        return ["s", "es", "d", "ed", "ing"].contains(&words);
    }
    let is_link = quote[brackets.end..].starts_with('(');
    let negates = words.split(' ').any(|word| english::is_negation(&word.to_lowercase()));
    !is_link && !negates
}

/// Whether `at` is inside a word, or inside a number such as `10.5` or `10,000`.
fn splits_word(reduced: &str, at: usize) -> bool {
    let (before, after) = reduced.split_at(at);
    let is_digit = |c: char| c.is_ascii_digit();
    let goes_on = |rest: &str| match rest.as_bytes() {
        [b'.', digit, ..] => digit.is_ascii_digit(),
        [b',', digits @ ..] => digits.iter().take_while(|digit| digit.is_ascii_digit()).count() == 3,
        _ => false,
    };
    let mark = before.trim_end_matches(['.', ',']).len();
    (before.ends_with(is_spaced) && after.starts_with(is_spaced))
        || (reduced[..mark].ends_with(is_digit) && goes_on(&reduced[mark..]))
}
