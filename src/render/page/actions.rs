//! Actions as rows of a table, on `actions/` and on an incident's page.

use std::ops::Range;

use serde::Serialize;
use tera::Context;

use super::{portions, table};
use crate::archive::Article;
use crate::base::slug;
use crate::content::body::Action;
use crate::render::html::{Html, escape};
use crate::render::view::{CurrentPage, Date, LinkView};
use crate::render::{OutputFile, Rendered};

#[derive(Serialize)]
pub struct ActionView<'a> {
    text: &'a str,
    text_html: Html,
    done: bool,
    /// The first of `owners`.
    owner: Option<&'a String>,
    owner_key: Option<String>,
    owners: Vec<OwnerView<'a>>,
    due: Option<Date>,
    url: String,
    /// The article that has it, unless that is the page's own.
    source: Option<LinkView<'a>>,
    superseded: bool,
}

#[derive(Serialize)]
struct OwnerView<'a> {
    name: &'a str,
    /// The name as the filter compares it.
    key: String,
}

pub fn address(article: &Article, action: &Action) -> String {
    format!("{}#{}", article.address(), action.anchor)
}

pub fn page(view: &CurrentPage, emit: &dyn Fn(OutputFile)) -> Rendered<Vec<u8>> {
    let rows = rows(view, &view.archive.listed_articles().collect::<Vec<_>>());
    let variables = |shown: Range<usize>| {
        let mut context = Context::new();
        context.insert("actions", &rows[shown]);
        context.insert("total", &rows.len());
        context
    };
    let keys: Vec<_> = rows.iter().map(|row| portions::key(&row.url)).collect();
    table::render(view, "actions.html", "Actions", &keys, variables, emit)
}

/// The actions of `articles`: the open ones first, and among those the soonest due.
pub fn rows<'a>(view: &CurrentPage<'a>, articles: &[&'a Article]) -> Vec<ActionView<'a>> {
    let mut actions = Vec::new();
    for &article in articles {
        actions.extend(article.document.body.actions.iter().map(|action| (article, action)));
    }
    actions.sort_by_key(|(_, action)| {
        let due = if action.is_done { None } else { action.due };
        (action.is_done, due.is_none(), due)
    });
    actions.into_iter().map(|(article, action)| row(view, article, action)).collect()
}

fn row<'a>(view: &CurrentPage<'a>, article: &'a Article, action: &'a Action) -> ActionView<'a> {
    let mut html = String::new();
    for (text, is_code) in action.pieces() {
        html += &if is_code { format!("<code>{}</code>", escape(text)) } else { escape(text) };
    }
    ActionView {
        text: &action.text,
        text_html: Html(html),
        done: action.is_done,
        owner: action.owners.first(),
        owner_key: action.owners.first().map(|name| slug::fold(name)),
        owners: action.owners.iter().map(|name| OwnerView { name, key: slug::fold(name) }).collect(),
        due: action.due.map(Date::from),
        url: view.href(&address(article, action)),
        source: if article.address() == view.address { None } else { Some(view.link(article)) },
        superseded: article.superseded_by.is_some(),
    }
}
