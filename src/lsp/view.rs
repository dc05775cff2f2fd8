//! One open article in its site's latest snapshot: all that a request is answered from.

use anyhow::{Result, anyhow};

use super::site::{OpenFile, OpenSite};
use crate::archive::{Article, Cited};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::text::excerpt;
use crate::transcript::Message;
use crate::workspace::Site;

pub struct View<'a> {
    pub open_site: &'a OpenSite,
    pub site: &'a Site,
    pub file: &'a OpenFile,
    pub article: &'a Article,
    /// The problems of the article's file.
    pub problems: &'a [Diagnostic],
}

impl<'a> View<'a> {
    pub fn new(open_site: &'a OpenSite, path: &str) -> Option<Self> {
        let site = open_site.snapshot.site()?;
        let article = site.archive.articles.iter().find(|article| article.document.source.path == path)?;
        let problems = open_site.snapshot.problems_in(path);
        Some(Self { open_site, site, file: open_site.files.get(path)?, article, problems })
    }

    /// Each reference that leads to messages, and where it is written.
    pub fn references(&self) -> impl Iterator<Item = (Cited, &'a Span)> {
        let article = self.article;
        let linked = article.references().filter(|(_, cited)| cited.transcript.is_some());
        linked.filter_map(|(origin, cited)| Some((cited, article.document.reference(origin)?.1)))
    }

    pub fn reference_at(&self, offset: usize) -> Option<(Cited, &'a Span)> {
        under_cursor(self.references(), offset)
    }

    /// No more than the first `most` of the cited messages.
    pub fn read(&self, cited: Cited, most: usize) -> Result<Vec<Message>> {
        let Some(transcript) = cited.transcript else { return Ok(Vec::new()) };
        self.site.archive[transcript].read_first(cited.range, most).map_err(unreadable)
    }

    /// How many messages are cited.
    pub fn count(&self, cited: Cited) -> usize {
        cited.transcript.map_or(0, |transcript| self.site.archive[transcript].count(cited.range))
    }

    pub fn label(&self, cited: Cited) -> String {
        self.site.archive.label(cited, Some(self.article))
    }
}

/// The narrowest of the things that hold the character at `offset`, or else one that ends there.
pub fn under_cursor<'a, T>(
    things: impl Iterator<Item = (T, &'a Span)>,
    offset: usize,
) -> Option<(T, &'a Span)> {
    let touched = things.filter(|(_, span)| (span.start..=span.end).contains(&offset));
    touched.min_by_key(|(_, span)| (span.end == offset, span.len()))
}

/// The error for a request that a log's problem has stopped.
pub fn unreadable(problem: Diagnostic) -> anyhow::Error {
    anyhow!("{}: {}", problem.file, problem.message)
}

/// The author where the log names one, and otherwise the role.
pub fn speaker(message: &Message) -> String {
    match &message.author {
        Some(author) => excerpt::plain(&author.name, 40),
        None => message.role.name().to_owned(),
    }
}
