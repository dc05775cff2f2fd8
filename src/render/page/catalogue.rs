//! The data behind the filters on lists, which cover the whole archive and not one page of it.
//!
//! Both files are scripts and not JSON, since a page opened from `file://` may not fetch.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;
use serde_json::json;

use crate::archive::{Archive, Article, timeline};
use crate::base::slug;
use crate::render::Rendered;
use crate::render::view::CurrentPage;

pub const FACETS: &str = "catalogue/facets.js";
pub const CARDS: &str = "catalogue/cards.js";

#[derive(Serialize)]
struct CatalogueEntry {
    section: &'static str,
    #[serde(flatten)]
    facets: BTreeMap<&'static str, Vec<String>>,
    /// Those of `tag` that put it on a tag's page, unless they all do.
    #[serde(skip_serializing_if = "Option::is_none")]
    own_tags: Option<Vec<String>>,
    date: Option<jiff::civil::Date>,
    unresolved: bool,
    /// Its links are relative to the script.
    html: String,
}

/// An article's values for each filter, as written. An incident has its cases' tags and authors.
fn values<'a>(archive: &'a Archive, article: &'a Article) -> [(&'static str, Vec<&'a String>); 3] {
    let contributors = timeline::contributors(archive, article);
    let mut authors: Vec<_> =
        contributors.iter().flat_map(|article| &article.document.front.authors).collect();
    let mut seen = HashSet::new();
    authors.retain(|author| seen.insert(*author));
    let tags = archive.tags_with_cases(article).collect();
    [("tag", tags), ("status", Vec::from_iter(archive.status(article))), ("author", authors)]
}

/// The choices of each filter, as pairs of a value and its label.
pub fn facets(archive: &Archive) -> Vec<u8> {
    let mut facets: BTreeMap<&str, BTreeMap<String, &String>> = BTreeMap::new();
    for id in archive.incidents.iter().chain(&archive.cases) {
        for (facet, labels) in values(archive, &archive[*id]) {
            for label in labels {
                facets.entry(facet).or_default().entry(slug::fold(label)).or_insert(label);
            }
        }
    }
    let pairs: BTreeMap<_, Vec<_>> =
        facets.into_iter().map(|(facet, choices)| (facet, choices.into_iter().collect())).collect();
    script("facets", &pairs)
}

pub fn cards(view: &CurrentPage) -> Rendered<Vec<u8>> {
    let archive = view.archive;
    let unresolved = archive.unresolved();
    let mut items = Vec::new();
    for (section, ids) in [("incidents", &archive.incidents), ("cases", &archive.cases)] {
        for article in ids.iter().map(|id| &archive[*id]) {
            let facets = values(archive, article)
                .map(|(facet, labels)| (facet, labels.iter().map(|label| slug::fold(label)).collect()));
            items.push(CatalogueEntry {
                section,
                facets: facets.into(),
                own_tags: (!article.cases.is_empty())
                    .then(|| article.document.front.tags.iter().map(|tag| slug::fold(tag)).collect()),
                date: article.date.map(|when| when.date),
                unresolved: unresolved.contains(&article.id),
                html: view.theme.component("result", &view.card(article), None)?.0,
            });
        }
    }
    Ok(script("cards", &items))
}

/// A script that hands `data` to whatever loaded it under `name`.
pub fn script(name: &str, data: &impl Serialize) -> Vec<u8> {
    format!("casebook.receive({},{});\n", json!(name), crate::base::json::to_string(data)).into_bytes()
}
