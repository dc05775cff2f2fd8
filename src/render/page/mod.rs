//! Every file of a site, as a value from which it can be rendered alone.

mod actions;
mod article;
mod axis;
mod catalogue;
mod chapter;
mod chart;
mod code;
mod conclusions;
mod connections;
mod contents;
mod data;
mod drawing;
mod export;
mod family;
mod hosting;
mod hypotheses;
mod inputs;
mod list;
mod not_found;
mod overview;
mod paths;
mod portions;
mod preview;
mod series;
mod story;
mod strip;
mod table;
mod timeline;
mod transcript;
mod trends;

use serde::Serialize;
use tera::Context;

pub(super) use self::catalogue::script;
use self::list::List;
pub(super) use self::overview::SharedOverview;
use self::portions::Portion;
use super::view::{CurrentPage, LinkView};
use super::{Host, OutputFile, Rendered, Renderer};
use crate::archive::{ArticleId, TranscriptId, route};
use crate::base::diagnostic::Diagnostic;
use crate::content::Purpose;
use crate::transcript::Number;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Page {
    Home,
    List(List, Portion),
    /// The address of a list's page with this number, which leads to that portion.
    ListRedirect(List, Portion, usize),
    Article(ArticleId),
    Transcript(TranscriptId),
    /// The page that starts at this number, and the files beside it.
    Messages(TranscriptId, Number),
    /// The contents of a transcript's series.
    Series(TranscriptId),
    /// The chapter at this position in a long series, and the number of the page, from 1.
    Chapter(TranscriptId, usize, usize),
    Hypotheses,
    Actions,
    /// The page across incidents.
    Trends,
    /// The search page, and the index that it names.
    Search,
    Facets,
    Cards(Portion),
    ArchiveJson,
    NotFound,
    Feed,
    Sitemap,
    Llms(Portion),
    NoJekyll,
    /// An alias of an article, and its address.
    Redirect(ArticleId, String),
    Asset(String),
    /// A static file or a picture, and its path in the output.
    Copy(crate::base::file::SourceFile, String),
}

/// What `base.html` needs to know about any page.
#[derive(Serialize)]
struct PageView<'a> {
    title: &'a str,
    description: &'a str,
    /// The first folder of its address.
    section: &'a str,
    /// In full, if the site has a `base_url`.
    url: Option<String>,
}

