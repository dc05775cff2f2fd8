//! A search of every message, for a front that asks many times. Its index stays open until a log changes.

use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::{Result, anyhow, bail};

use crate::search::{IndexCache, Query, Scope, SearchError, SearchFilter, SearchIndex, SearchResult};
use crate::store::{Cache, Transcripts};
use crate::workspace::Site;

pub struct MessageSearch {
    transcripts: Arc<Transcripts>,
    state: Mutex<IndexState>,
}

enum IndexState {
    /// The site to make the index from.
    Wanted(Arc<Site>),
    Ready(SearchIndex),
}

impl MessageSearch {
    /// `site` is the author's, with no unsaved text: its articles are indexed too, into the cache that
    /// `search --all` uses.
    pub fn new(site: &Arc<Site>) -> Self {
        let state = Mutex::new(IndexState::Wanted(Arc::clone(site)));
        Self { transcripts: Arc::clone(&site.transcripts), state }
    }

    /// Whether this search covers the same messages as `site` has.
    pub fn is_of(&self, site: &Site) -> bool {
        Arc::ptr_eq(&self.transcripts, &site.transcripts)
    }

    /// Makes the index ahead of the first [`Self::find`], which is left to report any log that cannot be
    /// read.
    pub fn prepare(&self) {
        let mut state = self.lock();
        if let IndexState::Wanted(site) = &*state
            && let Ok(index) = index_of(site, &site.cache)
        {
            *state = IndexState::Ready(index);
        }
    }

    /// The best `limit` messages that have all the words. The last word may be cut short. `site` is the
    /// latest one with these messages.
    pub fn find(
        &self,
        site: &Site,
        words: &str,
        transcript: Option<&str>,
        limit: usize,
    ) -> Result<Vec<SearchResult>> {
        let filter = SearchFilter { r#type: Some("message"), transcript, ..SearchFilter::default() };
        let query = Query { text: words, filter, limit };
        self.prepare();
        let mut state = self.lock();
        let mut outcome = match &*state {
            IndexState::Ready(index) => index.find(&self.transcripts, query),
            IndexState::Wanted(_) => Err(SearchError::Damaged),
        };
        // Another command may have removed a segment. `site` may have unsaved text, so this index stays in memory.
        if matches!(outcome, Err(SearchError::Damaged)) {
            let index = index_of(site, &Cache::default())?;
            outcome = index.find(&site.transcripts, query);
            *state = IndexState::Ready(index);
        }
        match outcome {
            Ok(found) => Ok(found.into_iter().filter(|found| !found.partial).collect()),
            Err(SearchError::Unreadable(problem)) => bail!("{}: {}", problem.file, problem.message),
            Err(SearchError::BadFilter(message)) => bail!(message),
            Err(SearchError::Damaged) => unreachable!("a segment in memory is never damaged"),
        }
    }

    fn lock(&self) -> MutexGuard<'_, IndexState> {
        self.state.lock().expect("no thread panics with the lock")
    }
}

fn index_of(site: &Site, cache: &Cache) -> Result<SearchIndex> {
    let index_cache = IndexCache::new(cache, &site.archive.config, Scope::All);
    SearchIndex::new(&site.archive, &site.transcripts, &index_cache)
        .map_err(|problem| anyhow!("{}: {}", problem.file, problem.message))
}
