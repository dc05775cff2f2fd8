//! Have we seen this error before? The cases that have it, and what they concluded.
//!
//! `question` picks the error out of a pasted text, `candidates` asks the search index what might
//! hold it, and `error_match` reads those items to see. A false match is worse than none.
//! `static/recall-engine.js` does the same in the browser, and `tests/recall-cases.json` keeps the
//! two in step.

mod candidates;
mod closest;
mod conclusions;
mod error_match;
pub(super) mod files;
mod likeness;
mod question;
mod sequel;
mod text;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;
use serde::Serialize;

use self::conclusions::RecalledConclusions;
use self::error_match::ErrorMatch;
use self::question::RecallQuestion;
use self::sequel::Sequel;
pub(super) use self::sequel::SequelEvent;
use super::catalogue::{Id, ItemCatalogue};
use super::index::{SearchError, SearchIndex};
use super::result::{MessageLink, SearchResult};
use super::segment::Damaged;
use crate::archive::code::Ground;
use crate::archive::conclusions::last_word;
use crate::archive::{Archive, Article};
use crate::content::Purpose;
use crate::store::Transcripts;

/// The most cases in an answer, and the most uncited messages.
const MOST_SHOWN: usize = 3;
/// The most articles and cited messages that are read for one question, and the most other messages.
const MOST_READ: usize = 40;
const MOST_UNCITED_READ: usize = 10;

/// The answer to a question. It displays as plain text.
pub struct RecallAnswer {
    /// The best first.
    pub cases: Vec<RecalledCase>,
    /// Messages that have the error, and that nobody has written up.
    pub uncited: Vec<RecalledMessage>,
    /// Where there are no cases, what a search finds. It is empty until [`Self::add_closest`].
    pub closest: Vec<SearchResult>,
    /// The site has drafts, which were not searched.
    pub omits_drafts: bool,
}

/// These fields are the output of `casebook recall --json`.
#[derive(Clone, Serialize, BorshSerialize, BorshDeserialize)]
pub struct RecalledCase {
    pub title: String,
    /// `case`, or `incident` if the incident matches and none of its cases does.
    pub r#type: String,
    /// Relative to the site's root, as `file` is.
    pub url: String,
    pub file: String,
    /// The line that matched.
    pub matched: String,
    /// The cited message that has that line, unless the case itself has it.
    pub message: Option<MessageLink>,
    #[serde(flatten)]
    pub conclusions: RecalledConclusions,
    /// How the code has changed under its conclusions. It is empty until git has been asked about `ground`.
    pub stale: Vec<String>,
    #[serde(skip)]
    pub ground: Ground,
    /// The address of its incident.
    #[serde(skip)]
    incident: Option<String>,
}

impl RecalledCase {
    /// An article, with nothing matched yet.
    pub fn of(archive: &Archive, article: &Article) -> Self {
        Self {
            title: article.document.title.clone(),
            r#type: if article.document.purpose == Purpose::Incident { "incident" } else { "case" }
                .to_owned(),
            url: article.address(),
            file: file(archive, article).to_owned(),
            matched: String::new(),
            message: None,
            conclusions: RecalledConclusions::of(archive, article),
            stale: Vec::new(),
            ground: Ground::of(archive, last_word(archive, article)),
            incident: article.incident.map(|incident| archive[incident].address()),
        }
    }
}

pub struct RecalledMessage {
    pub message: MessageLink,
    pub matched: String,
    /// What followed the error, and the name by which its transcript is cited.
    sequel: Option<(Sequel, String)>,
}

/// An item that has the error, and so is the reason why an article is in the answer.
struct MatchedItem {
    error_match: ErrorMatch,
    /// The article itself, or a message that it cites.
    item: Id,
}

/// `index` must have been made from `archive`, and that from `transcripts`. `text` is an error's line, or a
/// whole trace.
pub fn recall(
    archive: &Archive,
    transcripts: &Transcripts,
    index: &SearchIndex,
    text: &str,
) -> Result<RecallAnswer, SearchError> {
    let catalogue = index.catalogue();
    let question = RecallQuestion::parse(text);
    let (written_up, uncited) = worth_reading(index, &question)?;
    let describe = |position| Some(RecalledCase::of(archive, archive.listed_articles().nth(position)?));
    let cases = best_articles(catalogue, &read(index, transcripts, &question, &written_up)?, describe);
    let mut messages = Vec::new();
    for matched in read(index, transcripts, &question, &uncited)?.into_iter().take(MOST_SHOWN) {
        let (transcript, number) = catalogue.message(matched.item).ok_or(Damaged)?;
        let sequel = Sequel::after(&archive.transcripts[transcript.position], number)?;
        messages.push(RecalledMessage {
            message: catalogue.message_link(matched.item).ok_or(Damaged)?,
            matched: matched.error_match.line,
            sequel: sequel.map(|sequel| (sequel, transcript.citation_name.clone())),
        });
    }
    Ok(RecallAnswer { cases, uncited: messages, closest: Vec::new(), omits_drafts: archive.omits_drafts })
}

