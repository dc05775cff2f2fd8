//! Knows a secret by standing where a redacted text has a placeholder, and keeps it out of diagnostics.

use super::finding::MASK;
use super::rules::named::name;
use super::{lines, placeholder, shape};
use crate::base::diagnostic::Diagnostic;

/// How many words on each side of a placeholder are compared.
const NEIGHBOURS: usize = 3;
const QUOTES: &str = "\"'`“”‘’";

/// The place of a redacted secret in its line.
pub struct Gap {
    /// The nearest word first.
    before: Vec<String>,
    /// What is joined to the placeholder, as in `user:…@host`.
    prefix: String,
    suffix: String,
    after: Vec<String>,
}

impl Gap {
    pub fn all_in(redacted: &str) -> Vec<Self> {
        let masked = placeholder::masked(redacted);
        let mut gaps = Vec::new();
        for (span, placeholder) in placeholder::find(redacted) {
            if !placeholder.is_secret() {
                continue;
            }
            // What another placeholder stands for is unknown, so the comparison stops there.
            let before = lines::trailing(lines::before(&masked, span.start), |c| c != MASK);
            let after = lines::leading(lines::after(&masked, span.end), |c| c != MASK);
            let prefix = lines::trailing(before, |c| !c.is_whitespace());
            let suffix = lines::leading(after, |c| !c.is_whitespace());
            gaps.push(Self {
                before: neighbours(before[..before.len() - prefix.len()].split_whitespace().rev()),
                prefix: prefix.trim_start_matches(is_mark).to_owned(),
                suffix: suffix.trim_end_matches(is_mark).to_owned(),
                after: neighbours(after[suffix.len()..].split_whitespace()),
            });
        }
        gaps
    }

    /// The part of a word that is in the placeholder's place.
    fn value_in<'a>(&self, word: &'a str) -> Option<&'a str> {
        let (_, rest) = word.split_once(&self.prefix)?;
        let (value, _) = rest.rsplit_once(&self.suffix)?;
        Some(value)
    }
}

fn neighbours<'a>(words: impl Iterator<Item = &'a str>) -> Vec<String> {
    words.map(bare).filter(|word| !word.is_empty()).take(NEIGHBOURS).map(str::to_owned).collect()
}

/// The punctuation that quoting a line may add or drop.
fn is_mark(c: char) -> bool {
    QUOTES.contains(c) || ".,:;()[]…".contains(c)
}

fn bare(word: &str) -> &str {
    word.trim_matches(is_mark)
}

/// An author's text, ready to be compared with gaps.
pub struct Words<'a> {
    words: Vec<AuthorWord<'a>>,
    /// The positions of the words that could hold a secret. Most words are only letters.
    candidates: Vec<usize>,
}

struct AuthorWord<'a> {
    bare: &'a str,
    /// Whether a line or a quotation starts or ends here, so that what was copied may stop too.
    opens: bool,
    closes: bool,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut words, mut candidates) = (Vec::new(), Vec::new());
        for line in text.lines().map(str::trim) {
            for written in line.split_whitespace() {
                let bare = bare(written);
                if bare.is_empty() {
                    continue;
                }
                // A value that trails off, as in `Xk29fj…`, has been cut short by its author.
                let is_cut = written.contains('…') || written.contains("...");
                if bare.len() >= 8 && !is_cut && bare.chars().skip(1).any(|c| !c.is_lowercase()) {
                    candidates.push(words.len());
                }
                let (span, inner) = (lines::span_in(line, written), lines::span_in(written, bare));
                let has_quote = |marks: &str| marks.contains(|c| QUOTES.contains(c));
                let opens = span.start == 0 || has_quote(&written[..inner.start]);
                let closes = span.end == line.len() || has_quote(&written[inner.end..]);
                words.push(AuthorWord { bare, opens, closes });
            }
        }
        Self { words, candidates }
    }

    /// What looks like a secret, and stands in one of the gaps.
    pub fn filling(&self, gaps: &[Gap]) -> Vec<&'a str> {
        let mut values = Vec::new();
        for &position in &self.candidates {
            for gap in gaps {
                if self.has_neighbours_of(gap, position)
                    && let Some(value) = gap.value_in(self.words[position].bare)
                    && looks_real(value)
                {
                    values.push(value);
                    break;
                }
            }
        }
        values
    }

    fn has_neighbours_of(&self, gap: &Gap, position: usize) -> bool {
        let word = &self.words[position];
        let is_same = |(expected, word): &(&String, &AuthorWord)| *expected == word.bare;
        let before = gap.before.iter().zip(self.words[..position].iter().rev()).take_while(is_same).count();
        let after = gap.after.iter().zip(&self.words[position + 1..]).take_while(is_same).count();

        let differs_before = before == 0 && !gap.before.is_empty() && !word.opens;
        let differs_after = after == 0 && !gap.after.is_empty() && !word.closes;
        if differs_before || differs_after {
            return false;
        }
        let joined = shape::words(&gap.prefix).count() + shape::words(&gap.suffix).count();
        let shared = before + joined + after;
        let is_whole_line = before == gap.before.len() && after == gap.after.len();
        shared >= 3 || (shared == 2 && is_whole_line)
    }
}

