//! One key of the front matter, read leniently as the type that it should have.
//!
//! The parsers give no positions for values, so a field finds its own place by searching the
//! stretch of source that it is known to lie in.

use jiff::tz::TimeZone;

use super::tree::Tree;
use crate::base::diagnostic::{Code, Diagnostic, Source, Span};
use crate::content::Located;
use crate::text::time::{DateError, When};

pub struct Field<'a> {
    pub source: &'a Source,
    /// The key as it is written.
    pub key: &'a str,
    pub value: &'a Tree,
    pub key_span: Span,
    /// Where its value is sought: from the end of the key to the end of the front matter.
    region: Span,
}

/// The fields of a map that lies in `region`, each found after the one before it.
pub fn fields<'a>(
    source: &'a Source,
    map: &'a [(String, Tree)],
    region: Span,
    depth: Depth,
) -> Vec<Field<'a>> {
    /// Only this many keys are sought, since each search may cover the whole region. The rest are placed at
    /// its start.
    const MOST_PLACED: usize = 200;
    let mut from = region.start;
    let mut fields = Vec::with_capacity(map.len());
    for (position, (key, value)) in map.iter().enumerate() {
        let mut found = None;
        if position < MOST_PLACED {
            // TOML tables do not keep their order, so a key may also lie before the last one.
            found = find_key(source, key, from..region.end, depth)
                .or_else(|| find_key(source, key, region.clone(), depth));
        }
        let key_span = found.unwrap_or(region.start..region.start);
        from = key_span.end;
        fields.push(Field { source, key, value, region: key_span.end..region.end, key_span });
    }
    fields
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Top,
    Nested,
}

fn find_key(source: &Source, key: &str, region: Span, depth: Depth) -> Option<Span> {
    let text = &source.text;
    text[region.clone()]
        .match_indices(key)
        .map(|(at, _)| region.start + at..region.start + at + key.len())
        .find(|span| {
            let before = text[..span.start].trim_end_matches(['"', '\'', '[']);
            let after = text[span.end..].trim_start_matches(['"', '\'', ' ']);
            let starts =
                before.ends_with('\n') || (depth == Depth::Nested && before.ends_with([' ', '{', ',']));
            starts && after.starts_with([':', '=', ']'])
        })
}

/// The boolean that a word such as `yes` or `off` means, if any.
pub fn truth(word: &str) -> Option<bool> {
    match word.to_lowercase().as_str() {
        "true" | "yes" | "y" | "on" | "1" => Some(true),
        "false" | "no" | "n" | "off" | "0" => Some(false),
        _ => None,
    }
}

impl<'a> Field<'a> {
    /// The key without its letter case, and with `_` for `-`.
    pub fn name(&self) -> String {
        self.key.to_lowercase().replace(['-', ' '], "_")
    }

    /// Where `text`, a scalar in this field, is written.
    fn span_of(&self, text: &str) -> Span {
        let found = self.source.text[self.region.clone()].find(text).map(|at| self.region.start + at);
        found.map_or(self.key_span.clone(), |at| at..at + text.len())
    }

    pub fn locate(&self, text: &str) -> Located<String> {
        Located { value: text.to_owned(), span: self.span_of(text) }
    }

    pub fn problem(&self, code: Code, message: impl Into<String>) -> Diagnostic {
        let span = match self.value {
            Tree::Scalar { text, .. } => self.span_of(text),
            _ => self.key_span.clone(),
        };
        self.source.diagnostic(code, span, message)
    }

    /// A single value, or nothing when it is null or blank.
    pub fn text(&self, problems: &mut Vec<Diagnostic>) -> Option<Located<String>> {
        match self.value {
            Tree::Null => {
                self.warn_if_commented_out("", problems);
                None
            }
            Tree::Scalar { text, .. } => {
                self.warn_if_commented_out(text, problems);
                let text = text.trim();
                if text.is_empty() { None } else { Some(self.locate(text)) }
            }
            Tree::List(items) if items.is_empty() => None,
            Tree::List(_) | Tree::Map(_) => {
                let problem = self.problem(
                    Code::InvalidValue,
                    format!("`{}` takes one value, not a list or a map", self.key),
                );
                problems.push(problem.hint("quote a value that starts with `[` or `{`"));
                None
            }
        }
    }

    pub fn string(&self, problems: &mut Vec<Diagnostic>) -> Option<String> {
        self.text(problems).map(|text| text.value)
    }

    /// In `title: bug #12`, YAML takes `#12` for a comment. A real comment has a space after `#`.
    fn warn_if_commented_out(&self, value: &str, problems: &mut Vec<Diagnostic>) {
        let line = self.source.text[self.region.clone()].lines().next().unwrap_or_default();
        let Some(written) = line.strip_prefix(':').map(str::trim_start) else { return };
        let Some(lost) = written.strip_prefix(value).map(str::trim_start) else { return };
        self.warn_if_lost(&format!("{}:", self.key), written, lost, self.region.start + line.len(), problems);
    }

