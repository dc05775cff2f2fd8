//! The paths that authors choose, kept clear of the site's own and of what Windows or macOS cannot store.

use std::collections::{BTreeMap, BTreeSet};

use super::Page;
use crate::archive::{Article, route};
use crate::base::diagnostic::{Code, Diagnostic, Severity};
use crate::base::windows;
use crate::content::Purpose;
use crate::render::Renderer;

impl Renderer<'_> {
    /// A redirect for each alias that can have one. `problems` gets the others, and the static
    /// files that cannot be written.
    pub(super) fn redirects(&self, problems: &mut Vec<Diagnostic>) -> Vec<Page> {
        let has_aliases = |article: &&Article| {
            !article.document.front.aliases.is_empty() && article.document.purpose != Purpose::Introduction
        };
        let aliased: Vec<_> = self.archive.articles.iter().filter(has_aliases).collect();
        if self.theme.statics.is_empty() && aliased.is_empty() {
            return Vec::new();
        }
        let paths: BTreeSet<_> =
            self.own_pages().iter().map(|page| route::file(&self.address(page))).collect();
        for (path, file) in &self.theme.statics {
            if let Some(other) = in_the_way(&paths, path) {
                let message = format!("`{path}` and `{other}` cannot both be in the output");
                problems.push(
                    Diagnostic::new(Code::DuplicateSlug, &file.path, message).hint("rename the static file"),
                );
            }
        }

        // On macOS and Windows, a redirect at `Cases/` would replace the page at `cases/`.
        let mut taken: BTreeSet<_> = paths.iter().map(|path| path.to_lowercase()).collect();
        let mut take = |path: String| in_the_way(&taken, &path).is_none() && taken.insert(path);
        let mut redirects = Vec::new();
        for article in aliased {
            for alias in &article.document.front.aliases {
                let mut ignore = |reason: &str, hint| {
                    let message = format!("the alias `{}` {reason}, and was left out", alias.value);
                    let problem =
                        article.document.source.diagnostic(Code::IgnoredAlias, alias.span.clone(), message);
                    // Earlier releases had no page there, and accepted the alias.
                    let is_new = address_of(&alias.value).is_some_and(|address| {
                        let address = address.to_lowercase();
                        [route::ACTIONS, route::TRENDS].contains(&address.as_str())
                            || address.starts_with(route::SERIES)
                    });
                    let severity = if is_new { Severity::Note } else { problem.severity };
                    problems.push(problem.with_severity(severity).hint(hint));
                };
                match address_of(&alias.value) {
                    None => ignore(
                        "is not a path within the site",
                        "write the old address from the site's root, as in `/old/path/`",
                    ),
                    Some(address) if !take(route::file(&address).to_lowercase()) => {
                        ignore(
                            "is the address of something else",
                            "remove the alias, or move the other page",
                        );
                    }
                    Some(address) => redirects.push(Page::Redirect(article.id, address)),
                }
            }
        }
        redirects
    }

    /// An address is the same on every platform, so one that Windows cannot store is reported and
    /// never changed.
    pub(super) fn note_reserved_names(&self, redirects: &[Page], problems: &mut Vec<Diagnostic>) {
        let archive = self.archive;
        let mut check = |address: &str, file: &str, what: &str| {
            if let Some(name) = windows::reserved_name(address) {
                let message = format!("`{address}` has the name `{name}` in it, which Windows cannot store");
                let hint = format!("if the output is built or checked out on Windows, rename the {what}");
                problems.push(Diagnostic::new(Code::ReservedName, file, message).hint(hint));
            }
        };
        for article in archive.articles.iter().filter(|article| article.document.keys.is_reserved) {
            if article.document.has_file() {
                check(&article.address(), &article.document.source.path, "file or its `slug`");
                continue;
            }
            // An incident with no file of its own is reported at the cases that name it.
            for case in &article.cases {
                check(&article.address(), &archive[*case].document.source.path, "incident");
            }
        }
        for tag in &archive.tags {
            let address = route::tag(&tag.slug);
            if windows::reserved_name(&address).is_none() {
                continue;
            }
            for article in &tag.articles {
                check(&address, &archive[*article].document.source.path, "tag");
            }
        }
        for transcript in archive.listed_transcripts() {
            check(&route::transcript(&archive[transcript].name), &archive[transcript].path, "transcript");
        }
        for (path, file) in archive.pictures.iter().chain(&self.theme.statics) {
            check(path, &file.path, "file");
        }
        for redirect in redirects {
            if let Page::Redirect(article, address) = redirect {
                check(address, &archive[*article].document.source.path, "alias");
            }
        }
    }

    /// Reports each picture or static file that macOS and Windows would store in the same place as
    /// another file. Pages cannot clash with each other, since their slugs are in lower case.
    pub(super) fn note_letter_case_clashes(&self, problems: &mut Vec<Diagnostic>) {
        if self.theme.statics.is_empty() && self.archive.pictures.is_empty() {
            return;
        }
        let mut by_lower_case = BTreeMap::new();
        // The copies come last, so a clash with a page is found at the copy.
        for page in self.own_pages() {
            let path = route::file(&self.address(&page));
            let first = by_lower_case.entry(path.to_lowercase()).or_insert_with(|| path.clone());
            if let Page::Copy(file, _) = &page
                && *first != path
            {
                let message = format!(
                    "`{path}` and `{first}` differ only in letter case, so macOS and Windows keep only one of them"
                );
                let hint = "if the site is built or checked out on either, rename this file";
                problems.push(Diagnostic::new(Code::LetterCaseClash, &file.path, message).hint(hint));
            }
        }
    }
}

/// A file that needs `path` to be a folder, or that has the name of one of its folders.
fn in_the_way<'a>(paths: &'a BTreeSet<String>, path: &str) -> Option<&'a String> {
    let folder = format!("{path}/");
    let below = paths.range(folder.clone()..).next().filter(|other| other.starts_with(&folder));
    below.or_else(|| path.match_indices('/').find_map(|(end, _)| paths.get(&path[..end])))
}

/// The address that an alias asks for, if it is a path within the site. A bare word is not one, since
/// Obsidian uses `aliases` for the other names of a note.
fn address_of(alias: &str) -> Option<String> {
    const LONGEST_SEGMENT: usize = 200;
    const LONGEST: usize = 800;
    let decoded = percent_encoding::percent_decode_str(alias).decode_utf8().ok()?;
    if decoded.len() > LONGEST {
        return None;
    }
    let segments: Vec<_> = decoded.split('/').filter(|segment| !segment.is_empty()).collect();
    let is_safe = |segment: &&str| {
        !segment.starts_with('.')
            && segment.len() <= LONGEST_SEGMENT
            && !segment.contains(|c: char| c.is_control() || "\\:*?\"<>|#".contains(c))
    };
    let is_file = [".html", ".htm"].iter().any(|ending| decoded.ends_with(ending));
    let is_path = (decoded.contains('/') || is_file) && !segments.is_empty() && segments.iter().all(is_safe);
    if !is_path {
        return None;
    }
    Some(segments.join("/") + if is_file { "" } else { "/" })
}
