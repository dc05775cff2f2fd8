//! `<!-- allow CODE -->`, with which an author accepts the finding about one claim.

use std::sync::LazyLock;

use borsh::{BorshDeserialize, BorshSerialize};
use regex::Regex;

use crate::base::diagnostic::{Code, Diagnostic, Severity, Source, Span};
use crate::base::edit::Edit;
use crate::content::body::{Syntax, comments};

#[derive(Debug, Hash, BorshSerialize, BorshDeserialize)]
pub struct Acceptance {
    pub code: Code,
    pub span: Span,
    /// Whether the comment starts its line, and so may be meant for what follows it.
    pub starts_line: bool,
}

/// The comment that accepts a finding of this kind. It has no colon, so that it can stand in YAML.
pub fn comment(code: Code) -> String {
    format!("<!-- allow {} -->", code.name())
}

/// The acceptances in a file, and the edits that remove them. They are removed before parsing, since Markdown
/// takes a line that starts with a comment for raw HTML, and plain text would show them.
pub fn find(source: &Source, syntax: Syntax, problems: &mut Vec<Diagnostic>) -> (Vec<Acceptance>, Vec<Edit>) {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"<!-- *allow:? +([a-z]+(?:-[a-z]+)+)[^\n>]*?-->").expect("the pattern is valid")
    });
    let (mut acceptances, mut removals) = (Vec::new(), Vec::<Edit>::new());
    let text = source.text.as_str();
    if !text.contains("<!--") || !COMMENT.is_match(text) {
        return (acceptances, removals);
    }
    let shielded = comments::shielded(source, 0, syntax);
    for found in COMMENT.captures_iter(text) {
        let span = found.get_match().range();
        let shield = shielded.get(shielded.partition_point(|shield| shield.end <= span.start));
        if shield.is_some_and(|shield| {
            shield.start < span.start || (shield.start == span.start && shield.end > span.end)
        }) {
            continue;
        }
        let floor = removals.last().map_or(0, |removal| removal.span.end);
        let before = text[..span.start].trim_end_matches([' ', '\t']);
        let starts_line = before.is_empty() || before.ends_with('\n');
        match Code::from_name(&found[1]) {
            Some(code) if code.is_about_claims() => {
                acceptances.push(Acceptance { code, span: span.clone(), starts_line })
            }
            _ => problems.push(unknown_code(source, span.clone(), &found[1])),
        }
        let removed = if starts_line {
            comments::with_own_lines(span, floor, text)
        } else {
            before.len().max(floor)..span.end
        };
        removals.push(Edit::removal(removed));
    }
    (acceptances, removals)
}

fn unknown_code(source: &Source, span: Span, name: &str) -> Diagnostic {
    let message = format!("`{name}` is not the code of a finding about a claim");
    let known = Code::ALL.iter().filter(|code| code.is_about_claims()).map(|code| code.name());
    let problem = source.diagnostic(Code::NotAllowable, span, message).with_severity(Severity::Note);
    problem.suggest(name, known, "other findings are accepted with `allow` in the front matter")
}
