//! What the server adds to a page: the reload script, and the panel of problems.

use std::sync::Mutex;

use foldhash::HashMap;
use serde::Serialize;

use crate::base::diagnostic::{Diagnostic, Severity, report};
use crate::base::{ansi, fingerprint};
use crate::render;

/// All that an open page must know to keep up with the site.
#[derive(Serialize)]
pub struct PageState {
    version: String,
    /// Changes when the page should be loaded again. It is empty if there is no page to load.
    page: String,
    /// The HTML of the panel of problems, or empty if there are none.
    panel: String,
    /// A fingerprint of each error, which stays the same when an edit only moves the error.
    errors: Vec<String>,
}

/// The text of each problem in the last panel. Laying one out is slow, and a save leaves most as they were.
#[derive(Default)]
pub struct Reports(Mutex<HashMap<Diagnostic, String>>);

impl Reports {
    fn joined(&self, problems: Vec<&Diagnostic>) -> String {
        let mut known = self.0.lock().expect("no thread panics with the lock");
        known.retain(|problem, _| problems.contains(&problem));
        let mut texts = Vec::new();
        for problem in problems {
            let lay_out = || ansi::plain(&report::human(problem)).into_owned();
            texts.push(known.entry(problem.clone()).or_insert_with(lay_out).clone());
        }
        texts.join("\n\n")
    }
}

impl PageState {
    pub fn new(version: &str, page: Option<u64>, problems: &[Diagnostic], reports: &Reports) -> Self {
        let identify = |error: &Diagnostic| format!("{:x}", fingerprint::of(&(&error.file, &error.message)));
        Self {
            version: version.to_owned(),
            page: page.map(|page| format!("{page:x}")).unwrap_or_default(),
            panel: panel(problems, reports).unwrap_or_default(),
            errors: problems
                .iter()
                .filter(|problem| problem.is_error())
                .take(MOST_SHOWN)
                .map(identify)
                .collect(),
        }
    }

    pub fn decorate(&self, mut page: Vec<u8>) -> Vec<u8> {
        let end = memchr::memmem::rfind(&page, b"</body>").unwrap_or(page.len());
        page.splice(end..end, self.panel.bytes());
        let Self { version, page: revision, errors, panel } = self;
        let has_panel = if panel.is_empty() { "" } else { " data-has-panel" };
        let head = format!(
            "<script src=\"/__casebook/reload.js\" data-version=\"{version}\" data-page=\"{revision}\" data-errors=\"{}\"{has_panel}></script><link rel=\"stylesheet\" href=\"/__casebook/reload.css\">",
            errors.join(" ")
        );
        let start = opening_length(&page).min(end);
        page.splice(start..start, head.into_bytes());
        page
    }
}

const MOST_SHOWN: usize = 50;

/// The length of the doctype and the `html` and `head` tags. The script goes directly after them, since
/// anything later may be inside a comment or an element that the author has not closed yet.
fn opening_length(page: &[u8]) -> usize {
    let mut length = if page.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    for tag in ["<!doctype", "<html", "<head"] {
        let rest = page[length..].trim_ascii_start();
        let is_tag = rest.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()));
        if is_tag && let Some(end) = memchr::memchr(b'>', rest) {
            length = page.len() - rest.len() + end + 1;
        }
    }
    length
}

fn panel(problems: &[Diagnostic], reports: &Reports) -> Option<String> {
    let tally = report::tally(problems)?;
    let has = |severity| problems.iter().any(|problem| problem.severity == severity);
    let (state, note) = if has(Severity::Error) {
        (" class=\"errors\" open", "; the site will update when it has no errors")
    } else if has(Severity::Warning) {
        ("", "")
    } else {
        (" class=\"notes\"", "")
    };
    // Notes come last, so that many of them never push a warning out of the panel.
    let mut shown = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let these = problems.iter().filter(|problem| problem.severity == severity);
        shown.extend(these.take(MOST_SHOWN - shown.len()));
    }
    Some(format!(
        "<details id=\"casebook-problems\"{state}><summary>{tally}{note}</summary><pre>{}</pre></details>",
        render::escape(&reports.joined(shown))
    ))
}
