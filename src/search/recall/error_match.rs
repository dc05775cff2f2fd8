//! Reads the text of one item, and finds the line in it that best matches a question.

use super::likeness::{self, ENOUGH, Likeness};
use super::question::{RecallQuestion, SoughtLine};
use crate::base::diagnostic::Span;
use crate::search::item::{ItemHead, SYMPTOMS_LABEL, SearchItem};
use crate::text::error_line::reduced::{self, ReducedLine, WordWeight};
use crate::text::excerpt::Window;

/// How much of a long line an answer shows.
pub const WINDOW: Window = Window { before: 70, length: 300 };

/// The line of an item that has the error.
pub struct ErrorMatch {
    pub rank: MatchRank,
    pub line: String,
}

/// How good a match is. Each field breaks the ties of the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct MatchRank {
    /// The weight of the shared words, over all the lines of the question.
    pub weight: WordWeight,
    /// How many words of the whole question the item has, such as the names in a trace's frames.
    context: usize,
    is_symptom: bool,
    is_whole: bool,
}

struct ItemLine {
    text: String,
    lower: String,
    source: LineSource,
}

#[derive(Clone, Copy, PartialEq)]
enum LineSource {
    Message,
    Article,
    Symptom,
}

impl ItemLine {
    fn new(text: &str, source: LineSource) -> Self {
        Self { text: text.to_owned(), lower: text.to_lowercase(), source }
    }

    fn is_symptom(&self) -> bool {
        self.source == LineSource::Symptom
    }
}

pub fn find(question: &RecallQuestion, item: &SearchItem) -> Option<ErrorMatch> {
    let item_lines = item_lines(item);
    let quotations: Vec<_> =
        item.quotations.iter().map(|text| ItemLine::new(text, LineSource::Article)).collect();
    let find = |sought| best_match(sought, &item_lines).or_else(|| best_match(sought, &quotations));
    let mut matches = question.sought.iter().filter_map(find);
    let (item_line, likeness, first_word) = matches.next()?;
    let is_held = |key: &&String| item_lines.iter().any(|item_line| item_line.lower.contains(*key));
    let rank = MatchRank {
        weight: likeness.weight + matches.map(|(_, other, _)| other.weight).sum::<WordWeight>(),
        context: question.context.iter().filter(is_held).count(),
        is_symptom: item_line.is_symptom(),
        is_whole: likeness.is_whole,
    };
    Some(ErrorMatch { rank, line: excerpt(&item_line.text, &first_word) })
}

/// The item's lines. Prose may be wrapped in mid-error, so an article also gives each pair of lines.
fn item_lines(item: &SearchItem) -> Vec<ItemLine> {
    let is_article = matches!(item.head, ItemHead::Article { .. });
    let source = if is_article { LineSource::Article } else { LineSource::Message };
    let (mut item_lines, mut pairs) = (Vec::new(), Vec::new());
    if let ItemHead::Article { title, .. } = &item.head {
        item_lines.push(ItemLine::new(title, source));
    }
    for section in &item.sections {
        let text = section.text();
        if is_article && let Some(symptoms) = text.strip_prefix(SYMPTOMS_LABEL) {
            item_lines.extend(symptoms.split('\n').map(|line| ItemLine::new(line, LineSource::Symptom)));
            continue;
        }
        let lines: Vec<_> = text.split('\n').collect();
        item_lines.extend(lines.iter().map(|line| ItemLine::new(line, source)));
        if is_article {
            pairs.extend(lines.windows(2).map(|pair| ItemLine::new(&pair.join(" "), source)));
        }
    }
    item_lines.append(&mut pairs);
    item_lines
}

/// The first of the lines that are most like a line, and the first word that the two share.
fn best_match<'a>(
    sought: &SoughtLine,
    item_lines: &'a [ItemLine],
) -> Option<(&'a ItemLine, Likeness, String)> {
    let words = sought.line.message();
    let needed = reduced::weight(words).min(ENOUGH);
    let rank = |item_line: &ItemLine, likeness: &Likeness| {
        (likeness.weight, item_line.is_symptom(), likeness.is_whole)
    };
    let mut best: Option<(&ItemLine, Likeness, String)> = None;
    for item_line in item_lines {
        // Parsing is slow, and few lines have the words at all.
        let held = words.iter().filter(|word| item_line.lower.contains(&word.key));
        if held.map(|word| word.weight).sum::<WordWeight>() < needed {
            continue;
        }
        let known = ReducedLine::parse(&item_line.text);
        let compare = match item_line.source {
            LineSource::Message => likeness::compare,
            LineSource::Article => likeness::compare_with_quoted,
            LineSource::Symptom => likeness::compare_with_symptom,
        };
        if let Some(likeness) = compare(sought, &known)
            && best.as_ref().is_none_or(|(other, its, _)| rank(item_line, &likeness) > rank(other, its))
        {
            let first_word = known.words[likeness.run.start].written.clone();
            best = Some((item_line, likeness, first_word));
        }
    }
    best
}

/// The line without control characters, and if it is long, from a little before `first_word`.
fn excerpt(line: &str, first_word: &str) -> String {
    let is_space = |c: char| c == ' ' || c.is_control();
    let words: Vec<_> = line.split(is_space).filter(|word| !word.is_empty()).collect();
    let line = words.join(" ");
    let is_long = line.chars().count() > WINDOW.length;
    let Span { start, end } =
        WINDOW.span(&line, if is_long { line.find(first_word).unwrap_or(0) } else { 0 });
    let ellipsis = |is_cut| if is_cut { "…" } else { "" };
    [ellipsis(start > 0), line[start..end].trim(), ellipsis(end < line.len())].concat()
}
