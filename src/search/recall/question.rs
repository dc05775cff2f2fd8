//! Which lines of a pasted text are the error, as against its frames, its noise and its summary.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::ansi;
use crate::text::error_line::LineKind;
use crate::text::error_line::grammar::GRAMMAR;
use crate::text::error_line::reduced::{DISTINCTIVE, ReducedLine};

/// Of a longer text, this many lines at each end are read.
const LINES_AT_EACH_END: usize = 200;
const MOST_SOUGHT: usize = 5;
const MOST_CONTEXT: usize = 200;

static CAUSE: LazyLock<Regex> = LazyLock::new(|| GRAMMAR.cause.compile());
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| GRAMMAR.numbered.compile());

pub struct RecallQuestion {
    /// The main lines first.
    pub sought: Vec<SoughtLine>,
    /// The keys of the distinctive words in the whole text. They choose between equal matches.
    pub context: Vec<String>,
    /// The main line as it is written, if any line tells of trouble.
    pub error_line: Option<String>,
}

pub struct SoughtLine {
    pub line: ReducedLine,
    /// Whether this is the error itself. Any other line may be a consequence that many errors have.
    pub is_main: bool,
}

/// How surely a line is an error. Only the lines of a text's highest level are sought.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ErrorLevel {
    Plain,
    Summary,
    Trouble,
    Labelled,
}

struct RankedLine {
    text: String,
    line: ReducedLine,
    level: ErrorLevel,
    is_cause: bool,
}

impl RecallQuestion {
    pub fn parse(text: &str) -> Self {
        let mut lines = rank_lines(&ansi::plain(text));
        let mut context = Vec::new();
        for word in lines.iter().flat_map(|ranked| &ranked.line.words) {
            if word.weight == DISTINCTIVE && context.len() < MOST_CONTEXT && !context.contains(&word.key) {
                context.push(word.key.clone());
            }
        }

        // A text that has an error is never matched by its frames, even if the error says nothing.
        if lines.iter().any(|ranked| ranked.level > ErrorLevel::Plain) {
            lines.retain(|ranked| ranked.level > ErrorLevel::Plain);
        }
        lines.retain(|ranked| ranked.line.could_name_an_error());
        let highest = lines.iter().map(|ranked| ranked.level).max();
        lines.retain(|ranked| Some(ranked.level) == highest);

        let main = main_positions(&lines);
        let is_trouble = highest > Some(ErrorLevel::Plain);
        let error_line = if is_trouble { Some(lines[main[0]].text.clone()) } else { None };
        let mut all = Vec::new();
        for (position, RankedLine { line, .. }) in lines.into_iter().enumerate() {
            all.push(SoughtLine { line, is_main: main.contains(&position) });
        }
        all.sort_by_key(|sought| !sought.is_main);
        let mut sought: Vec<SoughtLine> = Vec::new();
        for new in all {
            if sought.len() < MOST_SOUGHT && !sought.iter().any(|known| known.keys().eq(new.keys())) {
                sought.push(new);
            }
        }
        Self { sought, context, error_line }
    }
}

impl SoughtLine {
    fn keys(&self) -> impl Iterator<Item = &str> {
        self.line.message().iter().map(|word| word.key.as_str())
    }
}

fn rank_lines(text: &str) -> Vec<RankedLine> {
    let mut texts: Vec<_> = text.lines().filter(|text| !text.trim().is_empty()).collect();
    if texts.len() > 2 * LINES_AT_EACH_END {
        texts.drain(LINES_AT_EACH_END..texts.len() - LINES_AT_EACH_END);
    }
    let mut lines = Vec::new();
    // A label that ends its line, as `panicked at src/main.rs:4:5:` does, belongs to the next line,
    // or to each line of a numbered list.
    let mut open_label: Option<&str> = None;
    for text in texts {
        let line = ReducedLine::parse(text);
        let kind = LineKind::of(text);
        let level = if kind.is_summary() {
            ErrorLevel::Summary
        } else if kind == LineKind::Error || line.is_labelled || open_label.is_some() {
            ErrorLevel::Labelled
        } else if kind.is_reason() {
            ErrorLevel::Trouble
        } else {
            ErrorLevel::Plain
        };
        let is_cause = CAUSE.is_match(open_label.unwrap_or(text));
        let is_open = line.is_labelled && line.words.is_empty() && text.trim_end().ends_with(':');
        if is_open {
            open_label = Some(text);
        } else if !NUMBERED.is_match(text) {
            open_label = None;
        }
        lines.push(RankedLine { text: text.trim().to_owned(), line, level, is_cause });
    }
    lines
}

/// The deepest cause, where the text names one. Otherwise the first error, and the last if it is an
/// exception, since Python prints the one that escaped last.
fn main_positions(lines: &[RankedLine]) -> Vec<usize> {
    if let Some(position) = lines.iter().rposition(|ranked| ranked.is_cause) {
        return vec![position];
    }
    match lines.last() {
        Some(last) if !last.line.kinds.is_empty() => vec![0, lines.len() - 1],
        _ => vec![0],
    }
}
