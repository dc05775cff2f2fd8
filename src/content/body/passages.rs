//! The body as plain text, block by block and sentence by sentence.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Tag, TagEnd};
use regex::Regex;

use super::{Body, Node, raw_html};
use crate::base::diagnostic::Span;
use crate::content::Form;
use crate::content::citation::LABEL_START;
use crate::markdown;
use crate::text::excerpt;

const CELL_SEPARATOR: &str = " · ";

/// The text of one block.
#[derive(Debug, Default)]
pub struct Passage {
    pub text: String,
    /// The `id` of the heading, if the block is one.
    pub heading: Option<String>,
    pub is_code: bool,
    /// A `<conversation_data>` block, which counts as code too.
    pub(super) is_excerpt: bool,
    pub is_alert_title: bool,
    /// A row of a table, with ` · ` between its cells.
    pub is_row: bool,
    pub is_table_head: bool,
    /// Where each cell of a row is in `text`.
    pub(super) cells: Vec<Span>,
    /// How many lists it is in, and whether it is the start of an item.
    pub list_depth: usize,
    pub opens_item: bool,
    /// Whether all its words are those of links or pictures.
    pub is_only_links: bool,
    /// Whether all its words are in italics, as those of a template's prompt are.
    is_only_italics: bool,
    /// Each citation's index, and its words in `text`.
    pub(super) citations: Vec<(usize, Span)>,
    pub code_spans: Vec<Span>,
    /// The words that are struck out, which reverses what a sentence says.
    struck: Vec<Span>,
    /// Where each node's text starts in `text`, and that node's index.
    pub(super) pieces: Vec<(usize, usize)>,
    /// The index of the node that opens the block quote around the passage. An alert is no block quote.
    pub(super) block_quote: Option<usize>,
}

pub fn split<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Vec<Passage> {
    let mut passages = Vec::new();
    let mut current = Passage::default();
    let mut finish = |current: &mut Passage| {
        let passage = std::mem::take(current);
        if !passage.text.trim().is_empty() {
            passages.push(passage);
        }
    };
    let mut block_quotes = Vec::new();
    let mut layout = Layout::default();
    for (index, node) in nodes.into_iter().enumerate() {
        let at = current.text.len();
        layout.follow(node, &mut current);
        match node {
            Node::Event(Event::Start(Tag::BlockQuote(None))) => block_quotes.push(Some(index)),
            Node::Event(Event::Start(Tag::BlockQuote(Some(_alert)))) => block_quotes.push(None),
            Node::Event(Event::End(TagEnd::BlockQuote(_))) => {
                block_quotes.pop();
            }
            Node::Event(Event::Text(_) | Event::Code(_)) => {
                current.pieces.push((at, index));
                current.block_quote = block_quotes.first().copied().flatten();
            }
            _ => {}
        }
        match node {
            Node::Event(Event::Text(text)) => current.text.push_str(text),
            Node::Event(Event::Code(text)) => {
                current.text.push_str(text);
                current.code_spans.push(at..current.text.len());
            }
            Node::Event(Event::SoftBreak | Event::HardBreak) => current.text.push('\n'),
            Node::Event(Event::Start(Tag::TableCell)) if at > 0 => current.text.push_str(CELL_SEPARATOR),
            Node::Event(Event::Start(Tag::TableCell) | Event::End(TagEnd::TableCell)) => {}
            Node::Event(Event::Start(tag)) if !markdown::is_inline(tag.to_end()) => {
                finish(&mut current);
                current.is_code = matches!(tag, Tag::CodeBlock(_));
                current.is_row = matches!(tag, Tag::TableRow | Tag::TableHead);
                if let Tag::Heading { id, .. } = tag {
                    current.heading = id.as_deref().map(str::to_owned);
                }
            }
            Node::Event(Event::End(end)) if !markdown::is_inline(*end) => finish(&mut current),
            Node::Excerpt(text) => {
                finish(&mut current);
                let (text, pieces) = (text.clone(), vec![(0, index)]);
                finish(&mut Passage { text, pieces, is_code: true, is_excerpt: true, ..Passage::default() });
            }
            Node::Tag(tag) if parts_words(tag) => current.text.push(' '),
            Node::Tag(_) if node.starts_alert_title() => current.is_alert_title = true,
            Node::Picture(picture) => current.text.push_str(&picture.alt),
            Node::CitationStart(index) => current.citations.push((*index, at..at)),
            Node::CitationEnd => {
                if let Some((_, words)) = current.citations.last_mut() {
                    words.end = at;
                }
            }
            _ => {}
        }
    }
    finish(&mut current);
    passages
}

