//! Writes the words that a message really has in place of a misquotation.

use std::borrow::Cow;

use super::{ContradictedClaim, Fix, Fixer};
use crate::archive::claim_result::MessagePlace;
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::edit::Edit;
use crate::content::body::Syntax;
use crate::content::body::claims::ClaimKind;
use crate::markdown;
use crate::redact::placeholder;
use crate::text::excerpt;
use crate::transcript::{Piece, Voice};

/// The most pairs of words to compare for one quotation, which takes some tens of milliseconds.
const MOST_COMPARISONS: usize = 10_000_000;
const QUOTATION_MARKS: [char; 3] = ['"', '“', '”'];
const ENDINGS: [char; 4] = ['.', ',', ';', ':'];

/// A word as it is compared, and where it is written.
type ComparedWord = (String, Span);

pub fn fix(fixer: &Fixer, finding: ContradictedClaim) -> Result<Option<Fix>, Diagnostic> {
    let ContradictedClaim { claim, contradiction, .. } = finding;
    let ClaimKind::Quotation(quotation) = &claim.kind else { return Ok(None) };
    let real = match (contradiction.code, &contradiction.place) {
        (Code::QuoteMisleads, Some(place)) => uncut(fixer, place)?,
        (Code::QuoteNotFound, _) => nearest(fixer, finding, &quotation.text)?,
        _ => None,
    };
    let Some(real) = real else { return Ok(None) };
    // Write `…` for each placeholder, since a case and a transcript number those separately.
    let real = placeholder::replace(&real, |_| "…".into());
    let real = excerpt::one_line(&real).replace(QUOTATION_MARKS, "'");
    let real = real.trim_end_matches(ENDINGS);

    let Some(span) = own_words(fixer, &claim.span) else { return Ok(None) };
    let is_markdown = Syntax::of(&fixer.article.document.source.path) == Some(Syntax::Markdown)
        && !fixer.article.document.front.holds(&span)
        && !fixer.text[span.end..]
            .trim_start_matches(ENDINGS)
            .trim_start()
            .starts_with("</conversation_data");
    let text = if is_markdown { escaped(real) } else { real.to_owned() };
    if text == fixer.text[span.clone()] {
        return Ok(None);
    }
    Ok(Some(finding.fix(format!("Quote “{}”", excerpt::clip(real, 80)), Edit { span, text })))
}

/// What to replace of a quotation: with the marks of any emphasis at its ends, but without the quotation
/// marks and the closing punctuation. `None` if a citation or a block of code would go with it.
fn own_words(fixer: &Fixer, quotation: &Span) -> Option<Span> {
    const EMPHASIS: [char; 2] = ['*', '_'];
    let text = fixer.text;
    let start = text.get(..quotation.start)?.trim_end_matches(EMPHASIS).len();
    let end = text.len() - text.get(quotation.end..)?.trim_start_matches(EMPHASIS).len();
    let mut words = &text[start..end];
    if let Some(inside) =
        words.strip_prefix(QUOTATION_MARKS).and_then(|rest| rest.strip_suffix(QUOTATION_MARKS))
    {
        words = inside;
    }
    let start = words.as_ptr().addr() - text.as_ptr().addr();
    let span = start..start + words.trim_end_matches(ENDINGS).len();

    let mut citations = fixer.article.document.body.citations.iter();
    let cuts_citation = citations.any(|citation| span.contains(&citation.span.start));
    let has_block = ["```", "conversation_data", "]("].iter().any(|mark| words.contains(mark));
    if cuts_citation || has_block { None } else { Some(span) }
}

/// All that the message has from the quotation's first word to its last, with the signs that touch those.
fn uncut(fixer: &Fixer, place: &MessagePlace) -> Result<Option<String>, Diagnostic> {
    const LONGEST: usize = 600;
    let Some(cited) = fixer.article.message_at(place) else { return Ok(None) };
    let Some(message) = fixer.context.archive.read_first(cited)? else { return Ok(None) };
    let pieces = message.pieces();
    let (Some(piece), Some(first), Some(last)) =
        (pieces.get(place.piece), place.spans.first(), place.spans.last())
    else {
        return Ok(None);
    };
    let is_in_word = |c: char| !c.is_whitespace();
    let start = piece.text[..first.start].trim_end_matches(is_in_word).len();
    let end = piece.text.len() - piece.text[last.end..].trim_start_matches(is_in_word).len();
    Ok(if end - start <= LONGEST { Some(as_read(piece, start..end).into_owned()) } else { None })
}

