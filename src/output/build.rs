//! Writes a snapshot to a folder, making only the pages whose inputs have changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use super::folder::{Output, WrittenFile};
use super::hosts;
use crate::archive::route;
use crate::base::diagnostic;
use crate::base::fingerprint;
use crate::base::progress::Progress;
use crate::render::{OutputFile, Page, Rendered, Renderer};
use crate::search::{IndexDestination, Indexer};
use crate::store::Cache;
use crate::workspace::{Site, Snapshot, Workspace};

/// Builds into one folder, and remembers what it wrote there.
pub struct Builder {
    root: PathBuf,
    folder: PathBuf,
    /// Whether warnings fail a build too.
    strict: bool,
    cache: Cache,
    progress: Arc<Progress>,
    indexer: Indexer,
    /// By address, the pages that the last build wrote.
    pages: BTreeMap<String, WrittenPage>,
    /// The revision of the settings and the theme, once this builder has written a site.
    revision: Option<u64>,
}

#[derive(Clone, PartialEq, BorshSerialize, BorshDeserialize)]
struct WrittenPage {
    fingerprint: Option<u64>,
    files: Vec<WrittenFile>,
}

pub struct Built {
    /// The snapshot that was built, with any problems that writing it found.
    pub snapshot: Snapshot,
    /// How many files were written or removed, or `None` if problems failed the build.
    pub changed: Option<usize>,
}

impl Builder {
    pub fn new(workspace: &Workspace, folder: &Path, strict: bool) -> Self {
        let mut builder = Self::once(workspace, folder);
        builder.strict = strict;
        builder.cache = workspace.cache().clone();
        builder.pages = builder.cache.get(&builder.cache_name()).unwrap_or_default();
        builder
    }

    /// For a folder that is built once and then thrown away.
    pub fn once(workspace: &Workspace, folder: &Path) -> Self {
        Self {
            root: workspace.root().to_owned(),
            folder: folder.to_owned(),
            strict: false,
            cache: Cache::default(),
            progress: workspace.progress(),
            indexer: Indexer::new(workspace.cache()),
            pages: BTreeMap::new(),
            revision: None,
        }
    }

    pub fn has_written(&self) -> bool {
        self.revision.is_some()
    }

    fn cache_name(&self) -> String {
        format!("output-{:016x}", fingerprint::of(&std::path::absolute(&self.folder).ok()))
    }

    /// Writes the site, unless it has or turns out to have problems that fail it.
    pub fn write(&mut self, snapshot: &Snapshot) -> Result<Built> {
        self.write_pages(snapshot, None)
    }

    /// Like [`Self::write`], but keeps the last build's search index, so that pages need not wait for a new
    /// one. After a change to the theme or the settings it writes the index too, since the search page names
    /// the theme's files.
    pub fn write_all_but_index(&mut self, snapshot: &Snapshot) -> Result<Built> {
        let is_same_theme = snapshot.site().map(|site| site.renderer().revision()) == self.revision;
        self.write_pages(snapshot, is_same_theme.then_some(route::SEARCH))
    }

    /// The page at the address `may_lag` is kept even if its inputs have changed.
    fn write_pages(&mut self, snapshot: &Snapshot, may_lag: Option<&str>) -> Result<Built> {
        let site = match snapshot.site() {
            Some(site) if !diagnostic::fail(snapshot.problems(), self.strict) => site,
            _ => return Ok(Built { snapshot: snapshot.with_template_problems(), changed: None }),
        };
        let output = Output::open(&self.root, &self.folder)?;
        let renderer = site.renderer();
        let write = |page: &Page| {
            let (address, fingerprint) = (renderer.address(page), renderer.fingerprint(page));
            if let Some(earlier) = self.pages.get(&address)
                && (may_lag == Some(&address)
                    || (fingerprint.is_some() && earlier.fingerprint == fingerprint))
                && output.keep(&earlier.files)
            {
                return Ok((address, earlier.clone()));
            }
            // Each file is staged as soon as it is made, so the whole site is never in memory.
            let mut files = match page {
                Page::Search => self.write_search(site, &renderer, &output)?,
                _ => make(site, &renderer, page, |file| output.stage(file.path, &file.content))?,
            };
            files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
            Ok((address, WrittenPage { fingerprint, files }))
        };
        let results: Vec<Rendered<_>> = self.progress.stage("pages and index", || {
            let pages = renderer.pages();
            self.progress.expect(pages.len());
            pages.par_iter().with_max_len(4).map(write).inspect(|_| self.progress.step()).collect()
        });

        let (mut pages, mut problems) = (BTreeMap::new(), Vec::new());
        for result in results {
            match result {
                Ok((address, page)) => drop(pages.insert(address, page)),
                Err(problem) => problems.push(problem),
            }
        }
        let files = pages.values().flat_map(|page| &page.files);
        problems.extend(hosts::notes(files.map(|file| (file.path.as_str(), file.length))));
        let snapshot = snapshot.with_problems(problems);
        if diagnostic::fail(snapshot.problems(), self.strict) {
            return Ok(Built { snapshot, changed: None });
        }

        let files = pages.values_mut().flat_map(|page| &mut page.files);
        let changed = self.progress.stage("moving in", || output.commit(files))?;
        if pages != self.pages {
            self.cache.put(&self.cache_name(), &pages);
            self.pages = pages;
        }
        self.revision = Some(renderer.revision());
        Ok(Built { snapshot, changed: Some(changed) })
    }

    /// The search page and the index, which keeps what it can of the last build's files.
    fn write_search(&self, site: &Site, renderer: &Renderer, output: &Output) -> Rendered<Vec<WrittenFile>> {
        let earlier = self.pages.get(route::SEARCH).map_or(&[][..], |page| &page.files);
        let find = |path: &String| {
            let position = earlier.binary_search_by(|file| file.path.cmp(path)).ok()?;
            Some(earlier[position].clone())
        };
        let written = Mutex::new(Vec::new());
        let note = |files: Vec<_>| written.lock().expect("no thread panics with the lock").extend(files);
        let write = |path, content: Vec<u8>| note(Vec::from_iter(output.stage(path, &content)));
        let keep = |paths: &[String]| match paths.iter().map(find).collect::<Option<Vec<_>>>() {
            Some(files) if output.keep(&files) => {
                note(files);
                true
            }
            _ => false,
        };
        site.make_search(renderer, &self.indexer, &IndexDestination { write: &write, keep: &keep })?;
        Ok(written.into_inner().expect("no thread panics with the lock"))
    }
}

/// Hands each of a page's files to `take`, and gathers what that gives.
pub(super) fn make<T: Send>(
    site: &Site,
    renderer: &Renderer,
    page: &Page,
    take: impl Fn(OutputFile) -> Option<T> + Sync,
) -> Rendered<Vec<T>> {
    let taken = Mutex::new(Vec::new());
    site.make(renderer, page, &|file| {
        let file = take(file);
        taken.lock().expect("no thread panics with the lock").extend(file);
    })?;
    Ok(taken.into_inner().expect("no thread panics with the lock"))
}
