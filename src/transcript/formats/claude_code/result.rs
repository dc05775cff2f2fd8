//! A tool's result, read into its call.

use std::fmt::Write;

use crate::transcript::formats::common::{blocks, number_after};
use crate::transcript::json::{self, Json};
use crate::transcript::{Part, Status, ToolCall};

/// Opens the stub that stands for an output which was saved in a file.
const STUB: &str = "<persisted-output>";

/// `details` is the client's structured copy of the result. Returns the files that came with it.
pub fn fill(call: &mut ToolCall, block: &Json, details: &Json) -> Vec<Part> {
    let (output, files) = blocks::output(&block["content"]);
    call.status = Status::Completed;
    if block["is_error"].is_true() {
        call.status = Status::Error;
        call.exit = exit_status(&output);
    } else if call.name == "Bash" && details["stdout"].exists() {
        // The client reports only failure, and not even that for `grep` and the like.
        let is_unknown = details["backgroundTaskId"].exists()
            || details["returnCodeInterpretation"].exists()
            || details["interrupted"].is_true();
        call.exit = (!is_unknown).then_some(0);
    }
    call.diff = diff(&details["structuredPatch"]);
    call.answers = answers(call, &details["answers"]);
    call.preview = saved_file(&output).is_some();
    if let Some(agent) = details["agentId"].string() {
        (call.subagent, call.sibling) = (Some(agent), false);
    } else if starts_subagent(call)
        && let Some(agent) = mentioned_agent(&output)
    {
        call.link_sibling(agent);
    }
    call.output = output;
    files
}

/// The status that opens the error of a command.
pub fn exit_status(error: &str) -> Option<i64> {
    number_after(error.lines().next().unwrap_or_default(), "Exit code ")
}

/// An output without the tags around a tool's error, or the line that gives a command's exit status.
pub fn unwrapped(output: &str, exit: Option<i64>) -> &str {
    if let Some(error) = output.strip_prefix("<tool_use_error>") {
        return error.trim_end().trim_end_matches("</tool_use_error>");
    }
    exit.and_then(|exit| output.strip_prefix(&format!("Exit code {exit}"))).unwrap_or(output)
}

/// Whether an error says that the client called the call off, for another's failure or at the person's word.
pub fn is_cancellation(output: &str) -> bool {
    let openings =
        ["Sibling tool call errored", "Cancelled: parallel tool call", "[Request interrupted by user"];
    openings.iter().any(|opening| unwrapped(output, None).starts_with(opening))
}

pub fn starts_subagent(call: &ToolCall) -> bool {
    ["Task", "Agent"].contains(&call.name.as_str())
}

/// A subagent's own log has no `details`, so the ID of one that it starts is only in the text.
fn mentioned_agent(output: &str) -> Option<&str> {
    let rest = output.lines().rev().find_map(|line| line.strip_prefix("agentId: "))?;
    rest.split_whitespace().next()
}

/// The name of the file that has the whole output, if this is only its stub.
pub fn saved_file(output: &str) -> Option<&str> {
    // The stub of a command that failed comes after its exit status.
    let stub = match output.split_once('\n') {
        Some((first, rest)) if first.starts_with("Exit code ") => rest,
        _ => output,
    };
    let announcement = stub.trim_start().strip_prefix(STUB)?.trim_start().lines().next()?;
    let (_, path) = announcement.split_once("saved to: ")?;
    path.trim_end().rsplit(['/', '\\']).next()
}

/// The output that a saved file holds. A result that was a list of blocks is saved as JSON.
pub fn saved_output(name: &str, text: String) -> String {
    if name.ends_with(".json")
        && let Ok(content) = json::document::<Json>(&text, 0)
        && !content.items().is_empty()
        && content.items().iter().all(|block| block["type"].text() == "text")
    {
        return blocks::output(&content).0;
    }
    text
}

fn diff(hunks: &Json) -> Option<String> {
    let mut diff = String::new();
    for hunk in hunks.items() {
        let [old, old_lines, new, new_lines] = ["oldStart", "oldLines", "newStart", "newLines"]
            .map(|key| hunk[key].integer().unwrap_or_default());
        let _ = writeln!(diff, "@@ -{old},{old_lines} +{new},{new_lines} @@");
        for line in hunk["lines"].items() {
            diff.extend([line.text(), "\n"]);
        }
    }
    Some(diff).filter(|diff| !diff.is_empty())
}

/// The answers come keyed by the text of their question.
fn answers(call: &ToolCall, by_question: &Json) -> Vec<Vec<String>> {
    if !by_question.exists() {
        return Vec::new();
    }
    let mut answers = Vec::new();
    for asked in call.input["questions"].as_array().into_iter().flatten() {
        let chosen = blocks::list(&by_question[asked["question"].as_str().unwrap_or_default()]);
        answers.push(chosen.iter().map(Json::display).collect());
    }
    answers
}
