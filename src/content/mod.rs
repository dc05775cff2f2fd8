//! Cases and incidents, each read on its own: nothing here looks at another file.
//!
//! A file is parsed as its author wrote it and redacted afterwards. A [`Document`] holds redacted
//! text only, apart from what is [`AsWritten`], and its spans are into the author's text.

pub mod body;
mod citation;
pub mod front_matter;
mod keys;
mod origin;
mod parsed;
pub mod redactions;
mod source;
pub mod verdicts;

pub use citation::{Form, Reference, Target};
pub use keys::DocumentKey;
pub use origin::{Origin, Stage};
pub use parsed::without_secrets;
pub use redactions::Redaction;
pub use source::RedactedSource;

use borsh::{BorshDeserialize, BorshSerialize};

use self::body::{Body, Syntax};
use self::front_matter::FrontMatter;
use self::keys::Keys;
use self::parsed::Parsed;
use crate::base::diagnostic::{Code, Diagnostic, Source, Span};
use crate::base::slug;
use crate::config::Config;
use crate::redact::piece::{APART, AuthoredPiece, PieceRole};
use crate::redact::{FoundSecrets, Redacted, Redactor};
use crate::text::time::When;

/// Unredacted text that names something. It cannot be printed, only looked up.
#[derive(Clone, Hash, BorshSerialize, BorshDeserialize)]
pub struct AsWritten(String);

impl AsWritten {
    /// The text, for finding what it names. Show what was found, and never this.
    pub fn for_lookup(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Debug for AsWritten {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("AsWritten(..)")
    }
}

/// What the front matter calls a transcript, an incident or another case.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct Name {
    pub written: AsWritten,
    pub redacted: String,
    pub span: Span,
}

impl Name {
    /// What to look it up by, the likelier first. A slug that comes from a file's name is as written, and one
    /// that comes from front matter is redacted.
    pub fn spellings(&self) -> [&str; 2] {
        [self.written.for_lookup(), &self.redacted]
    }
}

impl From<Located<String>> for Name {
    fn from(Located { value, span }: Located<String>) -> Self {
        Self { written: AsWritten(value.clone()), redacted: value, span }
    }
}

/// A value, and where it is written.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct Located<T> {
    pub value: T,
    pub span: Span,
}

/// What a file is for, which its place under `content/` decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, BorshSerialize, BorshDeserialize)]
pub enum Purpose {
    Case,
    Incident,
    /// The introduction to the home page or to a list. Its slug is that page's folder.
    Introduction,
}

#[derive(Debug, BorshSerialize, BorshDeserialize)]
pub struct Document {
    pub source: RedactedSource,
    pub purpose: Purpose,
    pub slug: String,
    pub keys: Keys,
    pub title: String,
    /// From the front matter or the file name.
    pub date: Option<When>,
    pub front: FrontMatter,
    pub body: Body,
    /// Whether the file's own path is unfit to go out.
    pub has_secret_in_path: bool,
    /// In order of line.
    pub redactions: Vec<Redaction>,
    /// Changes whenever its path or its text does.
    pub revision: u64,
}

impl Syntax {
    /// The syntax of a file, if it is a document.
    pub fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "md" | "markdown" => Some(Self::Markdown),
            "txt" => Some(Self::PlainText),
            _ => None,
        }
    }
}

impl Document {
    /// Reads as much as can be read. `source.path` starts with `content/`.
    pub fn parse(
        source: Source,
        config: &Config,
        redactor: &Redactor,
        problems: &mut Vec<Diagnostic>,
    ) -> Self {
        // The page that an introduction is on has a title already.
        let is_introduction = locate(&source.path).0 == Purpose::Introduction;
        let page_title = is_introduction.then_some(config.title.as_str());
        let mut unredacted_problems = Vec::new();
        let parsed = Parsed::read(source, page_title, config, &mut unredacted_problems);
        let (parsed, findings) = redactor.authored(parsed);
        let mut document = Self::new(parsed, findings, page_title, config, unredacted_problems, problems);
        document.has_secret_in_path = redactor.text(&document.source.path) != document.source.path;

        if !is_introduction && let Some(fault) = slug_fault(&document.slug) {
            let span = document.front.slug.as_ref().map_or(0..0, |own| own.span.clone());
            let problem = document.source.diagnostic(Code::InvalidSlug, span, fault);
            problems.push(problem.hint("set `slug` in the front matter, or rename the file"));
        }
        document
    }

