//! Problems in a site, as values. Stages collect them and carry on, so that one run reports them
//! all; only [`report`] turns them into text.
//!
//! A message is lower case, has no final full stop and names the offending value. A hint says
//! what to type.

use borsh::{BorshDeserialize, BorshSerialize};

mod code;
pub mod repeats;
pub mod report;
mod slips;
mod source;

pub use code::{Code, Severity};
pub use slips::nearest;
pub use source::{Excerpt, Place, Source, Span};

/// One problem, with everything needed to show it.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize, Hash)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    pub hint: Option<String>,
    /// Relative to the site's root, with `/` between folders.
    pub file: String,
    /// Absent when the problem is the file as a whole.
    pub place: Option<Box<Place>>,
    /// The bytes that `place` was worked out from, where it came from a [`Source`].
    pub span: Option<Span>,
}

impl Diagnostic {
    /// A problem with a whole file. [`Source::diagnostic`] makes one with a place.
    pub fn new(code: Code, file: impl Into<String>, message: impl Into<String>) -> Self {
        let (message, file) = (message.into(), file.into());
        Self { code, severity: code.severity(), message, hint: None, file, place: None, span: None }
    }

    #[must_use]
    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Hints at the candidate nearest to `typed`, or gives `otherwise` when none is near.
    #[must_use]
    pub fn suggest<'a>(
        self,
        typed: &str,
        candidates: impl IntoIterator<Item = &'a str>,
        otherwise: impl Into<String>,
    ) -> Self {
        match nearest(typed, candidates) {
            Some(name) => self.hint(format!("did you mean `{name}`?")),
            None => self.hint(otherwise),
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// Whether these problems fail a command. With `strict`, warnings do too. Notes never do.
pub fn fail(problems: &[Diagnostic], strict: bool) -> bool {
    problems.iter().any(|problem| match problem.severity {
        Severity::Error => true,
        Severity::Warning => strict,
        Severity::Note => false,
    })
}

/// Puts diagnostics in reading order and drops repeats.
pub fn sort(diagnostics: &mut Vec<Diagnostic>) {
    fn key(diagnostic: &Diagnostic) -> impl Ord {
        let position = diagnostic.place.as_ref().map(|place| (place.line, place.column));
        (&diagnostic.file, position, diagnostic.code, &diagnostic.message)
    }
    diagnostics.sort_by(|a, b| key(a).cmp(&key(b)));
    diagnostics.dedup();
}
