//! `site.toml`.

mod chapters;
mod pattern;
mod repository;

use std::collections::BTreeMap;

use jiff::tz::TimeZone;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_aux::serde_introspection::serde_introspect;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

pub use self::chapters::ChapterSetting;
pub use self::pattern::Pattern;
use self::repository::RepositoryTable;
use crate::base::diagnostic::{Code, Diagnostic, Source, Span};
use crate::base::{display, limits, slug};
use crate::transcript::Number;

pub const FILE: &str = "site.toml";

/// Settings without errors. A mistyped key may have been meant to redact or withhold something, so a
/// faulty file gives no `Config`, and there is no default to fall back on. Only a `Config` can make a
/// redactor or open the store.
#[derive(Clone, Debug, Deserialize)]
#[serde(default = "Config::without_site")]
pub struct Config {
    pub title: String,
    pub description: String,
    /// Ends with `/`.
    #[serde(deserialize_with = "base_url")]
    pub base_url: Option<String>,
    /// Where a file of the site can be edited: an address for its path to follow, or one with `{path}` in it.
    #[serde(deserialize_with = "edit_url")]
    pub edit_url: Option<String>,
    #[serde(deserialize_with = "time_zone")]
    pub timezone: TimeZone,
    pub citations: Citations,
    pub checks: Checks,
    pub transcripts: TranscriptsTable,
    pub redact: Redact,
    pub repository: RepositoryTable,
    pub extra: toml::Table,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct Citations {
    pub prose: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Checks {
    pub claims: ClaimFindings,
    pub verify: Verification,
}

/// Whether a cited sentence that has no verdict gets a warning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verification {
    #[default]
    Optional,
    Required,
}

/// What a finding about a claim is. A plain quotation that is not found is a warning whatever this says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ClaimFindings {
    #[default]
    Note,
    Warn,
    Off,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct TranscriptsTable {
    publish: Publish,
    context: Number,
    images: bool,
    pub named: BTreeMap<String, TranscriptSettings>,
}

/// What `[transcripts.named.NAME]` changes for one transcript.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct TranscriptSettings {
    #[serde(default, deserialize_with = "first")]
    first: Option<Number>,
    pub title: Option<String>,
    pub publish: Option<Publish>,
    context: Option<Number>,
    images: Option<bool>,
    #[serde(default, deserialize_with = "chapters::in_order")]
    chapters: Vec<ChapterSetting>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Publish {
    All,
    Cited,
}

/// How much of one transcript goes out.
#[derive(Clone, Copy, Debug)]
pub struct Exposure {
    pub publish: Publish,
    pub context: Number,
    pub images: bool,
}

#[derive(Clone, Debug, Hash, Deserialize)]
#[serde(default = "Redact::unchanged")]
pub struct Redact {
    pub private_addresses: bool,
    pub emails: bool,
    pub people: bool,
    pub patterns: Vec<Pattern>,
    pub allow: Vec<String>,
}

impl Default for Citations {
    fn default() -> Self {
        Self { prose: true }
    }
}

impl Default for TranscriptsTable {
    fn default() -> Self {
        Self { publish: Publish::Cited, context: 3, images: false, named: BTreeMap::new() }
    }
}

impl Redact {
    fn unchanged() -> Self {
        Self { private_addresses: true, emails: true, people: false, patterns: Vec::new(), allow: Vec::new() }
    }
}

#[cfg(test)]
impl Default for Redact {
    fn default() -> Self {
        Self::unchanged()
    }
}

impl Config {
    /// The settings of a command that runs outside any site.
    pub fn without_site() -> Self {
        Self {
            title: String::new(),
            description: String::new(),
            base_url: None,
            edit_url: None,
            timezone: TimeZone::UTC,
            citations: Citations::default(),
            checks: Checks::default(),
            transcripts: TranscriptsTable::default(),
            redact: Redact::unchanged(),
            repository: RepositoryTable::default(),
            extra: toml::Table::new(),
        }
    }

