//! Asks a reader about each cited sentence, and records what it says.
//!
//! [`packet`] is what a reader is given, [`answers`] reads what comes back, and [`file`] stores it. Only
//! [`command`] ever calls a reader, and only one that the command line names.

mod answers;
pub mod command;
mod file;
pub mod packet;
mod write_up;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, anyhow, bail};

pub use self::answers::ReaderAnswer;
use self::packet::INERT_AT;
use crate::archive::Article;
use crate::base::diagnostic::Diagnostic;
use crate::check::{self, FoundQuote, SentenceIds};
use crate::content::verdicts::{self, Judgement, SentenceId, VerdictLine};
use crate::redact::Redactor;
use crate::review;
use crate::text::excerpt;
use crate::workspace::{Site, Snapshot};

/// The cited sentences of some articles, and which of them still lack a verdict.
pub struct VerifyJob<'a> {
    root: &'a Path,
    snapshot: &'a Snapshot,
    pub site: &'a Site,
    pub articles: Vec<ArticleSentences<'a>>,
    redactor: Redactor,
}

pub struct ArticleSentences<'a> {
    pub article: &'a Article,
    /// In the order of the file. A sentence that is written twice, with the same citations, is here once.
    pub sentences: Vec<CitedSentence>,
}

pub struct CitedSentence {
    pub id: SentenceId,
    /// The position of its statement.
    pub statement: usize,
    pub line: usize,
    pub text: String,
    pub has_verdict: bool,
}

/// What became of a reader's answers.
#[derive(Default)]
pub struct Recorded {
    pub count: usize,
    /// Why each of the others does not count. These hold none of the reader's words.
    pub refusals: Vec<String>,
}

/// The errors that keep some of the articles in `paths` from a reader. A file of verdicts that cannot be read
/// counts for all of them, since a sentence may take its verdict from any.
pub fn obstacles<'a>(snapshot: &'a Snapshot, paths: &[String]) -> Vec<&'a Diagnostic> {
    let is_in_the_way = |error: &&Diagnostic| is_about_verdicts(error) || snapshot.bears_on(error, paths);
    snapshot.errors().filter(is_in_the_way).collect()
}

fn is_about_verdicts(problem: &Diagnostic) -> bool {
    Path::new(&problem.file).starts_with(verdicts::FOLDER)
}

pub fn require_name(by: &str) -> Result<()> {
    if by.trim().is_empty() {
        bail!("the reader's name is empty; every verdict says who gave it");
    }
    Ok(())
}

/// The error for a run that a file's problem has stopped.
pub fn unreadable(problem: Diagnostic) -> anyhow::Error {
    anyhow!("{}: {}", problem.file, problem.message)
}

impl<'a> VerifyJob<'a> {
    /// `None` if errors leave nothing that can be recorded safely.
    pub fn new(root: &'a Path, snapshot: &'a Snapshot, paths: &[String]) -> Result<Option<Self>> {
        let Some(site) = snapshot.site().filter(|_| !snapshot.errors().any(is_about_verdicts)) else {
            return Ok(None);
        };
        let mut articles = Vec::new();
        for article in review::sound_articles(snapshot, paths)? {
            articles.push(ArticleSentences::new(site, article).map_err(unreadable)?);
        }
        Ok(Some(Self {
            root,
            snapshot,
            site,
            articles,
            redactor: Redactor::new(&site.archive.config.redact),
        }))
    }

    /// How many sentences have no verdict.
    pub fn left(&self) -> usize {
        self.articles.iter().map(|article| article.unread().count()).sum()
    }

    /// The start of a reader's text, fit to be printed.
    pub fn start_of(&self, text: &str) -> String {
        excerpt::plain(&self.redactor.text(text), 300)
    }

