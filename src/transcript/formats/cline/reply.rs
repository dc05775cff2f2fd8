//! A step of the model. With some models, Cline and Roo Code have calls written as tags in the text.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use crate::transcript::formats::common::blocks;
use crate::transcript::json::Json;
use crate::transcript::{Message, Part, Role, Status, ToolCall};

/// Reasoning, or a call. As for the tools themselves, any other tag is text.
static OPENING_TAG: LazyLock<Regex> = LazyLock::new(|| {
    let names = "thinking|access_mcp_resource|apply_diff|apply_patch|ask_followup_question|attempt_completion\
        |browser_action|codebase_search|execute_command|fetch_instructions|insert_content|list_code_definition_names\
        |list_files|new_task|plan_mode_respond|plan_mode_response|read_file|replace_in_file|search_and_replace\
        |search_files|switch_mode|update_todo_list|use_mcp_tool|web_fetch|web_search|write_to_file";
    Regex::new(&format!("(?:^|[^`])(?<tag><(?<name>{names})>)")).expect("the pattern is valid")
});

/// Its calls are running, and have the IDs by which results name them.
pub fn read(element: &Json) -> Message {
    let mut parts = Vec::new();
    for block in blocks::list(&element["content"]) {
        if let Some(call) = blocks::call(block) {
            add_call(&mut parts, ToolCall { id: block["id"].string(), ..call });
        } else if block["type"].text() == "reasoning" {
            parts.extend(Part::reasoning(block["text"].text()));
        } else if let Some(text) = blocks::text(block) {
            add_text(&mut parts, text);
        } else {
            parts.extend(blocks::part(block));
        }
    }
    Message { parts, model: element["modelInfo"]["modelId"].string(), ..Message::new(Role::Assistant) }
}

fn add_text(parts: &mut Vec<Part>, mut text: &str) {
    while let Some(opening) = OPENING_TAG.captures(text)
        && let (Some(tag), name) = (opening.name("tag"), &opening["name"])
        && let Some((inner, after)) = text[tag.end()..].split_once(&format!("</{name}>"))
    {
        parts.extend(Part::text(text[..tag.start()].trim()));
        if name == "thinking" {
            parts.extend(Part::reasoning(inner.trim()));
        } else {
            add_call(parts, ToolCall { name: name.to_owned(), input: input(inner), ..ToolCall::default() });
        }
        text = after.trim();
    }
    parts.extend(Part::text(text));
}

/// A field for each tag, or the text as it is if it has any other shape.
fn input(tags: &str) -> Value {
    let mut fields = Map::new();
    let mut rest = tags.trim();
    while let Some((name, after)) = rest.strip_prefix('<').and_then(|rest| rest.split_once('>'))
        // A file's content may hold its own closing tag.
        && let Some((value, after)) = after.rsplit_once(&format!("</{name}>"))
    {
        fields.insert(name.to_owned(), value.trim_matches('\n').into());
        rest = after.trim_start();
    }
    if rest.is_empty() { fields.into() } else { tags.trim().into() }
}

/// The model speaks to the person through calls, so their words are its own text.
fn add_call(parts: &mut Vec<Part>, mut call: ToolCall) {
    let said = match call.name.as_str() {
        "attempt_completion" => "result",
        "plan_mode_respond" | "plan_mode_response" => "response",
        _ => "",
    };
    if call.input[said].is_string()
        && let Some(Value::String(text)) = call.input.as_object_mut().and_then(|input| input.remove(said))
    {
        parts.extend(Part::text(&text));
    }
    parts.push(ToolCall { status: Status::Running, ..call }.into());
}