/// Where in the lists, tables and links the next node is.
#[derive(Default)]
struct Layout {
    list_depth: usize,
    awaits_item_text: bool,
    is_in_table_head: bool,
    cell_start: usize,
    is_in_link: bool,
    italics_depth: usize,
    strike_depth: isize,
}

impl Layout {
    /// Takes in a node whose text has not yet been added to `current`.
    fn follow(&mut self, node: &Node, current: &mut Passage) {
        let at = current.text.len();
        match node {
            Node::Event(Event::Start(Tag::List(_))) => self.list_depth += 1,
            Node::Event(Event::End(TagEnd::List(_))) => self.list_depth = self.list_depth.saturating_sub(1),
            Node::Event(Event::Start(Tag::Item)) => self.awaits_item_text = true,
            Node::Event(Event::End(TagEnd::Item)) => self.awaits_item_text = false,
            Node::Event(Event::Start(Tag::TableHead)) => self.is_in_table_head = true,
            Node::Event(Event::End(TagEnd::TableHead)) => self.is_in_table_head = false,
            Node::Event(Event::Start(Tag::TableCell)) => {
                self.cell_start = if at > 0 { at + CELL_SEPARATOR.len() } else { 0 };
            }
            Node::Event(Event::End(TagEnd::TableCell)) => current.cells.push(self.cell_start.min(at)..at),
            Node::LinkStart(_) | Node::Picture(_) => {
                current.is_only_links |= current.pieces.is_empty();
                self.is_in_link |= matches!(node, Node::LinkStart(_));
            }
            Node::LinkEnd => self.is_in_link = false,
            Node::Event(Event::Start(Tag::Emphasis)) => {
                current.is_only_italics |= current.pieces.is_empty();
                self.italics_depth += 1;
            }
            Node::Event(Event::End(TagEnd::Emphasis)) => {
                self.italics_depth = self.italics_depth.saturating_sub(1)
            }
            Node::Event(Event::Start(Tag::Strikethrough)) => self.strike_depth += 1,
            Node::Event(Event::End(TagEnd::Strikethrough)) => self.strike_depth -= 1,
            Node::Tag(tag) if ["s", "del"].contains(&raw_html::name_of(tag)) => {
                self.strike_depth += raw_html::step(tag);
            }
            Node::Event(Event::Text(text) | Event::Code(text)) => {
                if self.strike_depth > 0 {
                    current.strike(at..at + text.len());
                }
                current.list_depth = self.list_depth;
                current.opens_item |= std::mem::take(&mut self.awaits_item_text);
                current.is_table_head = self.is_in_table_head;
                if current.is_only_links && !self.is_in_link && text.contains(char::is_alphanumeric) {
                    current.is_only_links = false;
                }
                if current.is_only_italics && self.italics_depth == 0 && text.contains(char::is_alphanumeric)
                {
                    current.is_only_italics = false;
                }
            }
            _ => {}
        }
    }
}

/// Whether a tag stands for white space between the words on either side of it.
fn parts_words(tag: &str) -> bool {
    ["<br", "</td", "</th", "</li", "</p>", "</summary"].iter().any(|start| tag.starts_with(start))
}

/// Gives each citation its sentence, and the body its opening.
pub fn describe(body: &mut Body, passages: &[Passage]) {
    body.opening = super::opening::find(body, passages);
    for passage in passages {
        describe_citations(body, passage);
    }
}

/// Gives each citation in a passage its sentence.
pub fn describe_citations(body: &mut Body, passage: &Passage) {
    const SENTENCE_BYTES: usize = 320;
    if passage.citations.is_empty() {
        return;
    }
    let sentences = passage.sentences();
    for (index, words) in &passage.citations {
        let ended = sentences.partition_point(|sentence| sentence.end <= words.start);
        let sentence = &sentences[ended.min(sentences.len() - 1)];
        // Of a very long sentence, keep the part around the citation.
        let start = passage
            .text
            .floor_char_boundary(words.start.saturating_sub(SENTENCE_BYTES * 3 / 4))
            .max(sentence.start);
        let end = passage.text.floor_char_boundary(start + 2 * SENTENCE_BYTES).min(sentence.end);
        let text = passage.without_labels(body, start..end);
        let text = match text.split_once(' ') {
            Some((_, rest)) if start > sentence.start => format!("…{rest}"),
            _ => text,
        };
        body.citations[*index].sentence = excerpt::clip(&text, SENTENCE_BYTES);
    }
}

