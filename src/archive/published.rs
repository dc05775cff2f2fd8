//! Which messages go out under `publish = "cited"`, and what the author should know of that.

use std::collections::BTreeMap;

use super::article::LinkFault;
use super::transcript::clipped;
use super::{Archive, Audience, Backlink, LinkedTranscript, route};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::display;
use crate::config::Publish;
use crate::content::Form;
use crate::content::body::Citation;
use crate::transcript::{Number, Range};

impl Archive {
    /// Comes once every transcript has its backlinks.
    pub(super) fn decide_what_is_published(&mut self, audience: Audience, problems: &mut Vec<Diagnostic>) {
        self.limit_to_published(audience);
        self.listed = self.transcript_ids().filter(|id| self[*id].is_listed()).collect();
        self.note_prose_that_publishes(problems);
        self.cut_links_to_withheld(problems);
    }

    fn limit_to_published(&mut self, audience: Audience) {
        let publishes = |backlink: &Backlink| {
            audience != Audience::Author || !self.articles[backlink.article.0].document.front.draft
        };
        for transcript in &mut self.transcripts {
            transcript.limit_to_published(audience, publishes);
        }
    }

    /// The messages that go out only because of a mention in prose, in order. "Messages 1 to 150" may be about a
    /// queue, and was perhaps never meant to publish anything.
    pub fn published_by_prose(&self, transcript: &LinkedTranscript) -> Vec<Number> {
        if transcript.exposure.publish != Publish::Cited {
            return Vec::new();
        }
        let meant = self.published_by_citations(transcript);
        let mut numbers = Vec::new();
        for message in transcript.published().flatten() {
            if clipped(&meant, Range::single(message.number)).next().is_none() {
                numbers.push(message.number);
            }
        }
        numbers
    }

    fn published_by_citations(&self, transcript: &LinkedTranscript) -> Vec<Range> {
        transcript.published_by(|backlink| !self.is_draft(backlink) && self.mention(backlink).is_none())
    }

    fn is_draft(&self, backlink: &Backlink) -> bool {
        self[backlink.article].document.front.draft
    }

    fn mention(&self, backlink: &Backlink) -> Option<&Citation> {
        self[backlink.article].citation_at(backlink.origin).filter(|citation| citation.form == Form::Prose)
    }

    fn note_prose_that_publishes(&self, problems: &mut Vec<Diagnostic>) {
        for transcript in &self.transcripts {
            if transcript.exposure.publish != Publish::Cited {
                continue;
            }
            let meant = self.published_by_citations(transcript);
            for backlink in transcript.backlinks.all() {
                let Some(citation) = self.mention(backlink) else { continue };
                let added = transcript.added_by(backlink.range, &meant);
                if added == 0 || self.is_draft(backlink) {
                    continue;
                }
                let messages = display::count(added, "message");
                let message = format!(
                    "this mention publishes {messages} of `{}` that no citation does",
                    transcript.name
                );
                let source = &self[backlink.article].document.source;
                let problem = source.diagnostic(Code::PublishedByProse, citation.span.clone(), message);
                problems.push(problem.hint(format!(
                    "if you mean to cite, write `[msg {}]`; if not, put a backslash before the words",
                    backlink.range
                )));
            }
        }
    }

    /// A link is not a citation and publishes nothing, so it may lead to a page that is left out.
    fn cut_links_to_withheld(&mut self, problems: &mut Vec<Diagnostic>) {
        let limited: BTreeMap<_, _> = self
            .transcripts
            .iter()
            .filter(|transcript| transcript.len() < transcript.outline.messages.len())
            .map(|transcript| (transcript.name.as_str(), transcript))
            .collect();
        let fault = |address: &str, url: &str| {
            let (name, rest) = route::split_transcript(address)?;
            let hint = "only cited messages go out, so cite the one that you mean";
            (!limited.get(name)?.has_page(rest))
                .then(|| LinkFault { message: format!("`{url}` is not published"), hint })
        };
        for article in &mut self.articles {
            article.cut_links(fault, problems);
        }
    }
}
