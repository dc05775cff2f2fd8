//! Rewrites an article's file of verdicts.
//!
//! The file is read again first, since a reader takes minutes and another run may have added to it. A line that
//! stays is kept byte for byte, so that a diff shows only what was judged.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};

use super::{ArticleSentences, VerifyJob, unreadable};
use crate::archive::Article;
use crate::base::diagnostic::Source;
use crate::base::lock::FileLock;
use crate::base::{file, read};
use crate::content::verdicts::{self, HEADER, SentenceId, VerdictLine};

/// The lock's file, in the site's root.
const LOCK: &str = ".casebook-verify-lock";

/// The lines of a file, each with the ID that it has.
type StoredLines = Vec<(SentenceId, String)>;

/// Adds `new` to the article's file, brings in the verdicts that it has in other files, and drops those that no
/// sentence has any more.
pub fn save(job: &VerifyJob, own: &ArticleSentences, new: &BTreeMap<SentenceId, VerdictLine>) -> Result<()> {
    let _lock =
        FileLock::acquire(&job.root.join(LOCK), || {}).with_context(|| format!("cannot write `{LOCK}`"))?;

    let path = verdicts::file_of(own.path());
    let saved = read_lines(job.root, &path)?;
    let order: BTreeMap<_, _> =
        own.sentences.iter().enumerate().map(|(at, sentence)| (sentence.id, at)).collect();
    let mut lines = saved.clone();
    lines.retain(|(id, _)| {
        !new.contains_key(id) && (order.contains_key(id) || !is_spare(job, own.article, *id))
    });
    for (id, line) in new {
        lines.push((*id, serde_json::to_string(line)?));
    }

    let mut other_files: BTreeSet<&str> =
        own.article.verdicts.iter().map(|verdict| &*verdict.given.file).collect();
    other_files.remove(path.as_str());
    let mut others = Vec::new();
    for other in other_files {
        let theirs = read_lines(job.root, other)?;
        let present: BTreeSet<_> = lines.iter().map(|(id, _)| *id).collect();
        lines
            .extend(theirs.iter().filter(|(id, _)| order.contains_key(id) && !present.contains(id)).cloned());
        others.push((other, theirs));
    }
    lines.sort_by_key(|(id, _)| order.get(id).copied().unwrap_or(usize::MAX));
    lines.dedup();
    if lines != saved {
        write_lines(job.root, &path, &lines)?;
    }

    // What a renamed case left behind goes only once its new file is written.
    for (other, mut theirs) in others {
        let is_its_file = |article: &Article| verdicts::file_of(&article.document.source.path) == other;
        if !job.site.archive.articles.iter().any(is_its_file) {
            theirs.retain(|(id, _)| !is_spare(job, own.article, *id));
            write_lines(job.root, other, &theirs)?;
        }
    }
    Ok(())
}

/// Whether a verdict was on record when the job began, and no article but `own` has it. While the site has an
/// error that cannot be known, since a sentence whose log is unreadable has no ID.
fn is_spare(job: &VerifyJob, own: &Article, id: SentenceId) -> bool {
    let has_it = |article: &Article| article.verdicts.iter().any(|verdict| verdict.given.id == id);
    job.snapshot.errors().next().is_none()
        && job.site.verdicts.on_words(id.words).iter().any(|verdict| verdict.id == id)
        && !job.site.archive.articles.iter().any(|article| article.id != own.id && has_it(article))
}

fn read_lines(root: &Path, path: &str) -> Result<StoredLines> {
    let bytes = match fs::read(root.join(path)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        bytes => bytes.with_context(|| format!("cannot read `{path}`"))?,
    };
    let source = Source::new(path, read::decode(path, bytes, &mut Vec::new()).map_err(unreadable)?);
    let mut problems = Vec::new();
    let lines = verdicts::lines(&source, &mut problems);
    match problems.pop() {
        Some(problem) => Err(unreadable(problem)),
        None => Ok(lines.into_iter().map(|(line, text)| (line.id, text.to_owned())).collect()),
    }
}

/// Replaces the file in one step, or removes it if there are no lines.
fn write_lines(root: &Path, path: &str, lines: &StoredLines) -> Result<()> {
    let location = root.join(path);
    if lines.is_empty() {
        return match fs::remove_file(location) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.with_context(|| format!("cannot remove `{path}`")),
        };
    }
    let mut text = format!("{HEADER}\n");
    for (_, line) in lines {
        text.extend([line, "\n"]);
    }
    let written = file::stage(&location, &text).and_then(|staged| Ok(staged.persist(&location)?));
    written.map(drop).with_context(|| format!("cannot write `{path}`"))
}