impl Passage {
    /// Part of the text as it reads in the file: on one line unless it is code, with backticks around code
    /// spans and brackets around labels.
    pub fn with_brackets(&self, body: &Body, span: Span) -> String {
        if self.is_code {
            return self.text[span].to_owned();
        }
        let mut marks = Vec::new();
        for (index, words) in self.citations_in(&span) {
            let citation = &body.citations[*index];
            if citation.form == Form::Label {
                marks.extend([(words.start, "["), (words.end, "]")]);
                if let Some(name) = &citation.reference.transcript {
                    let at = words.start + LABEL_START.len();
                    marks.extend([(at, name.as_str()), (at, ":")]);
                }
            }
        }
        let first_code = self.code_spans.partition_point(|code| code.start < span.start);
        for code in self.code_spans[first_code..].iter().take_while(|code| code.start < span.end) {
            marks.extend([(code.start, "`"), (code.end, "`")]);
        }
        for struck in self.struck_in(&span) {
            marks.extend([(struck.start, "~~"), (struck.end, "~~")]);
        }
        marks.sort_by_key(|(at, _)| *at);
        let (mut text, mut from) = (String::new(), span.start);
        for (at, mark) in marks {
            let at = at.min(span.end);
            text.extend([&self.text[from..at], mark]);
            from = at;
        }
        (text + &self.text[from..span.end]).replace('\n', " ")
    }

    fn strike(&mut self, words: Span) {
        match self.struck.last_mut() {
            Some(last) if self.text[last.end..].trim().is_empty() => last.end = words.end,
            _ => self.struck.push(words),
        }
    }

    /// The parts of `span` that are struck out.
    pub(super) fn struck_in(&self, span: &Span) -> impl Iterator<Item = Span> {
        let first = self.struck.partition_point(|struck| struck.end <= span.start);
        let overlapping = self.struck[first..].iter().take_while(|struck| struck.start < span.end);
        overlapping.map(|struck| struck.start.max(span.start)..struck.end.min(span.end))
    }

    /// The citations whose words lie in `span`.
    pub(super) fn citations_in(&self, span: &Span) -> impl Iterator<Item = &(usize, Span)> {
        let first = self.citations.partition_point(|(_, words)| words.start < span.start);
        self.citations[first..].iter().take_while(|(_, words)| words.end <= span.end)
    }

    /// Whether it is in a block quote, and so somebody else's words.
    pub fn is_quoted(&self) -> bool {
        self.block_quote.is_some()
    }

    /// Whether it looks like what a template asks of the author, left in above the answer.
    pub fn is_prompt(&self) -> bool {
        self.heading.is_none()
            && self.list_depth == 0
            && (self.is_only_italics || self.text.trim_end().ends_with('?'))
    }

