//! What a tool gave back, read into its call.

use serde_json::Value;

use crate::transcript::formats::common::number_after;
use crate::transcript::formats::finish::is_refusal;
use crate::transcript::{Status, ToolCall, json};

/// Output is JSON with the exit status in it, or text under a preamble, or just text.
pub fn fill(call: &mut ToolCall, text: &str) {
    let encoded = if text.starts_with('{') { json::embedded(text) } else { Value::Null };
    if call.subagent.is_none() {
        call.subagent = encoded["agent_id"].as_str().map(str::to_owned);
    }
    if encoded["answers"].is_object() {
        call.answers = answers(&call.input["questions"], &encoded["answers"]);
    }

    let mut exit = None;
    let mut output = text;
    if let Some(inner) = encoded["output"].as_str()
        && encoded["metadata"].is_object()
    {
        (exit, output) = (encoded["metadata"]["exit_code"].as_i64(), inner);
    } else if let Some((preamble, rest)) = split_preamble(text) {
        exit = number_after(preamble, "Exit code: ")
            .or_else(|| number_after(preamble, "Process exited with code "));
        output = rest;
        if preamble.starts_with("Script failed") {
            call.status = Status::Error;
        }
    }

    if exit.is_none() && is_declined(output) {
        // The event that ends a declined command gives it the status -1, though it never ran.
        (call.status, call.exit) = (Status::Declined, None);
    } else if exit.is_none() && (reports_failure(&call.name, output) || was_interrupted(output)) {
        call.status = Status::Error;
    }
    call.exit = exit.or(call.exit);
    output.clone_into(&mut call.output);
}

/// The session in which a command goes on running, if it had not ended when its call returned.
pub fn running_session(text: &str) -> Option<i64> {
    if text.starts_with('{') {
        return json::embedded(text)["session_id"].as_i64();
    }
    number_after(split_preamble(text)?.0, "Process running with session ID ")
}

pub fn split_preamble(text: &str) -> Option<(&str, &str)> {
    text.split_once("\nOutput:\n").filter(|(preamble, _)| preamble.contains("Wall time"))
}

/// The refusal stands alone, or is quoted in the error of starting the command.
fn is_declined(output: &str) -> bool {
    let error = output.trim_start().trim_start_matches("Script error:\n");
    let first_line = error.lines().next().unwrap_or_default();
    is_refusal(output)
        || (first_line.contains(" failed")
            && first_line.contains("Rejected(")
            && first_line.contains("rejected by user"))
}

/// What the client writes in place of the result when the person stops a call that is running.
fn was_interrupted(output: &str) -> bool {
    let after_time = output.strip_prefix("Wall time: ").and_then(|rest| rest.split_once('\n'));
    output.starts_with("aborted by user after ")
        || after_time.is_some_and(|(_, rest)| rest == "aborted by user")
}

fn reports_failure(tool: &str, output: &str) -> bool {
    let Some(rest) = output.strip_prefix(tool) else { return false };
    [" failed: ", " failed for ", " verification failed: "].iter().any(|words| rest.starts_with(words))
}

fn answers(questions: &Value, by_id: &Value) -> Vec<Vec<String>> {
    let mut answers = Vec::new();
    for question in questions.as_array().into_iter().flatten() {
        let given = &by_id[question["id"].as_str().unwrap_or_default()]["answers"];
        answers.push(serde_json::from_value(given.clone()).unwrap_or_default());
    }
    answers
}
