//! The variables of `export.html` and `export.md`. They are made in the order in which they are read, so that
//! the notes count up.

use serde::Serialize;
use tera::Context;

use super::notes::ShownMessages;
use super::text::ExportWriter;
use crate::archive::conclusions::{Conclusion, ConclusionOrigin, FIX, ROOT_CAUSE, SYMPTOM};
use crate::archive::hypotheses::{self, Merged};
use crate::archive::timeline::{self, MarkOrigin, TimelineEntry};
use crate::archive::{Article, Cited, Origin};
use crate::base::diagnostic::Diagnostic;
use crate::base::display;
use crate::content::front_matter::{EventKind, RemarkKey, Verdict};
use crate::content::{Purpose, Stage};
use crate::markdown;
use crate::output::audit::Sent;
use crate::render::{Date, Html, Time};
use crate::review::text;
use crate::workspace::Site;

#[derive(Serialize)]
struct ExportedArticle {
    id: Option<String>,
    title: Html,
    summary: Option<Html>,
    /// Its date, status, authors and the like.
    labels: Vec<Html>,
    facts: Vec<ExportedFact>,
    content: Html,
}

#[derive(Serialize)]
struct ExportedFact {
    label: String,
    kind: Option<EventKind>,
    text: Html,
    reference: Option<Html>,
}

#[derive(Serialize)]
struct ExportedEvent {
    id: String,
    time: Option<String>,
    kind: Option<EventKind>,
    label: Option<&'static str>,
    retracted: bool,
    text: Option<Html>,
    reference: Option<Html>,
}

#[derive(Serialize)]
struct ExportedHypothesis {
    claim: Html,
    verdict: &'static str,
    why: Option<Html>,
    raised: Option<Html>,
    settled: Option<Html>,
}

#[derive(Serialize)]
pub struct ExportedMessages {
    lines: Vec<ExportedLine>,
    /// The same lines as plain text, and that as a fenced block.
    pub text: String,
    fenced: String,
}

#[derive(Serialize)]
struct ExportedLine {
    /// `heading`, `remark` for casebook's other words, `command`, `input` or `text`.
    kind: &'static str,
    text: String,
}

pub fn context(writer: &mut ExportWriter) -> Result<Context, Diagnostic> {
    let (site, articles) = (writer.site, writer.articles);
    let (main, archive) = (articles[0], &site.archive);
    let mut context = Context::new();
    context.insert("title", &main.document.title);
    context.insert("article", &article(writer, main)?);

    let entries = timeline::entries(archive, main);
    let (mut events, mut places) = (Vec::new(), Vec::new());
    for entry in &entries {
        let listed = event(writer, entry, events.len() + 1)?;
        places.push(listed.as_ref().map(|event| event.id.clone()));
        events.extend(listed);
    }
    context.insert("timeline", &events);
    let is_drawn = main.document.purpose == Purpose::Incident || main.has_timeline();
    context.insert_value("drawing", site.renderer().drawing_for_export(is_drawn.then_some(main), &places));

    let merged = hypotheses::merge(articles);
    let rows: Result<Vec<_>, _> = merged.iter().map(|merged| hypothesis(writer, merged)).collect();
    context.insert("hypotheses", &rows?);
    let cases: Result<Vec<_>, _> = articles[1..].iter().map(|case| article(writer, case)).collect();
    context.insert("cases", &cases?);
    let notes = writer.notes.list.iter().map(|note| messages(site, note, &mut writer.sent));
    context.insert("notes", &notes.collect::<Vec<_>>());
    Ok(context)
}

fn article<'a>(writer: &mut ExportWriter<'a>, article: &'a Article) -> Result<ExportedArticle, Diagnostic> {
    let front = &article.document.front;
    let mut labels = Vec::new();
    labels.extend(front.draft.then(|| "Draft".to_owned()));
    labels.extend(article.superseded_by.map(|_| "Superseded by a later write-up".to_owned()));
    labels.extend(article.date.map(|when| Date::from(when.date).text));
    labels.extend(front.status.as_ref().map(|status| format!("Status: {status}")));
    labels.extend(front.severity.as_ref().map(|severity| format!("Severity: {severity}")));
    labels.extend((!front.authors.is_empty()).then(|| front.authors.join(", ")));
    let summary = front.summary.as_deref().map(|text| writer.remark(article, RemarkKey::Summary, text));
    Ok(ExportedArticle {
        id: writer.anchor(article, ""),
        title: writer.words(article, &article.document.title),
        summary: summary.transpose()?,
        labels: labels.iter().map(|label| writer.words(article, label)).collect(),
        facts: facts(writer, article)?,
        content: writer.body(article)?,
    })
}

