//! The data behind the filters on lists, which cover the whole archive and not one page of it.
//!
//! The files are scripts and not JSON, since a page opened from `file://` may not fetch.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;
use serde_json::json;

use super::inputs;
use super::portions::{self, Portion};
use crate::archive::{Archive, Article, route, timeline};
use crate::base::{fingerprint, slug};
use crate::render::view::CurrentPage;
use crate::render::{Rendered, Renderer};

pub const FACETS: &str = "catalogue/facets.js";
const CARDS: &str = "catalogue/cards.js";
/// About this many cards are in one file.
const CARDS_IN_FILE: usize = 120;

#[derive(Serialize)]
struct Facets<'a> {
    /// For each filter, pairs of a value and its label.
    #[serde(flatten)]
    choices: BTreeMap<&'a str, Vec<(String, &'a String)>>,
    /// The address of each file of cards, in order.
    files: Vec<String>,
}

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

pub fn facets(archive: &Archive) -> Vec<u8> {
    let mut facets: BTreeMap<&str, BTreeMap<String, &String>> = BTreeMap::new();
    for id in archive.incidents.iter().chain(&archive.cases) {
        for (facet, labels) in values(archive, &archive[*id]) {
            for label in labels {
                facets.entry(facet).or_default().entry(slug::fold(label)).or_insert(label);
            }
        }
    }
    let choices = facets.into_iter().map(|(facet, choices)| (facet, choices.into_iter().collect())).collect();
    script("facets", &Facets { choices, files: card_files(archive).iter().map(cards_address).collect() })
}

pub fn card_files(archive: &Archive) -> Vec<Portion> {
    portions::of_articles(archive, CARDS_IN_FILE)
}

pub fn cards_address(portion: &Portion) -> String {
    route::portion(CARDS, portion.number())
}

fn is_unresolved(renderer: &Renderer, article: &Article) -> bool {
    renderer.unresolved.get_or_init(|| renderer.archive.unresolved()).contains(&article.id)
}

/// The script hands them over under its file's name, less `.js`.
pub fn cards(view: &CurrentPage, portion: &Portion) -> Rendered<Vec<u8>> {
    let mut items = Vec::new();
    for article in portion.articles(view.archive) {
        let facets = values(view.archive, article)
            .map(|(facet, labels)| (facet, labels.iter().map(|label| slug::fold(label)).collect()));
        items.push(CatalogueEntry {
            section: if article.is_incident() { "incidents" } else { "cases" },
            facets: facets.into(),
            own_tags: (!article.cases.is_empty())
                .then(|| article.document.front.tags.iter().map(|tag| slug::fold(tag)).collect()),
            date: article.date.map(|when| when.date),
            unresolved: is_unresolved(view.renderer, article),
            html: view.theme.component("result", &view.card(article), None)?.0,
        });
    }
    Ok(script(view.address.trim_start_matches("catalogue/").trim_end_matches(".js"), &items))
}

/// All that [`cards`] shows, for the file's fingerprint.
pub fn cards_inputs(renderer: &Renderer, portion: &Portion) -> u64 {
    let archive = renderer.archive;
    let shown = |article| {
        (inputs::card(archive, article), values(archive, article), is_unresolved(renderer, article))
    };
    fingerprint::of(&portion.articles(archive).map(shown).collect::<Vec<_>>())
}

/// A script that hands `data` to whatever loaded it under `name`.
pub fn script(name: &str, data: &impl Serialize) -> Vec<u8> {
    format!("casebook.receive({},{});\n", json!(name), crate::base::json::to_string(data)).into_bytes()
}
