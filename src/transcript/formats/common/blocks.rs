//! Content as the OpenAI and Anthropic APIs shape it, which agents copy into their logs.

use crate::transcript::json::Json;
use crate::transcript::{Part, ToolCall};

/// The type of the block in which Claude.ai gives the model the account's memory. The chat never shows it.
pub const HIDDEN: &str = "injected_prompt_block";

/// The blocks of a `content`, which may be a list, one block or a bare string.
pub fn list<'a, 'text>(content: &'a Json<'text>) -> &'a [Json<'text>] {
    match content {
        Json::Null => &[],
        Json::Array(blocks) => blocks,
        single => std::slice::from_ref(single),
    }
}

/// A block's text, if text is all that it is.
pub fn text<'a>(block: &'a Json) -> Option<&'a str> {
    match block["type"].text() {
        "" => block.as_str().or(block["text"].as_str()),
        "text" | "input_text" | "output_text" | "summary_text" | "reasoning_text" => block["text"].as_str(),
        "refusal" => block["refusal"].as_str(),
        _ => None,
    }
}

/// Any block but a call or a result.
pub fn part(block: &Json) -> Option<Part> {
    if let Some(text) = text(block) {
        return Part::text(text);
    }
    let source = &block["source"];
    match block["type"].text() {
        "thinking" => Part::reasoning(block["thinking"].text()),
        "redacted_thinking" | HIDDEN => None,
        "document" if source["type"].text() == "text" => Part::injected(source["data"].text()),
        "image" | "document" => {
            let data = source["data"].as_str().or(source["url"].as_str()).unwrap_or_default();
            Some(Part::file(block["title"].string(), source["media_type"].string(), data))
        }
        "image_url" | "input_image" => Some(Part::file(
            None,
            None,
            block["image_url"].as_str().unwrap_or(block["image_url"]["url"].text()),
        )),
        "file" | "input_file" => {
            Some(Part::file(block["file"]["filename"].string().or(block["filename"].string()), None, ""))
        }
        "input_audio" => Some(Part::file(None, Some("audio".into()), "")),
        _ => Some(Part::unknown(block.to_value())),
    }
}

/// The call that a block makes, if it makes one.
pub fn call(block: &Json) -> Option<ToolCall> {
    let name = || block["name"].text().to_owned();
    block["type"].text().ends_with("tool_use").then(|| ToolCall {
        name: name(),
        input: block["input"].to_value(),
        ..ToolCall::default()
    })
}

pub fn is_result(block: &Json) -> bool {
    block["type"].text().ends_with("tool_result")
}

/// A result's text, and the files that came with it.
pub fn output(content: &Json) -> (String, Vec<Part>) {
    let (mut texts, mut files) = (Vec::new(), Vec::new());
    for block in list(content) {
        match text(block) {
            Some(text) => texts.push(text.to_owned()),
            None => match part(block) {
                Some(file @ Part::File(_)) => files.push(file),
                _ => texts.push(block.display()),
            },
        }
    }
    (texts.join("\n"), files)
}