    /// YAML also takes the `#12` of `- bug #12` for a comment, in a list that has an item to a line.
    fn warn_if_items_commented_out(&self, problems: &mut Vec<Diagnostic>) {
        let mut lines = self.source.text[self.region.clone()].split('\n');
        let mut end = self.region.start + lines.next().unwrap_or_default().len();
        for line in lines {
            end += 1 + line.len();
            let Some(written) = line.trim_start().strip_prefix("- ").map(str::trim_start) else { return };
            if written.starts_with(['"', '\'', '{']) {
                continue;
            }
            if written.starts_with('#') {
                self.warn_if_lost("-", written, written, end, problems);
            } else if let Some(space) = written.find(" #") {
                self.warn_if_lost("-", written, &written[space + 1..], end, problems);
            }
        }
    }

    /// Warns if `lost`, the part of a value that YAML dropped, is no real comment. `written` is the whole
    /// value, `lead` stands before it on its line, and both `written` and `lost` end at the offset `end`.
    fn warn_if_lost(
        &self,
        lead: &str,
        written: &str,
        lost: &str,
        end: usize,
        problems: &mut Vec<Diagnostic>,
    ) {
        if lost.strip_prefix('#').is_some_and(|rest| rest.starts_with(|c: char| !c.is_whitespace())) {
            let message = format!("YAML takes `{}` for a comment and drops it", lost.trim_end());
            let hint = format!("quote the value: {lead} {}", serde_json::Value::from(written.trim_end()));
            problems.push(
                self.source.diagnostic(Code::TruncatedValue, end - lost.len()..end, message).hint(hint),
            );
        }
    }

    /// A list, or one value with commas between its items.
    pub fn list(&self, problems: &mut Vec<Diagnostic>) -> Vec<Located<String>> {
        let items = match self.value {
            Tree::Null | Tree::Scalar { .. } => {
                let text = self.string(problems).unwrap_or_default();
                return text
                    .split(',')
                    .map(str::trim)
                    .filter(|item| !item.is_empty())
                    .map(|item| self.locate(item))
                    .collect();
            }
            Tree::List(items) => items.as_slice(),
            map @ Tree::Map(_) => std::slice::from_ref(map),
        };
        self.warn_if_items_commented_out(problems);
        let mut names = Vec::new();
        for item in items {
            // Other generators describe an author as a map.
            match item.get("name").unwrap_or(item) {
                Tree::Scalar { text, .. } if !text.trim().is_empty() => names.push(self.locate(text.trim())),
                Tree::Scalar { .. } | Tree::Null => {}
                Tree::List(_) | Tree::Map(_) => {
                    let problem = self.problem(
                        Code::IgnoredValue,
                        format!("an item of `{}` is not plain text, and was left out", self.key),
                    );
                    problems.push(problem.hint(format!("write `{}: [one, two]`", self.key)));
                }
            }
        }
        names
    }

    pub fn flag(&self, problems: &mut Vec<Diagnostic>) -> Option<bool> {
        let text = self.string(problems)?;
        let flag = truth(&text);
        if flag.is_none() {
            let problem = self.problem(Code::InvalidValue, format!("`{text}` is neither true nor false"));
            problems.push(problem.hint(format!("write `{0}: true` or `{0}: false`", self.key)));
        }
        flag
    }

    pub fn when(&self, zone: &TimeZone, problems: &mut Vec<Diagnostic>) -> Option<When> {
        let text = self.string(problems)?;
        let problem = match When::parse(&text, zone) {
            Ok(when) => return Some(when),
            Err(DateError::Invalid) => self
                .problem(Code::InvalidDate, format!("`{text}` is not a date"))
                .hint("write it as `2026-03-09` or `2026-03-09 16:24`"),
            Err(DateError::Ambiguous(one, other)) => self
                .problem(
                    Code::AmbiguousDate,
                    format!("`{text}` is ambiguous: the day could be first or second"),
                )
                .hint(format!("write `{one}` or `{other}`")),
        };
        problems.push(problem);
        None
    }

    /// The fields of each entry, if this is a map or a list of maps.
    pub fn entries(&self) -> Option<Vec<Vec<Self>>> {
        let items = match self.value {
            Tree::Null => &[],
            Tree::List(items) => items.as_slice(),
            other => std::slice::from_ref(other),
        };
        let mut from = self.region.start;
        let mut entries = Vec::with_capacity(items.len());
        for item in items {
            let Tree::Map(map) = item else { return None };
            let entry = fields(self.source, map, from..self.region.end, Depth::Nested);
            from = entry.iter().map(|field| field.key_span.end).max().unwrap_or(from);
            entries.push(entry);
        }
        Some(entries)
    }
}
