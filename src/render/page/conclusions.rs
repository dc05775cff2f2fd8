//! What the top of a page says of an article's symptom, root cause and fix.

use serde::Serialize;

use super::timeline::entry_id;
use crate::archive::Article;
use crate::archive::conclusions::{Conclusion, ConclusionOrigin, FIX, ROOT_CAUSE, SYMPTOM};
use crate::content::front_matter::{EventKind, RemarkKey};
use crate::markdown;
use crate::render::html::{Html, escape};
use crate::render::prose;
use crate::render::view::{CurrentPage, LinkView, ReferenceView};
use crate::text::excerpt;

const LONGEST_FROM_A_SECTION: usize = 420;
/// Where a conclusion leads that has no place of its own on the page.
const TOP: &str = "casebook-main";

/// One line of a box.
#[derive(Serialize)]
pub struct ConclusionView<'a> {
    /// What heads the box, if not the name of its kind.
    title: Option<&'static str>,
    note: Option<String>,
    note_html: Option<Html>,
    #[serde(flatten)]
    reference: Option<ReferenceView>,
    /// The `id` of its entry, or of its section if that is on this page.
    id: String,
    /// Where it is written, if that is on another page and not on the timeline.
    source: Option<LinkView<'a>>,
}

/// A key of the front matter.
#[derive(Serialize)]
pub struct Fact {
    label: &'static str,
    kind: Option<EventKind>,
    values: Vec<Html>,
    retracted: bool,
}

/// The lines of one of an incident's boxes. A mark with neither words nor a message makes none.
pub fn lines<'a>(
    view: &CurrentPage<'a>,
    incident: &Article,
    conclusions: &[Conclusion],
) -> Vec<ConclusionView<'a>> {
    let telling =
        conclusions.iter().filter(|conclusion| conclusion.text.is_some() || conclusion.cited.is_some());
    telling.map(|conclusion| line(view, incident, conclusion)).collect()
}

fn line<'a>(view: &CurrentPage<'a>, incident: &Article, conclusion: &Conclusion) -> ConclusionView<'a> {
    let article = &view.archive[conclusion.article];
    let is_own = article.id == incident.id;
    let link = |address: String| LinkView { title: &article.document.title, url: view.href(&address) };
    let mut note = conclusion.text.as_ref().map(|text| text.plain.clone());
    let (id, source) = match &conclusion.origin {
        ConclusionOrigin::Timeline { entry, .. } => (entry_id(*entry), None),
        ConclusionOrigin::FrontMatter => (TOP.to_owned(), (!is_own).then(|| link(article.address()))),
        ConclusionOrigin::Section(heading) => {
            note = note.map(|text| excerpt::clip(&text, LONGEST_FROM_A_SECTION));
            if heading.is_empty() {
                (TOP.to_owned(), (!is_own).then(|| link(article.address())))
            } else if is_own {
                (heading.clone(), None)
            } else {
                (TOP.to_owned(), Some(link(format!("{}#{heading}", article.address()))))
            }
        }
    };
    let note_html = note.as_deref().map(|text| match conclusion.origin {
        ConclusionOrigin::Timeline { note: Some(key), .. } => {
            prose::plain_remark(article, RemarkKey::Note(key), text)
        }
        ConclusionOrigin::Timeline { note: None, .. } => Html(escape(text)),
        ConclusionOrigin::FrontMatter | ConclusionOrigin::Section(_) => with_code(text),
    });
    let reference = conclusion.cited.map(|cited| view.reference(cited, Some(incident)));
    ConclusionView { title: conclusion.title, note, note_html, reference, id, source }
}

/// The keys of an incident's front matter, apart from those that its boxes show.
pub fn facts_beside_boxes(incident: &Article) -> Vec<Fact> {
    let mut facts = facts(incident);
    facts.retain(|fact| fact.kind.is_none() || fact.retracted);
    facts
}

pub fn facts(article: &Article) -> Vec<Fact> {
    let mut facts = Vec::new();
    for (label, topic) in [("Symptoms", SYMPTOM), ("Root cause", ROOT_CAUSE), ("Fix", FIX)] {
        let values: Vec<_> = topic.in_front_matter(article).iter().map(|text| with_code(text)).collect();
        if !values.is_empty() {
            facts.push(Fact { label, kind: Some(topic.kind), values, retracted: !topic.stands_in(article) });
        }
    }
    for (label, text) in article.document.front.facts() {
        facts.push(Fact { label, kind: None, values: vec![Html(escape(&text))], retracted: false });
    }
    facts
}

/// Plain text, with what stands between two backticks as code.
pub fn with_code(text: &str) -> Html {
    let mut html = String::new();
    for (plain, code) in markdown::split_at_code(text) {
        html.push_str(&escape(plain));
        if let Some(code) = code {
            html.extend(["<code>", &escape(code), "</code>"]);
        }
    }
    Html(html)
}
