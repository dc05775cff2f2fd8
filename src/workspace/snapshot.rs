//! A site at one moment. It never changes, so any number of threads may use it while the next is made.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use crate::archive::{Archive, Article, route};
use crate::base::diagnostic::{self, Code, Diagnostic, Span};
use crate::base::{file, limits, read};
use crate::check::{self, Hints, Memo};
use crate::config::Config;
use crate::content::Form;
use crate::content::verdicts::{self, Verdicts};
use crate::logs::folder;
use crate::redact::picture;
use crate::render::{Host, OutputFile, Page, Rendered, Renderer, Theme};
use crate::search::{IndexDestination, Indexer, TextSource};
use crate::store::{Cache, Transcripts};

#[derive(Clone)]
pub struct Snapshot {
    site: Option<Arc<Site>>,
    problems: Arc<[Diagnostic]>,
}

/// Everything that pages are made from.
pub struct Site {
    pub archive: Archive,
    pub theme: Arc<Theme>,
    /// The archive's transcripts in the same order, but with the messages that it does not publish too.
    pub transcripts: Arc<Transcripts>,
    /// Every verdict on record, whether or not a sentence still has it.
    pub verdicts: Arc<Verdicts>,
    pub cache: Cache,
    pub(super) memo: Arc<Memo>,
    pub(super) host: Host,
}

/// The settings and the transcripts at one moment, for commands that need no case.
pub struct LogSnapshot {
    pub config: Config,
    pub transcripts: Transcripts,
}

/// The results of a search or a review, which can go ahead in spite of some errors in the site.
pub struct Answer<Results> {
    /// The errors that kept some or all of the site from the job.
    pub obstacles: Vec<Diagnostic>,
    /// `None` if the obstacles left nothing to answer from.
    pub results: Option<Results>,
}

impl Snapshot {
    pub(super) fn new(site: Option<Site>, mut problems: Vec<Diagnostic>) -> Self {
        diagnostic::sort(&mut problems);
        Self { site: site.map(Arc::new), problems: problems.into() }
    }

    /// There may be a site in spite of errors, so that rendering can add its own to the same report.
    pub fn site(&self) -> Option<&Arc<Site>> {
        self.site.as_ref()
    }

    /// The site, if it has no errors.
    pub fn sound_site(&self) -> Option<&Arc<Site>> {
        if diagnostic::fail(&self.problems, false) { None } else { self.site() }
    }

    /// Every problem, in order of file and place.
    pub fn problems(&self) -> &[Diagnostic] {
        &self.problems
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.problems.iter().filter(|problem| problem.is_error())
    }

    /// The problems of one file.
    pub fn problems_in(&self, path: &str) -> &[Diagnostic] {
        let rest = &self.problems[self.problems.partition_point(|problem| problem.file.as_str() < path)..];
        &rest[..rest.partition_point(|problem| problem.file == path)]
    }

    /// Whether a problem belongs in a report on the files and folders in `paths`: it is in one of them or in
    /// their verdicts, or it is an error that kept them from being checked.
    pub fn bears_on(&self, problem: &Diagnostic, paths: &[String]) -> bool {
        let Some(site) = self.site() else { return true };
        let named = || {
            site.archive
                .articles
                .iter()
                .filter(|article| file::is_among(&article.document.source.path, paths))
        };
        let is_unchecked = |article: &Article| {
            article
                .citations()
                .any(|citation| citation.cited.is_none() && citation.written.form != Form::Prose)
        };
        if file::is_among(&problem.file, paths) {
            true
        } else if verdicts::is_file(&problem.file) {
            named().any(|article| verdicts::file_of(&article.document.source.path) == problem.file)
        } else {
            problem.is_error() && problem.file.starts_with(folder::FOLDER) && named().any(is_unchecked)
        }
    }

    /// Its problems, less those that `other` has too, however they are worded there.
    pub fn problems_lacking_in(&self, other: &Self) -> Vec<Diagnostic> {
        let known: HashSet<_> = other.problems.iter().map(fault).collect();
        self.problems.iter().filter(|problem| !known.contains(&fault(problem))).cloned().collect()
    }

    /// The same site, with problems that a later stage has found.
    #[must_use]
    pub fn with_problems(&self, mut problems: Vec<Diagnostic>) -> Self {
        problems.extend(self.problems.iter().cloned());
        diagnostic::sort(&mut problems);
        Self { site: self.site.clone(), problems: problems.into() }
    }

