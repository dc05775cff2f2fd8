//! The blocks in which Slack lays out a message, as Markdown.
//!
//! A block is first written out as mrkdwn, so that one conversion serves for it and for plain messages.

use super::mrkdwn::MrkdwnConverter;
use crate::transcript::json::Json;

/// Empty if the block shows nothing, or is of an unknown type.
pub fn markdown(block: &Json, converter: &mut MrkdwnConverter) -> String {
    match block["type"].text() {
        _ if is_table(block) => table(block["rows"].items(), converter),
        // An app wrote this in Markdown already.
        "markdown" => block["text"].display(),
        _ => converter.markdown(&mrkdwn(block)),
    }
}

pub fn is_table(block: &Json) -> bool {
    !block["rows"].items().is_empty()
}

/// Markdown has no table without a heading, so the first row serves as one.
fn table(rows: &[Json], converter: &mut MrkdwnConverter) -> String {
    let columns = rows.iter().map(|row| row.items().len()).max().unwrap_or(0);
    let mut lines = Vec::new();
    for row in rows {
        let mut cells: Vec<_> = row.items().iter().map(|cell| converter.cell(&mrkdwn(cell))).collect();
        let is_heading = lines.is_empty();
        // Markdown fills a short row, but drops the cells that have no heading.
        if is_heading {
            cells.resize(columns, String::new());
        }
        lines.push(format!("| {} |", cells.join(" | ")));
        if is_heading {
            lines.push(format!("|{}", " --- |".repeat(columns)));
        }
    }
    lines.join("\n")
}

/// A block, or an element of one, as mrkdwn.
pub fn mrkdwn(element: &Json) -> String {
    let inner = |separator| joined(element["elements"].items().iter().map(mrkdwn), separator);
    match element["type"].text() {
        "rich_text" => lines(element, ""),
        "rich_text_list" if element["style"].text() == "ordered" => lines(element, "1. "),
        "rich_text_list" => lines(element, "• "),
        "rich_text_section" => inner(""),
        "rich_text_preformatted" => format!("```{}```", inner("")),
        "rich_text_quote" => joined(inner("").lines().map(|line| format!("&gt; {line}")), "\n"),
        "text" | "plain_text" | "raw_text" => styled(element),
        "raw_number" => element["text"].as_str().map_or_else(|| element["value"].display(), escaped),
        "mrkdwn" | "markdown" => element["text"].display(),
        "link" => format!("<{}|{}>", element["url"].text(), escaped(element["text"].text())),
        "user" => format!("<@{}>", element["user_id"].text()),
        "channel" => format!("<#{}>", element["channel_id"].text()),
        "usergroup" => format!("<!subteam^{}>", element["usergroup_id"].text()),
        "broadcast" => format!("<!{}>", element["range"].text()),
        "emoji" => format!(":{}:", element["name"].text()),
        "header" => format!("*{}*", mrkdwn(&element["text"])),
        "section" => joined([mrkdwn(&element["text"]), fields(element["fields"].items())], "\n"),
        "context" | "actions" => inner(" "),
        "button" if element["url"].exists() => {
            format!("<{}|{}>", element["url"].text(), mrkdwn(&element["text"]))
        }
        "button" => format!("[{}]", mrkdwn(&element["text"])),
        "image" => escaped(element["alt_text"].text()),
        _ => escaped(element["fallback"].text()),
    }
}

/// Each element of `parent` on a line of its own, after `bullet`.
fn lines(parent: &Json, bullet: &str) -> String {
    joined(parent["elements"].items().iter().map(|item| format!("{bullet}{}", mrkdwn(item).trim_end())), "\n")
}

/// Slack sets a section's fields in two columns. Bots put a label above its value in one field, or
/// else beside it in the next.
fn fields(fields: &[Json]) -> String {
    let fields: Vec<_> = fields.iter().map(mrkdwn).collect();
    if fields.iter().any(|field| field.contains('\n')) {
        joined(fields.iter().map(|field| field.replacen('\n', " ", 1)), "\n")
    } else {
        joined(fields.chunks(2).map(|row| row.join(" · ")), "\n")
    }
}

fn styled(element: &Json) -> String {
    let whole = element["text"].text();
    let words = whole.trim();
    let mut text = escaped(words);
    for (style, mark) in [("code", '`'), ("strike", '~'), ("italic", '_'), ("bold", '*')] {
        if element["style"][style].is_true() && !words.is_empty() {
            text = format!("{mark}{text}{mark}");
        }
    }
    whole.replacen(words, &text, 1)
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Joins the pieces that are not empty.
pub fn joined(pieces: impl IntoIterator<Item = String>, separator: &str) -> String {
    pieces.into_iter().filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(separator)
}
