//! `archive.json`: the archive as data, for scripts. Keys may be added, but never changed.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::{Serialize, Serializer};

use super::actions;
use crate::archive::claim_result::Counts;
use crate::archive::route;
use crate::archive::sentences::SentenceCounts;
use crate::archive::timeline::{self, TimelineEntry};
use crate::archive::{Archive, Article, Cited, LinkedTranscript, figures, hypotheses};
use crate::content::Purpose;
use crate::content::front_matter::{EventKind, Verdict};
use crate::render::view::SeriesData;
use crate::transcript::Number;

#[derive(Serialize)]
struct Data<'a> {
    version: u32,
    title: &'a str,
    /// These two are most of a large file, so each item is made as it is written.
    #[serde(serialize_with = "write_cases")]
    cases: &'a Archive,
    #[serde(serialize_with = "write_incidents")]
    incidents: &'a Archive,
    transcripts: Vec<TranscriptData<'a>>,
    actions: Vec<ActionData<'a>>,
}

#[derive(Serialize)]
struct Common<'a> {
    slug: &'a str,
    title: &'a str,
    url: String,
    date: Option<jiff::civil::Date>,
    updated: Option<jiff::civil::Date>,
    summary: &'a str,
    authors: &'a [String],
    tags: &'a [String],
    files: &'a [String],
    commits: &'a [String],
    hypotheses: Vec<HypothesisData<'a>>,
    claims: Counts,
    sentences: SentenceCounts,
    status: Option<&'a str>,
    severity: Option<&'a str>,
    timeline: Vec<EventData<'a>>,
    figures: Figures,
}

#[derive(Serialize)]
struct Figures {
    seconds_to_root_cause: Option<u64>,
    seconds_to_fix: Option<u64>,
    messages_to_root_cause: Option<Number>,
    messages_to_fix: Option<Number>,
}

#[derive(Serialize)]
struct Case<'a> {
    #[serde(flatten)]
    common: Common<'a>,
    incident: Option<&'a str>,
    superseded_by: Option<&'a str>,
    citations: Vec<PlaceData<'a>>,
    related: Vec<&'a str>,
    series: Option<SeriesData<'a>>,
}

#[derive(Serialize)]
struct Incident<'a> {
    #[serde(flatten)]
    common: Common<'a>,
    cases: Vec<&'a str>,
}

#[derive(Default, Serialize)]
struct PlaceData<'a> {
    transcript: Option<&'a str>,
    number: Option<Number>,
    last: Option<Number>,
    url: Option<String>,
}

#[derive(Serialize)]
struct EventData<'a> {
    #[serde(flatten)]
    place: PlaceData<'a>,
    time: Option<Timestamp>,
    date: Option<jiff::civil::Date>,
    kind: Option<EventKind>,
    kinds: Vec<EventKind>,
    retracted: bool,
    note: &'a str,
}

#[derive(Serialize)]
struct HypothesisData<'a> {
    claim: &'a str,
    verdict: Verdict,
    retracted: bool,
    why: Option<&'a str>,
    raised: Option<PlaceData<'a>>,
    settled: Option<PlaceData<'a>>,
}

#[derive(Serialize)]
struct TranscriptData<'a> {
    name: &'a str,
    title: &'a str,
    url: String,
    messages: usize,
    parent: Option<&'a str>,
}

#[derive(Serialize)]
struct ActionData<'a> {
    text: &'a str,
    done: bool,
    owner: Option<&'a String>,
    owners: &'a [String],
    due: Option<jiff::civil::Date>,
    url: String,
}

pub fn archive_json(archive: &Archive) -> Vec<u8> {
    /// More than most articles take.
    const AMPLE_BYTES: usize = 8 * 1024;
    let data = Data {
        version: 1,
        title: &archive.config.title,
        cases: archive,
        incidents: archive,
        transcripts: archive.listed_transcripts().map(|id| transcript(archive, &archive[id])).collect(),
        actions: archive
            .incidents
            .iter()
            .chain(&archive.cases)
            .flat_map(|id| actions_of(&archive[*id]))
            .collect(),
    };
    crate::base::json::to_string_with_room(&data, archive.articles.len() * AMPLE_BYTES).into_bytes()
}

fn write_cases<S: Serializer>(archive: &Archive, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(archive.cases.iter().map(|id| case(archive, &archive[*id])))
}

