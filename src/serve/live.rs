//! The site as it is being served. Pages are rendered when they are asked for and never written,
//! so a save costs one link and one page, and drafts cannot reach the output folder.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;

use super::panel::{PageState, Reports};
use crate::archive::route;
use crate::base::diagnostic::Diagnostic;
use crate::base::fingerprint;
use crate::render::{OutputFile, Page, Rendered};
use crate::workspace::{Site, Snapshot};

#[derive(Clone, Default)]
pub struct Served {
    /// Differs after each rebuild, and between runs of the server.
    pub version: String,
    /// The last site that had no errors.
    good: Option<Arc<Routed>>,
    problems: Arc<[Diagnostic]>,
    reports: Arc<Reports>,
    /// The last few pages that were rendered, with their paths. One of an earlier version stands in while its
    /// template fails.
    recent: Arc<Mutex<VecDeque<(String, Shown)>>>,
}

/// A page before the server's additions.
#[derive(Clone)]
struct Shown {
    html: Vec<u8>,
    /// Changes when the page does, or when a picture, script or style that it loads does.
    revision: u64,
    /// The [`Served::version`] that it was rendered for.
    version: String,
}

struct Routed {
    site: Arc<Site>,
    /// Every page, by the path of its file. The page that was just saved is found without this.
    pages: OnceLock<HashMap<String, Page>>,
    /// The search page and its index. They are costly, so they are made on first use and then kept.
    search: OnceLock<Rendered<HashMap<String, Vec<u8>>>>,
}

pub enum HttpAnswer {
    File(Vec<u8>),
    /// The address is that of a page without its final `/`, so the browser is redirected.
    AddSlash,
    Missing(Vec<u8>),
    /// There is nothing to show but problems.
    Broken(Vec<u8>),
}

impl Served {
    pub fn next(&self, version: String, snapshot: &Snapshot) -> Self {
        let routed = snapshot.sound_site().map(|site| {
            Arc::new(Routed { site: Arc::clone(site), pages: OnceLock::new(), search: OnceLock::new() })
        });
        Self {
            version,
            good: routed.or_else(|| self.good.clone()),
            problems: snapshot.problems().into(),
            reports: Arc::clone(&self.reports),
            recent: Arc::clone(&self.recent),
        }
    }

    /// The response for `address`, which is decoded and has no leading `/`. It is looked up among the site's
    /// pages, and never opened as a path.
    pub fn answer(&self, address: &str) -> HttpAnswer {
        let Some(good) = &self.good else { return HttpAnswer::Broken(self.decorate(None, &self.problems)) };
        let path = route::file(address);
        let page = good.page(&path);
        let content = if path.ends_with(".html") {
            let shown = self.shown(good, &path, page.as_ref());
            shown.map(|shown| Some(self.decorate(Some(shown?), &self.problems)))
        } else {
            good.file(&path, page.as_ref())
        };
        match content {
            Ok(Some(content)) => HttpAnswer::File(content),
            Ok(None) if good.page(&format!("{path}/index.html")).is_some() => HttpAnswer::AddSlash,
            Ok(None) => HttpAnswer::Missing(self.decorate(Some(good.not_found()), &self.problems)),
            Err(problem) => {
                crate::base::terminal::diagnostics(std::slice::from_ref(&problem));
                let problems = self.problems_with(problem);
                match self.recall(&path) {
                    Some(shown) => HttpAnswer::File(self.decorate(Some(shown), &problems)),
                    None => HttpAnswer::Broken(self.decorate(None, &problems)),
                }
            }
        }
    }

    /// What the page at `address` would be like if it were loaded now.
    pub fn state(&self, address: &str) -> PageState {
        let state = |revision, problems: &[Diagnostic]| {
            PageState::new(&self.version, revision, problems, &self.reports)
        };
        let Some(good) = &self.good else { return state(None, &self.problems) };
        let path = route::file(address);
        let page = good.page(&path);
        // The search page's revision does not depend on its content, so skip making the index.
        if page == Some(Page::Search) {
            return state(Some(good.revision(page.as_ref(), &[])), &self.problems);
        }
        match self.shown(good, &path, page.as_ref()) {
            Ok(Some(shown)) => state(Some(shown.revision), &self.problems),
            Ok(None) => state(Some(good.not_found().revision), &self.problems),
            Err(problem) => state(None, &self.problems_with(problem)),
        }
    }

