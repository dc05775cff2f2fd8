//! The keys of the front matter and their values, in YAML and in TOML.

use anyhow::Result;
use lsp_types::CompletionItemKind;

use super::{Offer, Suggestion, last_line, messages};
use crate::archive::{Archive, Article, ArticleId};
use crate::content::front_matter::vocabulary;
use crate::lsp::view::View;

const QUOTES: [char; 2] = ['"', '\''];

#[derive(Clone, Copy, PartialEq, Eq)]
enum FrontMatterSyntax {
    Yaml,
    Toml,
}

/// What is being typed.
struct Cursor<'a> {
    /// The top-level key, if the cursor is in an entry under one.
    list: Option<&'a str>,
    /// `None` while the key itself is being typed.
    key: Option<&'a str>,
    typed: &'a str,
}

pub fn at<'a>(view: &View<'a>, offset: usize) -> Result<Option<Offer<'a>>> {
    let (before, after) = view.file.text.as_str().split_at(offset);
    let Some((fence, inside)) = before.trim_start().split_once('\n') else { return Ok(None) };
    let language = match fence.trim_end() {
        "---" => FrontMatterSyntax::Yaml,
        "+++" => FrontMatterSyntax::Toml,
        _ => return Ok(None),
    };
    let is_inside = |line: &&str| !["---", "+++", "..."].contains(&line.trim_end());
    if !inside.lines().all(|line| is_inside(&line)) {
        return Ok(None);
    }

    let Cursor { list, key, typed } = language.cursor(inside);
    let Some(key) = key else {
        let mut keys = vocabulary::keys(list);
        if list.is_none() {
            let lines = inside.lines().chain(after.lines().skip(1).take_while(is_inside));
            let given: Vec<_> = lines.filter_map(|line| language.top_level_key(line)).collect();
            keys.retain(|key| !given.contains(key));
        }
        let has_separator = after.trim_start_matches(' ').starts_with(language.separator());
        return Ok(of_keys(&keys, typed, if has_separator { "" } else { language.after_key() }));
    };

    let unquoted = typed.trim_start_matches(QUOTES);
    let mut offer = if vocabulary::names_message(list, key) {
        messages::for_reference(view, unquoted, None)?
    } else {
        Offer { typed: unquoted, suggestions: values(view, list, key), is_searched: false }
    };
    if unquoted.len() == typed.len() && offer.typed.len() == typed.len() {
        for suggestion in &mut offer.suggestions {
            suggestion.text = language.spell(&suggestion.text);
        }
    }
    Ok(if offer.suggestions.is_empty() && !offer.is_searched { None } else { Some(offer) })
}

impl FrontMatterSyntax {
    fn separator(self) -> char {
        if self == Self::Yaml { ':' } else { '=' }
    }

