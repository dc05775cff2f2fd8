//! What an author has put on a timeline, whether under the `timeline` key or as a row in the text.

use crate::archive::{Article, Cited, LinkedEvent};
use crate::content::body::timeline::TimelineRow;
use crate::content::front_matter::EventKind;
use crate::text::time::When;

/// A mark has a message, a time or both.
#[derive(Clone, Copy)]
pub struct TimelineMark<'a> {
    pub article: &'a Article,
    pub origin: MarkOrigin<'a>,
    pub cited: Option<Cited>,
    pub when: Option<When>,
    pub kind: Option<EventKind>,
    pub note: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub enum MarkOrigin<'a> {
    /// At this position in `timeline`.
    Key(usize),
    Row(&'a TimelineRow),
}

impl Article {
    /// The marks of the front matter, then the rows of the text that have a time.
    pub fn marks(&self) -> impl Iterator<Item = TimelineMark<'_>> {
        let keys = self.events().enumerate().map(|(position, LinkedEvent { written, cited })| TimelineMark {
            article: self,
            origin: MarkOrigin::Key(position),
            cited,
            when: written.at,
            kind: written.kind,
            note: written.note.as_deref(),
        });
        let rows = self.document.body.timeline.rows.iter().zip(&self.row_times);
        keys.chain(rows.filter_map(|(row, time)| {
            Some(TimelineMark {
                article: self,
                origin: MarkOrigin::Row(row),
                cited: row.citations.iter().find_map(|position| self.citation(*position).cited),
                when: Some(*time.as_ref().ok()?),
                kind: row.kind,
                note: if row.note.is_empty() { None } else { Some(&row.note) },
            })
        }))
    }

    /// Whether a row of this kind in its text was left out, for want of a time.
    pub fn has_lost_row(&self, kind: EventKind) -> bool {
        let mut rows = self.document.body.timeline.rows.iter().zip(&self.row_times);
        rows.any(|(row, time)| row.kind == Some(kind) && time.is_err())
    }

    /// Whether its author wrote a timeline, and did more than cite.
    pub fn has_timeline(&self) -> bool {
        self.marks().next().is_some()
    }
}

impl<'a> TimelineMark<'a> {
    /// A conclusion is retracted with its case. What was seen or tried stays true.
    pub fn is_retracted(&self) -> bool {
        let is_conclusion =
            matches!(self.kind, Some(EventKind::RootCause | EventKind::Fix | EventKind::DeadEnd));
        (is_conclusion && self.article.superseded_by.is_some()) || self.is_overruled()
    }

    /// Whether it is a root cause or a fix that has since been called a dead end.
    pub fn is_overruled(&self) -> bool {
        matches!(self.kind, Some(EventKind::RootCause | EventKind::Fix))
            && self.cited.is_some_and(|cited| self.article.overruled.is_dead_end(cited))
    }

    /// Its note, unless that is only a label such as "Root cause found".
    pub fn own_words(&self) -> Option<&'a str> {
        match self.origin {
            MarkOrigin::Row(row) if row.says_only_when => None,
            _ => self.note,
        }
    }
}
