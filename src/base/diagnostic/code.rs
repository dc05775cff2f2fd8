//! The stable names of problems. Scripts and front matter `allow` lists depend on them, so a
//! name is never changed or reused. `docs/reference/diagnostics.md` explains each one.

use borsh::{BorshDeserialize, BorshSerialize};

/// Whether a problem stops a build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, BorshSerialize, BorshDeserialize)]
pub enum Severity {
    /// Printed, but never fails a run. A new finding about input that an earlier release accepted
    /// is a note, so that a site which passed `--strict` still does.
    Note,
    /// Fails a run under `--strict`.
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

macro_rules! codes {
    ($($severity:ident $variant:ident $name:literal)*) => {
        /// A kind of problem.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, BorshSerialize, BorshDeserialize, Hash)]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The severity that a [`Diagnostic`](super::Diagnostic) of this kind starts with.
            pub fn severity(self) -> Severity {
                match self {
                    $(Self::$variant => Severity::$severity,)*
                }
            }
        }
    };
}

codes! {
    Error UnreadableFile "unreadable-file"
    Error NotText "not-text"
    Error LimitExceeded "limit-exceeded"
    Error OutsideSite "outside-site"
    Error MergeConflict "merge-conflict"
    Warning NotUtf8 "not-utf8"
    Note SkippedFile "skipped-file"

    Error InvalidConfig "invalid-config"
    Error UnknownConfigKey "unknown-config-key"
    Warning UnusedConfig "unused-config"
    Error UnusedRestriction "unused-restriction"
    Error TemplateError "template-error"
    Note HostLimit "host-limit"

    Error InvalidFrontMatter "invalid-front-matter"
    Error InvalidValue "invalid-value"
    Error InvalidDate "invalid-date"
    Error AmbiguousDate "ambiguous-date"
    Error InvalidSlug "invalid-slug"
    Error DuplicateSlug "duplicate-slug"
    Warning UnknownKey "unknown-key"
    Warning IgnoredValue "ignored-value"
    Note IgnoredDate "ignored-date"
    Warning IgnoredAlias "ignored-alias"
    Warning TruncatedValue "truncated-value"
    Warning NotAllowable "unknown-code"
    Warning UnknownKind "unknown-kind"
    Warning UnknownVerdict "unknown-verdict"
    Note UnreadRow "unread-timeline-row"

    Error UnknownTranscript "unknown-transcript"
    Error UnknownMessage "unknown-message"
    Error AmbiguousId "ambiguous-id"
    Error InvalidRange "invalid-range"
    Warning NoTranscript "no-transcript"
    Warning MalformedCitation "malformed-citation"
    Warning CitationAsDefinition "citation-as-definition"
    Warning QuoteNotFound "quote-not-found"
    Note QuoteMisleads "quote-misleads"
    Note BlockDiffers "block-differs"
    Note NameNotFound "name-not-found"
    Note NumberNotFound "number-not-found"
    Note WrongSpeaker "wrong-speaker"
    Note WrongOutcome "wrong-outcome"
    Note WrongMessage "wrong-message"
    Warning ReaderDisagrees "reader-disagrees"
    Warning NotVerified "not-verified"
    Error InvalidVerdicts "invalid-verdicts"
    Note DanglingCitation "dangling-citation"
    Warning SubjectNotTyped "subject-not-typed"
    Warning CitesCompaction "cites-compaction"
    Warning SettledBeforeRaised "settled-before-raised"
    Warning DeadLink "dead-link"
    Warning DeadSuccessor "dead-superseded-by"
    Warning MissingPicture "missing-picture"

    Error EmptyTranscript "empty-transcript"
    Error UnknownFormat "unknown-format"
    Error DatabaseInContent "database-in-content"
    Error ExportInContent "export-in-content"
    Error DamagedTranscript "damaged-transcript"
    Error TruncatedExport "truncated-export"
    Warning MisplacedTranscript "misplaced-transcript"
    Warning PartialLine "partial-line"
    Warning SkippedDamage "skipped-damage"
    Note NewerFormat "newer-format"
    Note AmbiguousFormat "ambiguous-format"
    Note MissingHistory "missing-history"

    Note UnclosedComment "unclosed-comment"
    Note RedactedText "redacted-text"
    Note PublishedByProse "published-by-prose"
    Error PastedSecret "pasted-secret"
    Error RevealingName "revealing-name"
    Warning PatternInAddress "pattern-in-address"
    Note MissingParent "missing-parent"
    Note ReservedName "reserved-name"
    Note LetterCaseClash "letter-case-clash"
}

impl Code {
    /// Whether `<!-- allow CODE -->` can accept a finding of this kind. For those that are notes, `claims`
    /// under `[checks]` decides what becomes of them.
    pub fn is_about_claims(self) -> bool {
        matches!(
            self,
            Self::QuoteNotFound
                | Self::QuoteMisleads
                | Self::BlockDiffers
                | Self::NameNotFound
                | Self::NumberNotFound
                | Self::WrongSpeaker
                | Self::WrongOutcome
                | Self::WrongMessage
                | Self::ReaderDisagrees
                | Self::NotVerified
                | Self::DanglingCitation
        )
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_explains_every_code() {
        let manual = std::fs::read_to_string("docs/reference/diagnostics.md").unwrap();
        for code in Code::ALL {
            let line = format!("- `{}` ({}): ", code.name(), code.severity().name());
            assert!(manual.contains(&line), "the manual lacks {line}");
        }
    }
}
