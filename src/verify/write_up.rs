//! A case as a reader is shown it, so that its sentences can be understood.
//!
//! It is made from what the page shows. The file may also have comments and keys that were meant for nobody.

use crate::base::diagnostic::Span;
use crate::content::Document;
use crate::content::body::claims::Statement;
use crate::markdown;
use crate::text::excerpt;

/// Of a longer case, a packet has the stretch around its sentences.
const MOST_BYTES: usize = 20_000;

pub struct WriteUp {
    pub text: String,
    /// Where each passage of the body starts in `text`.
    starts: Vec<usize>,
}

impl WriteUp {
    pub fn new(Document { title, front, body, .. }: &Document) -> Self {
        let mut text = format!("# {title}\n\n");
        if let Some(summary) = &front.summary {
            text += &format!("Summary: {summary}\n\n");
        }
        for note in front.timeline.iter().filter_map(|event| event.note.as_ref()) {
            text += &format!("Timeline: {note}\n\n");
        }
        for hypothesis in &front.hypotheses {
            let why = hypothesis.why.as_deref().unwrap_or_default();
            text += &format!("Hypothesis: {} ({}). {why}\n\n", hypothesis.claim, hypothesis.verdict.label());
        }

        let mut starts = Vec::new();
        for passage in body.passages() {
            starts.push(text.len());
            let words = passage.with_brackets(body, 0..passage.text.trim_end().len());
            if passage.is_code {
                text += &markdown::fenced("", &words);
            } else if passage.heading.is_some() {
                text.extend(["## ", &words]);
            } else {
                text += &words;
            }
            text += "\n\n";
        }
        Self { text, starts }
    }

    /// About where a statement is in the text. Those of the front matter are at its start.
    pub fn offset_of(&self, statement: &Statement) -> usize {
        let offset = self.starts.get(statement.passage).map_or(0, |start| start + statement.words.start);
        self.text.floor_char_boundary(offset)
    }

    /// What to show in a packet whose first sentence is at `offset`.
    pub fn stretch_from(&self, offset: usize) -> Span {
        if self.text.len() <= MOST_BYTES {
            return 0..self.text.len();
        }
        let start = offset - excerpt::last_words(&self.text[..offset], MOST_BYTES / 5).len();
        start..start + excerpt::start(&self.text[start..], MOST_BYTES).len()
    }
}
