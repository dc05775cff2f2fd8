//! Messages by their words or their number, and the transcripts that they are in.

use std::sync::LazyLock;

use anyhow::Result;
use lsp_types::CompletionItemKind;
use regex::Regex;

use super::{Offer, Suggestion};
use crate::archive::{Cited, Names, TranscriptId};
use crate::content::Reference;
use crate::lsp::inlay;
use crate::lsp::view::View;
use crate::text::excerpt;
use crate::transcript::{Number, Range};

const MOST: usize = 20;
/// About the most bytes of a message in a suggestion's label.
const WIDTH: usize = 100;

/// The suggestions for a citation that is open at the end of `line`, which is the text up to the cursor.
pub fn in_citation<'a>(view: &View, line: &'a str) -> Result<Option<Offer<'a>>> {
    static OPEN_CITATION: LazyLock<Regex> = LazyLock::new(|| {
        let forms = r#"(?:^|[^\\])(?:\[msgs?[ :]\s*([^\[\]]*)|\]\(msg:([^()]*)|<msg id="?([^<>"]*))$"#;
        Regex::new(&format!("(?i){forms}")).expect("the pattern is valid")
    });
    let Some(parts) = OPEN_CITATION.captures(line) else { return Ok(None) };
    let mut typed = parts.iter().skip(1).flatten().next().map_or("", |inside| inside.as_str());

    // Skip the finished items of a list, and keep the last transcript that they name. Stop at anything else,
    // since words to search for may have commas too.
    let mut transcript = None;
    while let Some((item, rest)) = typed.split_once([',', ';'])
        && let Some(reference) = Reference::parse(item)
    {
        transcript = reference.transcript.or(transcript);
        typed = rest.trim_start();
    }
    Ok(Some(for_reference(view, typed, transcript.as_deref())?))
}

/// The suggestions for `typed`, the start of one reference. `transcript` is the one that an earlier item of
/// its list names, if any.
pub fn for_reference<'a>(view: &View, mut typed: &'a str, transcript: Option<&str>) -> Result<Offer<'a>> {
    let names = Names::new(&view.site.transcripts);
    let mut scope = match transcript.or(view.file.last_transcript.as_deref()) {
        Some(name) => names.find(name),
        None => view.article.transcript,
    };
    let mut is_named = false;
    if let Some((name, rest)) = typed.split_once(':')
        && let Some(named) = names.find(name)
    {
        (scope, is_named, typed) = (Some(named), true, rest.trim_start());
    }
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    // After `12-`, suggest only the messages that follow 12.
    let mut least = 0;
    if let Some((first, last)) = typed.split_once(['-', '–'])
        && let (Ok(first), true) = (first.parse::<Number>(), is_digits(last))
    {
        (least, typed) = (first.saturating_add(1), last);
    }

    let mut suggestions = Vec::new();
    if !is_named && least == 0 {
        suggestions = transcripts(view, typed);
    }
    let messages = match scope {
        Some(scope) if is_digits(typed) => by_number(view, scope, typed, least)?,
        _ => while_typing(view, scope, is_named, typed)?,
    };
    // Put messages first for digits, and transcripts first for letters, which more likely start a name than a
    // word.
    let position = if is_digits(typed) { 0 } else { suggestions.len() };
    suggestions.splice(position..position, messages);
    Ok(Offer { typed, suggestions, is_searched: true })
}

