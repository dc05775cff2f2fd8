//! Puts a question to a site's search index.

use anyhow::{Result, bail};

use super::code::mark_stale;
use crate::archive::Audience;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::fingerprint;
use crate::config;
use crate::logs::folder;
use crate::search::{
    self, IndexCache, Query, RecallAnswer, SavedIndex, Scope, SearchError, SearchIndex, SearchResult,
};
use crate::store::{Cache, Transcripts};
use crate::workspace::{Answer, Listing, LogSnapshot, Site, Snapshot, Workspace};

/// The name in the cache of what the last search knew of the site: the fingerprints of its files and
/// of its transcripts, the obstacles, and the index.
const LAST_SEARCH: &str = "last";
type LastSearch = (u64, u64, Vec<Diagnostic>, SavedIndex);

/// Searches the site. If no file has changed since the last search, no case is read. Only a bad filter is an
/// `Err`.
pub fn search(workspace: &mut Workspace, scope: Scope, query: Query) -> Result<Answer<Vec<SearchResult>>> {
    let listing = workspace.list();
    if let Some(answer) = search_unchanged(workspace, &listing, scope, query) {
        return Ok(answer);
    }
    let snapshot = workspace.snapshot(&listing, audience(scope));
    ask(&snapshot, &listing, scope, |site, index| index.find(&site.transcripts, query))
}

/// The cases that have seen the error in `text`, or else the closest results. Only an empty text is an `Err`.
pub fn recall(workspace: &mut Workspace, scope: Scope, text: &str) -> Result<Answer<RecallAnswer>> {
    if text.trim().is_empty() {
        bail!("there is no error to look for: the text is empty");
    }
    let listing = workspace.list();
    let snapshot = workspace.snapshot(&listing, audience(scope));
    ask(&snapshot, &listing, scope, |site, index| {
        let mut answer = search::recall(&site.archive, &site.transcripts, index, text)?;
        mark_stale(&mut answer.cases, workspace.root(), &site.transcripts, &site.archive.config);
        answer.add_closest(index, &site.transcripts, text)?;
        Ok(answer)
    })
}

/// After a build of the published site, saves the next search from reading every case.
pub fn prepare_search(site: &Site, listing: &Listing) {
    let Some(files) = listing.settled_fingerprint() else { return };
    let index_cache = IndexCache::new(&site.cache, &site.archive.config, Scope::Published);
    let transcripts = revision(&site.transcripts);
    let last: Option<LastSearch> = index_cache.get(LAST_SEARCH);
    if last.is_none_or(|(last_files, last_transcripts, ..)| {
        (last_files, last_transcripts) != (files, transcripts)
    }) {
        // A site that builds has no obstacles.
        let saved: LastSearch = (files, transcripts, Vec::new(), SavedIndex::new(&site.archive));
        index_cache.put(LAST_SEARCH, &saved);
    }
}

pub(super) fn audience(scope: Scope) -> Audience {
    match scope {
        Scope::Published => Audience::Public,
        Scope::All => Audience::Author,
    }
}

/// Brings the index up to date with the snapshot of `listing`, and puts a question to it.
pub(super) fn ask<Results>(
    snapshot: &Snapshot,
    listing: &Listing,
    scope: Scope,
    question: impl Fn(&Site, &SearchIndex) -> Result<Results, SearchError>,
) -> Result<Answer<Results>> {
    let Some(site) = snapshot.site() else {
        return Ok(Answer { obstacles: snapshot.errors().cloned().collect(), results: None });
    };
    let mut obstacles = obstacles(snapshot);
    if obstacles.iter().any(would_leak) {
        return Ok(Answer { obstacles, results: None });
    }

    let ask_with = |cache: &Cache| {
        let index_cache = IndexCache::new(cache, &site.archive.config, scope);
        let index = SearchIndex::new(&site.archive, &site.transcripts, &index_cache)?;
        if let Some(files) = listing.settled_fingerprint() {
            index_cache.put(LAST_SEARCH, &(files, revision(&site.transcripts), &obstacles, index.saved()));
        }
        question(site, &index)
    };
    let mut results = ask_with(&site.cache);
    if matches!(results, Err(SearchError::Damaged)) {
        results = ask_with(&Cache::default());
    }
    match results {
        Ok(results) => Ok(Answer { obstacles, results: Some(results) }),
        Err(SearchError::Unreadable(problem)) => {
            obstacles.push(problem);
            Ok(Answer { obstacles, results: None })
        }
        Err(SearchError::BadFilter(message)) => bail!(message),
        Err(SearchError::Damaged) => unreachable!("a segment in memory is never damaged"),
    }
}

/// A wrong citation is often why someone is searching, so most errors are no obstacle.
pub(super) fn obstacles(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let is_obstacle = |error: &&Diagnostic| would_leak(error) || error.file.starts_with(folder::FOLDER);
    snapshot.errors().filter(is_obstacle).cloned().collect()
}

pub(super) fn would_leak(error: &Diagnostic) -> bool {
    error.file == config::FILE || error.code == Code::PastedSecret
}

/// The answer from the last search's index, if that was of the same files and is all there.
fn search_unchanged(
    workspace: &mut Workspace,
    listing: &Listing,
    scope: Scope,
    query: Query,
) -> Option<Answer<Vec<SearchResult>>> {
    let UnchangedIndex { index, logs, obstacles, .. } = UnchangedIndex::open(workspace, listing, scope)?;
    Some(Answer { obstacles, results: Some(index.find(&logs.transcripts, query).ok()?) })
}

/// The last search's index, where no file has changed since.
pub(super) struct UnchangedIndex {
    pub index: SearchIndex,
    pub index_cache: IndexCache,
    pub logs: LogSnapshot,
    obstacles: Vec<Diagnostic>,
}

impl UnchangedIndex {
    pub fn open(workspace: &mut Workspace, listing: &Listing, scope: Scope) -> Option<Self> {
        let files = listing.settled_fingerprint()?;
        let index_cache = IndexCache::new(workspace.cache(), &workspace.config(&mut Vec::new())?, scope);
        let (last_files, last_revision, obstacles, saved): LastSearch = index_cache.get(LAST_SEARCH)?;
        if last_files != files {
            return None;
        }
        // A log may draw on side files that no listing has.
        let logs = workspace.log_snapshot(&mut Vec::new())?;
        if revision(&logs.transcripts) != last_revision {
            return None;
        }
        Some(Self { index: SearchIndex::open(saved, &index_cache)?, index_cache, logs, obstacles })
    }
}

pub(super) fn revision(transcripts: &Transcripts) -> u64 {
    fingerprint::of(&transcripts.all.iter().map(|transcript| transcript.revision).collect::<Vec<_>>())
}
