//! The optional block of settings at the top of a case or an incident.
//!
//! Posts written for other generators must build unedited, so a key that casebook does not know,
//! or one that plainly means something else there, is never an error.

mod code;
mod extra;
mod field;
pub(super) mod private;
#[cfg(test)]
mod properties;
mod remarks;
mod story;
mod stray_draft;
mod tree;
mod updated;
mod visit;
pub mod vocabulary;
mod yaml_slip;

use std::collections::HashSet;

use borsh::{BorshDeserialize, BorshSerialize};
use jiff::tz::TimeZone;

use field::{Depth, Field};
pub use remarks::{RemarkKey, WrittenRemark};
pub use story::{AuthoredEvent, EventKind, Hypothesis, Verdict};
pub use tree::Tree;

use super::{Located, Name, Reference};
use crate::base::binary;
use crate::base::diagnostic::{self, Code, Diagnostic, Severity, Source, Span};
use crate::base::{limits, slug};
use crate::text::time::When;

#[derive(Clone, Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct FrontMatter {
    pub title: Option<String>,
    pub slug: Option<Located<String>>,
    pub date: Option<When>,
    pub updated: Option<When>,
    pub authors: Vec<String>,
    pub tags: Vec<String>,
    pub summary: Option<String>,
    /// The offset at which the summary's key ends, from which its words are sought.
    summary_at: usize,
    pub draft: bool,
    pub transcript: Option<Name>,
    pub subject: Option<Located<Reference>>,
    pub incident: Option<Name>,
    pub superseded_by: Option<Name>,
    pub aliases: Vec<Located<String>>,
    pub allow: Vec<Code>,
    pub timeline: Vec<AuthoredEvent>,
    pub hypotheses: Vec<Hypothesis>,
    pub status: Option<String>,
    pub severity: Option<String>,
    /// Paths from the top of the repository.
    pub files: Vec<String>,
    pub commits: Vec<String>,
    #[borsh(serialize_with = "binary::write_json", deserialize_with = "binary::read_json")]
    pub extra: serde_json::Map<String, serde_json::Value>,
    /// The bytes between the fences.
    span: Span,
}

const KEYS: [&str; 20] = [
    "title",
    "slug",
    "date",
    "authors",
    "author",
    "tags",
    "summary",
    "description",
    "excerpt",
    "draft",
    "transcript",
    "subject",
    "incident",
    "superseded_by",
    "aliases",
    "allow",
    "timeline",
    "hypotheses",
    "status",
    "severity",
];

/// Gives the front matter, as far as it can be read, and the offset at which the body starts.
pub fn parse(source: &Source, zone: &TimeZone, problems: &mut Vec<Diagnostic>) -> (FrontMatter, usize) {
    let block = FrontMatterBlock::find(&source.text);
    let known_problems = problems.len();
    let mut front = match &block {
        Some(block) => read(source, block, zone, problems),
        None => FrontMatter::default(),
    };
    // Jekyll marks drafts by their folder.
    front.draft |= source.path.to_lowercase().contains("/_drafts/");
    if !front.draft && !problems[known_problems..].iter().any(Diagnostic::is_error) {
        problems.extend(stray_draft::find(source, block.as_ref()));
    }
    (front, block.map_or(0, |block| block.end.unwrap_or(source.text.len())))
}

/// How many problems the front matter of a text has.
pub fn faults(text: &str, zone: &TimeZone) -> usize {
    let mut problems = Vec::new();
    parse(&Source::new("", text.to_owned()), zone, &mut problems);
    problems.len()
}

fn read(
    source: &Source,
    block: &FrontMatterBlock,
    zone: &TimeZone,
    problems: &mut Vec<Diagnostic>,
) -> FrontMatter {
    let mut front = FrontMatter { span: block.inside.clone(), ..FrontMatter::default() };
    match block.read(source) {
        Ok(Tree::Map(map)) => {
            let mut names = HashSet::new();
            for field in field::fields(source, &map, block.inside.clone(), Depth::Top) {
                if KEYS.contains(&field.name().as_str()) && !names.insert(field.name()) {
                    let message = format!("`{}` is given twice, and this one was left out", field.name());
                    problems.push(field.problem(Code::IgnoredValue, message).hint("keep only one"));
                    continue;
                }
                front.set(&field, zone, problems);
            }
        }
        Ok(Tree::Null) => {}
        Ok(_) => {
            let problem = source.diagnostic(
                Code::InvalidFrontMatter,
                block.inside.clone(),
                "the front matter is not a set of keys and values",
            );
            problems.push(problem.hint("write `key: value`, with a space after the colon"));
        }
        Err(problem) => problems.push(problem),
    }
    let mut seen = HashSet::new();
    front.tags.retain(|tag| seen.insert(slug::fold(tag)));
    front
}

