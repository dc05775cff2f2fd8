//! Each cited sentence beside the part of the log that bears on it, for a reader to judge what no
//! check can.

mod evidence;
pub mod markdown;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::bail;
use rayon::prelude::*;
use serde::Serialize;

use self::evidence::Evidence;
use crate::archive::claim_result::ClaimResult;
use crate::archive::{Archive, Article, LinkedClaim};
use crate::base::diagnostic::Diagnostic;
use crate::base::display;
use crate::content::body::claims::CitationScope;
use crate::workspace::{Answer, Site, Snapshot};

/// A sentence, a table row or a block, with all that is known for and against it.
#[derive(Serialize)]
pub struct Entry {
    /// The file's path from the site's root.
    pub file: String,
    pub line: usize,
    pub text: String,
    pub verdict: Standing,
    pub claims: Vec<ClaimEntry>,
    pub evidence: Vec<Evidence>,
}

/// From the most doubtful to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Contradicted,
    NotCheckable,
    /// Said only of an entry, when some of its claims are supported and others are not checkable.
    PartlySupported,
    Supported,
}

#[derive(Serialize)]
pub struct ClaimEntry {
    pub kind: &'static str,
    pub text: String,
    pub verdict: Standing,
    /// What was verified, or what is wrong.
    pub reason: Option<String>,
}

/// Reviews the articles in `paths`, or all if there are no paths. Each is a file or a folder from the
/// site's root. With `changed`, an article must be one of those files as well.
pub fn review(
    snapshot: &Snapshot,
    paths: &[String],
    changed: Option<&BTreeSet<String>>,
) -> anyhow::Result<Answer<Vec<Entry>>> {
    let mut obstacles: Vec<_> = snapshot.errors().cloned().collect();
    let Some(site) = snapshot.site() else { return Ok(Answer { obstacles, results: None }) };

    let is_in = |file: &str, path: &str| Path::new(file).starts_with(path);
    let broken: BTreeSet<_> = snapshot.errors().map(|error| error.file.as_str()).collect();
    let files = || site.archive.articles.iter().map(|article| article.document.source.path.as_str());
    for path in paths {
        if !files().chain(broken.iter().copied()).any(|file| is_in(file, path)) {
            bail!("there is no case or incident at `{path}`; the site has {}", display::list(files()));
        }
    }

    let mut articles = Vec::new();
    for (article, file) in site.archive.articles.iter().zip(files()) {
        let is_named = paths.is_empty() || paths.iter().any(|path| is_in(file, path));
        // Leave out a file that has an error, since that may be a pasted secret, which the review would
        // print.
        if is_named && changed.is_none_or(|changed| changed.contains(file)) && !broken.contains(file) {
            articles.push(article);
        }
    }
    let results = entries(site, &articles).map_err(|problem| obstacles.push(problem)).ok();
    Ok(Answer { obstacles, results })
}

/// The entries of some articles, the doubtful ones first and otherwise in reading order.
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
    let mut entries = Vec::new();
    for (position, statement) in body.claims.statements.iter().enumerate() {
        let claims: Vec<_> = body.claims.of_statement(position).map(|claim| article.claim(claim)).collect();
        let claim_entries: Vec<_> =
            claims.iter().map(|claim| describe(&site.archive, article, claim)).collect();
        let verdict = standing(&claim_entries);
        // With no citation of its own, a sentence is the author's comment unless a check says otherwise.
        if statement.scope == CitationScope::Borrowed && verdict != Standing::Contradicted {
            continue;
        }
        let text = passages[statement.passage].with_brackets(body, statement.words.clone());
        let evidence = evidence::gather(site, article, &statement.sources, &claims, &text)?;
        if !evidence.is_empty() {
            let (file, line) = (source.path.clone(), source.line_at(statement.span.start));
            entries.push(Entry { file, line, text, verdict, claims: claim_entries, evidence });
        }
    }
    Ok(entries)
}

fn describe(archive: &Archive, article: &Article, claim: &LinkedClaim) -> ClaimEntry {
    let (verdict, reason) = match claim.result {
        Some(ClaimResult::Supported(proof, place)) => {
            let label = article.message_at(place).map(|cited| archive.label(cited, Some(article)));
            (Standing::Supported, label.map(|label| proof.describe(&label)))
        }
        Some(ClaimResult::Contradicted(contradiction)) => {
            (Standing::Contradicted, Some(contradiction.message.clone()))
        }
        None => (Standing::NotCheckable, None),
    };
    let kind = &claim.written.kind;
    ClaimEntry { kind: kind.name(), text: kind.text().to_owned(), verdict, reason }
}

fn standing(claims: &[ClaimEntry]) -> Standing {
    let count = |standing| claims.iter().filter(|claim| claim.verdict == standing).count();
    match count(Standing::Supported) {
        _ if count(Standing::Contradicted) > 0 => Standing::Contradicted,
        0 => Standing::NotCheckable,
        supported if supported < claims.len() => Standing::PartlySupported,
        _ => Standing::Supported,
    }
}

impl Standing {
    pub const ALL: [Self; 4] =
        [Self::Contradicted, Self::NotCheckable, Self::PartlySupported, Self::Supported];

    pub fn name(self) -> &'static str {
        match self {
            Self::Contradicted => "contradicted",
            Self::NotCheckable => "not checkable",
            Self::PartlySupported => "partly supported",
            Self::Supported => "supported",
        }
    }
}
