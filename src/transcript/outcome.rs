//! How a call went. It is decided once, when its log is stored, and everything else only reads it.
//!
//! The exit status outranks the results in the output, unless the script hides it, and the results
//! outrank the errors, since tests that pass often print errors. What a viewer such as `cat` prints
//! is no report on a run.

use borsh::{BorshDeserialize, BorshSerialize};
use foldhash::HashMap;

use super::formats::envelope;
use super::script::{self, Script};
use super::{Message, Role, Status, ToolCall, Transcript};
use crate::base::ansi;
use crate::base::diagnostic::Span;
use crate::text::error_line::{self, ClassifiedLine, ErrorLines, LineKind};

/// Its spans are into the call's output without escape codes. It holds no text, so it cannot hold a secret.
#[derive(Clone, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Outcome {
    /// It ran a program, and its status or its results say that all went well.
    Passed {
        /// The last line that says so, such as `12 passed in 0.3s`.
        result: Option<Span>,
    },
    Failed {
        /// `None` if it printed nothing.
        error: Option<ErrorLines>,
        /// Its status is 0 or unknown, and only its output reports the failure: its own behind a pipe,
        /// or that of a run whose log it fetched.
        only_in_output: bool,
    },
    /// The person did not allow it, so it never ran.
    Declined,
    /// It was called off, as when another call of the same step failed.
    Cancelled,
    /// It ran no program, has not finished, or does not say. A search that finds nothing is here.
    #[default]
    Unknown,
}

/// The error of a failed call as text. [`ErrorLines`] explains the fields.
#[derive(Clone)]
pub struct ErrorText {
    pub line: String,
    pub statement: String,
    pub block: String,
}

impl Transcript {
    /// Gives every call its outcome. No output may change afterwards, so this follows redaction.
    pub fn decide_outcomes(&mut self) {
        // A result that is a message of its own lacks its command, so it takes the outcome of its call.
        let mut by_output = HashMap::default();
        let has_results = self.messages.iter().any(|message| message.role == Role::Tool);
        let mut outcomes: Vec<Outcome> = Vec::new();
        for message in &self.messages {
            for call in message.calls() {
                let outcome = match by_output.get(&call.output) {
                    Some(&original) if message.repeats_result(call) => Outcome::clone(&outcomes[original]),
                    _ => Outcome::of_call(call),
                };
                if has_results {
                    by_output.insert(&call.output, outcomes.len());
                }
                outcomes.push(outcome);
            }
        }
        for (call, outcome) in self.messages.iter_mut().flat_map(Message::calls_mut).zip(outcomes) {
            call.outcome = outcome;
        }
    }
}

impl Outcome {
    /// How a run went, by the results in output that someone pasted. An error alone may be from anything.
    pub fn of_pasted(output: &str) -> Self {
        let lines = error_line::classify(output);
        if lines.iter().any(|line| line.kind.is_failed_result()) {
            Self::Failed { error: error_line::error_of_failure(&lines), only_in_output: true }
        } else if has(&lines, LineKind::Passed) && !has(&lines, LineKind::Error) {
            Self::passed(&lines)
        } else {
            Self::Unknown
        }
    }

    fn of_call(call: &ToolCall) -> Self {
        if call.status == Status::Declined {
            return Self::Declined;
        }
        let has_bad_status = call.status == Status::Error || call.exit.is_some_and(|exit| exit != 0);
        let command = call.command();
        let script = Script::parse(command.as_deref().unwrap_or_default());
        if !has_bad_status && (script.runs.is_empty() || call.status != Status::Completed) {
            return Self::Unknown;
        }
        let output = ansi::plain(&call.output);
        if has_bad_status && envelope::is_cancellation(&output) {
            return Self::Cancelled;
        }

        let lines = error_line::classify_part(&output, envelope::contents(call, &output));
        if command.is_none() && call.exit.is_none() {
            return Self::Failed { error: error_line::error_of_tool(&lines), only_in_output: false };
        }
        let has_found_nothing =
            call.exit == Some(1) && script.ends_with_search && !has_complaint(&lines, &script);
        if has_bad_status && !has_found_nothing {
            Self::Failed { error: error_line::error_of_failure(&lines), only_in_output: false }
        } else if script.runs.is_empty() {
            Self::Unknown
        } else {
            Self::of_output(call, &script, &lines)
        }
    }

