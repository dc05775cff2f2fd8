//! Every string and every span in the front matter. The patterns here name each field, so a new
//! one does not compile until it is dealt with.

use serde_json::{Map, Value};

use super::{AuthoredEvent, FrontMatter, Hypothesis};
use crate::base::diagnostic::Span;
use crate::content::{Located, Reference};
use crate::redact::piece::{self, APART, PieceRole, PieceVisitor};

impl FrontMatter {
    pub(in crate::content) fn visit_text(&mut self, source: &str, visitor: &mut PieceVisitor) {
        let Self {
            title,
            slug,
            authors,
            tags,
            summary,
            transcript,
            incident,
            superseded_by,
            aliases,
            timeline,
            hypotheses,
            status,
            severity,
            files,
            commits,
            extra,
            span,
            summary_at: _,
            date: _,
            updated: _,
            draft: _,
            subject: _,
            allow: _,
        } = self;
        for Located { value, span } in slug.iter_mut().chain(aliases) {
            piece::visit(value, span.clone(), PieceRole::Address, APART, visitor);
        }
        for name in [transcript, superseded_by].into_iter().flatten() {
            piece::visit(&mut name.redacted, name.span.clone(), PieceRole::Lookup, APART, visitor);
        }
        if let Some(name) = incident {
            piece::visit(&mut name.redacted, name.span.clone(), PieceRole::Prose, APART, visitor);
        }

        let mut values = Values { source, block: span.clone(), searches: 0, visitor };
        for (key, text) in
            [("title", title), ("summary", summary), ("status", status), ("severity", severity)]
        {
            values.prose(key, text);
        }
        values.prose("author", authors);
        values.prose("tags", tags);
        values.prose("files", files);
        values.prose("commit", commits);
        for AuthoredEvent { note, message: _, at: _, kind: _, note_at: _ } in timeline {
            values.prose("note", note);
        }
        for Hypothesis { claim, why, raised: _, settled: _, verdict: _, why_at: _ } in hypotheses {
            values.prose("claim", [claim]);
            values.prose("why", why);
        }
        values.table(extra, 0);
    }

    /// The keys that name messages.
    pub(in crate::content) fn references(&self) -> impl Iterator<Item = &Located<Reference>> {
        let events = self.timeline.iter().map(|event| &event.message);
        let hypotheses =
            self.hypotheses.iter().flat_map(|hypothesis| [&hypothesis.raised, &hypothesis.settled]);
        events.chain(hypotheses).chain([&self.subject]).flatten()
    }

    pub(in crate::content) fn spans_mut(&mut self) -> Vec<&mut Span> {
        let mut spans = vec![&mut self.span];
        spans.extend(self.slug.iter_mut().chain(&mut self.aliases).map(|address| &mut address.span));
        let names = [&mut self.transcript, &mut self.incident, &mut self.superseded_by];
        spans.extend(names.into_iter().flatten().map(|name| &mut name.span));

        let mut references = vec![&mut self.subject];
        references.extend(self.timeline.iter_mut().map(|event| &mut event.message));
        for hypothesis in &mut self.hypotheses {
            references.extend([&mut hypothesis.raised, &mut hypothesis.settled]);
        }
        spans.extend(references.into_iter().flatten().map(|reference| &mut reference.span));
        spans
    }
}

/// Visits the values that keep no span, and finds each by searching after its key.
struct Values<'a, 'visitor> {
    source: &'a str,
    block: Span,
    searches: usize,
    visitor: &'a mut PieceVisitor<'visitor>,
}

impl Values<'_, '_> {
    fn prose<'text>(&mut self, key: &str, texts: impl IntoIterator<Item = &'text mut String>) {
        for text in texts {
            let span = self.locate(key, text);
            piece::visit(text, span, PieceRole::Prose, APART, self.visitor);
        }
    }

    /// Visits the author's own keys, each with its value as in YAML, since a key such as `password` may be
    /// what gives a secret away.
    fn table(&mut self, table: &mut Map<String, Value>, depth: usize) {
        for (position, (key, mut value)) in std::mem::take(table).into_iter().enumerate() {
            let lead =
                if depth == 0 && position == 0 { APART.into() } else { format!("\n{}", "  ".repeat(depth)) };
            let mut redacted_key = key.clone();
            let span = self.locate("", &key);
            piece::visit(&mut redacted_key, span, PieceRole::Verbatim, &lead, self.visitor);
            self.value(&key, &mut value, ": ", depth);
            table.insert(redacted_key, value);
        }
    }

    fn value(&mut self, key: &str, value: &mut Value, lead: &str, depth: usize) {
        match value {
            Value::Null | Value::Bool(_) => {}
            Value::String(text) => {
                let span = self.locate(key, text);
                piece::visit(text, span, PieceRole::Verbatim, lead, self.visitor);
            }
            Value::Number(number) => {
                let digits = Value::String(number.to_string());
                let mut redacted = digits.clone();
                self.value(key, &mut redacted, lead, depth);
                if redacted != digits {
                    *value = redacted;
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.value(key, item, "\n- ", depth + 1);
                }
            }
            Value::Object(table) => self.table(table, depth + 1),
        }
    }

    /// Where `text` is written, if there is a source. If it is written with escapes or folded over lines, and so cannot be
    /// found, its span is all that follows its key.
    fn locate(&mut self, key: &str, text: &str) -> Span {
        /// Only this many values are sought, since each search may cover the whole block. The rest are placed
        /// at its start.
        const MOST_SEARCHES: usize = 1000;
        self.searches += 1;
        if self.searches > MOST_SEARCHES {
            return self.block.start..self.block.start;
        }
        let block = self.source.get(self.block.clone()).unwrap_or_default();
        let after_key = block.find(key).map_or(0, |at| at + key.len());
        let found = block[after_key..].find(text).map(|at| after_key + at).or_else(|| block.find(text));
        match found {
            Some(at) => self.block.start + at..self.block.start + at + text.len(),
            None => self.block.start + after_key..self.block.end,
        }
    }
}
