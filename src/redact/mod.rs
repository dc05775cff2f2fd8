//! The one step that all text passes through on its way out.
//!
//! Linking, rendering and printing accept only a [`Redacted`] transcript, and only this module
//! can make one.

use std::ops::Deref;

use crate::config;
use crate::transcript::{Number, Transcript};

/// A value whose text has been through the [`Redactor`]. It cannot be changed afterwards.
#[derive(Clone, Debug)]
pub struct Redacted<T>(T);

impl<T> Deref for Redacted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl Redacted<Transcript> {
    /// Numbers hold no text, so they may change.
    pub fn number_from(&mut self, first: Number) {
        self.0.number_from(first);
    }
}

/// Replaces what the site's `[redact] patterns` match.
pub struct Redactor {
    settings: config::Redact,
}

impl Redactor {
    pub fn new(settings: &config::Redact) -> Self {
        Self { settings: settings.clone() }
    }

    pub fn transcript(&self, mut transcript: Transcript) -> Redacted<Transcript> {
        transcript.visit_text(&mut |_, text| *text = self.text(text));
        Redacted(transcript)
    }

    pub fn text(&self, text: &str) -> String {
        self.settings
            .patterns
            .iter()
            .fold(text.to_owned(), |text, pattern| pattern.replace_all(&text, "‹redacted›").into_owned())
    }
}
