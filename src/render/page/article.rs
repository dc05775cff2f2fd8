//! The page of a case or an incident.

use serde::Serialize;
use tera::Context;

use super::{hypotheses, timeline};
use crate::archive::{self, Article};
use crate::render::html::Html;
use crate::render::message::MessageWriter;
use crate::render::view::{Card, Link, Viewpoint};
use crate::render::{Rendered, prose};

#[derive(Serialize)]
struct ArticleView<'a> {
    #[serde(flatten)]
    card: Card<'a>,
    /// The summary, if the author wrote one.
    lead: Option<&'a str>,
    content: Html,
    toc: Vec<TocItem<'a>>,
    superseded_by: Option<Link<'a>>,
    extra: &'a serde_json::Map<String, serde_json::Value>,
}

#[derive(Serialize)]
struct TocItem<'a> {
    level: u8,
    id: &'a str,
    text: &'a str,
}

/// Adds what cases and incidents share, with the article itself under `name`.
fn common<'a>(
    view: &'a Viewpoint<'a>,
    article: &'a Article,
    name: &'static str,
    context: &mut Context,
) -> Rendered<()> {
    let document = &article.document;
    let toc = document.body.headings.iter().map(|heading| TocItem {
        level: heading.level,
        id: &heading.id,
        text: &heading.text,
    });
    let shown = ArticleView {
        card: view.card(article),
        lead: document.front.summary.as_deref(),
        content: prose::html(view, article)?,
        toc: toc.collect(),
        superseded_by: article.superseded_by.map(|successor| view.link(&view.archive[successor])),
        extra: &document.front.extra,
    };
    context.insert(name, &shown);
    context.insert("extra", &document.front.extra);
    context.insert("subject", &article.subject.and_then(|cited| MessageWriter::embed(view, cited)));
    context.insert("subject_label", &article.subject.map(|cited| view.label(cited, Some(article))));
    context.insert(
        "hypotheses",
        &hypotheses::rows(view, &archive::timeline::contributors(view.archive, article), Some(article)),
    );
    context.insert(
        "timeline",
        &timeline::list(view, article, &archive::timeline::entries(view.archive, article)),
    );
    Ok(())
}

pub fn case<'a>(view: &'a Viewpoint<'a>, case: &'a Article, context: &mut Context) -> Rendered<()> {
    common(view, case, "case", context)
}

pub fn incident<'a>(view: &'a Viewpoint<'a>, incident: &'a Article, context: &mut Context) -> Rendered<()> {
    context.insert(
        "cases",
        &incident.cases.iter().map(|case| view.card(&view.archive[*case])).collect::<Vec<_>>(),
    );
    common(view, incident, "incident", context)
}
