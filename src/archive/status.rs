//! Whether a problem is over. `status` is free text, so this reads its words.

use std::collections::BTreeSet;

use super::{Archive, Article, ArticleId};
use crate::content::Purpose;
use crate::text::state;

impl Archive {
    /// A case that has no status has its incident's.
    pub fn status<'a>(&'a self, article: &'a Article) -> Option<&'a String> {
        let status = |article: &'a Article| article.document.front.status.as_ref();
        status(article).or_else(|| status(&self[article.incident?]))
    }

    /// The articles whose status does not say that they are resolved. With no status, an incident and
    /// its cases are unresolved until a fix is stated, and a case by itself is neither.
    pub fn unresolved(&self) -> BTreeSet<ArticleId> {
        let mut unresolved = BTreeSet::new();
        for article in self.listed_articles() {
            let is_unresolved = match (self.status(article), article.incident) {
                (Some(status), _) => !state::is_done(status),
                (None, Some(incident)) => unresolved.contains(&incident),
                (None, None) => {
                    article.document.purpose == Purpose::Incident
                        && self.conclusions(article).fixes.is_empty()
                }
            };
            if is_unresolved {
                unresolved.insert(article.id);
            }
        }
        unresolved
    }
}
