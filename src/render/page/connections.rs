//! The cases that are like an article, and those that link to it.

use std::hash::Hash;

use serde::Serialize;
use tera::Context;

use crate::archive::{Archive, Article, RelatedCase};
use crate::content::body::clues::ClueKind;
use crate::render::view::{CurrentPage, LinkView};

#[derive(Serialize)]
struct RelatedView<'a> {
    #[serde(flatten)]
    link: LinkView<'a>,
    superseded: bool,
    #[serde(flatten)]
    reason: Reason<'a>,
}

/// A few of the things that two cases share.
#[derive(Default, Hash, Serialize)]
struct Reason<'a> {
    error: Option<&'a str>,
    /// Identifiers and files.
    names: Vec<&'a str>,
}

impl<'a> Reason<'a> {
    fn new(related: &RelatedCase<'a>) -> Self {
        const MOST_GIVEN: usize = 4;
        let mut reason = Self::default();
        for &(kind, text) in &related.shared {
            let is_in_error = reason.error.is_some_and(|error| error.contains(text));
            let has_room = !is_in_error && reason.names.len() < MOST_GIVEN;
            match kind {
                ClueKind::Error => reason.error = reason.error.or(Some(text)),
                ClueKind::Identifier | ClueKind::File if has_room => reason.names.push(text),
                _ => {}
            }
        }
        reason
    }
}

pub fn insert<'a>(view: &CurrentPage<'a>, article: &'a Article, context: &mut Context) {
    let archive = view.archive;
    let mut related = Vec::new();
    for found in archive.related_cases(article) {
        let superseded = found.case.superseded_by.is_some();
        related.push(RelatedView { link: view.link(found.case), superseded, reason: Reason::new(&found) });
    }
    context.insert("similar", &related);
    let linking = archive.linking_to(article).iter().map(|other| view.link(&archive[*other]));
    context.insert("linked_from", &linking.collect::<Vec<_>>());
}

/// All that [`insert`] shows, for the page's fingerprint.
pub fn inputs<'a>(archive: &'a Archive, article: &'a Article) -> impl Hash {
    let link = |other: &'a Article| (other.document.purpose, &other.document.slug, &other.document.title);
    let mut related = Vec::new();
    for found in archive.related_cases(article) {
        related.push((link(found.case), found.case.superseded_by.is_some(), Reason::new(&found)));
    }
    let linking: Vec<_> = archive.linking_to(article).iter().map(|other| link(&archive[*other])).collect();
    (related, linking)
}
