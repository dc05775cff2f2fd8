//! The files under `content/verdicts/`, which hold what readers said of cited sentences.
//!
//! Users store this format, so within a version a field may be added, but never renamed or removed. Nor may
//! the way in which a [`SentenceId`] is worked out ever change.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::AsWritten;
use crate::base::diagnostic::{Code, Diagnostic, Place, Source};
use crate::redact::{Redactor, placeholder};
use crate::text::{excerpt, word};

pub const FOLDER: &str = "content/verdicts/";
/// The first line of every file.
pub const HEADER: &str = r#"{"casebook_verdicts":1}"#;

/// Names a sentence together with the messages that it cites, so it changes when either does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct SentenceId {
    /// The [`digest`] of the sentence. It is kept apart so that a build reads the messages of only those
    /// sentences that may have a verdict.
    pub words: u32,
    pub messages: u32,
}

/// What a reader can say of a sentence, from the most doubtful to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Judgement {
    Contradicted,
    NotShown,
    Supported,
}

/// One line of a file, as it is written. Anyone may have edited it, so its text is not yet fit to go out.
#[derive(Serialize, Deserialize)]
pub struct VerdictLine {
    pub id: SentenceId,
    pub verdict: Judgement,
    pub by: String,
    #[serde(default)]
    pub why: String,
    #[serde(default)]
    pub quote: String,
    /// The start of the sentence, for those who review the file. Nothing reads it back.
    #[serde(default)]
    pub sentence: String,
}

/// What one reader said of one sentence, redacted.
#[derive(Debug, Hash)]
pub struct ReaderVerdict {
    pub id: SentenceId,
    pub judgement: Judgement,
    pub by: String,
    pub why: String,
    /// The deciding words. They are looked up in the cited messages, and shown from there.
    pub quote: AsWritten,
    /// The file that holds it, from the site's root.
    pub file: Arc<str>,
}

/// The verdicts of all a site's files, in order of ID. A sentence may take its verdict from any file, which
/// is how a case keeps its verdicts when it is renamed.
#[derive(Default)]
pub struct Verdicts(Vec<Arc<ReaderVerdict>>);

impl Verdicts {
    pub fn new(mut all: Vec<Arc<ReaderVerdict>>) -> Self {
        all.sort_by_key(|verdict| verdict.id);
        Self(all)
    }

    pub fn all(&self) -> &[Arc<ReaderVerdict>] {
        &self.0
    }

    /// The verdicts on sentences whose text has this digest, whichever messages they cite.
    pub fn on_words(&self, words: u32) -> &[Arc<ReaderVerdict>] {
        let rest = &self.0[self.0.partition_point(|verdict| verdict.id.words < words)..];
        &rest[..rest.partition_point(|verdict| verdict.id.words == words)]
    }
}

pub fn is_file(path: &str) -> bool {
    path.starts_with(FOLDER) && path.ends_with(".jsonl")
}

/// The file in which the verdicts on the document at `path` are recorded.
pub fn file_of(path: &str) -> String {
    let path = path.strip_prefix("content/").unwrap_or(path);
    format!("{FOLDER}{}.jsonl", path.rsplit_once('.').map_or(path, |(stem, _)| stem))
}

/// The verdicts in a file, with their text redacted.
pub fn read(source: &Source, redactor: &Redactor, problems: &mut Vec<Diagnostic>) -> Vec<Arc<ReaderVerdict>> {
    let file: Arc<str> = source.path.as_str().into();
    let mut verdicts = Vec::new();
    for (line, _) in lines(source, problems) {
        let VerdictLine { id, verdict: judgement, by, why, quote, .. } = line.redacted(redactor);
        let (quote, file) = (AsWritten(quote), Arc::clone(&file));
        verdicts.push(Arc::new(ReaderVerdict { id, judgement, by, why, quote, file }));
    }
    verdicts
}