impl Renderer<'_> {
    /// The costliest come first, so that no thread is left with one at the end.
    pub fn pages(&self) -> Vec<Page> {
        let mut pages = self.own_pages();
        pages.extend(self.redirects(&mut Vec::new()));
        pages
    }

    /// The article or the asset whose file is at `path`, found without listing every page.
    pub fn article_or_asset_at(&self, path: &str) -> Option<Page> {
        if self.theme.statics.contains_key(path) {
            return None;
        }
        let Some(address) = path.strip_suffix("index.html") else {
            let (name, _) = self.theme.assets.iter().find(|(_, asset)| asset.path == path)?;
            return Some(Page::Asset(name.clone()));
        };
        self.archive.article_at(address).map(Page::Article)
    }

    /// Reports the aliases and static files that cannot have the paths that they ask for, and the
    /// paths that Windows or macOS cannot store.
    pub fn check_paths(&self, problems: &mut Vec<Diagnostic>) {
        let redirects = self.redirects(problems);
        self.note_reserved_names(&redirects, problems);
        self.note_letter_case_clashes(problems);
    }

    /// All but the redirects. A static file replaces the page at its path.
    fn own_pages(&self) -> Vec<Page> {
        let archive = self.archive;
        // `archive.json` is large, so it is made before the search index takes its memory.
        let mut pages = vec![Page::ArchiveJson, Page::Search, Page::Facets, Page::Hypotheses, Page::Home];
        pages.extend([Page::Actions, Page::Trends, Page::NotFound, Page::NoJekyll]);
        pages.extend(catalogue::card_files(archive).into_iter().map(Page::Cards));
        pages.extend(self.llms_files().into_iter().map(Page::Llms));
        if archive.config.base_url.is_some() {
            pages.extend([Page::Feed, Page::Sitemap]);
        }
        for transcript in archive.listed_transcripts() {
            pages.push(Page::Transcript(transcript));
            pages.extend(archive[transcript].pages().iter().map(|first| Page::Messages(transcript, *first)));
        }
        pages.extend(archive.series.iter().flat_map(|series| contents::pages(archive, *series)));
        pages.extend(archive.incidents.iter().chain(&archive.cases).copied().map(Page::Article));
        pages.extend(List::all(archive).flat_map(|list| list.pages(archive)));
        pages.extend(self.theme.assets.keys().cloned().map(Page::Asset));
        pages.extend(archive.pictures.iter().map(|(path, file)| Page::Copy(file.clone(), path.clone())));
        if !self.theme.statics.is_empty() {
            pages.retain(|page| !self.theme.statics.contains_key(&route::file(&self.address(page))));
        }
        pages.extend(self.theme.statics.iter().map(|(path, file)| Page::Copy(file.clone(), path.clone())));
        pages
    }

    pub fn address(&self, page: &Page) -> String {
        let archive = self.archive;
        match page {
            Page::Home => String::new(),
            Page::List(list, portion) => list.page_address(archive, portion.number()),
            Page::ListRedirect(list, _, number) => list.page_address(archive, *number),
            Page::Article(id) => archive[*id].address(),
            Page::Transcript(transcript) => route::transcript(&archive[*transcript].name),
            Page::Messages(transcript, first) => route::transcript_page(&archive[*transcript].name, *first),
            Page::Series(transcript) => route::series(&archive[*transcript].name),
            Page::Chapter(transcript, position, number) => {
                let chapter = &archive.chapters(*transcript)[*position];
                route::chapter(&archive[*transcript].name, chapter.number, *number)
            }
            Page::Hypotheses => route::HYPOTHESES.into(),
            Page::Actions => route::ACTIONS.into(),
            Page::Trends => route::TRENDS.into(),
            Page::Search => route::SEARCH.into(),
            Page::Facets => catalogue::FACETS.into(),
            Page::Cards(portion) => catalogue::cards_address(portion),
            Page::ArchiveJson => route::ARCHIVE_JSON.into(),
            Page::Asset(name) => self.theme.assets[name].path.clone(),
            Page::NotFound => route::NOT_FOUND.into(),
            Page::Feed => route::FEED.into(),
            Page::Sitemap => route::SITEMAP.into(),
            Page::Llms(portion) => route::portion(route::LLMS, portion.number()),
            Page::NoJekyll => hosting::NO_JEKYLL.into(),
            Page::Redirect(_, path) | Page::Copy(_, path) => path.clone(),
        }
    }

    /// Hands the page's own file, and any that lie beside it, to `emit`.
    pub fn render(&self, page: &Page, emit: &(dyn Fn(OutputFile) + Sync)) -> Rendered<()> {
        let archive = self.archive;
        let view = CurrentPage::new(self, self.address(page));
        let mut context = Context::new();
        let description = archive.config.description.as_str();
        let content = match page {
            Page::Home => {
                list::home(&view, &mut context)?;
                self.html(&view, "home.html", &archive.config.title, description, context)?
            }
            Page::ListRedirect(list, portion, _) => {
                self.redirect(&view, list.title(archive), &list.page_address(archive, portion.number()))?
            }
            Page::List(list, portion) => {
                list.page(&view, portion, &mut context)?;
                self.html(&view, list.template(), list.title(archive), description, context)?
            }
            Page::Article(id) => {
                let (article, document) = (&archive[*id], &archive[*id].document);
                let template = if document.purpose == Purpose::Incident {
                    article::incident(&view, article, &mut context)?;
                    "incident.html"
                } else {
                    article::case(&view, article, &mut context)?;
                    "case.html"
                };
                context.insert("policy", &hosting::content_security_policy(self.host, Some(article)));
                context.insert("edit_url", &archive.edit_url(article));
                self.html(&view, template, &document.title, document.summary(), context)?
            }
            Page::Transcript(transcript) => {
                transcript::front(&view, *transcript, &mut context)?;
                context.insert_value("overview", overview::on_front_page(&view, *transcript));
                if let Some(file) = overview::script(&view, *transcript) {
                    emit(file);
                }
                self.html(&view, "transcript.html", &archive[*transcript].title, "", context)?
            }
            Page::Messages(transcript, first) => {
                for file in transcript::messages(&view, *transcript, *first, &mut context)? {
                    emit(file);
                }
                context.insert_value("overview", overview::above_messages(&view, *transcript));
                self.html(&view, "messages.html", &archive[*transcript].title, "", context)?
            }
            Page::Series(transcript) => {
                emit(contents::front(&view, *transcript, &mut context));
                self.html(&view, "series.html", &archive[*transcript].title, "", context)?
            }
            Page::Chapter(transcript, position, number) => {
                contents::chapter_page(&view, *transcript, *position, *number, &mut context);
                self.html(&view, "chapter.html", &archive[*transcript].title, "", context)?
            }
            Page::Hypotheses => hypotheses::page(&view, emit)?,
            Page::Actions => actions::page(&view, emit)?,
            Page::Trends => {
                trends::page(&view, &mut context);
                self.html(&view, "trends.html", "Across incidents", description, context)?
            }
            Page::Facets => catalogue::facets(archive),
            Page::Cards(portion) => catalogue::cards(&view, portion)?,
            Page::ArchiveJson => data::archive_json(archive),
            Page::NotFound => {
                self.not_found(if self.host == Host::Disk { "./" } else { hosting::root_path(archive) })?
            }
            Page::Feed => {
                hosting::feed(archive, &mut context);
                hosting::well_formed(self.html(&view, route::FEED, "", "", context)?)
            }
            Page::Sitemap => self.sitemap(&view, emit)?,
            Page::Llms(portion) => {
                hosting::llms(archive, portion, &mut context);
                self.html(&view, route::LLMS, "", "", context)?
            }
            Page::NoJekyll => Vec::new(),
            Page::Redirect(id, _) => {
                self.redirect(&view, &archive[*id].document.title, &archive[*id].address())?
            }
            Page::Asset(name) => self.theme.assets[name].content.to_vec(),
            // `Site::make` makes these, since a copy must be read from disk and the search page needs the index.
            Page::Copy(..) | Page::Search => return Ok(()),
        };
        let file = OutputFile { path: route::file(&view.address), content };
        if let Page::Messages(transcript, first) = page
            && transcript::is_near_citation(&archive[*transcript], *first)
            && let Some(script) = self.as_script("text", &file)
        {
            emit(script);
        }
        emit(file);
        Ok(())
    }

    fn redirect(&self, view: &CurrentPage, title: &str, target: &str) -> Rendered<Vec<u8>> {
        let mut context = Context::new();
        context.insert("target", &LinkView { title, url: view.href(target) });
        context.insert("canonical", &hosting::absolute(self.archive, target));
        self.html(view, "redirect.html", title, "", context)
    }

    /// Runs a page's templates, to see whether they fail.
    pub fn try_out(&self, page: &Page) -> Rendered<()> {
        match page {
            Page::Search => self.search_page("").map(drop),
            _ => self.render(page, &drop),
        }
    }

    /// `manifest` is the hash by which the page finds the index.
    pub fn search_page(&self, manifest: &str) -> Rendered<Vec<u8>> {
        let mut context = Context::new();
        context.insert("manifest", manifest);
        self.html(&CurrentPage::new(self, route::SEARCH.into()), "search.html", "Search", "", context)
    }

    /// A host shows this page at any depth, so its links start from `root` and not from itself.
    pub fn not_found(&self, root: &str) -> Rendered<Vec<u8>> {
        let mut view = CurrentPage::new(self, route::NOT_FOUND.into());
        root.clone_into(&mut view.root);
        let mut context = Context::new();
        if root == "./" && self.host == Host::Server {
            not_found::inline_assets(self.theme, &mut context);
        }
        self.html(&view, "404.html", "Not found", "", context)
    }

    fn html(
        &self,
        view: &CurrentPage,
        template: &str,
        title: &str,
        description: &str,
        mut context: Context,
    ) -> Rendered<Vec<u8>> {
        let section = view.address.split_once('/').map_or("", |(section, _)| section);
        let url = if view.address == route::NOT_FOUND {
            None
        } else {
            hosting::absolute(self.archive, &view.address)
        };
        context.insert("page", &PageView { title, description, section, url });
        if !context.contains_key("policy") {
            let is_section = route::SECTIONS.contains(&view.address.as_str());
            let introduction = if is_section { self.archive.introduction(&view.address) } else { None };
            context.insert("policy", &hosting::content_security_policy(self.host, introduction));
            context.insert("edit_url", &introduction.and_then(|article| self.archive.edit_url(article)));
        }
        context.insert("has_citations", &view.has_citations.get());
        context.insert("previews", &preview::all(view)?);
        context.insert("root", &view.root);
        context.insert("index", self.index_file());
        context.insert_value("site", self.site.clone());
        self.theme.render(template, &context)
    }
}