/// Whether a value looks like a secret, and not like something that an author put in its place.
fn looks_real(value: &str) -> bool {
    const MADE_UP: &str = "abc abcd abcdef bar changeme dummy example fake foo hidden hunter my placeholder redacted \
                           removed sample some your";
    let has_blanks = ["xxx", "XXX", "**", "###", "‹"].iter().any(|blank| value.contains(blank));
    let is_bracketed = value.starts_with(['<', '{', '$', '%']) && !shape::is_random(value);
    let is_made_up = |word: &str| name::is_telling_word(word) || shape::is_among(word, MADE_UP);
    let is_described = !shape::is_key_like(value) && shape::words(value).any(is_made_up);
    value.len() >= 8 && shape::is_password_like(value) && !has_blanks && !is_bracketed && !is_described
}

/// A secret that a file spells out. It cannot be printed.
pub struct Pasted {
    file: String,
    value: String,
}

/// Takes each secret out of the problems of its file, any of which may quote the secret's line.
pub fn hide(secrets: &[Pasted], problems: &mut [Diagnostic]) {
    for secret in secrets {
        for problem in problems.iter_mut().filter(|problem| problem.file == secret.file) {
            secret.hide_in(problem);
        }
    }
}

impl Pasted {
    pub fn new(file: &str, value: String) -> Self {
        Self { file: file.to_owned(), value }
    }

    fn hide_in(&self, problem: &mut Diagnostic) {
        self.blank_out(&mut problem.message);
        if let Some(hint) = &mut problem.hint {
            self.blank_out(hint);
        }
        if let Some(place) = &mut problem.place
            && let Some(excerpt) = &mut place.excerpt
        {
            self.blank_out(&mut excerpt.text);
        }
    }

    /// Puts a star for each byte, so that an excerpt's underline stays in place. A message or an
    /// excerpt may be cut inside the value, so parts of it go too.
    fn blank_out(&self, text: &mut String) {
        const SHORTEST_PART: usize = 5;
        let mut starts = Vec::new();
        for (start, window) in text.as_bytes().windows(SHORTEST_PART).enumerate() {
            if window.is_ascii() && self.value.as_bytes().windows(SHORTEST_PART).any(|part| part == window) {
                starts.push(start);
            }
        }
        for start in starts {
            text.replace_range(start..start + SHORTEST_PART, &"*".repeat(SHORTEST_PART));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filling<'a>(message: &str, case: &'a str) -> Vec<&'a str> {
        Words::new(case).filling(&Gap::all_in(&message.replace('§', "‹redacted:password:1›")))
    }

    #[test]
    fn a_value_is_known_by_the_words_around_it() {
        for (message, case) in [
            (
                "09:30 error: login with § failed (3 tries)",
                "It said “login with Wq83hdnPz71k failed”, twice.",
            ),
            ("the server refused § again", "the server\nrefused `Wq83hdnPz71k` again"),
            ("the server has refused § again", "\"server has refused Wq83hdnPz71k\" was all it said"),
            ("dial app/§@primary refused", "dial app/Wq83hdnPz71k@primary refused"),
            ("tried ‹redacted:user:1› and § on the replica", "tried ann and Wq83hdnPz71k on the replica"),
            ("bad value §", "bad value Wq83hdnPz71k"),
        ] {
            assert_eq!(filling(message, case), ["Wq83hdnPz71k"], "{case}");
        }
    }

    #[test]
    fn a_stand_in_is_no_secret() {
        let stand_ins = "<password> <password1> … Wq83hd… Wq83hd... xxxx Wq83xxxxxxxx ******** $DB_PASS2 [REDACTED] hunter2 \
                         MyPassword123 ‹redacted:password:2› OAuth2 it";
        for stand_in in stand_ins.split(' ') {
            assert!(
                filling("login with § failed", &format!("login with {stand_in} failed")).is_empty(),
                "{stand_in}"
            );
        }
    }

    #[test]
    fn too_few_words_or_other_words_show_nothing() {
        for (message, case) in [
            ("§", "Wq83hdnPz71k"),
            ("with §", "with Wq83hdnPz71k"),
            ("the last login with § failed", "the last login with Wq83hdnPz71k worked"),
            ("login as ‹redacted:user:1› failed", "login as ann1987x failed"),
            ("no route to ‹redacted:private-address:1› today", "no route to node17b today"),
        ] {
            assert!(filling(message, case).is_empty(), "{case}");
        }
    }

    #[test]
    fn a_value_is_blanked_out_even_where_it_is_cut() {
        let mut text = "é Wq83hdnPz71k and Wq83hd…".to_owned();
        Pasted::new("a.md", "Wq83hdnPz71k".into()).blank_out(&mut text);
        assert_eq!(text, "é ************ and ******…");
    }
}
