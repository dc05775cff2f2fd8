//! Diagnostics as text.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Place, Severity};
use crate::base::display::count;

/// One diagnostic in the style of rustc, with ANSI colours for the output stream to keep or strip.
pub fn human(diagnostic: &Diagnostic) -> String {
    human_with_note(diagnostic, None)
}

pub(super) fn human_with_note(diagnostic: &Diagnostic, note: Option<&str>) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let title = level.primary_title(&diagnostic.message).id(diagnostic.code.name());
    let Diagnostic { file, place, hint, .. } = diagnostic;
    let group = Group::with_title(title);
    let group = match place.as_deref() {
        None => group.element(Origin::path(file)),
        Some(Place { line, column, excerpt: None }) => {
            group.element(Origin::path(file).line(*line).char_column(*column))
        }
        Some(Place { line, excerpt: Some(excerpt), .. }) => {
            let mark = AnnotationKind::Primary.span(excerpt.marked.clone());
            group.element(Snippet::source(&excerpt.text).path(file).line_start(*line).annotation(mark))
        }
    };
    let group = group.elements(hint.iter().map(|hint| Level::HELP.message(hint)));
    let group = group.elements(note.map(|note| Level::NOTE.message(note)));
    let text = Renderer::styled().term_width(240).render(&[group]);

    // The renderer counts the column within the excerpt, which may start in the middle of the line.
    let Some(Place { line, column, excerpt: Some(excerpt) }) = place.as_deref() else { return text };
    let counted = excerpt.text[..excerpt.marked.start].chars().count() + 1;
    text.replacen(&format!("{file}:{line}:{counted}"), &format!("{file}:{line}:{column}"), 1)
}

/// `2 errors, 1 warning and 3 notes`, or nothing when there are no problems.
pub fn tally(diagnostics: &[Diagnostic]) -> Option<String> {
    let mut counts = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let number = diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count();
        if number > 0 {
            counts.push(count(number, severity.name()));
        }
    }
    let last = counts.pop()?;
    Some(if counts.is_empty() { last } else { format!("{} and {last}", counts.join(", ")) })
}

/// An array of objects with `code`, `severity`, `message`, `hint`, `file`, `line` and `column`.
pub fn json(diagnostics: &[Diagnostic]) -> String {
    let object = |Diagnostic { code, severity, message, hint, file, place, .. }: &Diagnostic| {
        let (line, column) = place.as_ref().map(|place| (place.line, place.column)).unzip();
        let (code, severity) = (code.name(), severity.name());
        serde_json::json!({ "code": code, "severity": severity, "message": message, "hint": hint, "file": file, "line": line, "column": column })
    };
    format!("{:#}", diagnostics.iter().map(object).collect::<serde_json::Value>())
}

/// A GitHub Actions workflow command. `path` is the file's, from the root of its repository.
pub fn github(Diagnostic { code, severity, message, hint, place, .. }: &Diagnostic, path: &str) -> String {
    let escaped = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let path = escaped(path).replace(':', "%3A").replace(',', "%2C");
    let place =
        place.as_ref().map(|place| format!(",line={},col={}", place.line, place.column)).unwrap_or_default();
    let hint = hint.as_ref().map(|hint| format!("\nhelp: {hint}")).unwrap_or_default();
    let command = match severity {
        Severity::Note => "notice",
        severity => severity.name(),
    };
    format!("::{command} file={path}{place},title={}::{}", code.name(), escaped(&format!("{message}{hint}")))
}
