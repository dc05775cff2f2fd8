//! The sections of a draft, as far as the log can fill them.

use std::fmt::Write;

use super::key_moments::KeyMoments;
use super::markup;
use crate::skim::moment::{FailedCall, Moment, MomentEvent};
use crate::skim::{Selection, line, prompt};
use crate::transcript::{Message, Number, Range, ToolCall};

/// More than this is no longer a draft of one case.
const MOST_STEPS: usize = 40;
const MOST_FILES: usize = 20;
/// Of many messages that show the same thing, the first few are cited.
const MOST_CITED: usize = 6;
const COMMAND_BYTES: usize = 200;
const QUOTATION_BYTES: usize = 300;

pub fn symptom(key_moments: &KeyMoments) -> String {
    let mut positions: Vec<_> = key_moments.request.into_iter().chain(key_moments.symptom).collect();
    positions.sort_unstable();
    positions.dedup();
    let steps: Vec<_> =
        positions.iter().filter_map(|position| step(&key_moments.moments[*position])).collect();
    steps.join("\n\n")
}

/// A list of the steps that no other section has.
pub fn investigation(key_moments: &KeyMoments, selection: &Selection) -> String {
    let (Some(first), Some(last)) = (selection.messages.first(), selection.messages.last()) else {
        return String::new();
    };
    if key_moments.moments.is_empty() {
        let range = Range { first: first.number, last: last.number };
        return format!("- See [msg {range}].");
    }

    let elsewhere = [
        key_moments.request,
        key_moments.symptom,
        key_moments.last_pass,
        key_moments.explanation,
        key_moments.closing,
    ];
    let mut list = String::new();
    let mut steps = 0;
    for (position, moment) in key_moments.moments.iter().enumerate() {
        if elsewhere.contains(&Some(position)) {
            continue;
        }
        let Some(step) = step(moment) else { continue };
        if steps == MOST_STEPS {
            let rest = format!("{}:{}-{}", selection.name, moment.first(), last.number);
            return format!("{list}\n<!-- There is more: casebook show {rest} --outline -->");
        }
        steps += 1;
        for (index, line) in step.lines().enumerate() {
            let margin = if index == 0 {
                "- "
            } else if line.is_empty() {
                ""
            } else {
                "  "
            };
            let _ = writeln!(list, "{margin}{line}");
        }
    }
    list
}

pub fn root_cause(key_moments: &KeyMoments) -> String {
    account(key_moments, key_moments.explanation)
}

pub fn fix(key_moments: &KeyMoments) -> String {
    let mut text = String::new();
    if !key_moments.files.is_empty() {
        text += "These files were changed:\n\n";
    }
    for (file, numbers) in key_moments.files.iter().take(MOST_FILES) {
        let _ = writeln!(text, "- {} {}", path(file), citation(numbers));
    }
    if key_moments.files.len() > MOST_FILES {
        let _ = writeln!(text, "\n<!-- And {} more. -->", key_moments.files.len() - MOST_FILES);
    }
    if let Some(step) = key_moments.last_pass.and_then(|position| step(&key_moments.moments[position])) {
        let _ = writeln!(text, "\nAfter the last change, {step}");
    }
    if key_moments.closing != key_moments.explanation {
        let _ = write!(text, "\n{}", account(key_moments, key_moments.closing));
    }
    text
}

/// A conclusion as a block quote.
fn account(key_moments: &KeyMoments, position: Option<usize>) -> String {
    let Some(moment) = position.map(|position| &key_moments.moments[position]) else { return String::new() };
    let MomentEvent::Conclusion(text) = moment.event else { return String::new() };
    let account = if position == key_moments.closing { "closing account" } else { "account" };
    format!("The assistant's {account} {}:\n\n{}", citation(&moment.numbers), markup::block_quote(text))
}

/// A sentence about a moment, followed by its error as a block if it has one.
fn step(moment: &Moment) -> Option<String> {
    let citation = citation(&moment.numbers);
    Some(match &moment.event {
        MomentEvent::Prompt(text) => prompt_step(text, &sender(moment.message), &citation),
        MomentEvent::Failure(failure) => match &failure.error {
            Some(error) => format!("{} {citation}:\n\n{}", failed(failure), markup::fenced(&error.block)),
            None => format!("{} {citation}.", failed(failure)),
        },
        MomentEvent::Pass(call) => format!("{} passed {citation}.", command(call)),
        MomentEvent::Conclusion(text) => {
            let line =
                text.lines().find(|line| line.trim_start_matches('*').starts_with(char::is_alphabetic))?;
            format!("The assistant wrote: {} {citation}.", markup::quotation(line, QUOTATION_BYTES))
        }
        _ => return None,
    })
}

/// A thread has several people, and none of them is "the user".
fn sender(message: &Message) -> String {
    match &message.author {
        Some(author) => markup::name(&author.name),
        None => "The user".to_owned(),
    }
}

fn prompt_step(text: &str, sender: &str, citation: &str) -> String {
    let error = prompt::error(text);
    let mut sentences = Vec::new();
    if let Some(line) = prompt::typed_line(text) {
        // An error that ends the line is given once, as a block.
        let words = error.as_ref().and_then(|error| line.strip_suffix(error)).unwrap_or(&line);
        if words.contains(char::is_alphanumeric) {
            sentences
                .push(format!("{sender} wrote: {} {citation}.", markup::quotation(words, QUOTATION_BYTES)));
        }
    }
    if let Some(error) = error {
        sentences.push(format!("{sender} reported this error {citation}:\n\n{}", markup::fenced(&error)));
    }
    if sentences.is_empty() {
        let start = text.lines().find(|line| !line.trim().is_empty() && !line.starts_with("```"));
        return format!("{sender} sent {} {citation}.", markup::code(start.unwrap_or(text), COMMAND_BYTES));
    }
    sentences.join("\n")
}

/// `` `make` failed with exit status 2 ``.
pub fn failed(FailedCall { call, .. }: &FailedCall) -> String {
    match call.exit {
        _ if call.outcome.is_failure_only_in_output() => {
            format!("The output of {} shows a failure", command(call))
        }
        Some(exit) if exit != 0 => format!("{} failed with exit status {exit}", command(call)),
        _ => format!("{} failed", command(call)),
    }
}

pub fn command(call: &ToolCall) -> String {
    markup::code(line::main_part(&call.subject(), COMMAND_BYTES), COMMAND_BYTES)
}

fn path(file: &str) -> String {
    markup::code(line::short_path(file), QUOTATION_BYTES)
}

fn citation(numbers: &[Number]) -> String {
    let numbers: Vec<_> = numbers.iter().take(MOST_CITED).map(Number::to_string).collect();
    format!("[msg {}]", numbers.join(", "))
}
