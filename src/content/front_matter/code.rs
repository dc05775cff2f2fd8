//! The keys `files` and `commits`, which tie a document to a repository's code.

use super::FrontMatter;
use super::field::Field;
use crate::base::checkout::{is_absolute, tidy_path};
use crate::base::diagnostic::{Code, Diagnostic, Severity};

pub const KEYS: [&str; 3] = ["files", "commits", "commit"];

impl FrontMatter {
    /// A value of another shape is only a note, since these keys may mean something else to another generator.
    pub(super) fn set_code(&mut self, field: &Field, problems: &mut Vec<Diagnostic>) {
        let mut found = Vec::new();
        for item in field.list(&mut found) {
            let (list, value, hint) = match field.name().as_str() {
                "files" => {
                    (&mut self.files, file(&item.value), "write a path from the top of the repository")
                }
                _ => {
                    (&mut self.commits, commit(&item.value), "write at least 7 characters of the commit's ID")
                }
            };
            match value {
                Some(value) => list.push(value),
                None => {
                    let message = format!("this item of `{}` was left out", field.key);
                    found.push(field.source.diagnostic(Code::IgnoredValue, item.span, message).hint(hint));
                }
            }
        }
        problems.extend(found.into_iter().map(|problem| problem.with_severity(Severity::Note)));
        // Keep the key in `extra` too, since templates may read it from there.
        self.extra.insert(field.key.to_owned(), field.value.to_json());
    }
}

fn file(text: &str) -> Option<String> {
    if is_absolute(text) || text.contains("://") { None } else { tidy_path(text) }
}

fn commit(text: &str) -> Option<String> {
    let is_id = (7..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_id.then(|| text.to_ascii_lowercase())
}
