//! Diagnostics as text.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::Diagnostic;
use crate::words::count;

/// One diagnostic in the style of rustc, with ANSI colours for the output stream to keep or strip.
pub fn human(diagnostic: &Diagnostic) -> String {
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(&diagnostic.message).id(diagnostic.code.name());
    let mut group = Group::with_title(title);

    // The origin is given apart from the snippet, whose own column would be that of the excerpt.
    let origin = Origin::path(&diagnostic.file);
    match &diagnostic.place {
        None => group = group.element(origin),
        Some(place) => {
            group = group.element(origin.line(place.line).char_column(place.column));
            if let Some(excerpt) = &place.excerpt {
                let mark = AnnotationKind::Primary.span(excerpt.marked.clone());
                group = group.element(Snippet::source(&excerpt.text).line_start(place.line).annotation(mark));
            }
        }
    }
    if let Some(hint) = &diagnostic.hint {
        group = group.element(Level::HELP.message(hint));
    }
    Renderer::styled().term_width(240).render(&[group])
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
