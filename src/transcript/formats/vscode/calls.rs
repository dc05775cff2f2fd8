//! The calls of one response.
//!
//! A call is recorded twice. The result's rounds have it as the model *made* it, with its arguments
//! and its result. The response has the editor's *invocation*, with its place among the prose, the
//! command that really ran and how it ended. Either may be missing, and a subagent's calls have only
//! an invocation.

use std::collections::{HashMap, VecDeque};

use serde_json::json;

use super::text::{leaves, markdown};
use crate::transcript::json::{self, Json};
use crate::transcript::{Status, ToolCall};

const TERMINAL: &str = "run_in_terminal";

pub struct MadeCall<'a> {
    /// The model's ID for the call, which newer releases give its invocation too.
    id: &'a str,
    call: ToolCall,
    /// The position of its invocation, once that is known.
    invocation: Option<usize>,
}

/// The calls as the model made them.
pub fn made<'a>(metadata: &'a Json) -> Vec<MadeCall<'a>> {
    let mut calls = Vec::new();
    for logged in metadata["toolCallRounds"].items().iter().flat_map(|round| round["toolCalls"].items()) {
        let id = logged["id"].text();
        let result = &metadata["toolCallResults"][id];
        let output = leaves(&result["content"]);
        let status = if !result.exists() {
            Status::Unrecorded
        } else if output.starts_with("The user chose to skip the tool call") {
            Status::Declined
        } else {
            Status::Completed
        };
        let (name, input) = (logged["name"].text().to_owned(), json::embedded(logged["arguments"].text()));
        calls.push(MadeCall {
            // The editor adds a counter, since some models use an ID twice.
            id: id.split_once("__vscode-").map_or(id, |(id, _)| id),
            call: ToolCall { name, input, output, status, ..ToolCall::default() },
            invocation: None,
        });
    }
    calls
}

/// The calls to show in the place of each invocation, and then those to show at the response's end.
pub fn place(mut made: Vec<MadeCall>, invocations: &[&Json]) -> Vec<Vec<ToolCall>> {
    let has_made_calls = !made.is_empty();
    let unpaired = pair(&mut made, invocations);
    let mut places = vec![Vec::new(); invocations.len() + 1];
    // A call with no invocation follows the call that the model made before it.
    let mut next_place = 0;
    for MadeCall { call, invocation, .. } in made {
        if let Some(position) = invocation {
            places[position].push(as_it_ran(call, invocations[position]));
            next_place = position + 1;
        } else {
            places[next_place].push(call);
        }
    }
    for position in unpaired {
        let invocation = invocations[position];
        // Any other invocation may be that of a call which is shown already.
        if !has_made_calls || is_of_subagent(invocation) || proposed_command(invocation).is_some() {
            places[position].push(as_it_ran(call_of(invocation), invocation));
        }
    }
    places
}

/// Finds each call's invocation, by the surest sign that the two share. Gives the positions of the
/// invocations that are left over.
fn pair(made: &mut [MadeCall], invocations: &[&Json]) -> Vec<usize> {
    let mut unpaired: Vec<usize> = (0..invocations.len()).collect();
    pair_by(
        made,
        &mut unpaired,
        |made| Some(made.id),
        |position| invocations[position]["toolCallId"].as_str(),
    );

    let (of_subagents, mut own): (Vec<_>, Vec<_>) =
        unpaired.into_iter().partition(|position| is_of_subagent(invocations[*position]));
    pair_by(
        made,
        &mut own,
        |made| made.call.input["command"].as_str(),
        |position| proposed_command(invocations[position]),
    );

    // Order alone is trusted only if neither record lacks a call.
    let rest: Vec<_> = made.iter_mut().filter(|made| made.invocation.is_none()).collect();
    let fits = |(made, position): (&&mut MadeCall, &usize)| {
        made.call.name == TERMINAL || proposed_command(invocations[*position]).is_none()
    };
    if rest.len() == own.len() && rest.iter().zip(&own).all(fits) {
        for (made, position) in rest.into_iter().zip(own.drain(..)) {
            made.invocation = Some(position);
        }
    }
    [of_subagents, own].concat()
}

/// Pairs, in order, the calls and the `unpaired` invocations that have the same key.
fn pair_by<'a>(
    made: &mut [MadeCall],
    unpaired: &mut Vec<usize>,
    key_of_call: impl for<'call> Fn(&'call MadeCall) -> Option<&'call str>,
    key_of_invocation: impl Fn(usize) -> Option<&'a str>,
) {
    let mut waiting: HashMap<String, VecDeque<&mut MadeCall>> = HashMap::new();
    for made in made.iter_mut().filter(|made| made.invocation.is_none()) {
        if let Some(key) = key_of_call(made).map(str::to_owned) {
            waiting.entry(key).or_default().push_back(made);
        }
    }
    unpaired.retain(|&position| {
        let partner = key_of_invocation(position).and_then(|key| waiting.get_mut(key)?.pop_front());
        let Some(made) = partner else { return true };
        made.invocation = Some(position);
        false
    });
}

fn is_of_subagent(invocation: &Json) -> bool {
    invocation["subAgentInvocationId"].exists() || invocation["fromSubAgent"].is_true()
}

/// The command that the model asked a terminal to run.
fn proposed_command<'a>(invocation: &'a Json) -> Option<&'a str> {
    let terminal = &invocation["toolSpecificData"];
    terminal["commandLine"]["original"].as_str().or(terminal["command"].as_str())
}

/// The command as the person or the editor changed it before it ran.
fn edited_command(invocation: &Json) -> Option<String> {
    let line = &invocation["toolSpecificData"]["commandLine"];
    // A sandbox's wrapper would hide the command, which it runs unchanged.
    let by_editor = line["toolEdited"].string().filter(|_| !line["isSandboxWrapped"].is_true());
    line["userEdited"].string().or(by_editor)
}

/// A call of which there is only the invocation.
fn call_of(invocation: &Json) -> ToolCall {
    let (name, input) = match proposed_command(invocation) {
        Some(command) => (TERMINAL, json!({ "command": command })),
        None => (invocation["toolId"].text(), markdown(&invocation["invocationMessage"]).into()),
    };
    ToolCall { name: name.to_owned(), input, status: Status::Unrecorded, ..ToolCall::default() }
}

/// Adds what only the invocation has: the command that ran, and how the call ended.
fn as_it_ran(mut call: ToolCall, invocation: &Json) -> ToolCall {
    const DENIED: i64 = 0;
    const SKIPPED: i64 = 5;
    if let Some(edited) = edited_command(invocation)
        && let Some(proposed) = call.input["command"].as_str().map(str::to_owned)
        && edited.trim() != proposed.trim()
    {
        call.input["command"] = edited.trim().into();
        call.input["proposedCommand"] = proposed.into();
    }

    let terminal = &invocation["toolSpecificData"];
    call.exit = terminal["terminalCommandState"]["exitCode"].integer();
    if call.output.is_empty() {
        call.output = terminal["terminalCommandOutput"]["text"].display();
    }
    let confirmation = &invocation["isConfirmed"];
    if *confirmation == Json::Bool(false) || matches!(confirmation["type"].integer(), Some(DENIED | SKIPPED))
    {
        call.status = Status::Declined;
    } else if invocation["resultDetails"]["isError"].is_true() {
        call.status = Status::Error;
    } else if call.status == Status::Unrecorded && (call.exit.is_some() || !call.output.is_empty()) {
        call.status = Status::Completed;
    }
    call
}
