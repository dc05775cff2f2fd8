//! Tells a slip from debugging. Most of an agent's failures are slips: it mistypes a command, or breaks what it
//! is writing and mends that at once. They recur more than any real problem does.

use crate::base::ansi;
use crate::skim::stretch::{CommandFailure, FailingStretch};
use crate::store::WorkOutline;
use crate::text::error_line::{self, LineKind};
use crate::text::state::is_among;
use crate::transcript::script::{self, Script};
use crate::transcript::{Number, Range, ToolCall};

/// Looking at a file, changing it and trying again takes fewer messages than this.
const FEWEST_TO_INVESTIGATE: Number = 6;
/// A command that is not seen to pass was worked on if it met the error this often.
const FEWEST_ATTEMPTS: usize = 3;
/// Words in a command that checks source code without running it.
const STATIC_CHECKS: &str = "biome clippy eslint fmt format gofmt lint mypy ruff tsc typecheck vet";

/// `failures` are those of `stretch` that have one error.
pub fn is_slip(failures: &[&CommandFailure], stretch: &FailingStretch, work: &WorkOutline) -> bool {
    let CommandFailure { call, error, number, .. } = failures[0];
    let has_edit = |first, last| !work.edits(Range { first, last }).is_empty();
    let follows_own_edit = has_edit(0, *number);
    let has_failed_test = failed_test(call).is_some();

    // A linter or a compiler says where the fault is and what it is, which leaves nothing to find out.
    let is_check =
        call.subject().split(|c: char| !c.is_alphabetic()).any(|word| is_among(word, STATIC_CHECKS));
    if (is_check && !has_failed_test) || (follows_own_edit && is_from_compiler(&error.line)) {
        return true;
    }
    // A command that succeeds may only be showing someone else's error.
    if call.outcome.is_failure_only_in_output() && !has_failed_test && !has_edit(*number, stretch.last) {
        return true;
    }
    // An error that soon gave way to another is not what the rest of the stretch was spent on.
    let last = failures[failures.len() - 1].number;
    if let Some(next) = stretch.failures.iter().find(|other| other.number > last)
        && next.number - number < FEWEST_TO_INVESTIGATE
        && (follows_own_edit || !has_edit(*number, next.number))
    {
        return true;
    }
    match stretch.pass {
        // Tests are often run again with other arguments.
        Some((passed, pass))
            if is_same_command(call, pass)
                || (pass.outcome.line().is_some() && (has_failed_test || has_edit(*number, passed))) =>
        {
            follows_own_edit && passed - number < FEWEST_TO_INVESTIGATE
        }
        // A test that was failing from the start, as in a log from CI, may be mended and never run again.
        None if has_failed_test && !follows_own_edit => !has_edit(*number, stretch.last),
        _ => failures.len() < FEWEST_ATTEMPTS,
    }
}

/// The first line of a call's output that names a failed test.
pub fn failed_test(call: &ToolCall) -> Option<String> {
    let output = ansi::plain(&call.output);
    let line = error_line::classify(&output).into_iter().find(|line| line.kind == LineKind::FailedTest)?;
    Some(line.text.to_owned())
}

fn is_from_compiler(line: &str) -> bool {
    line.contains("error[") || line.contains("error TS") || LineKind::of(line) == LineKind::Remark
}

/// With other arguments, a command was retyped or does another job.
fn is_same_command(failed: &ToolCall, passed: &ToolCall) -> bool {
    let (one, other) = (failed.subject(), passed.subject());
    let failed_run = Script::parse(&one).runs.pop().unwrap_or_default();
    let is_same = |run: &&str| script::words(run).eq(script::words(failed_run));
    Script::parse(&other).runs.iter().any(is_same)
}
