//! Lets the text for `recall` and `search` start with a hyphen, as `--- FAIL: TestResume` does.
//!
//! clap's own setting for that would take a mistyped flag as text, and every flag that follows the text too.

use std::ffi::OsString;

/// The program's arguments, with a space before each that starts like a flag and cannot be one.
pub fn arguments() -> Vec<OsString> {
    let mut arguments = Vec::new();
    let (mut takes_text, mut has_ended_flags) = (false, false);
    for argument in std::env::args_os() {
        has_ended_flags |= argument == "--";
        takes_text = !has_ended_flags && (takes_text || argument == "recall" || argument == "search");
        match argument.to_str() {
            Some(text) if takes_text && is_hyphenated_text(text) => arguments.push(format!(" {text}").into()),
            _ => arguments.push(argument),
        }
    }
    arguments
}

fn is_hyphenated_text(argument: &str) -> bool {
    let Some(rest) = argument.strip_prefix("--").or(argument.strip_prefix('-')) else { return false };
    let name = rest.split_once('=').map_or(rest, |(name, _)| name);
    name.starts_with('-') || name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '-')
}
