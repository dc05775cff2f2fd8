//! Where in a conversation each incident lies.

use std::collections::{BTreeMap, BTreeSet};

use super::{Archive, ArticleId, TranscriptId};
use crate::transcript::{Number, Range};

pub struct IncidentSpan {
    pub incident: ArticleId,
    /// The messages that it and its cases refer to. A case of the transcript's series counts only at its
    /// place, since what else it cites may be background.
    pub numbers: BTreeSet<Number>,
    /// From the first of those to the last.
    pub range: Range,
}

impl Archive {
    /// In the order in which they begin.
    pub fn incident_spans(&self, transcript: TranscriptId) -> &[IncidentSpan] {
        self[transcript].incident_spans.get_or_init(|| self.find_incident_spans(transcript))
    }

    fn find_incident_spans(&self, transcript: TranscriptId) -> Vec<IncidentSpan> {
        let mut by_incident: BTreeMap<ArticleId, BTreeSet<Number>> = BTreeMap::new();
        for backlink in self[transcript].backlinks.all() {
            let article = &self[backlink.article];
            let incident = if article.is_incident() { Some(article.id) } else { article.incident };
            let Some(incident) = incident else { continue };
            let numbers = by_incident.entry(incident).or_default();
            if let Some(place) = article.place.filter(|place| place.transcript == transcript) {
                numbers.insert(place.number);
            } else {
                numbers.extend([backlink.range.first, backlink.range.last]);
            }
        }
        let mut spans = Vec::new();
        for (incident, numbers) in by_incident {
            if let (Some(&first), Some(&last)) = (numbers.first(), numbers.last()) {
                spans.push(IncidentSpan { incident, numbers, range: Range { first, last } });
            }
        }
        spans.sort_by_key(|span| (span.range, &self[span.incident].document.slug));
        spans
    }
}
