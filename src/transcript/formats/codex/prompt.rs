//! Tells what the person typed from what the client wrote under their role.

use crate::transcript::Part;
use crate::transcript::formats::common::{blocks, split_injected};
use crate::transcript::json::{self, Json};

/// The elements that the client writes, for logs that do not label who wrote each block.
const INJECTED_TAGS: &[&str] = &[
    "environment_context",
    "user_instructions",
    "turn_aborted",
    "subagent_notification",
    "skill",
    "user_shell_command",
    "user_action",
    "ide_context",
    "permissions",
    "recommended_plugins",
    "codex_internal_context",
    "goal_context",
    "codex_delegation",
    "hook_prompt",
    "agent_message_board_notification",
];

/// How the blocks start that the client writes with no element around them.
const INJECTED_OPENINGS: &[&str] = &[
    "# AGENTS.md instructions",
    "Warning: apply_patch was requested via ",
    "Warning: The maximum number of unified exec processes",
    "Warning: Your account was flagged for potentially high-risk cyber activity",
];

pub fn parts(item: &Json) -> Vec<Part> {
    let labels = &item["internal_chat_message_metadata_passthrough"]["content_item_kinds"];
    let content = blocks::list(&item["content"]);
    // The client sends its context as one message, to which each release adds elements.
    let is_context =
        content.iter().filter_map(blocks::text).any(|text| element(text) == Some("environment_context"));
    let mut parts = Vec::new();
    for (position, block) in content.iter().enumerate() {
        let Some(text) = blocks::text(block) else {
            parts.extend(blocks::part(block));
            continue;
        };
        let wraps_picture =
            text == "</image>" || (text.starts_with("<image") && text.ends_with('>') && !text.contains('\n'));
        let is_injected = labels[position].as_str().is_some_and(|label| !label.starts_with("user."))
            || INJECTED_OPENINGS.iter().any(|opening| text.starts_with(opening))
            || element(text).is_some_and(|name| is_context || INJECTED_TAGS.contains(&name));
        if wraps_picture {
            continue;
        } else if is_injected {
            parts.extend(Part::injected(text).into_iter().chain(goal(text)));
        } else if let Some((context, request)) = split_editor_context(text) {
            parts.extend(Part::injected(context).into_iter().chain(Part::text(request)));
        } else if text.starts_with('<') {
            parts.extend(split_injected(text, INJECTED_TAGS));
        } else {
            parts.extend(Part::text(text));
        }
    }
    parts
}

/// The name of the one element that `text` consists of.
fn element(text: &str) -> Option<&str> {
    let (name, rest) = text.trim().strip_prefix('<')?.split_once(['>', ' '])?;
    let (_, after) = rest.split_once(&format!("</{name}>"))?;
    after.is_empty().then_some(name)
}

/// What the person typed after `/goal`, which the client quotes as JSON in an element of its own.
fn goal(text: &str) -> Option<Part> {
    let rest = text.strip_prefix("<codex_internal_context source=\"user_goal\">\nUser set the goal: ")?;
    let quoted = rest.lines().next().filter(|line| line.starts_with('"'))?;
    Part::text(json::embedded(quoted).as_str()?)
}

/// An editor puts its open files and selection first, and the request under a heading of its own.
fn split_editor_context(text: &str) -> Option<(&str, &str)> {
    const OPENINGS: [&str; 3] =
        ["# Context from my IDE setup", "# Files mentioned by the user", "# Selected text"];
    let text = text.trim();
    // The selection may hold the heading too, so the last one counts.
    let (context, request) = if OPENINGS.iter().any(|opening| text.starts_with(opening)) {
        text.rsplit_once("\n## My request for Codex:").or_else(|| text.rsplit_once("\n## My request:"))?
    } else if text.starts_with(['#', '<']) {
        text.rsplit_once("\n## My request for Codex:")?
    } else {
        return None;
    };
    Some((context.trim_end(), request.trim_start()))
}