/// The cases of [`recall`]'s answer, with no archive at hand. `articles` are its listed ones, in order.
pub fn recall_among(
    articles: &[RecalledCase],
    transcripts: &Transcripts,
    index: &SearchIndex,
    text: &str,
) -> Result<Vec<RecalledCase>, SearchError> {
    let question = RecallQuestion::parse(text);
    let (written_up, _) = worth_reading(index, &question)?;
    let found = read(index, transcripts, &question, &written_up)?;
    Ok(best_articles(index.catalogue(), &found, |position| articles.get(position).cloned()))
}

/// The likeliest of the articles and cited messages, and the likeliest of the other messages.
fn worth_reading(index: &SearchIndex, question: &RecallQuestion) -> Result<(Vec<Id>, Vec<Id>), Damaged> {
    let catalogue = index.catalogue();
    let (mut written_up, mut uncited) = (Vec::new(), Vec::new());
    for id in candidates::find(index, question)? {
        // A hypothesis says what was suspected, and not what happened.
        let is_article = id < catalogue.starts[1];
        if is_article || !catalogue.citing(id).is_empty() {
            written_up.push(id);
        } else if catalogue.is_message(id) {
            uncited.push(id);
        }
    }
    written_up.truncate(MOST_READ);
    uncited.truncate(MOST_UNCITED_READ);
    Ok((written_up, uncited))
}

/// Those of the items that have the error, the best first.
fn read(
    index: &SearchIndex,
    transcripts: &Transcripts,
    question: &RecallQuestion,
    ids: &[Id],
) -> Result<Vec<MatchedItem>, SearchError> {
    let look = |id: &Id| -> Result<Option<MatchedItem>, SearchError> {
        let error_match = index.read(transcripts, *id, |item| error_match::find(question, item))?;
        Ok(error_match.map(|error_match| MatchedItem { error_match, item: *id }))
    };
    let mut found: Vec<_> =
        ids.par_iter().map(look).filter_map(Result::transpose).collect::<Result<_, _>>()?;
    found.sort_by_key(|matched| (Reverse(matched.error_match.rank), matched.item));
    Ok(found)
}

/// The articles that have the error or cite it. `found` has the best evidence first, and `describe` gives the
/// listed article at a position.
fn best_articles(
    catalogue: &ItemCatalogue,
    found: &[MatchedItem],
    describe: impl Fn(usize) -> Option<RecalledCase>,
) -> Vec<RecalledCase> {
    let mut by_article = BTreeMap::new();
    for matched in found {
        let is_message = catalogue.is_message(matched.item);
        for id in if is_message { catalogue.citing(matched.item) } else { [matched.item].into() } {
            by_article.entry(id).or_insert(matched);
        }
    }
    let mut ranked = Vec::new();
    for (id, matched) in by_article {
        ranked.extend(describe(id as usize).map(|case| (id, case, matched)));
    }
    // An incident is left out if one of its cases is in the answer.
    let spoken_for: Vec<_> = ranked.iter().filter_map(|(_, case, _)| case.incident.clone()).collect();
    ranked.retain(|(_, case, _)| !spoken_for.contains(&case.url));
    ranked.sort_by_key(|(id, case, matched)| {
        let rank = matched.error_match.rank;
        let quotes_it = found.iter().any(|matched| matched.item == *id);
        Reverse((rank.weight, case.conclusions.superseded_by.is_none(), rank, quotes_it))
    });

    let with_match = |(_, case, matched): (Id, RecalledCase, &MatchedItem)| RecalledCase {
        matched: matched.error_match.line.clone(),
        message: catalogue.message_link(matched.item),
        ..case
    };
    ranked.into_iter().take(MOST_SHOWN).map(with_match).collect()
}

/// An incident that has no file is known by that of the first case to name it.
fn file<'a>(archive: &'a Archive, article: &'a Article) -> &'a str {
    match article.cases.first() {
        Some(case) if !article.document.has_file() => &archive[*case].document.source.path,
        _ => &article.document.source.path,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use crate::text::error_line::reduced::ReducedLine;

    fn shared(table: &str) -> Value {
        let cases = std::fs::read_to_string("tests/recall-cases.json").unwrap();
        serde_json::from_str::<Value>(&cases).unwrap()[table].take()
    }

    #[test]
    fn the_shared_lines_reduce_as_listed() {
        for (text, expected) in shared("lines").as_object().unwrap() {
            let line = ReducedLine::parse(text);
            let keys: Vec<_> = line.message().iter().map(|word| word.key.clone()).collect();
            assert_eq!([line.kinds, keys].concat().join(" "), *expected, "{text}");
        }
    }
}
