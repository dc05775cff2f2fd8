//! Recall for an agent's hook, which runs after every failed command and so must be quick.

use super::code::mark_stale;
use super::search::{UnchangedIndex, ask, audience, revision};
use crate::search::{self, IndexCache, RecalledCase, Scope};
use crate::workspace::{Listing, Workspace};

/// The name in the cache of every article as an answer gives it, after the fingerprints of the site's files and
/// of its transcripts.
const ANSWERS: &str = "answers";
type SavedAnswers = (u64, u64, Vec<RecalledCase>);

/// The first case that `recall` gives for `text`. If no file has changed since the last time, no case is read.
pub fn first_case(workspace: &mut Workspace, scope: Scope, text: &str) -> Option<RecalledCase> {
    let listing = workspace.list();
    let cases =
        from_cache(workspace, &listing, scope, text).or_else(|| from_files(workspace, &listing, scope, text));
    cases?.pop()
}

/// No case or one, unless the cache cannot tell.
fn from_cache(
    workspace: &mut Workspace,
    listing: &Listing,
    scope: Scope,
    text: &str,
) -> Option<Vec<RecalledCase>> {
    let UnchangedIndex { index, index_cache, logs, .. } = UnchangedIndex::open(workspace, listing, scope)?;
    let (files, transcripts, articles): SavedAnswers = index_cache.get(ANSWERS)?;
    if (files, transcripts) != (listing.settled_fingerprint()?, revision(&logs.transcripts)) {
        return None;
    }
    let mut cases = search::recall_among(&articles, &logs.transcripts, &index, text).ok()?;
    cases.truncate(1);
    mark_stale(&mut cases, workspace.root(), &logs.transcripts, &logs.config);
    Some(cases)
}

/// No case or one, unless the site has errors that are in the way.
fn from_files(
    workspace: &mut Workspace,
    listing: &Listing,
    scope: Scope,
    text: &str,
) -> Option<Vec<RecalledCase>> {
    let snapshot = workspace.snapshot(listing, audience(scope));
    let answer = ask(&snapshot, listing, scope, |site, index| {
        let archive = &site.archive;
        let articles: Vec<_> =
            archive.listed_articles().map(|article| RecalledCase::of(archive, article)).collect();
        if let Some(files) = listing.settled_fingerprint() {
            let saved = (files, revision(&site.transcripts), &articles);
            IndexCache::new(&site.cache, &archive.config, scope).put(ANSWERS, &saved);
        }
        let mut cases = search::recall_among(&articles, &site.transcripts, index, text)?;
        cases.truncate(1);
        mark_stale(&mut cases, workspace.root(), &site.transcripts, &archive.config);
        Ok(cases)
    });
    answer.ok()?.results
}