struct FrontMatterBlock {
    fence: &'static str,
    inside: Span,
    /// Just past the closing fence, if there is one.
    end: Option<usize>,
}

impl FrontMatterBlock {
    fn find(text: &str) -> Option<Self> {
        let opening = text.trim_start().split_inclusive('\n').next()?;
        if opening.starts_with('{') {
            return Self::json(text);
        }
        let fence = ["---", "+++"].into_iter().find(|fence| opening.trim_end() == *fence)?;
        let start = text.len() - text.trim_start().len() + opening.len();

        let is_fence = |line: &str| line.trim_end() == fence || (fence == "---" && line.trim_end() == "...");
        let lines = || text[start..].split_inclusive('\n');
        let length: usize = lines().take_while(|line| !is_fence(line)).map(str::len).sum();
        let inside = start..start + length;
        let end = text[inside.end..].split_inclusive('\n').next().map(|closing| inside.end + closing.len());

        // `---` is also a horizontal rule, and then what follows it is prose.
        let mut lines = text[inside.clone()]
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'));
        let is_settings = match lines.next() {
            Some(first) => fence == "+++" || reads_as_yaml(first, lines),
            None => end.is_some(),
        };
        if is_settings { Some(Self { fence, inside, end }) } else { None }
    }

    /// Finds front matter that is a bare JSON object, as Hugo allows. One with no `title` is more likely
    /// pasted from a log.
    fn json(text: &str) -> Option<Self> {
        let head = &text[..text.floor_char_boundary(limits::FRONT_MATTER_BYTES)];
        let mut values = serde_json::Deserializer::from_str(head).into_iter::<serde_json::Value>();
        let has_title = values.next()?.ok()?["title"].is_string();
        let end = values.byte_offset();
        let ends_line = text[end..].lines().next().is_none_or(|rest| rest.trim().is_empty());
        if !has_title || !ends_line {
            return None;
        }
        Some(Self { fence: "", inside: 0..end, end: Some(end) })
    }

    fn read(&self, source: &Source) -> Result<Tree, Diagnostic> {
        let problem = |code, message: String| {
            source.diagnostic(code, self.inside.start - 4..self.inside.start, message)
        };
        if self.end.is_none() {
            let problem = problem(Code::InvalidFrontMatter, "the front matter is never closed".into());
            return Err(problem.hint(format!("end it with a line that holds only `{}`", self.fence)));
        }
        if self.inside.len() > limits::FRONT_MATTER_BYTES {
            let message = format!(
                "the front matter is larger than the limit of {}",
                limits::size(limits::FRONT_MATTER_BYTES)
            );
            return Err(problem(Code::LimitExceeded, message).hint("move long text into the body"));
        }
        let inside = self.inside.clone();
        if self.fence == "+++" { tree::toml(source, inside) } else { tree::yaml(source, inside) }
    }
}

/// Whether the first line starts an object or has a short key, or else has a long key and is followed
/// by one that casebook knows.
fn reads_as_yaml<'a>(first: &str, later: impl Iterator<Item = &'a str>) -> bool {
    const MOST_WORDS_IN_KEY: usize = 3;
    if first.starts_with('{') {
        return true;
    }
    let Some((key, _)) = first.split_once(':') else { return false };
    key.split(' ').count() <= MOST_WORDS_IN_KEY
        || later.filter_map(|line| line.split_once(':')).any(|(key, _)| KEYS.contains(&key))
}

impl FrontMatter {
    /// Whether a span of the document starts between the fences.
    pub fn holds(&self, span: &Span) -> bool {
        self.span.contains(&span.start)
    }