/// An incident's conclusions, or those in a case's own front matter: its other ones may be another page's.
fn facts<'a>(writer: &mut ExportWriter<'a>, article: &'a Article) -> Result<Vec<ExportedFact>, Diagnostic> {
    let archive = &writer.site.archive;
    let concluded = archive.conclusions(article);
    let topics =
        [(SYMPTOM, &concluded.symptoms), (ROOT_CAUSE, &concluded.root_causes), (FIX, &concluded.fixes)];
    let mut facts = Vec::new();
    for (topic, conclusions) in topics {
        let (label, kind) = (topic.kind.label(), Some(topic.kind));
        if article.document.purpose != Purpose::Incident {
            let label =
                if topic.stands_in(article) { label.to_owned() } else { format!("{label}, retracted") };
            for text in topic.in_front_matter(article) {
                facts.push(ExportedFact {
                    label: label.clone(),
                    kind,
                    text: writer.words(article, &text),
                    reference: None,
                });
            }
            continue;
        }
        for Conclusion { text, article, origin, cited, title } in conclusions {
            let Some(text) = text else { continue };
            let author = &archive[*article];
            let reference = match origin {
                ConclusionOrigin::Timeline { note: Some(position), .. } => Some(Origin::Event(*position)),
                _ => cited.and_then(|cited| first_reference(author, cited)),
            };
            facts.push(ExportedFact {
                label: title.unwrap_or(label).to_owned(),
                kind,
                text: writer.words(author, &text.plain),
                reference: reference.map(|origin| writer.reference(author, origin)).transpose()?.flatten(),
            });
        }
    }
    for (label, text) in article.document.front.facts() {
        let text = writer.words(article, &text);
        facts.push(ExportedFact { label: label.to_owned(), kind: None, text, reference: None });
    }
    if let Some(text) = writer.reference(article, Origin::Subject)? {
        facts.push(ExportedFact { label: "About".to_owned(), kind: None, text, reference: None });
    }
    Ok(facts)
}

fn first_reference(article: &Article, cited: Cited) -> Option<Origin> {
    article.references().find(|(_, own)| *own == cited).map(|(origin, _)| origin)
}

/// An entry that an author wrote under `timeline`. Rows of the text and citations are in the text already.
fn event<'a>(
    writer: &mut ExportWriter<'a>,
    entry: &TimelineEntry<'a>,
    number: usize,
) -> Result<Option<ExportedEvent>, Diagnostic> {
    let Some(mark) = entry.noted_by().or(entry.marks.first()) else { return Ok(None) };
    let MarkOrigin::Key(position) = mark.origin else { return Ok(None) };
    let zone = &writer.site.archive.config.timezone;
    let clock = entry.time.map(|time| {
        let Time { date, clock, zone, .. } = Time::new(time, zone);
        format!("{date} {} {zone}", &clock[.."HH:MM".len()])
    });
    let text = mark.note.map(|note| writer.remark(mark.article, RemarkKey::Note(position), note));
    Ok(Some(ExportedEvent {
        id: format!("event-{number}"),
        time: clock.or(entry.day.map(|day| Date::from(day).text)),
        kind: entry.kind(),
        label: entry.kind().map(EventKind::label),
        retracted: entry.is_retracted(),
        text: text.transpose()?,
        reference: writer.reference(mark.article, Origin::Event(position))?,
    }))
}

fn hypothesis<'a>(
    writer: &mut ExportWriter<'a>,
    merged: &Merged<'a>,
) -> Result<ExportedHypothesis, Diagnostic> {
    let claim = writer.words(merged.current.article, &merged.current.written.claim);
    let why =
        merged.why().map(|(why, stated)| writer.remark(stated.article, RemarkKey::Why(stated.position), why));
    let why = why.transpose()?;
    let mut reference = |stage, cited: Option<Cited>| {
        for stated in merged.all() {
            let origin = Origin::Hypothesis(stated.position, stage);
            if cited.is_some() && stated.article.cited(origin) == cited {
                return writer.reference(stated.article, origin);
            }
        }
        Ok(None)
    };
    Ok(ExportedHypothesis {
        claim,
        verdict: merged.verdict().map_or("Retracted", Verdict::label),
        why,
        raised: reference(Stage::Raised, merged.raised())?,
        settled: reference(Stage::Settled, merged.settled())?,
    })
}

/// A note or an embed, in the lines that a review would print.
pub fn messages(site: &Site, shown: &ShownMessages, sent: &mut Sent) -> ExportedMessages {
    let mut lines = Vec::new();
    let mut plain = String::new();
    for evidence in &shown.messages {
        let own = text::lines(evidence, &site.archive.config.timezone);
        for (position, line) in own.iter().enumerate() {
            plain.extend([line.margin, &line.text, "\n"]);
            let (kind, text) = match line.margin {
                "" => (if position == 0 { "heading" } else { "remark" }, line.text.trim_start()),
                text::OF_COMMAND => ("command", line.text.as_str()),
                text::OF_INPUT => ("input", line.text.as_str()),
                _ => ("text", line.text.as_str()),
            };
            lines.push(ExportedLine { kind, text: text.to_owned() });
        }
        let words: Vec<_> = own.into_iter().map(|line| line.text).collect();
        sent.of_messages.push((evidence.transcript.clone(), evidence.number, words.join("\n")));
    }
    if shown.more > 0 {
        let text = format!("({} of {} left out)", display::count(shown.more, "other message"), shown.label);
        plain += &text;
        lines.push(ExportedLine { kind: "remark", text });
    }
    ExportedMessages { lines, fenced: markdown::fenced("text", &plain), text: plain }
}
