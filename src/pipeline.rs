//! The stages in order, for every command that needs a whole site: load, link, render, write.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use crate::archive::{self, Archive, Audience, Memo};
use crate::diagnostic::{self, Diagnostic};
use crate::load::{Listing, Loader, Sources};
use crate::output::{Output, Written};
use crate::render::{Host, Page, Renderer, Theme};

#[derive(Clone, Debug)]
pub struct Options {
    pub audience: Audience,
    pub host: Host,
    /// Replaces the one in `site.toml`.
    pub base_url: Option<String>,
}

impl From<Audience> for Options {
    fn from(audience: Audience) -> Self {
        Self { audience, host: Host::Server, base_url: None }
    }
}

/// Turns a site's files into a [`Site`], and does so again at the cost of what has changed.
pub struct Pipeline {
    root: PathBuf,
    options: Options,
    loader: Loader,
    memo: Memo,
    /// By address, the fingerprint of each page that the last build wrote, and its files.
    written: HashMap<String, (u64, Vec<(String, u64)>)>,
}

/// Everything that pages are made from.
pub struct Site {
    pub archive: Archive,
    pub theme: Theme,
    host: Host,
}

/// A site and its problems, in reading order. There may be a site in spite of errors, so that
/// rendering can add its own to the same report.
pub struct Prepared {
    pub site: Option<Site>,
    pub problems: Vec<Diagnostic>,
}

impl Pipeline {
    /// `root` is canonical.
    pub fn new(root: &Path, options: impl Into<Options>) -> Self {
        Self {
            root: root.to_owned(),
            options: options.into(),
            loader: Loader::default(),
            memo: Memo::default(),
            written: HashMap::new(),
        }
    }

    pub fn scan(&self) -> Listing {
        Listing::scan(&self.root)
    }

    pub fn prepare(&mut self, listing: &Listing) -> Prepared {
        let mut problems = Vec::new();
        let site =
            self.loader.load(listing, self.options.base_url.as_deref(), &mut problems).and_then(|sources| {
                let archive = archive::link(&sources, self.options.audience, &mut self.memo, &mut problems);
                let theme = Theme::new(&sources.templates, &sources.statics, &mut problems);
                drop_accepted(&sources, self.options.audience, &mut problems);
                let site = Site { archive, theme: theme?, host: self.options.host };
                problems.extend(site.renderer().clashes());
                Some(site)
            });
        diagnostic::sort(&mut problems);
        Prepared { site, problems }
    }

    /// Writes the site to `folder`, unless it has or turns out to have problems that fail it.
    pub fn write(&mut self, prepared: &mut Prepared, folder: &Path, strict: bool) -> Result<Option<Written>> {
        let Some(site) = prepared.site.as_ref().filter(|_| !diagnostic::fail(&prepared.problems, strict))
        else {
            prepared.try_templates();
            return Ok(None);
        };
        let output = Output::open(&self.root, folder)?;
        let renderer = site.renderer();
        // Each file is staged as soon as it is made, so the whole site is never in memory.
        let write = |page: &Page| {
            let (address, fingerprint) = (renderer.address(page), renderer.fingerprint(page));
            let earlier = self
                .written
                .get(&address)
                .filter(|(earlier, files)| Some(*earlier) == fingerprint && output.keep(files));
            let files = match earlier
                .map_or_else(|| renderer.render(page).map(Err), |(_, files)| Ok(Ok(files.clone())))
            {
                Ok(Ok(kept)) => kept,
                Ok(Err(made)) => made
                    .into_iter()
                    .map(|file| {
                        output
                            .stage(file.path.clone(), &file.content)
                            .map(|()| (file.path, file.content.len() as u64))
                    })
                    .collect::<Result<_>>()?,
                Err(problem) => return Ok(Err(problem)),
            };
            Ok(Ok(fingerprint.map(|fingerprint| (address, (fingerprint, files)))))
        };
        let results: Vec<_> =
            renderer.pages().par_iter().with_max_len(4).map(write).collect::<Result<_>>()?;

        let mut written = HashMap::new();
        for result in results {
            result.map(|page| written.extend(page)).unwrap_or_else(|problem| prepared.problems.push(problem));
        }
        diagnostic::sort(&mut prepared.problems);
        if diagnostic::fail(&prepared.problems, strict) {
            return Ok(None);
        }
        // If the commit fails half way, nothing is known about the folder.
        self.written.clear();
        let report = output.commit()?;
        self.written = written;
        Ok(Some(report))
    }
}

/// Drops the warnings that a file allows, and the problems of drafts that are left out.
fn drop_accepted(sources: &Sources, audience: Audience, problems: &mut Vec<Diagnostic>) {
    if problems.is_empty() {
        return;
    }
    let documents: HashMap<_, _> =
        sources.documents.iter().map(|document| (document.source.path.as_str(), document)).collect();
    problems.retain(|problem| {
        documents.get(problem.file.as_str()).is_none_or(|document| {
            let is_left_out = document.front.draft && audience == Audience::Public;
            !is_left_out && !document.allows(problem)
        })
    });
}

impl Site {
    pub fn renderer(&self) -> Renderer<'_> {
        Renderer::new(&self.archive, &self.theme, self.host)
    }
}

impl Prepared {
    /// Finds the problems that show only when a site's own templates are run.
    pub fn try_templates(&mut self) {
        let Some(site) = self.site.as_ref().filter(|site| site.theme.is_customised) else { return };
        let renderer = site.renderer();
        self.problems.par_extend(renderer.pages().par_iter().filter_map(|page| renderer.render(page).err()));
        diagnostic::sort(&mut self.problems);
    }

    /// The site, if it has no errors.
    pub fn sound(&self) -> Option<&Site> {
        self.site.as_ref().filter(|_| !diagnostic::fail(&self.problems, false))
    }
}
