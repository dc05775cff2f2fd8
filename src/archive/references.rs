//! Finds the messages that each reference in one document leads to.

use super::{Cited, DefaultTranscript, Failure, Names, Origin};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::content::body::Citation;
use crate::content::{Document, Form, Located, Reference, Stage, Target};

/// Resolves the references of one document, and gathers their problems.
pub struct Resolver<'a, 'sources> {
    names: &'a Names<'sources>,
    document: &'a Document,
    default: DefaultTranscript,
    pub problems: Vec<Diagnostic>,
    /// The first bare number that had no transcript to refer to.
    first_unlinked: Option<Span>,
}

impl<'a, 'sources> Resolver<'a, 'sources> {
    pub fn new(names: &'a Names<'sources>, document: &'a Document, default: DefaultTranscript) -> Self {
        Self { names, document, default, problems: Vec::new(), first_unlinked: None }
    }

    /// Every reference of the document that leads to messages, in order of origin.
    pub fn references(&mut self) -> Vec<(Origin, Cited)> {
        /// With no transcript to check them against, fewer mentions may well be ordinary prose.
        const FEWEST_UNCHECKED_MENTIONS: usize = 3;
        let Document { body, front, .. } = self.document;
        let mut references = Vec::with_capacity(body.citations.len() + 1);
        let mut add = |origin, cited: Option<Cited>| {
            if let Some(cited) = cited {
                references.push((origin, cited));
            }
        };

        let mentions = body.citations.iter().filter(|citation| citation.form == Form::Prose);
        let mentions_cite =
            self.default != DefaultTranscript::Nowhere || mentions.count() >= FEWEST_UNCHECKED_MENTIONS;
        let (mut resolved_mentions, mut dangling_mentions) = (0, Vec::new());
        for (position, citation) in body.citations.iter().enumerate() {
            let Citation { reference, span, .. } = citation;
            if citation.is_in_front_matter {
                add(Origin::Citation(position), self.in_remark(reference, span));
            } else if citation.form != Form::Prose {
                add(Origin::Citation(position), self.explicit(reference, span));
            } else if mentions_cite {
                match self.names.resolve(reference, self.default) {
                    Ok(Some(cited)) => {
                        self.note_if_unlinked(cited, span);
                        add(Origin::Citation(position), Some(cited));
                        resolved_mentions += usize::from(cited.transcript.is_some());
                    }
                    Ok(None) => {}
                    Err(failure) => dangling_mentions.push((failure, span)),
                }
            }
        }
        // Where none resolves, the text is about messages of another kind, such as a queue's.
        if resolved_mentions > 0 {
            for (failure, span) in dangling_mentions {
                let hint = format!("{}; if this is no citation, put a backslash before it", failure.hint);
                self.problems
                    .push(Failure { code: Code::DanglingCitation, hint, ..failure }.at(self.document, span));
            }
        }
        add(Origin::Subject, self.subject());
        for (position, event) in front.timeline.iter().enumerate() {
            add(Origin::Event(position), self.front_matter(event.message.as_ref()));
        }
        for (position, hypothesis) in front.hypotheses.iter().enumerate() {
            add(Origin::Hypothesis(position, Stage::Raised), self.front_matter(hypothesis.raised.as_ref()));
            add(Origin::Hypothesis(position, Stage::Settled), self.front_matter(hypothesis.settled.as_ref()));
        }
        references
    }

    /// A citation in `summary`, `note` or `why` that leads nowhere is a finding, and stays as its words.
    fn in_remark(&mut self, reference: &Reference, span: &Span) -> Option<Cited> {
        match self.names.resolve(reference, self.default) {
            Ok(cited) => cited,
            Err(failure) => {
                self.problems
                    .push(Failure { code: Code::DanglingCitation, ..failure }.at(self.document, span));
                None
            }
        }
    }

    fn front_matter(&mut self, reference: Option<&Located<Reference>>) -> Option<Cited> {
        reference.and_then(|reference| self.explicit(&reference.value, &reference.span))
    }

    /// A post from elsewhere may have a `subject` such as `INC-204`, which only looks like an ID.
    fn subject(&mut self) -> Option<Cited> {
        let Located { value: reference, span } = self.document.front.subject.as_ref()?;
        let may_be_foreign = self.default == DefaultTranscript::Nowhere
            && matches!(reference, Reference { transcript: None, target: Target::Id(_) });
        match self.names.resolve(reference, self.default) {
            Err(failure) if may_be_foreign => {
                let hint = "rename the key, or set `transcript`".into();
                let failure = Failure { code: Code::IgnoredValue, hint, ..failure };
                self.problems.push(failure.at(self.document, span));
                None
            }
            _ => self.explicit(reference, span),
        }
    }

    /// Resolves what is certainly meant as a reference, so that a failure is a problem.
    fn explicit(&mut self, reference: &Reference, span: &Span) -> Option<Cited> {
        match self.names.resolve(reference, self.default) {
            Ok(Some(cited)) => {
                self.note_if_unlinked(cited, span);
                Some(cited)
            }
            Ok(None) => None,
            Err(failure) => {
                self.problems.push(failure.at(self.document, span));
                None
            }
        }
    }

    fn note_if_unlinked(&mut self, cited: Cited, span: &Span) {
        let is_first = self.first_unlinked.as_ref().is_none_or(|first| span.start < first.start);
        if cited.transcript.is_none() && is_first {
            self.first_unlinked = Some(span.clone());
        }
    }

    pub fn finish(mut self) -> Vec<Diagnostic> {
        if let Some(span) = self.first_unlinked {
            let problem = self.document.source.diagnostic(
                Code::NoTranscript,
                span,
                "this file cites messages but has no transcript, so its citations are not linked",
            );
            self.problems.push(problem.hint(how_to_link(self.document, self.names)));
        }
        self.problems
    }
}

/// What to do about a document with no transcript. It is the same for every file in a folder, so that the
/// terminal can show them as one.
fn how_to_link(document: &Document, names: &Names) -> String {
    let name = if let [only] = &names.transcripts.all[..] { &only.name } else { "NAME" };
    let key = format!("add `transcript: {name}` to the front matter");
    let in_cases = document.source.path.strip_prefix("content/cases/");
    match in_cases.and_then(|path| path.split_once('/')) {
        Some((folder, _)) if names.transcripts.all.is_empty() => {
            format!("put the log in `content/transcripts/`, named `{folder}.json` or the like")
        }
        Some((folder, _)) => format!(
            "rename the folder `content/cases/{folder}` to `{name}`, or the log to `{folder}`, \
             so that they have one name; or {key}"
        ),
        None => format!(
            "{key}, or move the file into `content/cases/{name}/`, a folder named like its transcript"
        ),
    }
}