    /// The settings, unless they have errors. Those are all added to `problems`.
    pub fn parse(source: &Source, problems: &mut Vec<Diagnostic>) -> Option<Self> {
        let known_problems = problems.len();
        let invalid = |error: &toml::de::Error| {
            let problem =
                source.diagnostic(Code::InvalidConfig, error.span().unwrap_or(0..0), error.message());
            problem.hint("write `key = \"text\"`, `key = 3`, `key = true` or `key = [\"a\", \"b\"]`")
        };
        check_toml_nesting(source, 0..source.text.len()).map_err(|problem| problems.push(problem)).ok()?;
        let mut table = DeTable::parse(&source.text).map_err(|error| problems.push(invalid(&error))).ok()?;
        check_keys(source, table.get_ref(), "", problems);
        let title = table.get_ref().get("title");
        if title.is_none_or(|title| title.get_ref().as_str().is_some_and(|title| title.trim().is_empty())) {
            let problem = source.diagnostic(Code::InvalidConfig, 0..0, "the site has no `title`");
            problems.push(problem.hint("add `title = \"Our casebook\"` as the first line"));
        }
        // serde stops at the first bad value, so each is dropped in turn to reach the next.
        loop {
            let error = match Self::deserialize(toml::de::Deserializer::from(table.clone())) {
                Ok(config) => return (problems.len() == known_problems).then_some(config),
                Err(error) => error,
            };
            problems.push(invalid(&error));
            remove_at(table.get_mut(), error.span()?.start)?;
        }
    }
}

impl TranscriptsTable {
    /// The settings written for exactly this transcript.
    pub fn named(&self, name: &str) -> Option<&TranscriptSettings> {
        let by_slug =
            || self.named.iter().find(|(key, _)| slug::segment(key) == name).map(|(_, named)| named);
        self.named.get(name).or_else(by_slug)
    }

    /// In rising order of `from`.
    pub fn chapters(&self, name: &str) -> &[ChapterSetting] {
        self.named(name).map_or(&[], |own| &own.chapters)
    }

    /// Whether any transcript is published only where it is cited.
    pub fn may_withhold(&self) -> bool {
        self.publish == Publish::Cited || self.named.values().any(|own| own.publish == Some(Publish::Cited))
    }

    /// Whether any transcript's pictures may be published.
    pub fn may_show_pictures(&self) -> bool {
        self.images || self.named.values().any(|own| own.images == Some(true))
    }

    /// Whether a table keeps back something that would go out without it.
    pub fn is_restriction(&self, own: &TranscriptSettings) -> bool {
        // A subagent's table may restrict what its parent's allows.
        let tables = || self.named.values();
        let publishes_all =
            self.publish == Publish::All || tables().any(|other| other.publish == Some(Publish::All));
        let is_cited = own.publish.unwrap_or(self.publish) == Publish::Cited;
        (own.publish == Some(Publish::Cited) && publishes_all)
            || (own.images == Some(false) && self.may_show_pictures())
            || (is_cited && own.context.is_some_and(|context| context < self.context))
    }

    /// The number of a raw log's first message. Here and in [`Self::exposure`], a subagent's
    /// transcript, `PARENT--ID`, inherits from its parent.
    pub fn first(&self, name: &str) -> Number {
        let inherited = || name.rsplit_once("--").map_or(1, |(parent, _)| self.first(parent));
        self.named(name).and_then(|own| own.first).unwrap_or_else(inherited)
    }

