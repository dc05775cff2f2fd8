//! Looks for a reader's deciding words in the messages that a sentence cites.
//!
//! This is what keeps a reader to the evidence, so the match is exact: only white space and the counters of
//! placeholders may differ.

use crate::archive::claim_result::MessagePlace;
use crate::archive::{Article, Origin};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::content::body::claims::Statement;
use crate::store::Transcripts;
use crate::text::word;
use crate::transcript::{Number, Piece, Voice};

pub struct FoundQuote {
    /// The words as the message has them.
    pub text: String,
    pub place: MessagePlace,
}

/// Finds the first cited message that has every line of `quote`.
pub fn find_quote(
    transcripts: &Transcripts,
    article: &Article,
    statement: &Statement,
    quote: &str,
) -> Result<Option<FoundQuote>, Diagnostic> {
    let lines: Vec<_> = quote.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    for (origin, transcript, range) in article.ranges(&statement.sources) {
        let stored = &transcripts.all[transcript.position()];
        for outline in stored.outline.within(range) {
            let Some(message) = stored.read_original(outline.number)? else { continue };
            let pieces = message.pieces();
            if let Some(found) = in_message(&lines, &pieces, origin, message.number) {
                return Ok(Some(found));
            }
        }
    }
    Ok(None)
}

fn in_message(lines: &[&str], pieces: &[Piece], origin: Origin, number: Number) -> Option<FoundQuote> {
    let found: Vec<_> = lines.iter().map(|line| in_pieces(line, pieces)).collect::<Option<_>>()?;
    let (piece, _) = *found.last()?;
    let mut spans: Vec<_> =
        found.iter().filter(|found| found.0 == piece).map(|found| found.1.clone()).collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| next.start < kept.end);
    let text: Vec<_> = found.into_iter().map(|(piece, span)| &pieces[piece].text[span]).collect();
    Some(FoundQuote { text: text.join("\n"), place: MessagePlace { origin, number, piece, spans } })
}

/// The position of the first piece that has `line`, and where in it.
fn in_pieces(line: &str, pieces: &[Piece]) -> Option<(usize, Span)> {
    let numbered = || pieces.iter().enumerate();
    // An edit is shown as a diff, although its call may have only the old text and the new.
    let in_edit = || {
        let unsigned = line.strip_prefix(['+', '-'])?.trim_start();
        let mut inputs = numbered().filter(|(_, piece)| piece.voice == Voice::Input);
        inputs.find_map(|(position, piece)| Some((position, in_text(unsigned, &piece.text)?)))
    };
    numbered().find_map(|(position, piece)| Some((position, in_text(line, &piece.text)?))).or_else(in_edit)
}

/// Where `text` has `line` as whole words. Punctuation alone is in any text, so it must be a whole line there.
fn in_text(line: &str, text: &str) -> Option<Span> {
    if !word::any_in(line) && !text.lines().any(|whole| whole.trim() == line) {
        return None;
    }
    let cuts_word =
        |at: usize| text[..at].ends_with(word::is_spaced) && text[at..].starts_with(word::is_spaced);
    for (start, _) in text.match_indices(line.chars().next()?) {
        if !cuts_word(start)
            && let Some(rest) = after(line, &text[start..])
            && !cuts_word(text.len() - rest.len())
        {
            return Some(start..text.len() - rest.len());
        }
    }
    None
}

/// The rest of `text`, if it starts with `line`.
fn after<'a>(mut line: &str, mut text: &'a str) -> Option<&'a str> {
    const PLACEHOLDER: &str = "‹redacted:";
    while let Some(next) = line.chars().next() {
        if next.is_whitespace() && text.starts_with(char::is_whitespace) {
            (line, text) = (line.trim_start(), text.trim_start());
        } else if line.starts_with(PLACEHOLDER) && text.starts_with(PLACEHOLDER) {
            (line, text) = (line.split_once('›')?.1, text.split_once('›')?.1);
        } else {
            (line, text) = (&line[next.len_utf8()..], text.strip_prefix(next)?);
        }
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_white_space_and_counters_may_differ() {
        let text = "unsafe: 10 of 105\n\trows for ‹redacted:user:12› failed\n?";
        let found = |line| in_text(line, text).map(|span| &text[span]);
        assert_eq!(found("105 rows for ‹redacted:user:1›"), Some("105\n\trows for ‹redacted:user:12›"));
        assert_eq!(found("?"), Some("?"));
        for absent in ["", ":", "safe", "of 10", "Unsafe", "10 … rows"] {
            assert_eq!(found(absent), None, "{absent}");
        }
    }
}
