//! Where a transcript's prompts, compactions, errors and citations fall, as four strips of bars.
//!
//! Every page of a transcript shows the overview, and any new citation may change its last strip.
//! So that one case does not rewrite a whole long transcript, the pages of messages of such a
//! transcript load that strip from a script, which lies beside the front page.

use std::fmt::Write;
use std::sync::OnceLock;

use serde::Serialize;

use super::catalogue;
use crate::archive::{LinkedTranscript, TranscriptId, route};
use crate::render::{OutputFile, Renderer};
use crate::store::MessageOutline;
use crate::transcript::{Kind, Number, Range};

const MOST_BARS: u64 = 200;
const TALLEST: usize = 10;
const SHORTEST: usize = 4;
/// A transcript with more pages than this is long.
const MOST_PAGES_REWRITTEN: usize = 5;

/// The `overview` variables of one transcript, each worked out once.
#[derive(Clone, Default)]
pub struct Overviews {
    whole: OnceLock<tera::Value>,
    without_citations: OnceLock<tera::Value>,
}

#[derive(Serialize)]
struct Overview {
    first: Number,
    last: Number,
    /// How many bars wide each strip is.
    width: u64,
    rows: Vec<OverviewRow>,
    /// The first number of each page, for scripts to find a message by.
    pages: String,
}

#[derive(Serialize)]
struct OverviewRow {
    name: &'static str,
    count: usize,
    /// SVG path data, in a box that is `width` by 10.
    path: String,
    /// The first message in each bar, with spaces between, for scripts to lead a click to.
    targets: String,
    /// The address of the script that has the count and the path, if they are not here.
    script: Option<String>,
}

pub(super) fn loads_citations_strip(transcript: &LinkedTranscript) -> bool {
    transcript.pages().len() > MOST_PAGES_REWRITTEN
}

impl Renderer<'_> {
    pub(super) fn whole_overview(&self, id: TranscriptId) -> tera::Value {
        let transcript = &self.archive[id];
        let make = || overview(transcript, |strip| strip.citations(transcript));
        self.overviews[id.position()].whole.get_or_init(make).clone()
    }

    pub(super) fn overview_above_messages(&self, id: TranscriptId) -> tera::Value {
        let transcript = &self.archive[id];
        if !loads_citations_strip(transcript) {
            return self.whole_overview(id);
        }
        let script = Some(script_address(transcript));
        let make = || {
            overview(transcript, |_| OverviewRow {
                name: "cited",
                count: 0,
                path: String::new(),
                targets: String::new(),
                script,
            })
        };
        self.overviews[id.position()].without_citations.get_or_init(make).clone()
    }

    /// The script that holds the strip of citations, if the transcript's pages load one.
    pub(super) fn citations_strip(&self, transcript: &LinkedTranscript) -> Option<OutputFile> {
        if !loads_citations_strip(transcript) {
            return None;
        }
        let row = Strip::of(transcript)?.citations(transcript);
        Some(OutputFile { path: script_address(transcript), content: catalogue::script("cited", &row) })
    }
}

fn script_address(transcript: &LinkedTranscript) -> String {
    route::transcript(&transcript.name) + "cited.js"
}

fn overview(transcript: &LinkedTranscript, citations: impl FnOnce(Strip) -> OverviewRow) -> tera::Value {
    let Some(strip) = Strip::of(transcript) else { return tera::Value::none() };
    let messages = || transcript.shown(Range::ALL);
    let rows = vec![
        strip.row("prompts", messages().filter(|message| message.is_prompt())),
        strip.row("compactions", messages().filter(|message| is_compaction(transcript, message))),
        strip.row("errors", messages().filter(|message| message.has_failure)),
        citations(strip),
    ];
    let pages: Vec<_> = transcript.pages().iter().map(Number::to_string).collect();
    let Strip { first, last } = strip;
    tera::Value::from_serializable(&Overview {
        first,
        last,
        width: strip.width(),
        rows,
        pages: pages.join(" "),
    })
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

/// The numbers that a strip spreads over its width.
#[derive(Clone, Copy)]
struct Strip {
    first: Number,
    last: Number,
}

impl Strip {
    fn of(transcript: &LinkedTranscript) -> Option<Self> {
        let Range { first, last } = transcript.shown_extent(Range::ALL)?;
        Some(Self { first, last })
    }

    fn span(self) -> u64 {
        u64::from(self.last - self.first) + 1
    }

    fn width(self) -> u64 {
        self.span().min(MOST_BARS)
    }

    fn citations(self, transcript: &LinkedTranscript) -> OverviewRow {
        self.row("cited", transcript.backlinks.cited().iter().flat_map(|range| transcript.shown(*range)))
    }

    fn row<'a>(self, name: &'static str, messages: impl Iterator<Item = &'a MessageOutline>) -> OverviewRow {
        let mut bars = vec![0; self.width() as usize];
        let mut targets = Vec::new();
        for message in messages {
            let bar =
                &mut bars[(u64::from(message.number - self.first) * self.width() / self.span()) as usize];
            if *bar == 0 {
                targets.push(message.number.to_string());
            }
            *bar += 1;
        }
        let most = bars.iter().copied().max().unwrap_or(0);
        let mut path = String::new();
        for (x, &count) in bars.iter().enumerate() {
            if count > 0 {
                let height = SHORTEST + (TALLEST - SHORTEST) * count / most;
                let _ = write!(path, "M{x} {TALLEST}v-{height}h.8v{height}z");
            }
        }
        OverviewRow { name, count: bars.iter().sum(), path, targets: targets.join(" "), script: None }
    }
}
