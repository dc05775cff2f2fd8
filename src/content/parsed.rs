//! A case or an incident as its author wrote it: read, but not yet fit to go out.
//!
//! The only thing to do with a [`Parsed`] is to hand it to the redactor.

use super::body::claims::acceptance::{self, Acceptance};
use super::body::{self, ParsedBody, Syntax};
use super::front_matter::{self, FrontMatter};
use crate::base::ansi;
use crate::base::diagnostic::{Diagnostic, Source, Span};
use crate::base::edit::{self, Edit, Offsets};
use crate::config::Config;
use crate::redact::piece::{APART, Authored, PieceVisitor};
use crate::redact::{FoundSecrets, Redactor};

/// A document that has been parsed and not yet redacted. Its spans, and those of the problems found in
/// reading it, are into `cleaned`.
pub struct Parsed {
    pub(super) written: Source,
    /// The file without its terminal codes and comments.
    pub(super) cleaned: Source,
    /// Maps offsets between `written` and `cleaned`.
    pub(super) offsets: Offsets,
    /// The text of the comments, which may name a secret that stands bare elsewhere.
    comments: String,
    /// The problems that were found before the body was parsed. Their spans are into `written`.
    pub(super) early_problems: Vec<Diagnostic>,
    /// The `<!-- allow CODE -->` comments. Their spans are into `written`.
    pub(super) acceptances: Vec<Acceptance>,
    pub(super) front: FrontMatter,
    pub(super) body: ParsedBody,
}

impl Parsed {
    /// `page_title` is for a file whose page has a title already.
    pub fn read(
        written: Source,
        page_title: Option<&str>,
        config: &Config,
        problems: &mut Vec<Diagnostic>,
    ) -> Self {
        /// The most rounds of removing comments. One may hold a stray backtick or fence, which makes a later
        /// comment look like code until the first is gone. The bound keeps the time linear.
        const MOST_ROUNDS: usize = 16;
        let syntax = Syntax::of(&written.path).unwrap_or(Syntax::Markdown);
        let mut offsets = Offsets::default();
        let text = offsets.apply(&written.text, &terminal_codes(&written.text));
        let mut cleaned = Source::new(&written.path, text);
        let mut early_problems = Vec::new();
        let (mut acceptances, removals) = acceptance::find(&cleaned, syntax, &mut early_problems);
        let of_problems = early_problems.iter_mut().filter_map(|problem| problem.span.as_mut());
        for span in acceptances.iter_mut().map(|acceptance| &mut acceptance.span).chain(of_problems) {
            *span = offsets.in_original(span.clone());
        }
        if !removals.is_empty() {
            cleaned = Source::new(&written.path, offsets.apply(&cleaned.text, &removals));
        }
        let mut found = Vec::new();
        let (mut front, start) = front_matter::parse(&cleaned, &config.timezone, &mut found);
        front.visit_text("", &mut |value| body::comments::in_value(value.text));
        found.extend(body::conflicts::find(&cleaned, start, syntax));

        let mut comments = String::new();
        for _ in 0..MOST_ROUNDS {
            let removals = body::comments::find(&cleaned, start, syntax, &mut found);
            for mut problem in found.drain(..) {
                problem.span = problem.span.map(|span| offsets.in_original(span));
                early_problems.push(problem);
            }
            if removals.is_empty() {
                break;
            }
            for removal in &removals {
                comments.extend([APART, &cleaned.text[removal.span.clone()]]);
            }
            cleaned = Source::new(&written.path, offsets.apply(&cleaned.text, &removals));
        }

        let body = ParsedBody::read(&cleaned, start, syntax, front.title.as_deref().or(page_title), problems);
        Self { written, cleaned, offsets, comments, early_problems, acceptances, front, body }
    }
}

/// The Markdown of a case, with a placeholder wherever its page would have one.
pub fn without_secrets(text: &str, config: &Config) -> String {
    let parsed = Parsed::read(Source::new("case.md", text.to_owned()), None, config, &mut Vec::new());
    let (parsed, FoundSecrets { mut replaced, .. }) = Redactor::new(&config.redact).authored(parsed);
    replaced.dedup_by(|next, kept| next.span.start < kept.span.end);
    for edit in &mut replaced {
        edit.span = parsed.offsets.in_original(edit.span.clone());
    }
    edit::apply(text, &replaced)
}

impl Authored for Parsed {
    fn source(&self) -> &str {
        &self.cleaned.text
    }

    fn comments(&self) -> &str {
        &self.comments
    }

    fn labels(&self) -> Vec<Span> {
        let mut spans = self.front.labels(&self.cleaned.text);
        spans.extend(self.body.labels(&self.cleaned));
        spans
    }

    fn references(&self) -> Vec<Span> {
        let mut spans = self.body.citing_addresses(&self.cleaned);
        spans.extend(self.front.references().map(|reference| reference.span.clone()));
        spans
    }

    fn visit_text(&mut self, visitor: &mut PieceVisitor) {
        self.front.visit_text(&self.cleaned.text, visitor);
        self.body.visit_text(&self.cleaned.text, visitor);
    }
}

/// The edits that take the codes out of text that was pasted from a terminal.
fn terminal_codes(text: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    if !ansi::has_controls(text) {
        return edits;
    }
    let mut start = 0;
    for line in text.split('\n') {
        if ansi::has_controls(line) {
            let plain = ansi::plain(line);
            let kept: Vec<&str> = anstream::adapter::strip_str(line).collect();
            if kept.concat() == plain {
                let mut from = start;
                for piece in kept {
                    let at = piece.as_ptr().addr() - text.as_ptr().addr();
                    edits.push(Edit::removal(from..at));
                    from = at + piece.len();
                }
                edits.push(Edit::removal(from..start + line.len()));
            } else {
                // The line was redrawn, as after `\r`, so replace all of it.
                edits.push(Edit { span: start..start + line.len(), text: plain.into_owned() });
            }
        }
        start += line.len() + 1;
    }
    edits.retain(|edit| !edit.span.is_empty());
    edits
}
