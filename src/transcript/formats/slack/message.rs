//! One Slack message: its author, its text or blocks, and what is attached to it.

use super::block::{self, joined};
use super::directory::Directory;
use super::mrkdwn::MrkdwnConverter;
use crate::transcript::json::Json;
use crate::transcript::{Author, Kind, Message, Part, Role};

/// The subtypes whose text the sender wrote. In the others, such as a join, Slack did.
const WRITTEN: [&str; 7] =
    ["", "bot_message", "thread_broadcast", "reply_broadcast", "me_message", "file_share", "file_comment"];

/// The types of block that may have no words. Any other that gives none is kept as JSON.
const MAY_BE_BLANK: [&str; 7] = ["divider", "rich_text", "section", "context", "actions", "image", "file"];

pub fn read(record: &Json, directory: &Directory) -> Message {
    let subtype = record["subtype"].text();
    let mut message = Message { id: record["ts"].string(), ..Message::new(Role::User) };
    // With no words of its own, a tombstone is known on a later import for the message that it was.
    if subtype == "tombstone" {
        message.badges.push("deleted".into());
        return message;
    }
    message.author = author(record, directory);
    if message.is_from_bot() {
        message.role = Role::System;
    }
    if !WRITTEN.contains(&subtype) {
        message.kind = Some(Kind::Synthetic);
    }
    if record["edited"].exists() {
        message.badges.push("edited".into());
    }

    let mut converter = MrkdwnConverter::new(directory);
    message.parts.extend(body(record, &mut converter));
    for attachment in record["attachments"].items() {
        let text = attached_text(attachment, &mut converter);
        let address =
            ["from_url", "original_url", "app_unfurl_url"].iter().find_map(|key| attachment[*key].as_str());
        match address {
            // A preview holds somebody else's words.
            Some(address) if !text.is_empty() => {
                message.parts.push(Part::Injected { text, label: Some(format!("Preview of {address}")) });
            }
            _ => message.parts.extend(Part::text(&text)),
        }
        if attachment["is_msg_unfurl"].is_true() {
            converter.mentions.extend(attachment["author_name"].string());
        }
    }
    // A file's address may end in a token that opens it, and so is not kept.
    for file in record["files"].items() {
        message.parts.push(Part::file(
            file["name"].string().or(file["title"].string()),
            file["mimetype"].string(),
            "",
        ));
    }
    message.mentions = converter.mentions.into_iter().collect();
    message
}

fn author(record: &Json, directory: &Directory) -> Option<Author> {
    // In older exports, a comment on a file has its sender inside `comment`.
    let id = record["user"].as_str().unwrap_or(record["comment"]["user"].text());
    let user = directory.user(id);
    // What a person posts through an app has a `bot_id` too.
    let is_listed = user.as_ref().is_some_and(|user| user.name != id);
    if !is_from_app(record) || (is_listed && !record["username"].exists()) {
        return user;
    }
    let names = [&record["username"], &record["bot_profile"]["name"], &record["bot_id"]];
    names.into_iter().find_map(|name| Author::named(name.text(), true))
}

fn is_from_app(record: &Json) -> bool {
    record["bot_id"].exists() || record["subtype"].text() == "bot_message"
}

/// Slack's own editor puts the same words in `text` and in a `rich_text` block. In any other message
/// that has blocks, `text` is only for notifications.
fn body(record: &Json, converter: &mut MrkdwnConverter) -> Vec<Part> {
    let (text, blocks) = (record["text"].text(), record["blocks"].items());
    let is_from_editor =
        !is_from_app(record) && blocks.iter().all(|block| block["type"].text() == "rich_text");
    if is_from_editor && !text.is_empty() {
        return Vec::from_iter(Part::text(&converter.markdown(text)));
    }
    let mut shown = Vec::new();
    let mut unknown = Vec::new();
    for block in blocks {
        let markdown = block::markdown(block, converter);
        if !markdown.is_empty() {
            shown.push(markdown);
        } else if !MAY_BE_BLANK.contains(&block["type"].text()) {
            unknown.push(Part::unknown(block.to_value()));
        }
    }
    let markdown = if shown.is_empty() { converter.markdown(text) } else { shown.join("\n\n") };
    Part::text(&markdown).into_iter().chain(unknown).collect()
}

/// A table that a person pastes is a block of an attachment.
fn attached_text(attachment: &Json, converter: &mut MrkdwnConverter) -> String {
    let title = match (attachment["title"].text(), attachment["title_link"].text()) {
        (title, link) if title.is_empty() || link.is_empty() => title.to_owned(),
        (title, link) => format!("<{link}|{title}>"),
    };
    let mut lines = vec![attachment["pretext"].display(), title, attachment["text"].display()];
    for field in attachment["fields"].items() {
        lines.push(joined([field["title"].display(), field["value"].display()], ": "));
    }
    let blocks = attachment["blocks"].items();
    lines.extend(blocks.iter().map(block::mrkdwn));
    lines.push(attachment["footer"].display());

    let mut paragraphs = vec![converter.markdown(&joined(lines, "\n"))];
    for table in blocks.iter().filter(|block| block::is_table(block)) {
        paragraphs.push(block::markdown(table, converter));
    }
    let shown = joined(paragraphs, "\n\n");
    if shown.is_empty() { converter.markdown(&attachment["fallback"].display()) } else { shown }
}
