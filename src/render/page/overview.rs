//! The map of a transcript: its chapters, and where its prompts, compactions, errors and citations fall.
//!
//! Every page of a transcript shows the overview, and a new citation changes its rows. So that one case does not
//! rewrite a whole long transcript, its pages of messages load the rows from a script beside the front page.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use serde::Serialize;

use super::catalogue;
use super::chapter::{self, ChapterView};
use super::strip::{Strip, StripBars};
use crate::archive::{Archive, LinkedTranscript, TranscriptId, route};
use crate::render::OutputFile;
use crate::render::view::CurrentPage;
use crate::store::MessageOutline;
use crate::transcript::{Kind, Number, Range};

const SHORTEST_BAR: usize = 4;
/// A transcript with more pages than this is long.
const MOST_PAGES_REWRITTEN: usize = 5;

/// The `overview` variable of a transcript's pages of messages, which is the same on each.
pub type SharedOverview = OnceLock<tera::Value>;

#[derive(Serialize)]
struct Overview {
    first: Number,
    last: Number,
    /// How many bars wide each strip is.
    width: u64,
    rows: Vec<OverviewRow>,
    chapters: Vec<ChapterView>,
    /// The first number of each page, for scripts to find a message by.
    pages: String,
    /// See [`sorts`]. It is empty if a script has it.
    sorts: String,
}

#[derive(Serialize)]
struct OverviewRow {
    name: &'static str,
    #[serde(flatten)]
    bars: StripBars,
    /// The address of the script that has the bars, if they are not here.
    script: Option<String>,
}

/// What `static/overview.js` adds to a page of messages.
#[derive(Serialize)]
struct LoadedOverview {
    rows: Vec<OverviewRow>,
    sorts: String,
}

pub fn loads_rows(transcript: &LinkedTranscript) -> bool {
    transcript.pages().len() > MOST_PAGES_REWRITTEN
}

pub fn on_front_page(view: &CurrentPage, id: TranscriptId) -> tera::Value {
    tera::Value::from_serializable(&overview(view, id))
}

pub fn above_messages(view: &CurrentPage, id: TranscriptId) -> tera::Value {
    let transcript = &view.archive[id];
    let make = || {
        let mut overview = overview(view, id)?;
        if loads_rows(transcript) {
            for row in &mut overview.rows {
                (row.bars, row.script) = (StripBars::default(), Some(script_address(transcript)));
            }
            overview.sorts.clear();
        }
        Some(overview)
    };
    view.renderer.overviews[id.position()].get_or_init(|| tera::Value::from_serializable(&make())).clone()
}

/// The script that holds the rows, if the transcript's pages load one.
pub fn script(view: &CurrentPage, id: TranscriptId) -> Option<OutputFile> {
    let transcript = &view.archive[id];
    if !loads_rows(transcript) {
        return None;
    }
    let Overview { rows, sorts, .. } = overview(view, id)?;
    let content = catalogue::script("cited", &LoadedOverview { rows, sorts });
    Some(OutputFile { path: script_address(transcript), content })
}

fn script_address(transcript: &LinkedTranscript) -> String {
    route::transcript(&transcript.name) + "cited.js"
}

fn overview(view: &CurrentPage, id: TranscriptId) -> Option<Overview> {
    let transcript = &view.archive[id];
    let strip = Strip::of(transcript)?;
    let cited = transcript.backlinks.cited().iter().flat_map(|range| transcript.shown(*range));
    let cited: BTreeSet<_> = cited.map(|message| message.number).collect();
    let row = |name, counts: &dyn Fn(&MessageOutline) -> bool| {
        let numbers = transcript.shown(Range::ALL).filter(|message| counts(message)).map(|one| one.number);
        OverviewRow { name, bars: strip.bars(numbers, SHORTEST_BAR), script: None }
    };
    let pages: Vec<_> = transcript.pages().iter().map(Number::to_string).collect();
    Some(Overview {
        first: strip.first,
        last: strip.last,
        width: strip.width(),
        rows: vec![
            row("prompts", &MessageOutline::is_prompt),
            row("compactions", &|message| is_compaction(transcript, message)),
            row("errors", &|message| message.has_failure),
            row("cited", &|message| cited.contains(&message.number)),
        ],
        chapters: chapter::all(view, id),
        pages: pages.join(" "),
        sorts: sorts(view.archive, transcript, &cited),
    })
}

/// The sorts of message on each page, by which `static/views.js` passes over the pages that a filter would
/// empty. A page is a word, and a sort is a digit: the sum of 1 for a prompt, 2 for a failure and 4 if cited.
fn sorts(archive: &Archive, transcript: &LinkedTranscript, cited: &BTreeSet<Number>) -> String {
    let failed_below = archive.calls_of_failed_subagents(transcript);
    let is_subagent = transcript.outline.header.is_subagent();
    let sort = |message: &MessageOutline| {
        let is_prompt = message.is_prompt() || message.has_answer || (is_subagent && message.may_be_task);
        let has_failed = message.has_failure || failed_below.contains(&message.number);
        let is_cited = cited.contains(&message.number);
        char::from(b'0' + u8::from(is_prompt) + 2 * u8::from(has_failed) + 4 * u8::from(is_cited))
    };
    let mut words = Vec::new();
    for page in transcript.pages() {
        let sorts: BTreeSet<_> = transcript.shown(route::page_of(*page)).map(sort).collect();
        words.push(String::from_iter(sorts));
    }
    words.join(" ")
}

/// Claude Code records a compaction only as its summary, so a summary counts unless a compaction is
/// marked next to it.
fn is_compaction(transcript: &LinkedTranscript, message: &MessageOutline) -> bool {
    match message.kind {
        Some(Kind::Compaction) => true,
        Some(Kind::Summary) => {
            let Some(before) = message.number.checked_sub(1) else { return true };
            let near =
                transcript.outline.within(Range { first: before, last: message.number.saturating_add(1) });
            near.iter().all(|other| other.kind != Some(Kind::Compaction))
        }
        _ => false,
    }
}
