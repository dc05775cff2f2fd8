//! Each cited sentence beside the part of the log that bears on it, for a reader to judge what no
//! check can.

pub mod evidence;
pub mod json;
pub mod markdown;
pub mod text;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::bail;
use jiff::tz::TimeZone;
use rayon::prelude::*;
use serde::Serialize;

use self::evidence::{Evidence, EvidenceFinder, Room};
use crate::archive::claim_result::ClaimResult;
use crate::archive::sentences::SentenceStanding;
use crate::archive::{Archive, Article, LinkedClaim};
use crate::base::diagnostic::Diagnostic;
use crate::base::display;
use crate::check::SentenceIds;
use crate::content::verdicts::{Judgement, ReaderVerdict, SentenceId};
use crate::workspace::{Answer, Site, Snapshot};

/// About a screenful for a sentence, so that a whole case fits in one comment.
pub const ROOM: Room = Room { messages: 4, bytes: 400 };

pub struct Reviewed {
    /// The doubtful ones first, and otherwise in reading order.
    pub entries: Vec<Entry>,
    /// The zone to show times in.
    pub zone: TimeZone,
}

/// A sentence, a table row or a block, with all that is known for and against it.
pub struct Entry {
    /// `None` for a sentence that has no citation of its own, and is here because a rule disputes it.
    pub id: Option<SentenceId>,
    /// The file's path from the site's root.
    pub file: String,
    pub line: usize,
    pub text: String,
    pub verdict: Standing,
    pub reader: Option<Arc<ReaderVerdict>>,
    pub claims: Vec<ClaimEntry>,
    pub evidence: Vec<Evidence>,
}

/// From the most doubtful to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Contradicted,
    NotShown,
    #[serde(rename = "not-checkable")]
    NotVerified,
    /// A reader found the sentence supported. Of a claim: its quotation or block was found.
    Supported,
}

#[derive(Serialize)]
pub struct ClaimEntry {
    pub kind: &'static str,
    pub text: String,
    pub verdict: Standing,
    /// Where it was found, or what is wrong.
    pub reason: Option<String>,
}

/// Reviews the articles in `paths`. With `changed`, an article must be one of those files as well.
pub fn review(
    snapshot: &Snapshot,
    paths: &[String],
    changed: Option<&BTreeSet<String>>,
) -> anyhow::Result<Answer<Reviewed>> {
    let mut obstacles: Vec<_> = snapshot.errors().cloned().collect();
    let Some(site) = snapshot.site() else { return Ok(Answer { obstacles, results: None }) };
    let mut articles = sound_articles(snapshot, paths)?;
    articles.retain(|article| changed.is_none_or(|changed| changed.contains(&article.document.source.path)));
    let entries = entries(site, &articles).map_err(|problem| obstacles.push(problem)).ok();
    let results = entries.map(|entries| Reviewed { entries, zone: site.archive.config.timezone.clone() });
    Ok(Answer { obstacles, results })
}

/// The articles in `paths`, or all if there are no paths. Each is a file or a folder from the site's root. A
/// file that has an error is left out, since that may be a pasted secret, which a reader would be shown.
pub fn sound_articles<'a>(snapshot: &'a Snapshot, paths: &[String]) -> anyhow::Result<Vec<&'a Article>> {
    let Some(site) = snapshot.site() else { return Ok(Vec::new()) };
    let broken: BTreeSet<_> = snapshot.errors().map(|error| error.file.as_str()).collect();
    let with_files = || site.archive.articles.iter().filter(|article| article.document.has_file());
    let files = || with_files().map(|article| article.document.source.path.as_str());
    for path in paths {
        if !files().chain(broken.iter().copied()).any(|file| Path::new(file).starts_with(path)) {
            bail!("there is no case or incident at `{path}`; the site has {}", display::list(files()));
        }
    }
    let is_wanted = |file: &str| crate::base::file::is_among(file, paths) && !broken.contains(file);
    Ok(with_files().filter(|article| is_wanted(&article.document.source.path)).collect())
}

fn entries(site: &Site, articles: &[&Article]) -> Result<Vec<Entry>, Diagnostic> {
    let of_articles: Vec<_> = articles.par_iter().map(|article| of_article(site, article)).collect();
    let mut entries = Vec::new();
    for of_article in of_articles {
        entries.extend(of_article?);
    }
    entries.sort_by(|a, b| (a.verdict, &a.file, a.line).cmp(&(b.verdict, &b.file, b.line)));
    Ok(entries)
}

fn of_article(site: &Site, article: &Article) -> Result<Vec<Entry>, Diagnostic> {
    let (body, source) = (&article.document.body, &article.document.source);
    let passages = body.all_passages();
    let mut ids = SentenceIds::new(&site.transcripts, article);
    let mut finder = EvidenceFinder::new(site, article);
    let mut entries = Vec::new();
    for (position, statement) in article.statements().iter().enumerate() {
        let (id, verdict) = (ids.of(statement)?, Standing::of(article.sentence_standing(position)));
        // With no citation of its own, a sentence is the author's comment unless a rule says otherwise.
        if id.is_none() && verdict != Standing::Contradicted {
            continue;
        }
        let text = statement.text(body, &passages);
        let chosen = finder.choose(position, &text, ROOM)?;
        let claims = body.claims.of_statement(position).map(|claim| article.claim(claim));
        entries.push(Entry {
            id,
            file: source.path.clone(),
            line: source.line_at(statement.span.start),
            text,
            verdict,
            reader: article.verdict(position).map(|verdict| Arc::clone(&verdict.given)),
            claims: claims.map(|claim| describe(&site.archive, article, claim)).collect(),
            evidence: finder.evidence(&chosen),
        });
    }
    Ok(entries)
}

fn describe(archive: &Archive, article: &Article, claim: LinkedClaim) -> ClaimEntry {
    let (verdict, reason) = match claim.result {
        Some(ClaimResult::Found(place)) => {
            let label = article.message_at(place).map(|cited| archive.label(cited, Some(article)));
            (Standing::Supported, label.map(|label| format!("found in {label}")))
        }
        Some(ClaimResult::Contradicted(contradiction)) => {
            (Standing::Contradicted, Some(contradiction.message.clone()))
        }
        None => (Standing::NotVerified, None),
    };
    let kind = &claim.written.kind;
    ClaimEntry { kind: kind.name(), text: kind.text().to_owned(), verdict, reason }
}

impl Standing {
    pub const ALL: [Self; 4] = [Self::Contradicted, Self::NotShown, Self::NotVerified, Self::Supported];

    fn of(standing: SentenceStanding) -> Self {
        match standing {
            SentenceStanding::ReaderDisputes(verdict) if verdict.given.judgement == Judgement::NotShown => {
                Self::NotShown
            }
            SentenceStanding::ReaderDisputes(_) | SentenceStanding::RuleDisputes(_) => Self::Contradicted,
            SentenceStanding::Unverified => Self::NotVerified,
            SentenceStanding::Verified(_) => Self::Supported,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Contradicted => "contradicted",
            Self::NotShown => "not shown",
            Self::NotVerified => "not verified",
            Self::Supported => "supported",
        }
    }
}
