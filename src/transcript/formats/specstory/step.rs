//! What the model said, thought and called in one message of SpecStory's.
//!
//! SpecStory writes a call for people to read, in a form of its own for each tool. Only a command can be
//! told from its output. Of any other call, all that was written is kept as the output.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::without_rules;
use crate::transcript::formats::common::{number_after, sections};
use crate::transcript::formats::finish::is_refusal;
use crate::transcript::{Part, Status, ToolCall};

/// The start of reasoning or of a call. Older releases put no tag around a call, and the oldest only
/// fold its result.
static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let thought = "(?<thought><think>)<details>";
    let tagged = r#"<tool-use data-tool-type="(?<kind>[^"]*)" data-tool-name="(?<tagged>[^"]*)">"#;
    let untagged = r"Tool use: \*\*(?<untagged>\S+)\*\*$";
    let pattern = format!(r"(?m)^(?:{thought}|(?:{tagged}|{untagged})(?:\s*<details>)?|<details>\n  )");
    Regex::new(&pattern).expect("the pattern is valid")
});
static RULE: LazyLock<Regex> = LazyLock::new(|| Regex::new("(?m)\n\n---$").expect("the pattern is valid"));

pub fn parts(body: &str) -> Vec<Part> {
    let (before, blocks) = sections::split(body, &BLOCK);
    let mut parts = Vec::from_iter(Part::text(without_rules(before)));
    for (opening, rest) in blocks {
        let closed_by = |tag| rest.rsplit_once(tag).unwrap_or((rest, ""));
        let (inner, after) = if opening.name("thought").is_some() {
            closed_by("</think>")
        } else if opening.name("tagged").is_some() {
            closed_by("</tool-use>")
        } else if opening[0].contains("<details>") {
            closed_by("</details>")
        } else {
            rest.split_at(sections::split(rest, &RULE).0.len())
        };
        let inner = inner.trim().trim_end_matches("</details>");
        let summarised = inner.strip_prefix("<summary>").and_then(|inner| inner.split_once("</summary>"));
        let (summary, content) = summarised.unwrap_or(("", inner));
        let content = content.trim();
        if opening.name("thought").is_some() {
            parts.extend(Part::reasoning(content));
        } else if let Some(name) =
            opening.name("tagged").or(opening.name("untagged")).map(|name| name.as_str())
        {
            let is_shell =
                opening.name("kind").map_or(name == "run_terminal_cmd", |kind| kind.as_str() == "shell");
            parts.push(call(name, is_shell, summary, content).into());
        } else {
            parts.extend(Part::injected(format!("{summary}\n\n{content}").trim()));
        }
        parts.extend(Part::text(without_rules(after)));
    }
    parts
}

fn call(name: &str, is_shell: bool, summary: &str, content: &str) -> ToolCall {
    let mut call = ToolCall { name: name.to_owned(), ..ToolCall::default() };
    let mut output = content;
    if is_shell && let Some((description, command, rest)) = command(content) {
        call.input = json!({ "command": command });
        if !description.is_empty() {
            call.input["description"] = description.into();
        }
        output = rest;
    } else {
        let about =
            summary.trim_start_matches(&format!("Tool use: **{name}**")).trim_start_matches([' ', '•']);
        if !about.is_empty() {
            call.input = json!({ "description": about });
        }
    }
    call.output = match first_code_block(output.trim()) {
        Some((code, "")) => code.to_owned(),
        _ => output.trim().to_owned(),
    };

    // Claude Code's own words for a failure are the only sign of one.
    call.exit =
        number_after(call.output.lines().next().unwrap_or_default(), "Exit code ").filter(|_| is_shell);
    if call.exit.is_some_and(|exit| exit != 0)
        || call.output.starts_with("<tool_use_error>")
        || is_refusal(&call.output)
    {
        call.status = Status::Error;
    } else if call.output.is_empty() {
        call.status = Status::Unrecorded;
    }
    call
}

/// A shell call's description, its command, and what follows. The command is the first line that is code.
fn command(content: &str) -> Option<(&str, &str, &str)> {
    let start = if content.starts_with('`') { 0 } else { content.find("\n`")? + 1 };
    let (description, code) = content.split_at(start);
    let (line, after_line) = code.split_once('\n').unwrap_or((code, ""));
    let (command, rest) = match line.trim_start_matches('`') {
        "bash" | "sh" | "shell" | "powershell" => first_code_block(code)?,
        _ if line.starts_with("```") => return None,
        _ => (line[1..].strip_suffix('`')?, after_line),
    };
    Some((description.trim(), command, rest))
}

/// The code in the block with which `text` starts, and what follows that block.
fn first_code_block(text: &str) -> Option<(&str, &str)> {
    let mut fences = sections::fences(text);
    let opening = fences.next().filter(|fence| fence.span.start == 0)?;
    let closing = fences.find(|fence| fence.is_bare && fence.backticks >= opening.backticks)?;
    Some((text[opening.span.end..closing.span.start].trim_end_matches('\n'), &text[closing.span.end..]))
}