/// The passage of the cited messages that is most like a quotation, if at most half of the words differ.
fn nearest(fixer: &Fixer, finding: ContradictedClaim, quotation: &str) -> Result<Option<String>, Diagnostic> {
    let quotation = quotation.replace("[...]", "…").replace("...", "…");
    let fragments: Vec<_> = quotation.split('…').map(split).filter(|words| !words.is_empty()).collect();
    let length: usize = fragments.iter().map(Vec::len).sum();

    let mut best: Option<(usize, String)> = None;
    let mut comparisons = 0;
    for message in fixer.cited_messages(finding.claim)? {
        for piece in message.pieces() {
            let mut words = split(&piece.text);
            words.truncate((MOST_COMPARISONS - comparisons) / length.max(1));
            comparisons += words.len() * length;
            if let Some((distance, spans)) = align_all(&fragments, &words)
                && 2 * distance <= length
                && best.as_ref().is_none_or(|(least, _)| distance < *least)
            {
                let passages: Vec<_> = spans.into_iter().map(|span| as_read(&piece, span)).collect();
                best = Some((distance, passages.join(" … ")));
            }
        }
    }
    Ok(best.map(|(_, passage)| passage))
}

fn split(text: &str) -> Vec<ComparedWord> {
    let mut words = Vec::new();
    for written in text.split_whitespace() {
        let compared = written.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
        let start = written.as_ptr().addr() - text.as_ptr().addr();
        if !compared.is_empty() {
            words.push((compared, start..start + written.len()));
        }
    }
    words
}

/// Places each fragment after the one before. Gives how many words differ in all, and the bytes of each.
fn align_all(fragments: &[Vec<ComparedWord>], mut words: &[ComparedWord]) -> Option<(usize, Vec<Span>)> {
    let (mut total, mut spans) = (0, Vec::new());
    for fragment in fragments {
        let (distance, run) = align(fragment, words)?;
        total += distance;
        spans.push(words[run.start].1.start..words[run.end - 1].1.end);
        words = &words[run.end..];
    }
    if spans.is_empty() { None } else { Some((total, spans)) }
}

/// The run of `words` that the fewest insertions, deletions and substitutions turn into `fragment`, and
/// how many that takes. This is Sellers' algorithm.
fn align(fragment: &[ComparedWord], words: &[ComparedWord]) -> Option<(usize, std::ops::Range<usize>)> {
    // For each prefix of the fragment: the least distance to a run that ends at this word, and where that run
    // starts.
    let mut column: Vec<_> = (0..=fragment.len()).map(|distance| (distance, 0)).collect();
    let mut best: Option<(usize, std::ops::Range<usize>)> = None;
    for (position, (word, _)) in words.iter().enumerate() {
        let mut diagonal = std::mem::replace(&mut column[0], (0, position + 1));
        for (row, (wanted, _)) in fragment.iter().enumerate() {
            let step = |(distance, start): (usize, usize), cost: usize| (distance + cost, start);
            let least = step(diagonal, usize::from(wanted != word))
                .min(step(column[row], 1))
                .min(step(column[row + 1], 1));
            diagonal = std::mem::replace(&mut column[row + 1], least);
        }
        let (distance, start) = column[fragment.len()];
        // Of two runs that tie, take the longer, which corrects a wrong last word where the shorter drops it.
        let is_better = best
            .as_ref()
            .is_none_or(|(least, run)| distance < *least || (distance == *least && start == run.start));
        if is_better && distance < fragment.len() {
            best = Some((distance, start..position + 1));
        }
    }
    best
}

/// Some of a piece's text as a reader sees it. What the model says is Markdown.
fn as_read<'a>(piece: &'a Piece, span: Span) -> Cow<'a, str> {
    let text = &piece.text[span];
    if piece.voice == Voice::Said {
        markdown::without_marks(text).replace("**", "").replace('`', "").into()
    } else {
        text.into()
    }
}

/// Text that Markdown shows as it is, in a table too.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    let mut previous = ' ';
    for character in text.chars() {
        if "\\`*[<|".contains(character) || (character == '_' && !previous.is_alphanumeric()) {
            escaped.push('\\');
        }
        escaped.push(character);
        previous = character;
    }
    escaped
}