    fn after_key(self) -> &'static str {
        if self == Self::Yaml { ": " } else { " = " }
    }

    fn top_level_key(self, line: &str) -> Option<&str> {
        let (key, _) = line.split_once(self.separator())?;
        if key.starts_with(char::is_alphabetic) { Some(key.trim_end()) } else { None }
    }

    /// `inside` is the front matter up to the cursor.
    fn cursor(self, inside: &str) -> Cursor<'_> {
        let line = last_line(inside);
        let is_nested = line.starts_with([' ', '\t', '-', '{']) || line.contains('{');
        let mut lines = inside.lines().rev();
        let table = lines.clone().find(|line| self == Self::Toml && line.starts_with('['));
        let list = match table {
            Some(header) => Some(header.trim_matches(['[', ']', ' '])),
            None if is_nested => lines.find_map(|line| self.top_level_key(line)),
            None => None,
        };

        let field = match line.rsplit_once('{') {
            Some((_, entry)) => last_item(entry),
            None => line.trim_start().trim_start_matches("- ").trim_start(),
        };
        match (list, field.split_once(self.separator())) {
            // A list of plain values, such as tags, with each on a line of its own.
            (Some(key), None) if vocabulary::keys(list).is_empty() => {
                Cursor { list: None, key: Some(key), typed: last_item(field) }
            }
            (_, None) => Cursor { list, key: None, typed: field },
            (_, Some((key, value))) => {
                let value = value.trim_start();
                let is_list = value.starts_with('[') || ["tags", "allow"].contains(&key.trim());
                let typed = if is_list { last_item(value.trim_start_matches('[')) } else { value };
                // In YAML, `key:value` with no space is not a key and a value, so give an empty key, which
                // has no suggestions.
                let lacks_space = self == Self::Yaml && !field[key.len() + 1..].starts_with(' ');
                Cursor { list, key: Some(if lacks_space { "" } else { key.trim() }), typed }
            }
        }
    }

    /// A value in quotes, if it needs them.
    fn spell(self, value: &str) -> String {
        let is_bare = match self {
            Self::Yaml => {
                value.starts_with(char::is_alphanumeric)
                    && !value.contains([',', '[', ']', '{', '}', '#'])
                    && !value.contains(": ")
            }
            Self::Toml => value.parse::<u32>().is_ok() || value.parse::<bool>().is_ok(),
        };
        if is_bare { value.to_owned() } else { serde_json::Value::from(value).to_string() }
    }
}

/// What follows the last comma that is not in quotes.
fn last_item(list: &str) -> &str {
    let (mut start, mut is_quoted) = (0, false);
    for (at, character) in list.char_indices() {
        match character {
            '"' => is_quoted = !is_quoted,
            ',' if !is_quoted => start = at + 1,
            _ => {}
        }
    }
    list[start..].trim_start()
}

fn of_keys<'a>(keys: &[&str], typed: &'a str, ending: &str) -> Option<Offer<'a>> {
    if !typed.chars().all(|c| c.is_ascii_alphabetic() || c == '_') {
        return None;
    }
    let suggest = |key: &&str| Suggestion {
        text: format!("{key}{ending}"),
        label: (*key).to_owned(),
        detail: None,
        kind: CompletionItemKind::PROPERTY,
    };
    Some(Offer { typed, suggestions: keys.iter().map(suggest).collect(), is_searched: false })
}

fn values(view: &View, list: Option<&str>, key: &str) -> Vec<Suggestion> {
    let archive = &view.site.archive;
    // What only this article names is the half-typed word under the cursor, and must not be suggested.
    let is_known = |users: &[ArticleId]| users.iter().any(|user| *user != view.article.id);
    let mut values = Vec::new();
    match (list, key) {
        (None, "transcript") => {
            for transcript in &archive.transcripts {
                values.push(value(&transcript.citation_name, Some(&transcript.title)));
            }
        }
        (None, "tags") => {
            for tag in archive.tags.iter().filter(|tag| is_known(&tag.articles)) {
                values.push(value(&tag.name, None));
            }
        }
        (None, "incident") => {
            let has_file = |incident: &Article| incident.document.has_file();
            values = slugs(archive, &archive.incidents, |incident| {
                has_file(incident) || is_known(&incident.cases)
            });
        }
        (None, "superseded_by") => values = slugs(archive, &archive.cases, |case| case.id != view.article.id),
        _ => values.extend(vocabulary::choices(list, key).into_iter().map(|choice| value(choice, None))),
    }
    values
}

fn slugs(archive: &Archive, articles: &[ArticleId], is_wanted: impl Fn(&Article) -> bool) -> Vec<Suggestion> {
    let wanted = articles.iter().map(|id| &archive[*id]).filter(|article| is_wanted(article));
    wanted.map(|article| value(&article.document.slug, Some(&article.document.title))).collect()
}

fn value(text: &str, detail: Option<&str>) -> Suggestion {
    let detail = detail.map(str::to_owned);
    Suggestion {
        text: text.to_owned(),
        label: text.to_owned(),
        detail,
        kind: CompletionItemKind::ENUM_MEMBER,
    }
}
