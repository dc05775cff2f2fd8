//! Some models run commands and patches from a script, in a call named `exec`. Only events say
//! what the script ran, and those are shown as calls of their own.

use serde_json::json;

use super::output::split_preamble;
use crate::transcript::formats::common::blocks;
use crate::transcript::json::{self, Json};
use crate::transcript::{Status, ToolCall};

pub const NAME: &str = "exec";

/// The tools that report what they did in an event.
const REPORTING_TOOLS: [&str; 4] = ["exec_command", "write_stdin", "shell_command", "apply_patch"];

/// The call that an event's item reports, if it reports one.
pub fn reported_call(item: &Json) -> Option<ToolCall> {
    let mut call = match item["type"].text() {
        "CommandExecution" => command(item),
        "FileChange" => file_change(item),
        _ => return None,
    };
    if item["status"].text() == "declined" {
        (call.status, call.exit) = (Status::Declined, None);
    } else if item["status"].text() == "failed" && call.exit.is_none() {
        call.status = Status::Error;
    }
    Some(call)
}

/// What a script printed, apart from the results of the calls that it `ran`.
pub fn own_output(content: &Json, ran: &[&ToolCall]) -> String {
    let mut own = Vec::new();
    for text in blocks::list(content).iter().filter_map(blocks::text) {
        let text = split_preamble(text).map_or(text, |(_, rest)| rest);
        if !is_echo(text, ran) {
            own.push(text);
        }
    }
    own.join("\n")
}

fn is_echo(text: &str, ran: &[&ToolCall]) -> bool {
    let result = json::embedded(text);
    let is_whole_result = result["output"].is_string() && result["exit_code"].is_number();
    let text = text.trim();
    is_whole_result
        || ["", "{}"].contains(&text)
        || text.starts_with("Warning: truncated output")
        || ran.iter().any(|call| call.output.trim() == text)
}

/// Whether a script that has finished says nothing that the `ran` calls which it made do not.
pub fn is_only_a_wrapper(script: &ToolCall, ran: usize) -> bool {
    let source = script.input.as_str().unwrap_or_default();
    let tools: Vec<_> =
        source.split("tools.").skip(1).filter_map(|rest| Some(rest.split_once('(')?.0)).collect();
    script.status == Status::Completed
        && script.output.is_empty()
        && (1..=ran).contains(&tools.len())
        && tools.iter().all(|tool| REPORTING_TOOLS.contains(tool))
}

fn command(item: &Json) -> ToolCall {
    ToolCall {
        name: "shell".into(),
        input: json!({ "command": item["command"].to_value() }),
        output: item["aggregated_output"].display(),
        exit: item["exit_code"].integer(),
        ..ToolCall::default()
    }
}

fn file_change(item: &Json) -> ToolCall {
    let mut patch = String::new();
    for (path, change) in item["changes"].fields() {
        let (verb, sign) = match change["type"].text() {
            "add" => ("Add", "+"),
            "delete" => ("Delete", "-"),
            _ => ("Update", ""),
        };
        patch.extend(["*** ", verb, " File: ", path, "\n"]);
        for line in change["unified_diff"].as_str().unwrap_or(change["content"].text()).lines() {
            patch.extend([sign, line, "\n"]);
        }
    }
    ToolCall {
        name: "apply_patch".into(),
        input: patch.into(),
        output: [item["stdout"].text(), item["stderr"].text()].concat(),
        status: if item["status"].text() == "completed" { Status::Completed } else { Status::Error },
        ..ToolCall::default()
    }
}
