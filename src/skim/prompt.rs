//! A prompt taken apart into what the person typed and the error that they pasted.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::ansi;
use crate::text::error_line;

/// The line that is most likely the person's own, and none if the prompt is all pasted.
///
/// People type before or after what they paste, and break no lines, so a first or last paragraph of
/// one line is the best sign. A last one that has a program's punctuation is the end of the paste.
pub fn typed_line(prompt: &str) -> Option<String> {
    let prompt = ansi::plain(prompt);
    let paragraphs: Vec<_> =
        prompt.trim().split("\n\n").map(|paragraph| paragraph.trim_matches('\n')).collect();
    let (first, last) = (*paragraphs.first()?, *paragraphs.last()?);
    let is_one_line = |paragraph: &str| !paragraph.contains('\n');
    let is_all = paragraphs.len() == 1 && is_one_line(first);

    let (opening, ending) = (first.lines().next()?, last.lines().next_back()?);
    let line = if is_all && !is_shell_prompt(opening) && opening.contains(char::is_alphanumeric) {
        opening
    } else if is_one_line(first) && is_prose(first) {
        first
    } else if is_one_line(last) && is_prose(last) && !last.contains(['[', '<', '=']) && !last.contains(" -") {
        last
    } else if is_prose(ending) && ending.ends_with('?') {
        ending
    } else if is_prose(opening) {
        opening
    } else {
        return None;
    };
    Some(line.to_owned())
}

/// The error in a prompt: a pasted one, or one that its first line quotes.
pub fn error(prompt: &str) -> Option<String> {
    /// After the bare word "error", anything shorter is more likely the person's own remark.
    const SHORTEST_MESSAGE: usize = 20;
    let prompt = ansi::plain(prompt);
    if let Some(error) = error_line::reported_error(&prompt) {
        return Some(prompt[error.block].to_owned());
    }
    let quoted = error_line::in_prose(prompt.trim_start().lines().next()?).next()?;
    match quoted.strip_prefix("error: ") {
        Some(message) if message.len() < SHORTEST_MESSAGE => None,
        message => Some(message.unwrap_or(quoted).trim_start().to_owned()),
    }
}

fn is_shell_prompt(line: &str) -> bool {
    static PROMPT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(\([^)]*\) )?([$%>❯➜λ] |\[?[^ ]+@[^ ]+( [^ ]+)? ?[$#%] |PS [^>]*> |[A-Z]:\\[^>]*>)")
            .expect("the pattern is valid")
    });
    PROMPT.is_match(line)
}

/// Whether a line starts as a sentence does, with mostly plain words.
fn is_prose(line: &str) -> bool {
    const WORDS_JUDGED: usize = 8;
    let is_word = |word: &&&str| {
        let word = word.trim_matches(|c: char| c.is_ascii_punctuation());
        !word.is_empty() && word.chars().all(|c| !c.is_ascii() || c.is_alphabetic() || "'-".contains(c))
    };
    let words: Vec<_> = line.split_whitespace().take(WORDS_JUDGED).collect();
    line.starts_with(char::is_alphabetic)
        && 3 * words.iter().filter(is_word).count() >= 2 * words.len()
        && !is_shell_prompt(line)
        && error_line::reported_error(line).is_none()
}
