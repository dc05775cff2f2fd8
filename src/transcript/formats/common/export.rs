//! Files that hold a whole account or workspace. Only `import` may take a conversation from one.

use serde_json::value::RawValue;

use crate::base::diagnostic::Code;
use crate::transcript::LogProblem;
use crate::transcript::json::{self, Json};

pub const IMPORT_INSTEAD: &str =
    "move the export out of the site, then run `casebook import PATH --list` to pick a conversation from it";

/// Refuses an export. `what` follows "this is".
pub fn refusal(what: &str) -> LogProblem {
    LogProblem::new(Code::ExportInContent, format!("this is {what}")).hint(IMPORT_INSTEAD)
}

/// The conversation in a document that is one, or that is a list of exactly one.
pub fn only_conversation<'a>(text: &'a str, source: &str) -> Result<Json<'a>, LogProblem> {
    if !text.trim_start().starts_with('[') {
        return json::document(text, 0);
    }
    let count = json::document::<Vec<&RawValue>>(text, 0)?.len();
    if count != 1 {
        return Err(refusal(&format!("a {source} export with {count} conversations in it")));
    }
    let [conversation] = json::document(text, 0)?;
    Ok(conversation)
}
