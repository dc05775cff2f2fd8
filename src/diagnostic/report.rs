//! Diagnostics as text.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Place};
use crate::words::count;

/// One diagnostic in the style of rustc, with ANSI colours for the output stream to keep or strip.
pub fn human(diagnostic: &Diagnostic) -> String {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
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
    let text = Renderer::styled().term_width(240).render(&[group]);

    // The renderer counts the column within the excerpt, which may start in the middle of the line.
    let Some(Place { line, column, excerpt: Some(excerpt) }) = place.as_deref() else { return text };
    let counted = excerpt.text[..excerpt.marked.start].chars().count() + 1;
    text.replacen(&format!("{file}:{line}:{counted}"), &format!("{file}:{line}:{column}"), 1)
}

/// `2 errors and 1 warning`, or nothing when there are no problems.
pub fn tally(diagnostics: &[Diagnostic]) -> Option<String> {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    match (errors, diagnostics.len() - errors) {
        (0, 0) => None,
        (errors, 0) => Some(count(errors, "error")),
        (0, warnings) => Some(count(warnings, "warning")),
        (errors, warnings) => Some(format!("{} and {}", count(errors, "error"), count(warnings, "warning"))),
    }
}
