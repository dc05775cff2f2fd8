//! The event that an agent hands to a hook after a call, and the answer that adds to its context.

use serde_json::{Value, json};

use super::{claude_code, copilot_cli, gemini};
use crate::base::ansi;
use crate::transcript::{Message, Outcome, Role, Status, ToolCall, Transcript, json};

/// A command that failed. Nothing in it is redacted, so it may be looked for and never shown.
pub struct HookFailure {
    /// The output from its error on. What tests that passed printed before that is left out.
    pub error: String,
    /// The folder that the agent is in.
    pub folder: Option<String>,
    dialect: HookDialect,
}

enum HookDialect {
    /// Claude Code, Codex and Gemini CLI, which want the event's name back.
    Named(String),
    Cursor,
    Copilot,
}

impl HookFailure {
    /// `None` for any other event.
    pub fn of_event(event: &str) -> Option<Self> {
        let event: Value = serde_json::from_str(&json::mend_surrogates(event)).ok()?;
        let (call, dialect) = call_in(&event)?;
        call.command()?;

        let message = Message { parts: vec![call.into()], ..Message::new(Role::Assistant) };
        let mut transcript = Transcript { messages: vec![message], ..Transcript::default() };
        transcript.decide_outcomes();
        let call = transcript.messages[0].calls().next()?;
        let Outcome::Failed { error: Some(error), .. } = &call.outcome else { return None };
        let error = ansi::plain(&call.output)[error.block.start..].to_owned();
        Some(Self { error, folder: event["cwd"].as_str().map(str::to_owned), dialect })
    }

    /// What the hook prints to put `context` before the model.
    pub fn answer(&self, context: &str) -> Value {
        match &self.dialect {
            HookDialect::Named(name) => {
                json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}})
            }
            HookDialect::Cursor => json!({"additional_context": context}),
            HookDialect::Copilot => json!({"additionalContext": context}),
        }
    }
}

fn call_in(event: &Value) -> Option<(ToolCall, HookDialect)> {
    let mut call = ToolCall {
        name: event["tool_name"].as_str().or(event["toolName"].as_str())?.to_owned(),
        input: event.get("tool_input").cloned().unwrap_or_else(|| parsed(&event["toolArgs"])),
        ..ToolCall::default()
    };
    let Some(name) = event["hook_event_name"].as_str() else {
        event["toolResult"]["textResultForLlm"].as_str()?.clone_into(&mut call.output);
        call.exit = copilot_cli::exit_status(&call.output);
        return Some((call, HookDialect::Copilot));
    };
    let response = &event["tool_response"];
    match name {
        "PostToolUseFailure" if event["is_interrupt"] != true => {
            event["error"].as_str()?.clone_into(&mut call.output);
            (call.status, call.exit) = (Status::Error, claude_code::exit_status(&call.output));
        }
        // Codex gives the output alone, whatever the status was.
        "PostToolUse" if let Some(output) = response.as_str() => output.clone_into(&mut call.output),
        // Claude Code sends this event only for a success, which a pipe may have made of a failure.
        "PostToolUse" if response["interrupted"] != true => {
            (call.output, call.exit) = (streams(response), Some(response["exit_code"].as_i64().unwrap_or(0)));
        }
        "AfterTool" => gemini::read_shell_output(&mut call, response["llmContent"].as_str()?),
        "postToolUse" => {
            let result = parsed(&event["tool_output"]);
            (call.output, call.exit) = (streams(&result), result["exitCode"].as_i64());
            return Some((call, HookDialect::Cursor));
        }
        _ => return None,
    }
    Some((call, HookDialect::Named(name.to_owned())))
}

/// Cursor and Copilot put JSON in a string.
fn parsed(value: &Value) -> Value {
    value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| value.clone())
}

fn streams(result: &Value) -> String {
    let streams: Vec<_> =
        ["output", "stdout", "stderr"].iter().filter_map(|name| result[name].as_str()).collect();
    streams.join("\n")
}