    /// The text of one cell of a row, which is empty if there is no such cell.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |span| self.text[span.clone()].trim())
    }

    /// The whole text, for use away from the page.
    pub fn plain(&self, body: &Body) -> String {
        self.without_labels(body, 0..self.text.len())
    }

    /// The positions of its citations among the body's.
    pub fn citation_positions(&self) -> impl Iterator<Item = usize> {
        self.citations.iter().map(|(position, _)| *position)
    }

    /// Part of the text, for use away from the page. A label that only closes a clause is dropped,
    /// and one that the sentence needs gets brackets.
    pub(super) fn without_labels(&self, body: &Body, span: Span) -> String {
        const LEADS: [&str; 14] = [
            "in", "at", "of", "by", "to", "from", "and", "or", "see", "with", "after", "before", "is", "was",
        ];
        let mut text = String::new();
        let mut from = span.start;
        let labels = self.citations_in(&span).filter(|(index, _)| body.citations[*index].form == Form::Label);
        let mut runs: Vec<Span> = labels.map(|(_, words)| words.clone()).collect();
        // Neighbouring labels stay or go together.
        runs.dedup_by(|next, run| {
            let is_next = [" ", ", "].contains(&&self.text[run.end..next.start]);
            if is_next {
                run.end = next.end;
            }
            is_next
        });
        for words in runs {
            text.push_str(&self.text[from.min(words.start)..words.start]);
            from = words.end;
            let after = &self.text[from..span.end];
            let last_word = text.trim_end().rsplit(' ').next().unwrap_or_default();
            let is_needed = last_word.is_empty()
                || last_word.ends_with([',', ':', '('])
                || LEADS.iter().any(|lead| last_word.eq_ignore_ascii_case(lead));
            if text.ends_with(" (") && after.starts_with(')') {
                text.truncate(text.len() - 2);
                from += 1;
            } else if !is_needed && (after.trim().is_empty() || after.starts_with(['.', ',', ';', ':'])) {
                text.truncate(text.trim_end().len());
            } else {
                text.extend(["[", &self.text[words.clone()], "]"]);
            }
        }
        text + &self.text[from..span.end]
    }

    /// The text between each pair of double quotation marks, outside code.
    pub(super) fn quoted(&self) -> Vec<Span> {
        static MARKS: LazyLock<Regex> = LazyLock::new(|| Regex::new("[\"“”]").expect("the pattern is valid"));
        let mut spans = Vec::new();
        let mut open = None;
        for (at, mark) in MARKS.find_iter(&self.text).map(|mark| (mark.start(), mark.as_str())) {
            if covers(&self.code_spans, at) {
                continue;
            }
            let after_space =
                self.text[..at].chars().next_back().is_none_or(|c| c.is_whitespace() || "([—–:".contains(c));
            let before_word = self.text[at + mark.len()..].starts_with(|c: char| !c.is_whitespace());
            match open {
                None if mark == "“" || (mark == "\"" && after_space && before_word) => {
                    open = Some(at + mark.len())
                }
                Some(start) if mark != "“" => {
                    spans.push(start..at);
                    open = None;
                }
                _ => {}
            }
        }
        spans
    }

    /// The sentences, which between them cover the text. A full stop in quotation marks or in code
    /// does not end one, and a citation that stands after the full stop stays with its sentence.
    pub(super) fn sentences(&self) -> Vec<Span> {
        const ABBREVIATIONS: [&str; 8] = ["e.g", "i.e", "vs", "cf", "esp", "approx", "fig", "no"];
        static STOPS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("[.?!。]").expect("the pattern is valid"));
        let quoted = self.quoted();
        let mut sentences = Vec::new();
        let mut start = 0;
        for (at, stop) in STOPS.find_iter(&self.text).map(|stop| (stop.start(), stop.as_str())) {
            let rest = self.text[at + stop.len()..].trim_start_matches(['"', '”', '’', '\'', ')']);
            let end = self.text.len() - rest.len();
            let next = self.text.len() - rest.trim_start().len();
            let runs_on =
                rest.trim_start().starts_with(char::is_lowercase) && !covers(&self.code_spans, next);
            let is_break = (next > end || stop == "。") && !runs_on;
            let is_inside = covers(&self.code_spans, at) || covers(&quoted, end) || at < start;
            let is_abbreviation = || {
                let word = self.text[start..at].rsplit([' ', '(', '\n']).next().unwrap_or_default();
                ABBREVIATIONS.iter().any(|short| word.eq_ignore_ascii_case(short))
            };
            if !is_break || is_inside || is_abbreviation() || self.is_trailing_citation(next) {
                continue;
            }
            sentences.push(start..next);
            start = next;
        }
        sentences.push(start..self.text.len());
        sentences
    }

    /// Whether what starts at `at` is a label, perhaps in parentheses, with no sentence of its own.
    fn is_trailing_citation(&self, at: usize) -> bool {
        let at = at + usize::from(self.text[at..].starts_with('('));
        let next = self.citations.get(self.citations.partition_point(|(_, words)| words.start < at));
        next.is_some_and(|(_, words)| {
            words.start == at && self.text[words.end..].trim_start_matches([')', '.', ' ']).is_empty()
        })
    }
}

/// Whether `at` is in one of `spans`, which are in order.
fn covers(spans: &[Span], at: usize) -> bool {
    spans.get(spans.partition_point(|span| span.end <= at)).is_some_and(|span| span.contains(&at))
}
