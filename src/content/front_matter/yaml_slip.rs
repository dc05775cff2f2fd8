//! Finds the line that is really at fault in invalid YAML.
//!
//! After a missing colon or an unclosed quote the parser reads on, and stops at an innocent line.

use crate::base::diagnostic::{Code, Diagnostic, Source, Span};

/// The slip that made the parser fail at `failure`, an offset in the source, if it is a usual one.
pub fn find(source: &Source, block: Span, failure: usize) -> Option<Diagnostic> {
    let entry = first_bad_entry(&source.text, block)?;
    if entry.start > failure {
        return None;
    }
    let mut lines = Vec::new();
    let mut start = entry.start;
    for line in source.text[entry].split_inclusive('\n') {
        let content = line.trim_start_matches([' ', '-']);
        if !content.trim().is_empty() && !content.starts_with('#') {
            let indent = line.len() - content.len();
            lines.push(YamlLine {
                start: start + indent,
                indent,
                is_item: line[..indent].contains('-'),
                text: content.trim_end(),
            });
        }
        start += line.len();
    }

    for (position, line) in lines.iter().enumerate().take_while(|(_, line)| line.start <= failure) {
        let (before, after) = (lines[..position].last(), lines.get(position + 1));
        // A line without a colon may also be an item of a list, or the rest of a long value.
        let follows_key =
            !line.is_item && before.is_some_and(|before| before.indent == line.indent && before.has_key());
        let precedes_key =
            after.is_some_and(|after| !after.is_item && after.indent == line.indent && after.has_key());
        let needs_key = line.indent == 0 || follows_key || precedes_key;
        let slip = if needs_key && !line.has_key() { line.missing_colon() } else { line.unclosed(after) };
        if let Some(Slip { span, fault, hint }) = slip {
            let message = format!("the front matter is not valid YAML: {fault}");
            return Some(source.diagnostic(Code::InvalidFrontMatter, span, message).hint(hint));
        }
        // The lines of a block scalar are free text.
        if line.value().starts_with(['|', '>']) {
            break;
        }
    }
    None
}

/// The first top-level key, with the lines under it, that is not a key and a value when read alone.
fn first_bad_entry(text: &str, block: Span) -> Option<Span> {
    let mut starts = Vec::new();
    let mut at = block.start;
    for line in text[block.clone()].split_inclusive('\n') {
        if !line.starts_with([' ', '\t', '\n', '-', '#', ']', '}']) {
            starts.push(at);
        }
        at += line.len();
    }
    starts.push(block.end);
    starts.windows(2).map(|pair| pair[0]..pair[1]).find(|entry| {
        // No value is kept, so aliases are not expanded. An unknown anchor may be in another entry.
        match serde_yaml::from_str::<std::collections::BTreeMap<String, serde::de::IgnoredAny>>(
            &text[entry.clone()],
        ) {
            Ok(_) => false,
            Err(error) => !error.to_string().contains("unknown anchor"),
        }
    })
}

/// A line less its indentation and list markers.
struct YamlLine<'a> {
    start: usize,
    indent: usize,
    is_item: bool,
    text: &'a str,
}

struct Slip {
    span: Span,
    fault: String,
    hint: String,
}

impl YamlLine<'_> {
    fn has_key(&self) -> bool {
        self.text.contains(": ") || self.text.contains(":\t") || self.text.ends_with(':')
    }

    fn value(&self) -> &str {
        match self.text.split_once(": ") {
            Some((_, value)) if !self.text.starts_with(['{', '[']) => value.trim_start(),
            _ => self.text,
        }
    }

    fn missing_colon(&self) -> Option<Slip> {
        let key =
            self.text.split([' ', ':', '=']).next().filter(|key| key.starts_with(char::is_alphabetic))?;
        let rest = &self.text[key.len()..];
        let fault =
            if rest.starts_with(':') { "has no space after its colon" } else { "has no colon after it" };
        let mended = format!("{key}: {}", rest.trim_start_matches([' ', ':', '=']));
        Some(Slip {
            span: self.start..self.start + key.len(),
            fault: format!("`{key}` {fault}"),
            hint: format!("write `{}`", mended.trim_end()),
        })
    }

    /// A quotation mark or a bracket that opens in the value, and that nothing goes on to close.
    fn unclosed(&self, next: Option<&YamlLine>) -> Option<Slip> {
        let value = self.value();
        if !value.starts_with(['"', '\'', '[', '{']) {
            return None;
        }
        let mut open: Vec<(usize, char)> = Vec::new();
        let mut previous = ' ';
        for (at, c) in value.char_indices() {
            match (open.last().map(|(_, closing)| *closing), c) {
                (Some('"'), _) if previous == '\\' => {}
                (Some(closing), _) if c == closing => {
                    open.pop();
                }
                (Some('"' | '\''), _) => {}
                (_, '"' | '\'') if " [{,'".contains(previous) => open.push((at, c)),
                (_, '[') => open.push((at, ']')),
                (_, '{') => open.push((at, '}')),
                _ => {}
            }
            previous = if previous == '\\' { ' ' } else { c };
        }
        let (at, closing) = open.pop()?;
        // A value may go on over lines that are indented further.
        if next.is_some_and(|next| next.indent > self.indent || next.text.starts_with(closing)) {
            return None;
        }
        let at = self.start + self.text.len() - value.len() + at;
        let opening = if "]}".contains(closing) { "bracket" } else { "quotation mark" };
        Some(Slip {
            span: at..at + 1,
            fault: format!("this {opening} is never closed"),
            hint: format!("end the value with `{closing}`"),
        })
    }
}