/// Each verdict in a file, with the text of its line. Any other line is an error, since skipping it might
/// take the mark off a disputed sentence.
pub fn lines<'a>(source: &'a Source, problems: &mut Vec<Diagnostic>) -> Vec<(VerdictLine, &'a str)> {
    #[derive(Deserialize)]
    struct VerdictsHeader {
        casebook_verdicts: u64,
    }
    // No problem quotes the file, whose text has not been redacted.
    let problem = |code, position: usize, message: String| {
        let place = Some(Box::new(Place { line: position + 1, column: 1, excerpt: None }));
        Diagnostic { place, ..Diagnostic::new(code, &source.path, message) }
    };
    let mut lines = Vec::new();
    let mut has_header = false;
    for (position, text) in source.text.lines().enumerate().filter(|(_, text)| !text.trim().is_empty()) {
        if text.starts_with("<<<<<<<") {
            let conflict = problem(Code::MergeConflict, position, "a merge left a conflict here".into());
            problems.push(conflict.hint("keep the lines of both sides, and remove the three markers"));
            break;
        } else if has_header && let Ok(line) = serde_json::from_str(text) {
            lines.push((line, text));
        } else if let Ok(VerdictsHeader { casebook_verdicts: version }) = serde_json::from_str(text) {
            // A merge of two new files repeats the header.
            has_header = true;
            if version != 1 {
                let message = format!("these verdicts are in version {version} of the format, and not 1");
                problems.push(problem(Code::InvalidVerdicts, position, message).hint("upgrade casebook"));
                break;
            }
        } else if has_header {
            let message = "this line is not a JSON object with a valid `id`, `verdict` and `by`".into();
            let hint = "remove the line, and `casebook verify` will ask about its sentence again";
            problems.push(problem(Code::InvalidVerdicts, position, message).hint(hint));
        } else {
            let message = format!("a file of verdicts starts with `{HEADER}`");
            let hint = format!(
                "record answers with `casebook verify --record`, and keep other files out of `{FOLDER}`"
            );
            problems.push(problem(Code::InvalidVerdicts, position, message).hint(hint));
            break;
        }
    }
    lines
}

impl ReaderVerdict {
    /// Who found what, and why, as a clause.
    pub fn describe(&self) -> String {
        let finding = match self.judgement {
            Judgement::Contradicted => "contradict",
            Judgement::NotShown => "do not show",
            Judgement::Supported => "support",
        };
        let reason = if self.why.is_empty() { String::new() } else { format!(": {}", self.why) };
        format!("{} found that the cited messages {finding} this{reason}", self.by)
    }
}

impl VerdictLine {
    /// The line with the reader's own words redacted, each on one short line.
    #[must_use]
    pub fn redacted(self, redactor: &Redactor) -> Self {
        const LONGEST_NAME: usize = 80;
        const LONGEST_REASON: usize = 600;
        let by = excerpt::plain(&redactor.text(&self.by), LONGEST_NAME);
        Self { by, why: excerpt::plain(&redactor.text(&self.why), LONGEST_REASON), ..self }
    }
}

/// A hash of a text that is the same in every release. It ignores where lines are wrapped, and the kind and
/// counter of each placeholder, which depend on the rest of the file.
pub fn digest(text: &str) -> u32 {
    let text = placeholder::replace(text, |_| "‹›".to_owned());
    let mut unwrapped = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        // Chinese and Japanese are wrapped where there was no space.
        if !unwrapped.ends_with(word::is_han_or_kana) && !word.starts_with(word::is_han_or_kana) {
            unwrapped.push(' ');
        }
        unwrapped.push_str(word);
    }
    xxhash_rust::xxh3::xxh3_64(unwrapped.as_bytes()) as u32
}

impl fmt::Display for SentenceId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:08x}{:08x}", self.words, self.messages)
    }
}

impl FromStr for SentenceId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match u64::from_str_radix(text, 16) {
            Ok(both) if text.len() == 16 => Ok(Self { words: (both >> 32) as u32, messages: both as u32 }),
            _ => Err("an ID is 16 hexadecimal digits"),
        }
    }
}

impl TryFrom<String> for SentenceId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<SentenceId> for String {
    fn from(id: SentenceId) -> Self {
        id.to_string()
    }
}
