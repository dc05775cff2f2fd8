//! The stages in order, for every command that needs a whole site: load, link, render, write.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use crate::archive::{self, Archive, Drafts};
use crate::diagnostic::{self, Diagnostic};
use crate::load::{self, Sources};
use crate::render::{File, Host, Renderer, Theme};

#[derive(Clone, Debug)]
pub struct Options {
    pub drafts: Drafts,
    pub host: Host,
    /// Replaces the one in `site.toml`.
    pub base_url: Option<String>,
}

impl Options {
    /// What a plain `casebook build` does.
    pub const PUBLISHED: Self = Self { drafts: Drafts::Exclude, host: Host::Server, base_url: None };
    pub const WITH_DRAFTS: Self = Self { drafts: Drafts::Include, host: Host::Server, base_url: None };
}

/// Everything that pages are made from.
pub struct Site {
    pub archive: Archive,
    pub theme: Theme,
    host: Host,
}

/// Loads and links the site at `root`. Problems come in reading order. There may be a site in
/// spite of errors, so that rendering can add its own to the same report.
pub fn prepare(root: &Path, options: &Options) -> (Option<Site>, Vec<Diagnostic>) {
    let mut problems = Vec::new();
    let site = load::config(root, &mut problems).and_then(|mut config| {
        config.base_url = options.base_url.clone().or(config.base_url);
        let sources = load::site(root, config, &mut problems);
        let archive = archive::link(&sources, options.drafts, &mut problems);
        let theme = Theme::new(&sources.templates, &sources.statics, &mut problems);
        drop_accepted(&sources, options.drafts, &mut problems);
        let site = Site { archive, theme: theme?, host: options.host };
        problems.extend(site.renderer().clashes());
        Some(site)
    });
    diagnostic::sort(&mut problems);
    (site, problems)
}

/// Drops the warnings that a file allows, and the problems of drafts that are left out.
fn drop_accepted(sources: &Sources, drafts: Drafts, problems: &mut Vec<Diagnostic>) {
    let documents: HashMap<_, _> =
        sources.documents.iter().map(|document| (document.source.path.as_str(), document)).collect();
    problems.retain(|problem| {
        documents.get(problem.file.as_str()).is_none_or(|document| {
            let is_left_out = document.front.draft && drafts == Drafts::Exclude;
            !is_left_out && !document.allows(problem)
        })
    });
}

impl Site {
    pub fn renderer(&self) -> Renderer<'_> {
        Renderer::new(&self.archive, &self.theme, self.host)
    }

    /// Renders every page in parallel, and hands each file to `sink` as soon as it is made, so
    /// that the whole site is never in memory.
    pub fn render(
        &self,
        problems: &mut Vec<Diagnostic>,
        sink: impl Fn(File) -> Result<()> + Sync,
    ) -> Result<()> {
        let renderer = self.renderer();
        let render = |page| match renderer.render(page) {
            Ok(files) => files.into_iter().try_for_each(&sink).map(|()| None),
            Err(problem) => Ok(Some(problem)),
        };
        let pages = renderer.pages();
        let failures: Vec<_> = pages.par_iter().with_max_len(4).map(render).collect::<Result<_>>()?;
        problems.extend(failures.into_iter().flatten());
        diagnostic::sort(problems);
        Ok(())
    }

    /// Finds the problems that show only when a site's own templates are run.
    pub fn try_templates(&self, problems: &mut Vec<Diagnostic>) -> Result<()> {
        if self.theme.is_customised { self.render(problems, |_| Ok(())) } else { Ok(()) }
    }
}
