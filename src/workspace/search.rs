//! The search index of a workspace: written beside the search page, or asked a query.

use anyhow::{Result, bail};

use super::{Listing, Site, Workspace};
use crate::archive::{Audience, route};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::fingerprint;
use crate::config;
use crate::logs::folder;
use crate::render::{OutputFile, Rendered, Renderer};
use crate::search::{
    self, Destination, Failure, Found, Index, IndexCache, Indexer, Query, Recollection, SavedIndex, Scope,
};
use crate::store::{Cache, Transcripts};

/// The name in the cache of what the last search knew of the site: the fingerprints of its files and
/// of its transcripts, the obstacles, and the index.
const LAST_SEARCH: &str = "last";
type LastSearch = (u64, u64, Vec<Diagnostic>, SavedIndex);

pub struct Answer<Results = Vec<Found>> {
    /// The errors that hide text from a search, or would let it show a secret. A wrong citation is
    /// often why someone is searching, so no others are among them.
    pub obstacles: Vec<Diagnostic>,
    /// `None` if the obstacles allow no search.
    pub results: Option<Results>,
}

impl Site {
    /// Writes the index, and then the search page, which names it.
    pub fn make_search(
        &self,
        renderer: &Renderer,
        indexer: &Indexer,
        destination: &Destination,
    ) -> Rendered<()> {
        let manifest = indexer.write(&self.archive, &self.transcripts, destination)?;
        let page = OutputFile { path: route::file(route::SEARCH), content: renderer.search_page(&manifest)? };
        if let Some(script) = renderer.as_script("search", &page) {
            (destination.write)(script.path, script.content);
        }
        (destination.write)(page.path, page.content);
        Ok(())
    }
}

impl Workspace {
    /// If no file has changed since the last search, no case is read. Only a bad filter is an `Err`.
    pub fn search(&mut self, scope: Scope, query: Query) -> Result<Answer> {
        let listing = self.list();
        if let Some(files) = settled_fingerprint(&listing)
            && let Some(answer) = self.search_unchanged(files, scope, query)
        {
            return Ok(answer);
        }
        self.ask_index(&listing, scope, |site, index| index.find(&site.transcripts, query))
    }

    /// The cases that have seen the error in `text`. Only an empty text is an `Err`.
    pub fn recall(&mut self, scope: Scope, text: &str) -> Result<Answer<Recollection>> {
        if text.trim().is_empty() {
            bail!("there is no error to look for: the text is empty");
        }
        self.ask_index(&self.list(), scope, |site, index| search::recall(&site.archive, index, text))
    }

    /// Brings the index up to date with the listed files, and puts a question to it.
    fn ask_index<Results>(
        &mut self,
        listing: &Listing,
        scope: Scope,
        ask: impl Fn(&Site, &Index) -> Result<Results, Failure>,
    ) -> Result<Answer<Results>> {
        let audience = match scope {
            Scope::Published => Audience::Public,
            Scope::All => Audience::Author,
        };
        let snapshot = self.snapshot(listing, audience);
        let mut obstacles = Vec::new();
        let spells_out_secret = |problem: &Diagnostic| problem.code == Code::PastedSecret;
        for problem in snapshot.problems() {
            let hides_text = problem.file == config::FILE || problem.file.starts_with(folder::FOLDER);
            if problem.is_error() && (hides_text || spells_out_secret(problem) || snapshot.site().is_none()) {
                obstacles.push(problem.clone());
            }
        }
        // Mistyped settings may have been meant to redact or withhold something.
        let has_sound_settings = obstacles.iter().all(|problem| problem.file != config::FILE);
        let is_safe = has_sound_settings && !obstacles.iter().any(spells_out_secret);
        let (Some(site), true) = (snapshot.site(), is_safe) else {
            return Ok(Answer { obstacles, results: None });
        };

        let search_with = |cache: &Cache| {
            let index_cache = IndexCache::new(cache, &site.archive.config, scope);
            let index = Index::new(&site.archive, &site.transcripts, &index_cache)?;
            if let Some(files) = settled_fingerprint(listing) {
                index_cache
                    .put(LAST_SEARCH, &(files, revision(&site.transcripts), &obstacles, index.saved()));
            }
            ask(site, &index)
        };
        let mut outcome = search_with(&self.cache);
        if matches!(outcome, Err(Failure::Damaged)) {
            outcome = search_with(&Cache::default());
        }
        match outcome {
            Ok(results) => Ok(Answer { obstacles, results: Some(results) }),
            Err(Failure::Unreadable(problem)) => {
                obstacles.push(problem);
                Ok(Answer { obstacles, results: None })
            }
            Err(Failure::BadFilter(message)) => bail!(message),
            Err(Failure::Damaged) => unreachable!("a segment in memory is never damaged"),
        }
    }

    /// The answer from the last search's index, if that was of the same files and is all there.
    fn search_unchanged(&mut self, files: u64, scope: Scope, query: Query) -> Option<Answer> {
        let config = self.config(&mut Vec::new())?;
        let index_cache = IndexCache::new(&self.cache, &config, scope);
        let (last_files, last_revision, obstacles, saved): LastSearch = index_cache.get(LAST_SEARCH)?;
        if last_files != files {
            return None;
        }
        // A log may draw on side files that no listing has.
        let transcripts = self.transcripts(&config);
        if revision(&transcripts) != last_revision {
            return None;
        }
        let results = Index::open(saved, &index_cache)?.find(&transcripts, query).ok()?;
        Some(Answer { obstacles, results: Some(results) })
    }
}

/// A fingerprint of every file's stamp, unless one has changed too lately for its stamp to be trusted.
fn settled_fingerprint(listing: &Listing) -> Option<u64> {
    let Listing { settings, content, templates, statics, problems, has_unwatched_link: _ } = listing;
    let files = [settings, content, templates, statics];
    if !files.iter().copied().flatten().all(|file| file.is_settled) {
        return None;
    }
    Some(fingerprint::of(&(files, problems)))
}

fn revision(transcripts: &Transcripts) -> u64 {
    fingerprint::of(&transcripts.all.iter().map(|transcript| transcript.revision).collect::<Vec<_>>())
}
