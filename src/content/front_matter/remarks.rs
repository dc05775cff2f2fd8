//! The values in the front matter that are prose, and may cite messages.

use borsh::{BorshDeserialize, BorshSerialize};

use super::FrontMatter;
use crate::base::diagnostic::Span;
use crate::content::citation::{self, Scanned};
use crate::content::{Origin, Stage};

/// Each number is a position in `timeline` or in `hypotheses`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, BorshSerialize, BorshDeserialize)]
pub enum RemarkKey {
    Summary,
    Note(usize),
    Why(usize),
}

pub struct WrittenRemark<'a> {
    pub key: RemarkKey,
    pub text: &'a str,
    /// The offset at which its key ends, from which its words are sought.
    pub start: usize,
    /// The keys of the same entry that name messages.
    pub beside: Vec<Origin>,
}

impl RemarkKey {
    /// The `id` of the part of a page that shows it.
    pub fn anchor(self) -> &'static str {
        match self {
            Self::Summary => "top",
            Self::Note(_) => "casebook-timeline",
            Self::Why(_) => "casebook-hypotheses",
        }
    }
}

impl FrontMatter {
    /// The remarks, in order of [`RemarkKey`].
    pub(in crate::content) fn remarks(&self) -> Vec<WrittenRemark<'_>> {
        let mut remarks = Vec::new();
        if let Some(text) = &self.summary {
            remarks.push(WrittenRemark {
                key: RemarkKey::Summary,
                text,
                start: self.summary_at,
                beside: Vec::new(),
            });
        }
        for (position, event) in self.timeline.iter().enumerate() {
            let Some(text) = &event.note else { continue };
            let beside = if event.message.is_some() { vec![Origin::Event(position)] } else { Vec::new() };
            remarks.push(WrittenRemark {
                key: RemarkKey::Note(position),
                text,
                start: event.note_at,
                beside,
            });
        }
        for (position, hypothesis) in self.hypotheses.iter().enumerate() {
            let Some(text) = &hypothesis.why else { continue };
            let mut beside = Vec::new();
            for (reference, stage) in
                [(&hypothesis.settled, Stage::Settled), (&hypothesis.raised, Stage::Raised)]
            {
                if reference.is_some() {
                    beside.push(Origin::Hypothesis(position, stage));
                }
            }
            remarks.push(WrittenRemark {
                key: RemarkKey::Why(position),
                text,
                start: hypothesis.why_at,
                beside,
            });
        }
        remarks
    }

    /// Where the labels in remarks are written, in order, so that redaction can leave them whole.
    pub(in crate::content) fn labels(&self, source: &str) -> Vec<Span> {
        let remarks = self.remarks();
        let mut spans = Vec::new();
        for found in citation::scan(&source[self.span.clone()], false) {
            let Scanned::Label { span, .. } = found else { continue };
            let span = self.span.start + span.start..self.span.start + span.end;
            let remark =
                remarks.iter().filter(|remark| remark.start <= span.start).max_by_key(|remark| remark.start);
            if remark.is_some_and(|remark| remark.text.contains(&source[span.clone()])) {
                spans.push(span);
            }
        }
        spans
    }
}