    pub fn exposure(&self, name: &str) -> Exposure {
        let inherited = match name.rsplit_once("--") {
            Some((parent, _)) => self.exposure(parent),
            None => Exposure { publish: self.publish, context: self.context, images: self.images },
        };
        self.named(name).map_or(inherited, |own| Exposure {
            publish: own.publish.unwrap_or(inherited.publish),
            context: own.context.unwrap_or(inherited.context),
            images: own.images.unwrap_or(inherited.images),
        })
    }
}

/// For settings and front matter alike. The parser limits brackets and dotted keys only apart, and
/// together they can overflow the stack.
pub fn check_toml_nesting(source: &Source, span: Span) -> Result<(), Diagnostic> {
    // The depth inside each open bracket.
    let mut open = Vec::new();
    let mut depth = 0;
    for token in toml_parser::Source::new(&source.text[span.clone()]).lex() {
        match token.kind() {
            TokenKind::Dot => depth += 1,
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                depth += 1;
                open.push(depth);
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => depth = open.pop().unwrap_or(0),
            TokenKind::Comma => depth = open.last().copied().unwrap_or(0),
            TokenKind::Newline if open.is_empty() => depth = 0,
            _ => {}
        }
        if depth > limits::TOML_NESTING {
            let at = span.start + token.span().start();
            let message = limits::too_deep("the TOML", limits::TOML_NESTING);
            return Err(source
                .diagnostic(Code::LimitExceeded, at..at + 1, message)
                .hint("flatten the value, or close its brackets"));
        }
    }
    Ok(())
}

/// The path and keys of each table, where `NAME` stands for a transcript's name. `[extra]` is free.
fn tables() -> [(&'static str, &'static [&'static str]); 8] {
    [
        ("", serde_introspect::<Config>()),
        (".citations", serde_introspect::<Citations>()),
        (".checks", serde_introspect::<Checks>()),
        (".transcripts", serde_introspect::<TranscriptsTable>()),
        (".transcripts.named.NAME", serde_introspect::<TranscriptSettings>()),
        (".transcripts.named.NAME.chapters", serde_introspect::<ChapterSetting>()),
        (".redact", serde_introspect::<Redact>()),
        (".repository", serde_introspect::<RepositoryTable>()),
    ]
}

/// Reports every unknown key, where serde would stop at the first.
fn check_keys(source: &Source, table: &DeTable, path: &str, problems: &mut Vec<Diagnostic>) {
    let known = tables().into_iter().find(|(table, _)| *table == path).map(|(_, keys)| keys);
    for (key, value) in table {
        let name = key.get_ref().as_ref();
        if let Some(known) = known
            && !known.contains(&name)
        {
            problems.push(unknown_key(source, key.span(), name, known));
        } else if let DeValue::Table(inner) = value.get_ref() {
            let name = if path == ".transcripts.named" { "NAME" } else { name };
            check_keys(source, inner, &format!("{path}.{name}"), problems);
        } else if let DeValue::Array(items) = value.get_ref() {
            for inner in items.iter().filter_map(|item| item.get_ref().as_table()) {
                check_keys(source, inner, &format!("{path}.{name}"), problems);
            }
        }
    }
}

fn unknown_key(source: &Source, span: Span, name: &str, known: &[&str]) -> Diagnostic {
    let otherwise = match tables().into_iter().find(|(_, keys)| keys.contains(&name)) {
        Some(("", _)) => format!("move `{name}` above the first `[table]`"),
        Some((table, _)) => format!("move `{name}` under `[{}]`", &table[1..]),
        None => {
            format!("the keys here are {}; your own go under `[extra]`", display::list(known.iter().copied()))
        }
    };
    let problem = source.diagnostic(Code::UnknownConfigKey, span, format!("unknown key `{name}`"));
    problem.suggest(name, known.iter().copied(), otherwise)
}

/// Removes the innermost value that is written at `offset`, if there is one.
fn remove_at(table: &mut DeTable, offset: usize) -> Option<()> {
    let mut tables = table.iter_mut().filter_map(|(_, value)| {
        if let DeValue::Table(inner) = value.get_mut() { Some(inner) } else { None }
    });
    if tables.any(|inner| remove_at(inner, offset).is_some()) {
        return Some(());
    }
    let key = table.iter().find(|(_, value)| value.span().contains(&offset))?.0.clone();
    table.remove(&key).map(drop)
}

/// Checks a site's public address, and ends it with `/`.
pub fn parse_base_url(text: &str) -> Result<String, String> {
    let rest = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://"));
    let is_plain = |rest: &str| !rest.contains(|c: char| c.is_whitespace() || "?#<>\"'\\".contains(c));
    match rest {
        Some(rest) if !rest.is_empty() && !rest.starts_with('/') && is_plain(rest) => {
            Ok(format!("{}/", text.trim_end_matches('/')))
        }
        _ => Err(format!("`{text}` is not an address such as `https://example.org/kb/`")),
    }
}

fn base_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let text = String::deserialize(deserializer)?;
    (!text.is_empty()).then(|| parse_base_url(&text).map_err(D::Error::custom)).transpose()
}

fn edit_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    published_url(deserializer, "edit_url", "{path}", "https://example.org/kb/edit/main/{path}")
}

/// An address that pages will link to. `gap` is what may stand in it for a part that varies.
fn published_url<'de, D: Deserializer<'de>>(
    deserializer: D,
    key: &str,
    gap: &str,
    example: &str,
) -> Result<Option<String>, D::Error> {
    let text = String::deserialize(deserializer)?;
    if text.is_empty() {
        return Ok(None);
    }
    let rest = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://")).unwrap_or_default();
    let host = rest.split('/').next().unwrap_or_default();
    if host.contains('@') {
        return Err(D::Error::custom(format!(
            "`{key}` is published, so it may not have a user or a password in it"
        )));
    }
    if host.is_empty() || text.contains(char::is_whitespace) || text.replace(gap, "").contains(['{', '}']) {
        return Err(D::Error::custom(format!("`{text}` is not an address such as `{example}`")));
    }
    Ok(Some(text))
}

fn first<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Number>, D::Error> {
    const HIGHEST: Number = 1_000_000_000;
    match Number::deserialize(deserializer)? {
        first @ ..=HIGHEST => Ok(Some(first)),
        _ => Err(D::Error::custom(format!("`first` may be at most {HIGHEST}"))),
    }
}

fn time_zone<'de, D: Deserializer<'de>>(deserializer: D) -> Result<TimeZone, D::Error> {
    let name = String::deserialize(deserializer)?;
    TimeZone::get(&name).map_err(|_| {
        D::Error::custom(format!("`{name}` is not a time zone such as `UTC` or `Europe/Berlin`"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_setting() {
        let manual = std::fs::read_to_string("docs/reference/site.md").unwrap();
        for (table, keys) in tables() {
            for key in keys {
                let path = &format!("{table}.{key}")[1..];
                let is_listed =
                    manual.contains(&format!("`{path}`")) || manual.contains(&format!("`{path}."));
                assert!(is_listed, "the manual lacks `{path}`");
            }
        }
    }
}