    /// Stores those of a reader's answers that count, in place of any earlier verdicts on their sentences.
    pub fn record(&mut self, answers: Vec<Result<ReaderAnswer, String>>, by: &str) -> Result<Recorded> {
        require_name(by)?;
        let mut recorded = Recorded::default();
        // A reader that answers twice has changed its mind.
        let mut by_id = BTreeMap::new();
        for answer in answers {
            match answer {
                Ok(answer) => drop(by_id.insert(answer.id, (answer, false))),
                Err(fault) => recorded.refusals.push(fault),
            }
        }

        for position in 0..self.articles.len() {
            let ArticleSentences { article, sentences } = &self.articles[position];
            let mut lines = BTreeMap::new();
            for sentence in sentences {
                let Some((answer, is_used)) = by_id.get_mut(&sentence.id) else { continue };
                *is_used = true;
                match self.line(article, sentence, answer, by)? {
                    Some(line) => drop(lines.insert(line.id, line)),
                    None => recorded.refusals.push(format!(
                        "{}:{}: the verdict on {} does not count, since its quote is in no message that the sentence cites",
                        article.document.source.path, sentence.line, sentence.id
                    )),
                }
            }
            if lines.is_empty() {
                continue;
            }
            file::save(self, &self.articles[position], &lines)?;
            recorded.count += lines.len();
            for sentence in &mut self.articles[position].sentences {
                sentence.has_verdict |= lines.contains_key(&sentence.id);
            }
        }
        for (id, _) in by_id.iter().filter(|(_, (_, is_used))| !is_used) {
            recorded
                .refusals
                .push(format!("no sentence here has the ID {id}; it or its messages may have changed"));
        }
        Ok(recorded)
    }

    /// Brings each article's file up to date without a new verdict, as it needs after a rename.
    pub fn tidy(&self) -> Result<()> {
        self.articles.iter().try_for_each(|article| file::save(self, article, &BTreeMap::new()))
    }

    /// The line to store for an answer, unless it needs a quote and has none that is in the cited messages.
    fn line(
        &self,
        article: &Article,
        sentence: &CitedSentence,
        answer: &ReaderAnswer,
        by: &str,
    ) -> Result<Option<VerdictLine>> {
        const SENTENCE_BYTES: usize = 200;
        let statement = &article.statements()[sentence.statement];
        let find = |quote: &str| {
            check::find_quote(&self.site.transcripts, article, statement, quote).map_err(unreadable)
        };
        let found = match find(&answer.quote)? {
            None => find(&review::text::without_margins(&answer.quote).replace(INERT_AT, "@"))?,
            found => found,
        };
        // What is stored is the message's own text, so it is redacted already.
        let quote = match found {
            Some(FoundQuote { text, .. }) => text,
            None if answer.verdict == Judgement::NotShown => String::new(),
            None => return Ok(None),
        };
        let line = VerdictLine {
            id: sentence.id,
            verdict: answer.verdict,
            by: by.to_owned(),
            why: answer.why.replace(INERT_AT, "@"),
            quote,
            sentence: excerpt::clip(&sentence.text, SENTENCE_BYTES),
        };
        Ok(Some(line.redacted(&self.redactor)))
    }
}

impl<'a> ArticleSentences<'a> {
    fn new(site: &Site, article: &'a Article) -> Result<Self, Diagnostic> {
        let (body, source) = (&article.document.body, &article.document.source);
        let passages = body.all_passages();
        let mut statements: Vec<_> = article.statements().iter().enumerate().collect();
        statements.sort_by_key(|(_, statement)| statement.span.start);

        let mut ids = SentenceIds::new(&site.transcripts, article);
        let mut seen = foldhash::HashSet::default();
        let mut sentences = Vec::new();
        for (position, statement) in statements {
            if let Some(id) = ids.of(statement)?
                && seen.insert(id)
            {
                sentences.push(CitedSentence {
                    id,
                    statement: position,
                    line: source.line_at(statement.span.start),
                    text: statement.text(body, &passages),
                    has_verdict: article.verdict(position).is_some(),
                });
            }
        }
        Ok(Self { article, sentences })
    }

    pub fn path(&self) -> &'a str {
        &self.article.document.source.path
    }

    pub fn unread(&self) -> impl Iterator<Item = &CitedSentence> {
        self.sentences.iter().filter(|sentence| !sentence.has_verdict)
    }
}
