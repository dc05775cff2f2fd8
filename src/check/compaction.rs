//! Reports a citation that leads to a compaction marker.

use super::{Context, Findings};
use crate::archive::TranscriptId;
use crate::base::diagnostic::Code;
use crate::transcript::Kind;

const HINT: &str = "it may look like a person's empty message, but says nothing of what anyone meant; \
                    to keep it, add `allow: [cites-compaction]`";

pub fn check(context: &Context, findings: &mut Findings) {
    for article in &context.archive.articles {
        for (origin, cited) in article.references() {
            let is_marker = |id: TranscriptId| {
                context.archive[id].outline.compactions.binary_search(&cited.range.first).is_ok()
            };
            // A range may pass over anything.
            if cited.range.end().is_some() || !cited.transcript.is_some_and(is_marker) {
                continue;
            }
            let Some(citation) = article.citation_at(origin) else { continue };
            let label = context.archive.label(cited, Some(article));
            let message = format!("{label} is {}", Kind::Compaction.meaning());
            let span = citation.span.clone();
            let problem = article.document.source.diagnostic(Code::CitesCompaction, span, message);
            findings.problems.push(problem.hint(HINT));
            // One warning in a file is enough for its author to see the mistake.
            break;
        }
    }
}