/// The messages of `scope` that have the words, or else those of any transcript, unless `scope` is named.
fn while_typing(
    view: &View,
    scope: Option<TranscriptId>,
    is_named: bool,
    typed: &str,
) -> Result<Vec<Suggestion>> {
    // An unfinished word of up to this many bytes is dropped if it finds nothing, since an editor closes an
    // empty menu.
    const LONGEST_STUB: usize = 3;
    let before_last_word = typed.trim_end_matches(char::is_alphanumeric);
    let ends_in_stub = (1..=LONGEST_STUB).contains(&(typed.len() - before_last_word.len()));
    let attempts = if ends_in_stub { &[typed, before_last_word][..] } else { &[typed] };
    for words in attempts {
        if !words.contains(char::is_alphanumeric) {
            return scope.map_or(Ok(Vec::new()), |scope| by_number(view, scope, "", 0));
        }
        let mut found = by_words(view, scope, scope, words)?;
        if found.is_empty() && scope.is_some() && !is_named {
            found = by_words(view, None, scope, words)?;
        }
        if !found.is_empty() {
            return Ok(found);
        }
    }
    Ok(Vec::new())
}

fn transcripts(view: &View, typed: &str) -> Vec<Suggestion> {
    let typed = typed.to_lowercase();
    let mut suggestions = Vec::new();
    for transcript in &view.site.archive.transcripts {
        if transcript.citation_name.starts_with(&typed) && suggestions.len() < MOST {
            let text = format!("{}:", transcript.citation_name);
            let detail = Some(excerpt::plain(&transcript.title, WIDTH));
            suggestions.push(Suggestion {
                label: text.clone(),
                text,
                detail,
                kind: CompletionItemKind::FILE,
            });
        }
    }
    suggestions
}

/// The first messages from `least` on whose numbers start with `digits`.
fn by_number(view: &View, transcript: TranscriptId, digits: &str, least: Number) -> Result<Vec<Suggestion>> {
    let later = view.site.archive[transcript].shown(Range { first: least, ..Range::ALL });
    let numbers = later.map(|message| message.number).filter(|number| number.to_string().starts_with(digits));
    let mut suggestions = Vec::new();
    for number in numbers.take(MOST) {
        for message in view.read(Cited { transcript: Some(transcript), range: Range::single(number) }, 1)? {
            suggestions.push(suggestion(number.to_string(), &inlay::first_words(&message, WIDTH), None));
        }
    }
    Ok(suggestions)
}

/// The best messages `within` a transcript, or in any, that have all the words. Those of `own_transcript` go by
/// their number alone.
fn by_words(
    view: &View,
    within: Option<TranscriptId>,
    own_transcript: Option<TranscriptId>,
    words: &str,
) -> Result<Vec<Suggestion>> {
    let Some(search) = &view.open_site.search else { return Ok(Vec::new()) };
    let name = |id: TranscriptId| view.site.archive[id].citation_name.as_str();
    let mut suggestions = Vec::new();
    for found in search.find(view.site, words, within.map(name), MOST)? {
        let (Some(transcript), Some(number)) = (&found.transcript, found.number) else { continue };
        let is_own = own_transcript.map(name) == Some(transcript);
        let text = if is_own { number.to_string() } else { format!("{transcript}:{number}") };
        let snippet: String = found.snippet.iter().map(|(piece, _)| piece.as_str()).collect();
        suggestions.push(suggestion(text, &from_first_match(&found.snippet), Some(snippet)));
    }
    Ok(suggestions)
}

/// The snippet from just before its first match, since a menu is too narrow for more.
fn from_first_match(snippet: &[(String, bool)]) -> String {
    const LEAD_BYTES: usize = 16;
    let text: String = snippet.iter().map(|(piece, _)| piece.as_str()).collect();
    let first_match: usize =
        snippet.iter().take_while(|(_, is_match)| !is_match).map(|(piece, _)| piece.len()).sum();
    let lead = excerpt::last_words(&text[..first_match], LEAD_BYTES);
    if lead.len() == first_match || first_match == text.len() {
        return excerpt::plain(&text, WIDTH);
    }
    format!("…{}", excerpt::plain(&text[first_match - lead.len()..], WIDTH))
}

fn suggestion(text: String, words: &str, detail: Option<String>) -> Suggestion {
    Suggestion { label: format!("{text} {words}"), text, detail, kind: CompletionItemKind::REFERENCE }
}
