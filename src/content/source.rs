//! The file of a case or an incident, as far as diagnostics may see it.

use std::collections::BTreeMap;
use std::io;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use borsh::{BorshDeserialize, BorshSerialize};

use crate::base::diagnostic::{Code, Diagnostic, Place, Source, Span};
use crate::base::edit::{self, Edit, Offsets};
use crate::redact::FoundSecrets;

/// Gives lines and columns in the text as the author wrote it, and never gives out that text.
#[derive(Default)]
pub struct RedactedSource {
    /// Relative to the site's root, with `/` between folders.
    pub path: String,
    /// The author's text. Few documents have a problem to show, so it may be dropped, and read again for one
    /// that does.
    written: OnceLock<Source>,
    read_again: Option<ReadAgain>,
    /// The text for excerpts, or `None` if nothing was taken out of `written`.
    redacted: Option<Source>,
    /// Maps offsets between `written` and `redacted`.
    offsets: Offsets,
    /// Each form in which a diagnostic might hold a secret, and its placeholder.
    values: Vec<(String, String)>,
    searcher: OnceLock<Option<AhoCorasick>>,
}

/// Gives the text that a document was parsed from, unless its file has changed since.
type ReadAgain = Box<dyn Fn() -> Option<Source> + Send + Sync>;

/// A value of this many bytes does not turn up in a diagnostic by chance.
const DISTINCTIVE: usize = 8;

impl RedactedSource {
    /// `offsets` lead from `written` to `cleaned`, which is the text that was parsed.
    pub(super) fn new(written: Source, cleaned: &str, mut offsets: Offsets, findings: &FoundSecrets) -> Self {
        let mut redacted = None;
        if !offsets.is_empty() || !findings.secrets.is_empty() {
            redacted = Some(Source::new(&written.path, offsets.apply(cleaned, &findings.secrets)));
        }
        let mut values = BTreeMap::new();
        for (value, placeholder) in &findings.values {
            // A diagnostic may quote a value with escapes, or only a part of it.
            let escaped = serde_json::Value::from(value.as_str()).to_string();
            let words = value.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() >= DISTINCTIVE);
            for form in words.chain([value, &escaped[1..escaped.len() - 1]]) {
                values.insert(form.to_owned(), placeholder.clone());
            }
        }
        let values = values.into_iter().collect();
        let path = written.path.clone();
        Self {
            path,
            written: written.into(),
            read_again: None,
            redacted,
            offsets,
            values,
            searcher: OnceLock::new(),
        }
    }

    /// Whether nothing was taken out of the text: no secret, comment or terminal code. Only then
    /// may the document be cached, since it keeps some names as they were written.
    pub fn is_as_written(&self) -> bool {
        self.redacted.is_none() && self.values.is_empty()
    }

    /// Frees the author's text, which is about half of a document's memory.
    pub fn drop_text(&mut self, read_again: ReadAgain) {
        self.written.take();
        self.read_again = Some(read_again);
    }

    /// A problem at `span` of the author's text.
    pub fn diagnostic(&self, code: Code, span: Span, message: impl Into<String>) -> Diagnostic {
        self.redact(Diagnostic { span: Some(span), ..Diagnostic::new(code, &self.path, message) })
    }

    /// Places a problem by its span in the author's text, and takes the secrets out of it.
    pub fn redact(&self, problem: Diagnostic) -> Diagnostic {
        Diagnostic {
            message: self.without_values(&problem.message),
            hint: problem.hint.as_deref().map(|hint| self.without_values(hint)),
            place: problem.span.clone().and_then(|span| self.place(span)),
            ..problem
        }
    }

    /// The whole file, without its secrets.
    pub fn redacted_text(&self) -> &str {
        &self.redacted.as_ref().unwrap_or_else(|| self.written()).text
    }

    /// Where `text` is first written.
    pub fn span_of(&self, text: &str) -> Option<Span> {
        self.written().text.find(text).map(|at| at..at + text.len())
    }

    /// Where `text` is first written `within` a span.
    pub fn span_within(&self, text: &str, within: Span) -> Option<Span> {
        let start = within.start + self.written().text.get(within)?.find(text)?;
        Some(start..start + text.len())
    }

    /// The number of the first line that holds `text`.
    pub fn line_with(&self, text: &str) -> Option<usize> {
        self.written().text.find(text).map(|at| self.line_at(at))
    }

    /// The author's text, read again if it was dropped. It is empty if the file has changed since.
    fn written(&self) -> &Source {
        self.written.get_or_init(|| self.read_again.as_ref().and_then(|read| read()).unwrap_or_default())
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.written().line_at(offset)
    }

    fn place(&self, span: Span) -> Option<Box<Place>> {
        let written = self.written();
        if written.path != self.path {
            return None;
        }
        let mut place = written.place(span.clone());
        if let Some(redacted) = &self.redacted {
            place.excerpt = redacted.place(self.offsets.in_edited(span)).excerpt;
        }
        Some(Box::new(place))
    }

    fn without_values(&self, text: &str) -> String {
        if self.values.is_empty() {
            return text.to_owned();
        }
        let searcher = self.searcher.get_or_init(|| {
            let values = self.values.iter().map(|(value, _)| value);
            AhoCorasick::builder().match_kind(aho_corasick::MatchKind::LeftmostLongest).build(values).ok()
        });
        let Some(searcher) = searcher else { return "this cannot be shown, as it may hold a secret".into() };
        let mut edits = Vec::new();
        for found in searcher.find_iter(text) {
            let is_inside_word = text[..found.start()].ends_with(char::is_alphanumeric)
                || text[found.end()..].starts_with(char::is_alphanumeric);
            if found.len() >= DISTINCTIVE || !is_inside_word {
                edits.push(Edit { span: found.range(), text: self.values[found.pattern()].1.clone() });
            }
        }
        edit::apply(text, &edits)
    }
}

/// The cache gets the path alone, and refuses a document that had anything to hide.
impl BorshSerialize for RedactedSource {
    fn serialize<W: io::Write>(&self, out: &mut W) -> io::Result<()> {
        if !self.is_as_written() {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        self.path.serialize(out)
    }
}

impl BorshDeserialize for RedactedSource {
    fn deserialize_reader<R: io::Read>(input: &mut R) -> io::Result<Self> {
        Ok(Self { path: String::deserialize_reader(input)?, ..Self::default() })
    }
}

impl std::fmt::Debug for RedactedSource {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("RedactedSource").field("path", &self.path).finish_non_exhaustive()
    }
}