    /// Headings, sentences and claims are worked out here, and so from redacted text.
    fn new(
        parsed: Redacted<Parsed>,
        mut findings: FoundSecrets,
        page_title: Option<&str>,
        config: &Config,
        mut unredacted_problems: Vec<Diagnostic>,
        problems: &mut Vec<Diagnostic>,
    ) -> Self {
        let Parsed { written, cleaned, offsets, early_problems, acceptances, mut front, body, .. } =
            parsed.into_inner();
        let mut body = body.finish(&cleaned, page_title, &mut front, config, &mut unredacted_problems);
        let mut already_redacted = redactions::already_in(&cleaned.text);
        let revision = Self::revision_of(&written);
        let source = RedactedSource::new(written, &cleaned.text, offsets.clone(), &findings);

        let edits = findings.replaced.iter_mut().chain(&mut already_redacted).map(|edit| &mut edit.span);
        let of_problems = unredacted_problems.iter_mut().filter_map(|problem| problem.span.as_mut());
        for span in front.spans_mut().into_iter().chain(body.spans_mut()).chain(edits).chain(of_problems) {
            *span = offsets.in_original(span.clone());
        }
        body.claims.acceptances = acceptances;
        let sentences: Vec<_> = body.citations.iter().map(|citation| &citation.sentence).collect();
        body.claims_revision = crate::base::fingerprint::of(&(&body.claims, sentences));
        unredacted_problems.extend(early_problems);
        problems.extend(unredacted_problems.into_iter().map(|problem| source.redact(problem)));
        problems.extend(redactions::notes(&findings.replaced, &source));
        let redactions = redactions::list(findings.replaced.iter().chain(&already_redacted), &source);

        let (purpose, name) = locate(&source.path);
        let file_name = name.rsplit('/').next().unwrap_or(name);
        let slug = match &front.slug {
            Some(own) if purpose != Purpose::Introduction => slug::path(&own.value),
            _ => slug::path(name),
        };
        let title = front.title.as_deref().or(body.title.as_deref()).unwrap_or(file_name).to_owned();
        let date = front.date.or_else(|| When::in_file_name(file_name, &config.timezone));
        Self {
            source,
            purpose,
            keys: Keys::new(purpose, &slug, &front),
            slug,
            title,
            date,
            front,
            body,
            has_secret_in_path: false,
            redactions,
            revision,
        }
    }

    /// The revision that a document parsed from `source` has.
    pub fn revision_of(source: &Source) -> u64 {
        crate::base::fingerprint::of(&(&source.path, &source.text))
    }

    /// Each block of the text that goes out, as the redactor read it: front matter, body, links and all.
    /// Comments are not among them.
    pub fn published_texts(&self) -> Vec<String> {
        let mut texts = vec![self.title.clone()];
        let mut collect = |piece: AuthoredPiece| {
            match texts.last_mut() {
                _ if piece.role == PieceRole::Lookup => {}
                Some(block) if !piece.lead.contains(APART) => block.extend([piece.lead, piece.text]),
                _ => texts.push(piece.text.to_owned()),
            }
            Vec::new()
        };
        self.front.clone().visit_text("", &mut collect);
        self.body.show_text(&mut collect);
        texts
    }

    /// An incident that cases name but that has no file.
    pub fn implied_incident(name: &str, title: String) -> Self {
        let slug = slug::path(name);
        Self {
            source: RedactedSource::default(),
            purpose: Purpose::Incident,
            keys: Keys::new(Purpose::Incident, &slug, &FrontMatter::default()),
            slug,
            revision: crate::base::fingerprint::of(&(name, &title)),
            title,
            date: None,
            front: FrontMatter::default(),
            body: Body::default(),
            has_secret_in_path: false,
            redactions: Vec::new(),
        }
    }

    /// An incident that is only named by its cases has none.
    pub fn has_file(&self) -> bool {
        !self.source.path.is_empty()
    }

    /// The names of the folders under `content/` that hold its file, nearest first.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        let path = &self.source.path;
        path.strip_prefix("content/").unwrap_or(path).rsplit('/').skip(1)
    }

    /// The authored summary, or else the start of the text.
    pub fn summary(&self) -> &str {
        self.front.summary.as_deref().unwrap_or(&self.body.opening)
    }

    /// Whether the front matter accepts this kind of warning.
    pub fn allows(&self, problem: &Diagnostic) -> bool {
        self.front.allow.contains(&problem.code)
    }
}

/// A file's purpose, and the part of its path that its slug comes from.
fn locate(path: &str) -> (Purpose, &str) {
    let path = path.strip_prefix("content/").unwrap_or(path);
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    let (folder, name) = stem.rsplit_once('/').unwrap_or(("", stem));
    let is_index = name.trim_start_matches('_').eq_ignore_ascii_case("index");
    let stem = if is_index { folder } else { stem };
    match stem.split_once('/') {
        None if is_index && ["", "cases", "incidents"].contains(&stem) => (Purpose::Introduction, stem),
        Some(("incidents", rest)) => (Purpose::Incident, rest.rsplit('/').next().unwrap_or(rest)),
        Some(("cases", rest)) => (Purpose::Case, rest),
        _ => (Purpose::Case, stem),
    }
}

/// Why a slug cannot be a page's address, if it cannot.
pub fn slug_fault(slug: &str) -> Option<String> {
    // A segment becomes a folder's name, and most file systems allow that only 255 bytes.
    const LONGEST_SEGMENT: usize = 200;
    if slug.is_empty() {
        Some("the name has no letters or digits to make an address from".into())
    } else if slug.strip_prefix("page/").is_some_and(|number| number.parse::<u64>().is_ok()) {
        Some(format!("`{slug}` is the address of a page of the list"))
    } else {
        let is_too_long = slug.split('/').any(|segment| segment.len() > LONGEST_SEGMENT);
        is_too_long
            .then(|| format!("the name is longer than the {LONGEST_SEGMENT} bytes that a folder's may be"))
    }
}