    /// How a script went whose status does not say that it failed.
    fn of_output(call: &ToolCall, script: &Script, lines: &[ClassifiedLine]) -> Self {
        let failed = || Self::Failed { error: error_line::error_of_failure(lines), only_in_output: true };
        if lines.iter().any(|line| line.kind.is_failed_result()) {
            return failed();
        }
        if call.exit == Some(0) && !script.hides_status {
            return Self::passed(lines);
        }
        let has_error = has(lines, LineKind::Error) || has(lines, LineKind::Remark);
        match (has(lines, LineKind::Passed), has_error) {
            (false, true) => failed(),
            (false, false) => Self::Unknown,
            // More output may follow, or the error may be another program's than the pass.
            (true, _) if call.continued_in.is_some() => Self::Unknown,
            (true, true) if script.runs.len() > 1 => Self::Unknown,
            (true, _) => Self::passed(lines),
        }
    }

    fn passed(lines: &[ClassifiedLine]) -> Self {
        let result = lines.iter().rfind(|line| line.kind == LineKind::Passed);
        Self::Passed { result: result.map(|line| line.span.clone()) }
    }

    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed { .. })
    }

    pub fn is_failure_only_in_output(&self) -> bool {
        matches!(self, Self::Failed { only_in_output: true, .. })
    }

    /// Whether the call failed or never ran, so that it did not do what its input says.
    pub fn is_setback(&self) -> bool {
        matches!(self, Self::Failed { .. } | Self::Declined | Self::Cancelled)
    }

    /// `None` unless it passed or failed.
    pub fn has_passed(&self) -> Option<bool> {
        match self {
            Self::Passed { .. } => Some(true),
            Self::Failed { .. } => Some(false),
            Self::Declined | Self::Cancelled | Self::Unknown => None,
        }
    }

    /// The line of the output that says how it went.
    pub fn line(&self) -> Option<Span> {
        match self {
            Self::Passed { result } => result.clone(),
            Self::Failed { error, .. } => error.as_ref().map(|error| error.line.clone()),
            Self::Declined | Self::Cancelled | Self::Unknown => None,
        }
    }
}

fn has(lines: &[ClassifiedLine], kind: LineKind) -> bool {
    lines.iter().any(|line| line.kind == kind)
}

/// Whether the shell or a viewer complains, as in `cat: illegal option`. What
/// `script` runs before a search is judged by its results instead, since it may print errors and pass.
fn has_complaint(lines: &[ClassifiedLine], script: &Script) -> bool {
    let is_signed = |line: &ClassifiedLine| {
        line.text.split_once(": ").is_some_and(|(name, _)| script::VIEWERS.contains(&name))
    };
    lines.iter().any(is_signed) || (script.runs.is_empty() && has(lines, LineKind::Error))
}

impl ToolCall {
    /// What went wrong, if the call failed and printed anything.
    pub fn error(&self) -> Option<ErrorText> {
        let Outcome::Failed { error: Some(error), .. } = &self.outcome else { return None };
        let output = ansi::plain(&self.output);
        let text = |span: &Span| output[span.clone()].to_owned();
        Some(ErrorText {
            line: text(&error.line),
            statement: text(&error.statement),
            block: text(&error.block),
        })
    }

    /// The line that reports a pass, if the call passed and has one.
    pub fn result(&self) -> Option<String> {
        let Outcome::Passed { result: Some(result) } = &self.outcome else { return None };
        Some(ansi::plain(&self.output)[result.clone()].to_owned())
    }

