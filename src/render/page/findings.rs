//! What the top of a page says of an article's symptom, root cause and fix.

use serde::Serialize;

use super::timeline::entry_id;
use crate::archive::Article;
use crate::archive::conclusions::{FIX, ROOT_CAUSE, SYMPTOM, Topic};
use crate::archive::timeline::{self, MarkOrigin, TimelineEntry, TimelineMark};
use crate::base::words;
use crate::content::front_matter::{EventKind, RemarkKey};
use crate::render::html::{Html, escape};
use crate::render::prose;
use crate::render::view::{CurrentPage, Link, Reference};

const LONGEST_FROM_A_SECTION: usize = 420;
/// A postmortem may list every alert, and the first screen needs only the first few.
const MOST_SYMPTOMS: usize = 3;
/// Where a finding leads that has no place of its own on the page.
const TOP: &str = "casebook-main";

/// One line of a box.
#[derive(Serialize)]
pub struct Finding<'a> {
    note: Option<String>,
    note_html: Option<Html>,
    #[serde(flatten)]
    reference: Option<Reference>,
    /// The `id` of its entry, or of its section if that is on this page.
    id: String,
    /// Where it is written, if that is on another page and not on the timeline.
    source: Option<Link<'a>>,
}

/// The boxes of an incident, and the keys of its front matter that they leave unsaid.
pub struct Boxes<'a> {
    pub symptoms: Vec<Finding<'a>>,
    pub root_causes: Vec<Finding<'a>>,
    pub fixes: Vec<Finding<'a>>,
    pub facts: Vec<Fact>,
}

/// A key of the front matter.
#[derive(Serialize)]
pub struct Fact {
    label: &'static str,
    kind: Option<EventKind>,
    values: Vec<Html>,
    retracted: bool,
}

pub fn boxes<'a>(view: &CurrentPage<'a>, incident: &'a Article, entries: &[TimelineEntry<'a>]) -> Boxes<'a> {
    let [symptoms, root_causes, fixes] =
        [SYMPTOM, ROOT_CAUSE, FIX].map(|topic| findings(view, incident, entries, &topic));
    let mut facts = facts(incident);
    facts.retain(|fact| {
        let shown = match fact.kind {
            Some(EventKind::Symptom) => &symptoms,
            Some(EventKind::RootCause) => &root_causes,
            Some(EventKind::Fix) => &fixes,
            _ => return true,
        };
        !fact.values.iter().all(|value| shown.iter().any(|finding| finding.note_html.as_ref() == Some(value)))
    });
    Boxes { symptoms, root_causes, fixes, facts }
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

/// The marks that stand, unless none of them says more than "Root cause found". Then the front matter
/// or a section says what it was.
fn findings<'a>(
    view: &CurrentPage<'a>,
    incident: &'a Article,
    entries: &[TimelineEntry<'a>],
    topic: &Topic,
) -> Vec<Finding<'a>> {
    let mut marked = Vec::new();
    for (position, entry) in entries.iter().enumerate() {
        let marks = || entry.standing_marks().filter(|mark| mark.kind == Some(topic.kind));
        if let Some(mark) = marks().find(|mark| mark.own_words().is_some()).or_else(|| marks().next()) {
            marked.push((position, entry, mark));
        }
    }
    if marked.iter().any(|(_, _, mark)| mark.own_words().is_some()) {
        marked.retain(|(_, _, mark)| mark.own_words().is_some() || mark.note.is_none());
    } else if let Some(stated) = stated(view, incident, topic) {
        return stated;
    }
    if topic.kind == EventKind::Symptom {
        marked.truncate(MOST_SYMPTOMS);
    }
    let finding = |(position, entry, mark): (usize, &TimelineEntry, &TimelineMark)| {
        // Another mark's note is of another kind, so only a citing sentence may stand in.
        let sentence = || {
            let mut standing =
                entry.mentions.iter().filter(|mention| mention.article.superseded_by.is_none());
            standing.find_map(timeline::Mention::sentence)
        };
        let note = mark.note.or_else(sentence);
        Finding {
            note: note.map(str::to_owned),
            note_html: note.map(|note| match (mark.origin, mark.note) {
                (MarkOrigin::Key(position), Some(_)) => {
                    prose::plain_remark(mark.article, RemarkKey::Note(position), note)
                }
                _ => Html(escape(note)),
            }),
            reference: entry.cited.map(|cited| view.reference(cited, Some(incident))),
            id: entry_id(position),
            source: None,
        }
    };
    marked.into_iter().map(finding).collect()
}

/// From the incident, or else from a case: the first to see the symptom, and the last to conclude.
fn stated<'a>(view: &CurrentPage<'a>, incident: &'a Article, topic: &Topic) -> Option<Vec<Finding<'a>>> {
    let mut speakers = timeline::contributors(view.archive, incident);
    if topic.kind != EventKind::Symptom {
        speakers[1..].reverse();
    }
    for speaker in speakers.into_iter().filter(|speaker| topic.stands_in(speaker)) {
        let is_own = speaker.id == incident.id;
        let finding = |text: String, heading: Option<&str>, reference| {
            let mut address = speaker.address();
            address.extend(heading.into_iter().flat_map(|id| ["#", id]));
            Finding {
                note_html: Some(with_code(&text)),
                note: Some(text),
                reference,
                id: heading.filter(|_| is_own).unwrap_or(TOP).to_owned(),
                source: (!is_own).then(|| Link { title: &speaker.document.title, url: view.href(&address) }),
            }
        };
        let texts = topic.in_front_matter(speaker);
        if !texts.is_empty() {
            return Some(texts.into_iter().map(|text| finding(text, None, None)).collect());
        }
        if let Some(section) = topic.in_section(speaker) {
            let opening = section.opening(|passage| passage.plain(&speaker.document.body)).join(" ");
            let reference = section.cited().next().map(|cited| view.reference(cited, Some(incident)));
            let text = words::clip(&opening, LONGEST_FROM_A_SECTION);
            return Some(vec![finding(text, Some(&section.heading.id), reference)]);
        }
    }
    None
}

/// Plain text, with what stands between two backticks as code.
pub fn with_code(text: &str) -> Html {
    let pieces: Vec<_> = text.split('`').collect();
    if pieces.len().is_multiple_of(2) {
        return Html(escape(text));
    }
    let mut html = String::new();
    for pair in pieces.chunks(2) {
        html.push_str(&escape(pair[0]));
        if let Some(code) = pair.get(1) {
            html.extend(["<code>", &escape(code), "</code>"]);
        }
    }
    Html(html)
}
