//! A tool's result, in which Cline and Roo Code also pass on what the person answered.

use std::sync::LazyLock;

use regex::Regex;

use super::typed_and_inserted;
use crate::transcript::{Part, Status, ToolCall, json};

/// The tool's name and its result, if `text` starts like `[read_file for 'a.py'] Result:`.
pub fn after_heading(text: &str) -> Option<(&str, &str)> {
    static HEADING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)\A\[([a-z_]+)(?: .*?)?\] Result:[ \n]?").expect("the pattern is valid")
    });
    let heading = HEADING.captures(text)?;
    Some((heading.get(1)?.as_str(), &text[heading.get_match().end()..]))
}

/// Gives a result to its call, and returns it as parts for the message that carries it.
pub fn parts(call: Option<&mut ToolCall>, output: &str, is_error: bool) -> Vec<Part> {
    // Roo Code says in JSON that a call was denied or has failed.
    let report =
        if output.starts_with("{\"status\":") { json::embedded(output) } else { serde_json::Value::Null };
    let status = if output.starts_with("The user denied this operation") || report["status"] == "denied" {
        Status::Declined
    } else if is_error || output.starts_with("The tool execution failed") || report["status"] == "error" {
        Status::Error
    } else {
        Status::Completed
    };
    let mut result = ToolCall { output: output.to_owned(), status, exit: exit(output), ..ToolCall::orphan() };
    if let Some(call) = call {
        (call.output, call.status, call.exit) = (output.to_owned(), status, result.exit);
        result.name.clone_from(&call.name);
    }

    // Tags in any other result are those of a file or a program.
    let is_from_person =
        ["ask_followup_question", "attempt_completion", "plan_mode_respond", "plan_mode_response"]
            .contains(&result.name.as_str())
            || output.starts_with("The user ");
    let mut parts = if is_from_person { typed_and_inserted(output) } else { Vec::new() };
    parts.extend(Part::text(report["feedback"].as_str().unwrap_or_default()));
    if parts.iter().any(|part| matches!(part, Part::Text { .. })) { parts } else { vec![result.into()] }
}

/// A command's exit status is in the lines before its output.
fn exit(output: &str) -> Option<i64> {
    static EXIT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\ACommand .*?\n?[Ee]xit code:? (-?[0-9]+)").expect("the pattern is valid")
    });
    EXIT.captures(output)?[1].parse().ok()
}
