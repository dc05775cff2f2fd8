//! A conversation from ChatGPT's data export. One message is a `user` or `assistant` node on any
//! branch, unless it is hidden, holds custom instructions, or is empty text.
//!
//! A node is often stamped earlier than its parent. So nodes are ordered by the latest time among
//! themselves and their ancestors, then by depth, and then by ID.

mod content;
mod marks;

use std::collections::HashMap;

use jiff::Timestamp;

use super::common::{branches, export};
use super::format::{Format, Numbering, Reading};
use crate::base::diagnostic::Code;
use crate::transcript::json::{self, Json};
use crate::transcript::{Header, LogProblem, Transcript};

pub const NAME: &str = "ChatGPT";

pub(super) const FORMAT: Format = Format {
    name: NAME,
    numbering: Numbering::Counted,
    is_json: true,
    detect: |text| json::opens_with_key(text, "mapping"),
    read,
};

struct MappingNode<'a> {
    /// The latest time among this node and its ancestors.
    latest: Option<Timestamp>,
    depth: usize,
    id: &'a str,
    parent: &'a str,
    message: &'a Json<'a>,
}

fn read(text: &str) -> Result<Reading, LogProblem> {
    let conversation = export::only_conversation(text, NAME)?;
    let mut messages = Vec::new();
    let mut parents = Vec::new();
    // For each node, the position of the nearest message among itself and its ancestors.
    let mut nearest: HashMap<&str, usize> = HashMap::new();
    for node in ordered(&conversation["mapping"])? {
        let mut position = nearest.get(node.parent).copied();
        if content::is_numbered(node.message) {
            parents.push(position);
            position = Some(messages.len());
            messages.push(content::message(node.id, node.message));
        } else if let Some(position) = position {
            content::add_result(&mut messages[position], node.message);
        }
        nearest.extend(position.map(|position| (node.id, position)));
    }
    branches::mark(&mut messages, &parents, nearest.get(conversation["current_node"].text()).copied());
    let header = Header {
        title: conversation["title"].string(),
        source: Some(NAME.into()),
        id: conversation["conversation_id"].string().or(conversation["id"].string()),
        ..Header::default()
    };
    Ok(Reading::new(Transcript { header, messages }, Vec::new()))
}

/// Every node, in the order of numbering, which puts each after its parent.
fn ordered<'a>(mapping: &'a Json<'a>) -> Result<Vec<MappingNode<'a>>, LogProblem> {
    let mut children: HashMap<&str, Vec<_>> =
        mapping.fields().iter().map(|(id, _)| (id.as_ref(), Vec::new())).collect();
    let mut nodes = Vec::new();
    for (id, fields) in mapping.fields() {
        let message = &fields["message"];
        let latest = message["create_time"].time_in_seconds();
        let node = MappingNode { latest, depth: 0, id, parent: fields["parent"].text(), message };
        children.get_mut(node.parent).unwrap_or(&mut nodes).push(node);
    }
    let mut next = 0;
    while let Some(&MappingNode { latest, depth, id, .. }) = nodes.get(next) {
        for child in children.remove(id).unwrap_or_default() {
            nodes.push(MappingNode { latest: child.latest.max(latest), depth: depth + 1, ..child });
        }
        next += 1;
    }
    if nodes.len() < mapping.fields().len() {
        return Err(LogProblem::new(
            Code::DamagedTranscript,
            "some nodes of `mapping` are their own ancestors",
        )
        .hint("export the conversation again"));
    }
    nodes.sort_by_key(|node| (node.latest, node.depth, node.id));
    Ok(nodes)
}
