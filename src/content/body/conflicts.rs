//! Finds the markers that an unsettled merge leaves. Both sides would go out, and one of them may be
//! the text that a teammate took out.

use std::sync::LazyLock;

use regex::Regex;

use super::{Syntax, comments};
use crate::base::diagnostic::{Code, Diagnostic, Source};

/// An error at the first marker outside code. The body starts at byte `start`.
pub fn find(source: &Source, start: usize, syntax: Syntax) -> Option<Diagnostic> {
    // `=======` is left out, since it also underlines a heading.
    static MARKER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^(?:<{7}|>{7}|\|{7})(?: |$)").expect("the pattern is valid"));
    if !MARKER.is_match(&source.text) {
        return None;
    }
    let code = comments::shielded(source, start, syntax);
    let is_in_code = |at: usize| {
        code.get(code.partition_point(|span| span.end <= at)).is_some_and(|span| span.contains(&at))
    };
    let marker = MARKER.find_iter(&source.text).find(|marker| !is_in_code(marker.start()))?;
    let problem = source.diagnostic(Code::MergeConflict, marker.range(), "this file has a merge conflict");
    Some(problem.hint("keep one side and delete the markers; to show a conflict, put it in a block of code"))
}