    /// Completes a [quick snapshot](super::Workspace::quick_snapshot). This may read every transcript.
    #[must_use]
    pub fn with_full_hints(&self) -> Self {
        let Some(site) = self.site() else { return self.clone() };
        let mut problems = check::run(&site.check_context(Hints::Full)).problems;

        // Keep only the problems that this snapshot reports, at the same severity. The rest were allowed by
        // their file or by the settings.
        let reported: HashMap<_, _> =
            self.problems.iter().map(|problem| (fault(problem), problem.severity)).collect();
        problems.retain(|problem| reported.contains_key(&fault(problem)));
        for problem in &mut problems {
            problem.severity = reported[&fault(problem)];
        }
        let replaced: HashSet<_> = problems.iter().map(fault).collect();
        problems.extend(self.problems.iter().filter(|problem| !replaced.contains(&fault(problem))).cloned());
        diagnostic::sort(&mut problems);
        Self { site: self.site.clone(), problems: problems.into() }
    }

    /// The same site, with the problems that show only when its own templates are run.
    #[must_use]
    pub fn with_template_problems(&self) -> Self {
        let Some(site) = self.site().filter(|site| site.theme.is_customised) else { return self.clone() };
        let renderer = site.renderer();
        self.with_problems(
            renderer.pages().par_iter().filter_map(|page| renderer.try_out(page).err()).collect(),
        )
    }
}

/// What identifies a problem, whatever its wording: that differs between audiences, and with a fuller hint.
fn fault(problem: &Diagnostic) -> (String, Option<Span>, Code) {
    (problem.file.clone(), problem.span.clone(), problem.code)
}

impl Site {
    pub fn renderer(&self) -> Renderer<'_> {
        Renderer::new(&self.archive, &self.theme, self.host)
    }

    pub fn check_context(&self, hints: Hints) -> check::Context<'_> {
        let Self { archive, transcripts, verdicts, memo, .. } = self;
        check::Context { archive, transcripts, verdicts, memo, hints }
    }

    pub fn has_drafts(&self) -> bool {
        self.archive.articles.iter().any(|article| article.document.front.draft)
    }

    /// Hands a page's files to `emit`. A copy is read here, since rendering opens no file.
    pub fn make(&self, renderer: &Renderer, page: &Page, emit: &(dyn Fn(OutputFile) + Sync)) -> Rendered<()> {
        match page {
            Page::Copy(file, path) => {
                let mut content = read::bytes(file, limits::TRANSCRIPT_BYTES)?;
                // What is in `static/` goes out as it is, and so does a picture that cannot be read.
                if file.path.starts_with("content/")
                    && let Ok(Some(bare)) = picture::without_metadata(&content)
                {
                    content = bare;
                }
                emit(OutputFile { path: path.clone(), content });
                Ok(())
            }
            Page::Search => {
                let write = |path, content| emit(OutputFile { path, content });
                self.make_search(
                    renderer,
                    &Indexer::default(),
                    &IndexDestination { write: &write, keep: &|_| false },
                )
            }
            _ => renderer.render(page, emit),
        }
    }

    /// Writes the index, and then the search page, which names it.
    pub fn make_search(
        &self,
        renderer: &Renderer,
        indexer: &Indexer,
        destination: &IndexDestination,
    ) -> Rendered<()> {
        let may_replace_page = |path: &String| {
            let sections = [route::CASES, route::INCIDENTS, route::TRANSCRIPTS];
            path.ends_with("/index.html") && sections.iter().any(|section| path.starts_with(section))
        };
        let is_readable = self.host == Host::Server
            && !self.theme.has_own_text_markup
            && !self.theme.statics.keys().any(may_replace_page);
        let source = if is_readable { TextSource::Pages } else { TextSource::Index };
        let manifest = indexer.write(&self.archive, &self.transcripts, source, destination)?;
        let page = OutputFile { path: route::file(route::SEARCH), content: renderer.search_page(&manifest)? };
        if let Some(script) = renderer.as_script("search", &page) {
            (destination.write)(script.path, script.content);
        }
        (destination.write)(page.path, page.content);
        Ok(())
    }
}