    /// An open page asks for its state and then reloads, and one rendering serves both. A static file is read
    /// each time.
    fn shown(&self, good: &Routed, path: &str, page: Option<&Page>) -> Rendered<Option<Shown>> {
        let mut shown = self.recall(path).filter(|shown| shown.version == self.version);
        if shown.is_none() {
            let version = self.version.clone();
            shown = good.file(path, page)?.map(|html| Shown {
                revision: good.revision(page, &html),
                html,
                version,
            });
        }
        if let Some(shown) = &shown
            && !matches!(page, Some(Page::Copy(..)))
        {
            self.remember(path.to_owned(), shown.clone());
        }
        Ok(shown)
    }

    fn problems_with(&self, problem: Diagnostic) -> Vec<Diagnostic> {
        let mut problems = self.problems.to_vec();
        if !problems.contains(&problem) {
            problems.insert(0, problem);
        }
        problems
    }

    fn decorate(&self, shown: Option<Shown>, problems: &[Diagnostic]) -> Vec<u8> {
        let revision = shown.as_ref().map(|shown| shown.revision);
        let state = PageState::new(&self.version, revision, problems, &self.reports);
        state.decorate(shown.map_or(BLANK.into(), |shown| shown.html))
    }

    fn remember(&self, path: String, shown: Shown) {
        // Only the pages that are open matter.
        const MOST_PAGES: usize = 16;
        let mut recent = self.recent.lock().expect("no thread panics with the lock");
        recent.retain(|(other, _)| *other != path);
        recent.push_front((path, shown));
        recent.truncate(MOST_PAGES);
    }

    fn recall(&self, path: &str) -> Option<Shown> {
        let recent = self.recent.lock().expect("no thread panics with the lock");
        recent.iter().find(|(other, _)| other == path).map(|(_, shown)| shown.clone())
    }
}

const BLANK: &str =
    "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><title>casebook</title><body></body></html>";

impl Routed {
    fn page(&self, path: &str) -> Option<Page> {
        let renderer = self.site.renderer();
        let with_path = |page| (route::file(&renderer.address(&page)), page);
        let all = || self.pages.get_or_init(|| renderer.pages().into_iter().map(with_path).collect());
        renderer.article_or_asset_at(path).or_else(|| all().get(path).cloned())
    }

    fn not_found(&self) -> Shown {
        let html = self.site.renderer().not_found("/").unwrap_or_else(|_| BLANK.into());
        Shown { revision: self.revision(None, &html), html, version: String::new() }
    }

    fn revision(&self, page: Option<&Page>, html: &[u8]) -> u64 {
        let Site { archive, theme, .. } = &*self.site;
        let own = match page {
            // Leave out the index's hash, or every new message would reload the page. Its script finds the
            // new index.
            Some(Page::Search) => fingerprint::of(&self.site.renderer().search_page("").ok()),
            // Pages of messages load their strip of citations from a script, and lists load their cards, so
            // those count as part of the page.
            Some(Page::Messages(transcript, _)) => {
                fingerprint::of(&(html, archive[*transcript].backlinks.cited_revision()))
            }
            Some(Page::Home | Page::List(..))
                if memchr::memmem::find(html, b"casebook-filters").is_some() =>
            {
                let documents: Vec<_> =
                    archive.articles.iter().map(|article| article.document.revision).collect();
                fingerprint::of(&(html, documents))
            }
            _ => fingerprint::of(&html),
        };
        let mut files: Vec<_> = theme.statics.values().collect();
        let text = String::from_utf8_lossy(html);
        if text.contains("pictures/") {
            let shown =
                archive.pictures.iter().filter(|(address, _)| text.contains(&*route::encode(address)));
            files.extend(shown.map(|(_, file)| file));
        }
        fingerprint::of(&(own, files))
    }

    /// The content of the file at `path`, which may be that of `page`. A picture or a long text beside a page is
    /// made by rendering that page.
    fn file(&self, path: &str, page: Option<&Page>) -> Rendered<Option<Vec<u8>>> {
        let beside = || self.page(&format!("{}/index.html", path.rsplit_once('/')?.0));
        let sitemap = || self.page(route::SITEMAP).filter(|_| path.starts_with("sitemap-"));
        let Some(page) = page.cloned().or_else(beside).or_else(sitemap) else { return Ok(None) };
        let render = || {
            let files = Mutex::new(HashMap::default());
            let keep = |file: OutputFile| {
                drop(files.lock().expect("no thread panics with the lock").insert(file.path, file.content))
            };
            self.site
                .make(&self.site.renderer(), &page, &keep)
                .map(|()| files.into_inner().expect("no thread panics with the lock"))
        };
        match page {
            Page::Search => self
                .search
                .get_or_init(render)
                .as_ref()
                .map(|files| files.get(path).cloned())
                .map_err(Clone::clone),
            _ => Ok(render()?.remove(path)),
        }
    }
}
