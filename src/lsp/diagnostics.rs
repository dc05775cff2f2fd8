//! Problems as the editor shows them.

use std::collections::BTreeMap;

use lsp_types::{DiagnosticSeverity, NumberOrString, Position, PublishDiagnosticsParams, Range};

use super::site::OpenSite;
use super::text::Text;
use crate::base::diagnostic::{self, Diagnostic, Severity};

/// What the editor has been told of each file, by URI.
#[derive(Default)]
pub struct Sent(BTreeMap<String, PublishDiagnosticsParams>);

impl Sent {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Records `all` as sent, and gives the updates that the editor needs: each file that has changed, and an
    /// empty list for each that is gone.
    pub fn news(&mut self, all: Vec<PublishDiagnosticsParams>) -> Vec<PublishDiagnosticsParams> {
        let mut earlier = std::mem::take(&mut self.0);
        let mut news = Vec::new();
        for file in all {
            if earlier.remove(file.uri.as_str()).as_ref() != Some(&file) {
                news.push(file.clone());
            }
            self.0.insert(file.uri.as_str().to_owned(), file);
        }
        for gone in earlier.into_values() {
            news.push(PublishDiagnosticsParams::new(gone.uri, Vec::new(), None));
        }
        news
    }
}

/// The diagnostics of each file that is open or has a problem.
pub fn by_file(site: &OpenSite, mut problems: Vec<Diagnostic>) -> Vec<PublishDiagnosticsParams> {
    diagnostic::sort(&mut problems);
    let mut files: BTreeMap<&str, &[Diagnostic]> =
        site.files.keys().map(|path| (path.as_str(), &[][..])).collect();
    for of_file in problems.chunk_by(|a, b| a.file == b.file) {
        files.insert(&of_file[0].file, of_file);
    }
    let mut all = Vec::new();
    for (path, problems) in files {
        let open = site.files.get(path);
        let saved = if open.is_none() { site.saved_text(path) } else { None };
        let text = open.map(|file| &file.text).or(saved.as_ref());
        let diagnostics = problems.iter().map(|problem| of(problem, text)).collect();
        all.push(PublishDiagnosticsParams::new(
            site.uri_of(path),
            diagnostics,
            open.map(|file| file.version),
        ));
    }
    all
}

/// A problem in the protocol's form. With no `text`, as for a log, it is placed at the start of its line.
pub fn of(problem: &Diagnostic, text: Option<&Text>) -> lsp_types::Diagnostic {
    let line_start = Position::new(problem.place.as_ref().map_or(0, |place| place.line as u32 - 1), 0);
    lsp_types::Diagnostic {
        range: match (&problem.span, text) {
            (Some(span), Some(text)) => text.range(span),
            _ => Range::new(line_start, line_start),
        },
        severity: Some(match problem.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Note => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(NumberOrString::String(problem.code.name().into())),
        source: Some("casebook".into()),
        message: wording(problem),
        ..Default::default()
    }
}

/// The message, with the hint on a second line.
pub fn wording(problem: &Diagnostic) -> String {
    match &problem.hint {
        Some(hint) => format!("{}\nhelp: {hint}", problem.message),
        None => problem.message.clone(),
    }
}
