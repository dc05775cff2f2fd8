//! The page of a case or an incident.

use std::collections::BTreeSet;

use serde::Serialize;
use tera::Context;

use super::{actions, conclusions, connections, drawing, hypotheses, series, timeline};
use crate::archive::claim_result::Counts;
use crate::archive::timeline::TimelineEntry;
use crate::archive::{self, Article};
use crate::content::body::timeline::names_timeline;
use crate::content::front_matter::RemarkKey;
use crate::render::claim_mark::SentencesView;
use crate::render::html::Html;
use crate::render::message::MessageWriter;
use crate::render::prose::Marks;
use crate::render::view::{Card, CurrentPage, LinkView, ListedLink};
use crate::render::{Rendered, abridged, prose};

#[derive(Serialize)]
struct ArticleView<'a> {
    #[serde(flatten)]
    card: Card<'a>,
    /// The summary, if the author wrote one.
    lead: Option<&'a str>,
    lead_html: Option<Html>,
    content: Html,
    claims: Counts,
    sentences: SentencesView,
    toc: Vec<TocItem<'a>>,
    superseded_by: Option<LinkView<'a>>,
    extra: &'a serde_json::Map<String, serde_json::Value>,
}

#[derive(Serialize)]
struct TocItem<'a> {
    level: u8,
    id: &'a str,
    text: &'a str,
}

#[derive(Serialize)]
struct CoCitingView<'a> {
    #[serde(flatten)]
    link: LinkView<'a>,
    shared: usize,
}

/// Adds what cases and incidents share, with the article itself under `name`.
fn common<'a>(
    view: &'a CurrentPage<'a>,
    article: &'a Article,
    name: &'static str,
    entries: &[TimelineEntry<'a>],
    context: &mut Context,
) -> Rendered<()> {
    let document = &article.document;
    let toc = document.body.headings.iter().map(|heading| TocItem {
        level: heading.level,
        id: &heading.id,
        text: &heading.text,
    });
    let lead_html = |text| prose::remark(view, article, RemarkKey::Summary, text, Marks::Shown);
    let shown = ArticleView {
        // Cards elsewhere lead here for the tags that they leave out.
        card: Card {
            tags: document.front.tags.iter().map(|name| view.tag(name)).collect(),
            series: article.place.map(|place| view.place_with_preview(place)),
            ..view.card(article)
        },
        lead: document.front.summary.as_deref(),
        lead_html: document.front.summary.as_deref().map(lead_html).transpose()?,
        content: prose::html(view, article)?,
        claims: article.claim_counts(),
        sentences: SentencesView::new(article),
        toc: toc.collect(),
        superseded_by: article.superseded_by.map(|successor| view.link(&view.archive[successor])),
        extra: &document.front.extra,
    };
    context.insert(name, &shown);
    context.insert("extra", &document.front.extra);
    let subject = article.subject().map(|subject| subject.cited);
    let embed = match subject {
        Some(cited) => MessageWriter::embed(view, cited)?,
        None => None,
    };
    context.insert_value("subject", embed.unwrap_or_else(tera::Value::none));
    context.insert("subject_label", &subject.map(|cited| view.archive.label(cited, Some(article))));
    context.insert("hypotheses", &hypotheses::rows(view, article)?);
    context.insert("timeline", &timeline::list(view, article, entries)?);
    let has_own = document.body.headings.iter().any(|heading| names_timeline(&heading.text));
    context.insert("timeline_title", if has_own { "Events in order" } else { "Timeline" });
    context.insert("actions", &actions::rows(view, &archive::timeline::contributors(view.archive, article)));
    connections::insert(view, article, context);
    super::code::insert(view.archive, article, context);
    Ok(())
}

pub fn case<'a>(view: &'a CurrentPage<'a>, case: &'a Article, context: &mut Context) -> Rendered<()> {
    let archive = view.archive;
    let siblings = abridged::siblings(archive, case);
    let mut links: Vec<ListedLink> =
        siblings.shown.iter().map(|other| view.link(&archive[*other]).into()).collect();
    if let Some(incident) = case.incident
        && siblings.more > 0
    {
        links.push(ListedLink::more(siblings.more, view.link(&archive[incident]).url));
    }
    context.insert("siblings", &links);
    context.insert("sibling_count", &siblings.count());

    let co_citing = archive.co_citing_cases(case).into_iter();
    let co_citing =
        co_citing.map(|other| CoCitingView { link: view.link(&archive[other.case]), shared: other.shared });
    context.insert("related", &co_citing.collect::<Vec<_>>());
    context.insert("series", &series::position(view, case));
    context.insert("facts", &conclusions::facts(case));
    let entries = archive::timeline::entries(archive, case);
    let has_timeline = case.has_timeline();
    context.insert(
        "figures",
        &if has_timeline { timeline::figures(archive, &entries, &[case]) } else { Vec::new() },
    );
    context.insert("drawing", &if has_timeline { drawing::draw(view, case) } else { None });
    common(view, case, "case", &entries, context)
}

pub fn incident<'a>(view: &'a CurrentPage<'a>, incident: &'a Article, context: &mut Context) -> Rendered<()> {
    let entries = archive::timeline::entries(view.archive, incident);
    let kinds: BTreeSet<_> = entries.iter().flat_map(TimelineEntry::kinds).collect();
    context.insert(
        "cases",
        &incident.cases.iter().map(|case| view.card(&view.archive[*case])).collect::<Vec<_>>(),
    );
    let concluded = view.archive.conclusions(incident);
    context.insert("symptoms", &conclusions::lines(view, incident, &concluded.symptoms));
    context.insert("root_causes", &conclusions::lines(view, incident, &concluded.root_causes));
    context.insert("fixes", &conclusions::lines(view, incident, &concluded.fixes));
    context.insert("facts", &conclusions::facts_beside_boxes(incident));
    context.insert(
        "figures",
        &timeline::figures(view.archive, &entries, &archive::timeline::contributors(view.archive, incident)),
    );
    context.insert("drawing", &drawing::draw(view, incident));
    context.insert("kinds", &kinds);
    context.insert("stretches", &series::stretches(view, incident));
    common(view, incident, "incident", &entries, context)
}
