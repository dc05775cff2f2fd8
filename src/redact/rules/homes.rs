//! The name of a home folder, which is often a person's.

use std::collections::BTreeSet;

use super::KeywordHit;
use crate::redact::finding::{SecretMatch, SecretMatches, USER};
use crate::redact::{lines, shape};

pub const KEYWORDS: &[&str] = &["/home/", "/users/", "\\users\\", "\\home\\", "-users-", "-home-"];

pub fn find<'a>(hit: KeywordHit<'a>, found: &mut SecretMatches<'a>) {
    let name = match hit.keyword() {
        "-Users-" | "-home-" => in_flattened_path(hit),
        _ => in_path(hit),
    };
    if let Some(name) = name.filter(|name| !shape::is_among(name, "shared public default linuxbrew")) {
        found.sure(name, USER);
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || "._-".contains(c)
}

fn in_path<'a>(hit: KeywordHit<'a>) -> Option<&'a str> {
    let before = hit.before();
    let has_drive = before
        .trim_end_matches('\\')
        .strip_suffix(':')
        .is_some_and(|rest| lines::trailing(rest, char::is_alphabetic).len() == 1);
    let is_home = match hit.keyword() {
        "/home/" | "/Users/" => has_drive || is_absolute(before),
        "\\home\\" => before.contains("\\wsl"),
        "\\Users\\" => true,
        _ => {
            has_drive
                || before.ends_with("/mnt/c")
                || (before.ends_with(':') && hit.keyword().starts_with('\\'))
        }
    };
    let rest = if hit.keyword().ends_with('\\') { hit.after().trim_start_matches('\\') } else { hit.after() };
    let mut name = lines::leading(rest, is_in_name);
    if !is_home || name.starts_with(['.', '-']) {
        return None;
    }
    // Windows allows `First Last`.
    if let Some(more) =
        rest[name.len()..].strip_prefix(' ').filter(|more| more.starts_with(char::is_uppercase))
    {
        let last = lines::leading(more, is_in_name);
        if more[last.len()..].starts_with(['\\', '/']) {
            name = &rest[..name.len() + 1 + last.len()];
        }
    }
    let is_folder = rest[name.len()..].starts_with(['/', '\\']);
    let name = name.trim_end_matches(['.', '-']);
    let is_id = name.chars().all(|c| c.is_ascii_digit()) || shape::is_uuid(name);
    (is_folder || !(is_id || shape::is_file_name(name))).then_some(name)
}

/// Whether the path that `before` ends with starts at a disk's root, and not in a project or a web site.
fn is_absolute(before: &str) -> bool {
    let above = lines::trailing(before, |c| c.is_ascii_alphanumeric() || "._-/".contains(c));
    let lead = &before[..before.len() - above.len()];
    let method = lines::trailing(lead.trim_end_matches([' ', '"']), |c| c.is_ascii_uppercase());
    let is_request = shape::is_among(method, "GET HEAD POST PUT PATCH DELETE") || lead.ends_with("href=\"");
    let is_web =
        lead.ends_with(':') && above.len() > 2 && above.starts_with("//") && !above.starts_with("///");
    let is_api = above.split('/').any(|folder| shape::is_among(folder, "api scim v1 v2 v3 odata"));
    // A diff writes `a/home/NAME`, and a compiler takes `-I/home/NAME`.
    let is_rooted = above.len() <= 2 || above.ends_with("..") || above.starts_with('/');
    let is_editor_link = lead.ends_with("vscode:") || above.ends_with("/@fs");
    is_editor_link || (is_rooted && !is_request && !is_web && !is_api)
}

/// Claude Code names a project's folder after its path, with a hyphen for each slash and dot.
/// The name is taken to run up to a folder that homes usually have, or else for two words.
fn in_flattened_path<'a>(hit: KeywordHit<'a>) -> Option<&'a str> {
    const FOLDERS: &str = "app apps code desktop dev developer development documents downloads git github go library \
                           onedrive personal project projects repo repos source sources src tmp work workspace workspaces";
    let above = lines::trailing(hit.before(), |c| c.is_ascii_alphanumeric() || c == '-');
    let is_drive = above.len() == 2 && above.ends_with('-');
    let path = lines::leading(hit.after(), |c| c.is_alphanumeric() || "_-".contains(c));
    let is_option = hit.keyword() == "-home-"
        && above.is_empty()
        && !hit.before().ends_with(['/', '\\'])
        && !path.contains('-');
    if !(above.is_empty() || is_drive || above == "-mnt-c") || is_option {
        return None;
    }
    let words: Vec<_> = path.split('-').take(4).collect();
    let folder = words.iter().skip(1).position(|word| word.is_empty() || shape::is_among(word, FOLDERS));
    let last = words[folder.unwrap_or(1).min(words.len() - 1)];
    Some(&path[..lines::span_in(path, last).end])
}

/// The names that ordinary paths have shown, which say exactly where one ends in a flattened path.
#[derive(Default)]
pub struct HomeNames(BTreeSet<String>);

impl HomeNames {
    pub fn correct(&mut self, text: &str, findings: &mut [SecretMatch]) {
        /// No conversation has more homes, and each is compared with every flattened path.
        const MOST: usize = 32;
        let is_flattened = |finding: &SecretMatch| text[..finding.span.start].ends_with('-');
        for finding in findings.iter().filter(|finding| finding.kind == USER && !is_flattened(finding)) {
            if self.0.len() < MOST && !self.0.contains(&finding.value) {
                self.0.insert(finding.value.clone());
            }
        }
        for finding in findings.iter_mut().filter(|finding| finding.kind == USER && is_flattened(finding)) {
            let path = &text[finding.span.start..];
            let starts_path = |name: &&String| {
                let rest = path.strip_prefix(&name.replace(['.', '_', ' '], "-"));
                rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
            };
            if let Some(name) = self.0.iter().filter(starts_path).max_by_key(|name| name.len()) {
                finding.span.end = finding.span.start + name.len();
                finding.value.clone_from(name);
            }
        }
    }
}
