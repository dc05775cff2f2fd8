//! Something wrong in a log.

use crate::base::diagnostic::Code;

/// The message may quote the log, so it is not yet fit to show.
#[derive(Debug)]
pub struct LogProblem {
    pub code: Code,
    pub message: String,
    pub hint: Option<String>,
    pub offset: Option<usize>,
}

impl LogProblem {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None, offset: None }
    }

    #[must_use]
    pub fn at(self, offset: usize) -> Self {
        Self { offset: Some(offset), ..self }
    }

    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}
