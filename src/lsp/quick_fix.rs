//! The fixes for the findings under the cursor.

use anyhow::Result;
use lsp_types::{
    CodeAction, CodeActionContext, CodeActionKind, CodeActionTriggerKind, TextEdit, WorkspaceEdit,
};

use super::diagnostics;
use super::view::{self, View};
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::edit::Edit;
use crate::check::{self, Hints};
use crate::fix::{ContradictedClaim, Fixer};

/// The most findings to offer fixes for. A selection may cover a whole file, and nobody reads a longer menu.
const MOST_FINDINGS: usize = 20;

pub fn within(view: &View, selected: &Span, context: &CodeActionContext) -> Result<Vec<CodeAction>> {
    let is_wanted = |kind: &CodeActionKind| matches!(kind.as_str(), "" | "quickfix");
    if context.only.as_ref().is_some_and(|kinds| !kinds.iter().any(is_wanted)) {
        return Ok(Vec::new());
    }
    // An editor also asks whenever the cursor moves, and that must not wait for a search of every transcript.
    let is_automatic = context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
    let context = view.site.check_context(if is_automatic { Hints::Quick } else { Hints::Full });
    let text = &view.file.text;
    let fixer = Fixer::new(&context, view.article, text.as_str());

    let is_selected = |span: &Span| span.start <= selected.end && selected.start <= span.end;
    let action = |title: String, edit: Edit, problem: Option<&Diagnostic>, is_sure: bool| {
        let edit = TextEdit::new(text.range(&edit.span), edit.text);
        CodeAction {
            title,
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: problem.map(|problem| vec![diagnostics::of(problem, Some(text))]),
            edit: Some(WorkspaceEdit::new([(view.file.uri.clone(), vec![edit])].into())),
            is_preferred: Some(is_sure),
            ..CodeAction::default()
        }
    };
    let mut actions = Vec::new();
    let findings = ContradictedClaim::all(view.article).filter(|finding| is_selected(&finding.claim.span));
    for finding in findings.take(MOST_FINDINGS) {
        let problem = check::problem_of(view.problems, view.article, finding.claim, finding.contradiction);
        let mut fixes = fixer.repairs(finding).map_err(view::unreadable)?;
        fixes.extend(fixer.acceptance(finding));
        actions.extend(fixes.into_iter().map(|fix| action(fix.title, fix.edit, problem, fix.is_sure)));
    }
    let is_disagreement = |problem: &&Diagnostic| {
        problem.code == Code::ReaderDisagrees && problem.span.as_ref().is_some_and(is_selected)
    };
    for problem in view.problems.iter().filter(is_disagreement).take(MOST_FINDINGS) {
        if let Some(edit) = fixer.acceptance_of_verdict(problem) {
            actions.push(action("Accept this sentence as it is".into(), edit, Some(problem), false));
        }
    }
    Ok(actions)
}