    /// How the call ended, in a few words, unless it simply completed.
    pub fn ending(&self) -> Option<String> {
        let words = match (&self.outcome, self.exit, self.status) {
            (Outcome::Declined, ..) => "declined",
            (Outcome::Cancelled, ..) => "cancelled",
            (Outcome::Failed { only_in_output: true, .. }, ..) => "a failure in its output",
            (_, Some(exit), _) if exit != 0 => return Some(format!("exit {exit}")),
            (Outcome::Failed { .. }, ..) => "failed",
            (.., Status::Running) => "no result",
            (.., Status::Unrecorded) => "result not logged",
            _ => return None,
        };
        Some(words.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn call(command: &str, exit: i64, output: &str) -> ToolCall {
        let (name, input) = ("bash".into(), json!({ "command": command }));
        decided(ToolCall { name, input, output: output.into(), exit: Some(exit), ..ToolCall::default() })
    }

    fn decided(call: ToolCall) -> ToolCall {
        ToolCall { outcome: Outcome::of_call(&call), ..call }
    }

    fn has_passed(command: &str, exit: i64, output: &str) -> Option<bool> {
        call(command, exit, output).outcome.has_passed()
    }

    #[test]
    fn a_pipe_hides_no_failure_and_a_viewer_shows_none() {
        for output in [
            "=== 1 failed, 4 passed in 0.12s ===",
            "KeyError: 'id'",
            "a.go:3:1: undefined: b",
            "\x1b[31mFAIL\x1b[0m slow disk",
        ] {
            let piped = call("make check 2>&1 | tail", 0, output);
            assert!(piped.outcome.is_failure_only_in_output(), "{output}");
            assert_eq!(piped.error().unwrap().line, ansi::plain(output));
            assert_eq!(has_passed("cd logs && cat old.log | tail", 0, output), None);
            assert_eq!(decided(ToolCall { name: "read".into(), ..piped }).outcome, Outcome::Unknown);
        }
    }

    #[test]
    fn a_word_is_no_report() {
        let output = "return an error: nil\n3 failed logins\n[main 1a2b] Fix 2 errors\nerrors.go\n0 errors";
        assert_eq!(has_passed("./report | head", 0, output), None);
    }

    #[test]
    fn a_pass_outranks_errors() {
        assert_eq!(has_passed("make", 0, "ERROR: no certificate"), Some(true));
        let output = "error: expected noise\n 12 pass\n 0 fail";
        assert_eq!(has_passed("bun test | tail", 0, output), Some(true));
        assert_eq!(has_passed("bun lint; bun test", 0, output), None);
        assert_eq!(has_passed("bun test", 1, output), Some(false));
    }

    #[test]
    fn finding_nothing_is_no_failure() {
        assert_eq!(has_passed("rg needle", 1, "Exit code 1"), None);
        assert_eq!(has_passed("go test ./... | grep FAIL", 1, ""), None);
        assert_eq!(has_passed("make && grep needle out", 1, ""), Some(false));
        for complaint in
            ["grep: invalid option -- P", "zsh: parse error near `)'", "(eval):1: no matches found: *.c"]
        {
            assert_eq!(has_passed("grep -P a *.c", 1, complaint), Some(false), "{complaint}");
        }
    }

    #[test]
    fn what_the_tool_adds_to_an_output_is_not_its_error() {
        let unlabelled = call("./load", 1, "Exit code 1\nloading\n9 rows are wrong\n");
        assert_eq!(unlabelled.error().unwrap().statement, "loading\n9 rows are wrong");
        assert!(call("./load", 1, "Exit code 1").error().is_none());

        let edit = |output: &str| {
            decided(ToolCall {
                name: "Edit".into(),
                output: output.into(),
                status: Status::Error,
                ..ToolCall::default()
            })
        };
        let missed = edit("<tool_use_error>String not found.\nString: error: x</tool_use_error>");
        assert_eq!(missed.error().unwrap().line, "String not found.");
        assert_eq!(
            edit("<tool_use_error>Sibling tool call errored</tool_use_error>").outcome,
            Outcome::Cancelled
        );
    }
}