fn write_incidents<S: Serializer>(archive: &Archive, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(archive.incidents.iter().map(|id| incident(archive, &archive[*id])))
}

fn common<'a>(archive: &'a Archive, article: &'a Article) -> Common<'a> {
    let document = &article.document;
    let merged = hypotheses::merge(&timeline::contributors(archive, article));
    let hypotheses = merged.iter().map(|merged| HypothesisData {
        claim: &merged.current.written.claim,
        verdict: merged.current.written.verdict,
        retracted: merged.current.standing_verdict().is_none(),
        why: merged.why().map(|(why, _)| why),
        raised: merged.raised().map(|cited| place(archive, cited)),
        settled: merged.settled().map(|cited| place(archive, cited)),
    });
    // What a case merely cites is under `citations` already.
    let has_timeline = document.purpose == Purpose::Incident || article.has_timeline();
    let entries = if has_timeline { timeline::entries(archive, article) } else { Vec::new() };
    let [to_root_cause, to_fix] =
        [EventKind::RootCause, EventKind::Fix].map(|kind| figures::from_symptom(&entries, kind));
    Common {
        slug: &document.slug,
        title: &document.title,
        url: article.address(),
        date: article.date.map(|when| when.date),
        updated: document.front.updated.map(|when| when.date),
        summary: document.summary(),
        authors: &document.front.authors,
        tags: &document.front.tags,
        files: &article.code.files,
        commits: &article.code.commits,
        claims: article.claim_counts(),
        sentences: SentenceCounts::of([article]),
        hypotheses: hypotheses.collect(),
        status: document.front.status.as_deref(),
        severity: document.front.severity.as_deref(),
        timeline: entries.iter().map(|entry| event(archive, entry)).collect(),
        figures: Figures {
            seconds_to_root_cause: to_root_cause.seconds,
            seconds_to_fix: to_fix.seconds,
            messages_to_root_cause: to_root_cause.messages,
            messages_to_fix: to_fix.messages,
        },
    }
}

fn case<'a>(archive: &'a Archive, case: &'a Article) -> Case<'a> {
    let mut seen = HashSet::new();
    Case {
        common: common(archive, case),
        incident: case.incident.map(|id| archive[id].document.slug.as_str()),
        superseded_by: case.superseded_by.map(|id| archive[id].document.slug.as_str()),
        series: case.place.map(|place| SeriesData::new(archive, place)),
        related: archive
            .related_cases(case)
            .iter()
            .map(|related| related.case.document.slug.as_str())
            .collect(),
        citations: case
            .citations()
            .filter_map(|citation| citation.cited)
            .filter(|cited| seen.insert(*cited))
            .map(|cited| place(archive, cited))
            .collect(),
    }
}

fn incident<'a>(archive: &'a Archive, incident: &'a Article) -> Incident<'a> {
    Incident {
        common: common(archive, incident),
        cases: incident.cases.iter().map(|id| archive[*id].document.slug.as_str()).collect(),
    }
}

fn event<'a>(archive: &'a Archive, entry: &TimelineEntry<'a>) -> EventData<'a> {
    EventData {
        place: entry.cited.map(|cited| place(archive, cited)).unwrap_or_default(),
        time: entry.time,
        date: entry.date(archive),
        kind: entry.kind(),
        kinds: entry.kinds(),
        retracted: entry.is_retracted(),
        note: entry.note().unwrap_or_default(),
    }
}

fn actions_of(article: &Article) -> impl Iterator<Item = ActionData<'_>> {
    article.document.body.actions.iter().map(|action| ActionData {
        text: &action.text,
        done: action.is_done,
        owner: action.owners.first(),
        owners: &action.owners,
        due: action.due,
        url: actions::address(article, action),
    })
}

fn place(archive: &Archive, cited: Cited) -> PlaceData<'_> {
    PlaceData {
        transcript: cited.transcript.map(|transcript| archive[transcript].name.as_str()),
        number: Some(cited.range.first),
        last: cited.range.end(),
        url: archive.address(cited),
    }
}

fn transcript<'a>(archive: &'a Archive, transcript: &'a LinkedTranscript) -> TranscriptData<'a> {
    TranscriptData {
        name: &transcript.name,
        title: &transcript.title,
        url: route::transcript(&transcript.name),
        messages: transcript.len(),
        parent: transcript
            .parent
            .map(|parent| &archive[parent])
            .filter(|parent| parent.is_listed())
            .map(|parent| parent.name.as_str()),
    }
}
