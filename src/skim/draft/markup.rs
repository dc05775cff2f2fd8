//! A log's text written into a case, so that it reads as it did and none of it becomes a citation,
//! a link or HTML.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::ansi;
use crate::markdown;
use crate::text::excerpt;

/// About the most bytes of a message that a block quote holds.
const BLOCK_QUOTE_BYTES: usize = 2000;
/// The most bytes of one line in a fenced block.
const BLOCK_LINE_BYTES: usize = 400;

pub fn yaml_scalar(text: &str) -> String {
    let is_plain = text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || " -".contains(c))
        && !text.eq_ignore_ascii_case("null");
    // A JSON string is a YAML string, whatever it holds.
    if is_plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

/// A code span with the start of the first line. An ellipsis goes outside it, so that all that is
/// inside is in the log.
pub fn code(text: &str, width: usize) -> String {
    let text = ansi::printable(text);
    let text = text.trim();
    let kept = excerpt::start(text.lines().next().unwrap_or_default(), width).trim_end();
    let ticks = markdown::backticks_around(kept, 1);
    let space = if ticks.len() > 1 { " " } else { "" };
    let ellipsis = if kept.len() < text.len() { " …" } else { "" };
    format!("{ticks}{space}{kept}{space}{ticks}{ellipsis}")
}

/// A fenced block, without the indentation that all of its lines share.
pub fn fenced(text: &str) -> String {
    let text = ansi::printable(text);
    let indents = text.lines().filter(|line| !line.trim().is_empty());
    let shared = indents.map(|line| line.len() - line.trim_start_matches(' ').len()).min().unwrap_or(0);
    let mut block = String::new();
    for line in text.lines() {
        let line = line.get(shared..).unwrap_or_default().trim_end();
        let kept = excerpt::start(line, BLOCK_LINE_BYTES).trim_end();
        block.extend([kept, if kept.len() < line.len() { " …\n" } else { "\n" }]);
    }
    markdown::fenced("text", &block)
}

/// A person's name, at the start of a sentence.
pub fn name(name: &str) -> String {
    const NAME_BYTES: usize = 60;
    let name = excerpt::clip(&ansi::printable(name), NAME_BYTES);
    // Anything but a letter could start a list, a heading or a block quote.
    if name.starts_with(char::is_alphabetic) {
        inline(&name, "'")
    } else {
        format!("The author {}", inline(&name, "'"))
    }
}

/// The start of a line of prose, in double quotation marks.
pub fn quotation(line: &str, width: usize) -> String {
    let line = excerpt::clip(&without_addresses(&ansi::printable(line)), width);
    format!("\"{}\"", inline(line.trim_matches('"'), "'"))
}

/// The start of a message in Markdown, as a block quote. It ends before any code block or table,
/// which an author will want to choose from.
pub fn block_quote(text: &str) -> String {
    let text = ansi::printable(text);
    let mut quote = String::new();
    for line in without_addresses(text.trim()).lines() {
        let words = line.trim_start();
        let room = BLOCK_QUOTE_BYTES.saturating_sub(quote.len());
        let is_block = words.starts_with("```") || words.starts_with("~~~") || words.starts_with('|');
        if is_block || (words.len() > room && !quote.is_empty()) {
            quote += "> …\n";
            break;
        }
        let heading = words.trim_start_matches('#');
        let line = if heading.len() < words.len() && heading.starts_with(' ') {
            format!("**{}**", inline(heading.trim_matches([' ', '*']), "\""))
        } else {
            line[..line.len() - words.len()].to_owned() + &inline(&excerpt::clip(words, room), "\"")
        };
        quote += format!("> {line}").trim_end();
        quote.push('\n');
    }
    quote.trim_end().to_owned()
}

/// A line with its code spans and bold kept, and its other marks escaped. Outside code, double
/// quotation marks become `quote_mark`.
fn inline(line: &str, quote_mark: &str) -> String {
    let has_plain_spans = !line.contains("``") && line.matches('`').count().is_multiple_of(2);
    let has_only_bold = line.matches('*').count() == 2 * line.matches("**").count()
        && line.matches("**").count().is_multiple_of(2);
    let mut written = String::new();
    let mut is_code = false;
    for c in line.chars() {
        if c == '`' && has_plain_spans {
            is_code = !is_code;
        }
        match c {
            _ if is_code => written.push(c),
            '`' if has_plain_spans => written.push(c),
            '*' if has_only_bold => written.push(c),
            '"' | '“' | '”' => written += quote_mark,
            '\\' | '`' | '*' | '[' | '<' | '&' => written.extend(['\\', c]),
            _ => written.push(c),
        }
    }
    written
}

/// Replaces each link with its words, since its address is on the machine that the log came from.
fn without_addresses(text: &str) -> Cow<'_, str> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(^|[\s(*])\[([^\[\]\n]+)\]\([^()\s]+\)").expect("the pattern is valid")
    });
    LINK.replace_all(text, "$1$2")
}
