//! A tool's result, without what Gemini CLI wraps around it for the model.

use crate::transcript::formats::common::blocks;
use crate::transcript::json::{self, Json};
use crate::transcript::{Status, ToolCall};

/// An element of a reply's `toolCalls`, which has both the call and its result.
pub fn recorded(recorded: &Json) -> ToolCall {
    let mut parts: Vec<_> = blocks::list(&recorded["result"]).iter().collect();
    parts.retain(|part| !part["inlineData"].exists());
    // A rewritten history gives each of several parallel calls the results of all of them.
    let is_own = |part: &&Json| recorded["id"].exists() && part["functionResponse"]["id"] == recorded["id"];
    if parts.iter().any(is_own) {
        parts.retain(|part| is_own(part) || !part["functionResponse"].exists());
    }
    let texts: Vec<_> = parts.into_iter().map(response_text).collect();
    let output =
        if texts.is_empty() { recorded["resultDisplay"].text().to_owned() } else { texts.join("\n") };
    let status = match recorded["status"].text() {
        "error" | "cancelled" => Status::Error,
        state if state != "success" && output.is_empty() => Status::Running,
        _ => Status::Completed,
    };
    let mut call = ToolCall {
        name: recorded["name"].text().to_owned(),
        input: recorded["args"].to_value(),
        status,
        diff: recorded["resultDisplay"]["fileDiff"].string(),
        subagent: recorded["agentId"].string(),
        ..ToolCall::default()
    };
    set_output(&mut call, &output);
    call
}

/// The call that a `functionCall` part makes, and the ID that its result will have.
pub fn requested<'a>(part: &'a Json) -> Option<(&'a str, ToolCall)> {
    let function = &part["functionCall"];
    let name = function["name"].string()?;
    Some((id_of(function), ToolCall { name, input: function["args"].to_value(), ..ToolCall::default() }))
}

/// The ID of a `functionCall` or a `functionResponse`. Where there is none, the name serves.
pub fn id_of<'a>(function: &'a Json) -> &'a str {
    function["id"].as_str().unwrap_or(function["name"].text())
}

/// Gives a call the result in a `functionResponse` part.
pub fn fill(call: &mut ToolCall, part: &Json) {
    let has_error = part["functionResponse"]["response"]["error"].exists();
    call.status = if has_error { Status::Error } else { Status::Completed };
    set_output(call, &response_text(part));
}

fn response_text(part: &Json) -> String {
    let response = &part["functionResponse"]["response"];
    if response["output"].exists() && response["error"].exists() {
        return format!("{}\n{}", response["output"].display(), response["error"].display());
    }
    let candidates = [&response["output"], &response["error"], response, &part["text"]];
    candidates.into_iter().find(|text| text.exists()).unwrap_or(part).display()
}

fn set_output(call: &mut ToolCall, output: &str) {
    call.output = unwrapped(output);
    if call.name == "ask_user"
        && let Some(answers) = json::embedded(&call.output)["answers"].as_object()
    {
        call.answers =
            answers.values().map(|answer| Vec::from_iter(answer.as_str().map(str::to_owned))).collect();
    }
    if call.name == "run_shell_command" && call.status == Status::Completed {
        read_shell_report(call);
    }
}

/// A hook's note may follow the wrapper, and a notice of truncation may come before it.
fn unwrapped(output: &str) -> String {
    let Some((before, rest)) = output.split_once("<untrusted_context") else { return output.to_owned() };
    let inside = rest.split_once(">\n").and_then(|(_, rest)| rest.rsplit_once("</untrusted_context>"));
    match inside {
        Some((inside, after)) => [before, inside.strip_suffix('\n').unwrap_or(inside), after].concat(),
        None => output.to_owned(),
    }
}

/// Gives a command the output and the status that are in what the model was told of it.
pub fn read_shell_output(call: &mut ToolCall, told: &str) {
    call.output = unwrapped(told);
    read_shell_report(call);
}

/// The client calls every command a success, and says how it ended in lines after its output.
fn read_shell_report(call: &mut ToolCall) {
    let report = std::mem::take(&mut call.output);
    if ["Command was automatically cancelled", "Command was cancelled"]
        .iter()
        .any(|start| report.starts_with(start))
    {
        (call.status, call.output) = (Status::Error, report);
        return;
    }

    // A hook's note may follow the last line of the report.
    let end = match report.rfind("\nProcess Group PGID: ") {
        Some(at) => report[at + 1..].find('\n').map_or(report.len(), |length| at + 1 + length),
        None => report.trim_end().len(),
    };
    let (mut body, note) = report.split_at(end);
    let has_group = take_field(&mut body, "Process Group PGID: ").is_some();
    take_field(&mut body, "Background PIDs: ");
    let signal = take_field(&mut body, "Signal: ").filter(|signal| !["(none)", "0"].contains(signal));
    let exit = take_field(&mut body, "Exit Code: ");
    body = body.strip_suffix("\nError: (none)").unwrap_or(body);
    // Early releases repeat the command and its folder first.
    if body.starts_with("Command: ")
        && let Some((_, rest)) = body.split_once("\nDirectory: ")
    {
        body = rest.split_once('\n').map_or("", |(_, rest)| rest);
    }
    let output = body.strip_prefix("Output: ");

    // No status is stated for 0, so that is known only from a report that is there to its end.
    let is_whole = has_group || (output.is_some() && !body.contains("[Tool output truncated"));
    let has_ended = is_whole && signal.is_none() && call.input["is_background"] != true;
    call.exit = match exit {
        Some(exit) => exit.parse().ok().filter(|exit| *exit != 0 || signal.is_none()),
        None => has_ended.then_some(0),
    };
    let mut lines =
        vec![output.map_or(body, |output| if output == "(empty)" { "" } else { output }).to_owned()];
    if let Some(signal) = signal {
        call.status = Status::Error;
        lines.push(format!("Signal: {signal}"));
    }
    lines.push(note.trim().to_owned());
    lines.retain(|line| !line.is_empty());
    call.output = lines.join("\n");
}

/// Takes the last line off `body` if it starts with `label`, and gives the rest of that line.
fn take_field<'a>(body: &mut &'a str, label: &str) -> Option<&'a str> {
    let (rest, last) = body.rsplit_once('\n').unwrap_or(("", body));
    let value = last.strip_prefix(label)?;
    *body = rest;
    Some(value.trim())
}