    fn set(&mut self, field: &Field, zone: &TimeZone, problems: &mut Vec<Diagnostic>) {
        let values = |items: Vec<Located<String>>| items.into_iter().map(|item| item.value);
        match (field.name().as_str(), field.value) {
            ("title", _) => self.title = field.string(problems),
            ("slug", _) => self.slug = field.text(problems),
            ("date", _) => self.date = field.when(zone, problems),
            ("authors" | "author", _) => self.authors.extend(values(field.list(problems))),
            ("tags", _) => self.tags.extend(values(field.list(problems))),
            ("summary", Tree::Null | Tree::Scalar { .. }) => {
                if let Some(summary) = field.string(problems) {
                    (self.summary, self.summary_at) = (Some(summary), field.key_span.end);
                }
            }
            ("description" | "excerpt", Tree::Null | Tree::Scalar { .. }) => {
                let description = field.string(problems);
                if self.summary.is_none() {
                    (self.summary, self.summary_at) = (description, field.key_span.end);
                }
            }
            ("draft", _) => self.draft |= field.flag(problems) == Some(true),
            // In a podcast's post, `transcript` is a flag or a URL, and names no log.
            ("transcript", Tree::Scalar { text, typed }) if typed.is_boolean() || text.contains("://") => {
                self.set_foreign(field, problems)
            }
            ("transcript", _) => self.transcript = field.text(problems).map(Name::from),
            ("subject", Tree::Null | Tree::Scalar { .. }) => {
                self.subject = story::reference(field, Code::IgnoredValue, problems)
            }
            ("incident", Tree::Null | Tree::Scalar { .. }) => {
                self.incident = field.text(problems).map(Name::from)
            }
            ("superseded_by", _) => self.superseded_by = field.text(problems).map(Name::from),
            ("aliases", _) => self.aliases = field.list(problems),
            ("allow", _) => self.allow = allowed_codes(field, problems),
            ("status" | "severity", Tree::List(_)) => {
                self.set_label(field, values(field.list(problems)).collect::<Vec<_>>().join(", "))
            }
            ("status" | "severity", Tree::Null | Tree::Scalar { .. }) => {
                self.set_label(field, field.string(problems).unwrap_or_default())
            }
            ("timeline", _) if let Some(entries) = field.entries() => {
                self.timeline =
                    entries.iter().filter_map(|entry| story::event(entry, zone, problems)).collect();
            }
            ("hypotheses", _) if let Some(entries) = field.entries() => {
                self.hypotheses =
                    entries.iter().filter_map(|entry| story::hypothesis(entry, problems)).collect();
            }
            (name, _) if updated::KEYS.contains(&name) => {
                self.updated = self.updated.max(updated::read(field, zone, problems));
                // Keep the key in `extra` too, since templates may read it from there.
                self.extra.insert(field.key.to_owned(), field.value.to_json());
            }
            (name, _) if code::KEYS.contains(&name) => self.set_code(field, problems),
            _ => self.set_foreign(field, problems),
        }
    }

    fn set_label(&mut self, field: &Field, text: String) {
        if text.is_empty() {
            return;
        }
        if field.name() == "status" {
            self.draft |= private::is_in_status(&text);
            self.status = Some(text);
        } else {
            self.severity = Some(text);
        }
    }

    /// Keeps a key for templates, and honours the few that other generators use for the same ends.
    fn set_foreign(&mut self, field: &Field, problems: &mut Vec<Diagnostic>) {
        let name = field.name();
        match (name.as_str(), field.value.to_json()) {
            ("extra", serde_json::Value::Object(table)) => {
                self.extra.extend(table);
                return;
            }
            ("published" | "publish" | "public", _) => {
                if let Tree::Scalar { text, .. } = field.value
                    && field::truth(text) == Some(false)
                {
                    self.draft = true;
                }
            }
            (name, _) if private::WORDS.contains(&name) && matches!(field.value, Tree::Scalar { .. }) => {
                self.draft |= field.flag(problems) == Some(true);
            }
            ("visibility", serde_json::Value::String(text)) => self.draft |= private::is_in_status(&text),
            ("taxonomies", table) => {
                let tags = table["tags"].as_array().into_iter().flatten();
                self.tags.extend(tags.filter_map(|tag| Some(tag.as_str()?.to_owned())));
            }
            _ => {}
        }
        self.extra.insert(field.key.to_owned(), field.value.to_json());

        let at_key = |code, message: String| field.source.diagnostic(code, field.key_span.clone(), message);
        match diagnostic::nearest(&name, KEYS) {
            Some(known) if known == name => {
                let problem = at_key(
                    Code::IgnoredValue,
                    format!("`{known}` does not have the shape that casebook expects, and was left out"),
                );
                problems.push(problem.hint(match known {
                    "timeline" => {
                        "write entries such as `- { msg: 6191, kind: evidence, note: What it shows }`"
                    }
                    "hypotheses" => {
                        "write entries such as `- { claim: What was suspected, verdict: ruled-out }`"
                    }
                    "transcript" => "give it the name of a file in `content/transcripts/`",
                    _ => "give it one value",
                }));
            }
            Some(known) => problems.push(
                at_key(Code::UnknownKey, format!("unknown key `{}`", field.key))
                    .hint(format!("did you mean `{known}`?")),
            ),
            None => {}
        }
    }
}

fn allowed_codes(field: &Field, problems: &mut Vec<Diagnostic>) -> Vec<Code> {
    let warnings =
        || Code::ALL.iter().filter(|code| code.severity() != Severity::Error).map(|code| code.name());
    let mut codes = Vec::new();
    for Located { value, span } in field.list(problems) {
        match Code::from_name(&value) {
            Some(code) if code.severity() != Severity::Error => codes.push(code),
            _ => {
                let problem = field.source.diagnostic(
                    Code::NotAllowable,
                    span,
                    format!("`{value}` is not the code of a warning"),
                );
                problems.push(problem.suggest(
                    &value,
                    warnings(),
                    "copy the code from `warning[…]`; errors cannot be allowed",
                ));
            }
        }
    }
    codes
}
