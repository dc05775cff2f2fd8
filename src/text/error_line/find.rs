//! Finds the error in a text. A line that says why something failed is preferred to a runner's
//! summary, which only says that it did.

use std::collections::HashSet;
use std::sync::LazyLock;

use borsh::{BorshDeserialize, BorshSerialize};
use regex::Regex;

use super::kind::{ClassifiedLine, LineKind, classify};
use crate::base::diagnostic::Span;

/// The most lines in an error's block.
const BLOCK_LINES: usize = 12;
/// How many last lines stand for an output in which none states an error.
const ENDING_LINES: usize = 4;
/// How many lines belong to one that ends with a colon.
const ANNOUNCED_LINES: usize = 4;

/// The kinds of line that state an error wherever they stand.
const REASONS: &[LineKind] = &[LineKind::Error, LineKind::Remark];

/// Where a text states its error.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct ErrorLines {
    /// The one line that says most, without a logger's prefix.
    pub line: Span,
    /// The least that states the error: `line`, with any details that its colon announces, or all of
    /// `block` if that is only the end of the text.
    pub statement: Span,
    /// `line` in full, with the lines around it that belong to the same error.
    pub block: Span,
}

/// The error in a text that may have none, such as what a person pasted. A mere word of trouble is no error.
pub fn reported_error(text: &str) -> Option<ErrorLines> {
    let lines = classify(text);
    let position = reason(&lines)
        .or_else(|| failed_test(&lines))
        .or_else(|| first(&lines, 0, &[LineKind::FailedRun]))?;
    Some(around(&lines, position))
}

/// The error in the output of something that is known to have failed, unless that is blank.
pub fn error_of_failure(lines: &[ClassifiedLine]) -> Option<ErrorLines> {
    // Tests that pass log words of trouble too, so the name of one that failed says more.
    let mut position =
        reason(lines).or_else(|| failed_test(lines)).or_else(|| first(lines, 0, &[LineKind::Trouble]));
    // A short output can be given whole, which says more than its summary.
    if lines.iter().filter(|line| !line.text.is_empty()).count() > ENDING_LINES {
        position = position.or_else(|| first(lines, 0, &[LineKind::FailedRun]));
    }
    if let Some(position) = position {
        return Some(around(lines, position));
    }
    let last = lines.iter().rposition(|line| !line.text.is_empty() && !line.kind.is_summary());
    let last = last.or_else(|| lines.iter().rposition(|line| !line.text.is_empty()))?;
    let block = span_of(&lines[(last + 1).saturating_sub(ENDING_LINES)..=last]);
    Some(ErrorLines { line: lines[last].span.clone(), statement: block.clone(), block })
}

/// The error of a tool that is no command. It comes first, and what follows may quote any file.
pub fn error_of_tool(lines: &[ClassifiedLine]) -> Option<ErrorLines> {
    Some(around(lines, lines.iter().position(|line| !line.text.is_empty())?))
}

/// The errors that sentences quote: from a label such as `KeyError:` to the end of its line, or as
/// several words in backticks soon after the word "error".
pub fn in_prose(text: &str) -> impl Iterator<Item = &str> {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        let label = r"[[:word:].]*(?:Error|Exception|ERROR|FATAL|PANIC|error|fatal|panic): +\S";
        let code = r"(?i-u:\b(?:error|exception)\b)[^`]{0,80}`([^`]+ [^`]+ [^`]+)`";
        Regex::new(&format!("{label}|{code}")).expect("the pattern is valid")
    });
    // Every match has one of these marks, and most lines have neither.
    let has_mark = |line: &&str| memchr::memchr2(b':', b'`', line.as_bytes()).is_some();
    text.lines().filter(has_mark).flat_map(|line| {
        OPENING.captures_iter(line).map(|found| match found.get(1) {
            Some(code) => code.as_str(),
            None => &line[found.get_match().start()..],
        })
    })
}

/// The position of the line that says why.
fn reason(lines: &[ClassifiedLine]) -> Option<usize> {
    if let Some(verdict) = first(lines, 0, &[LineKind::FailedTest]) {
        return reason_of_test(lines, verdict);
    }
    // What came before a pass did not make the run fail, unless nothing else did.
    let last_pass = lines.iter().rposition(|line| line.kind == LineKind::Passed).unwrap_or(0);
    first(lines, last_pass, REASONS).or_else(|| first(lines, 0, REASONS))
}

/// Tests that pass print errors too, so a reason must be tied to the verdict at `verdict`.
fn reason_of_test(lines: &[ClassifiedLine], verdict: usize) -> Option<usize> {
    let before = &lines[..verdict];
    // Bun prints a test's error and its stack just before its verdict. Other runners print them after.
    if lines[verdict].text.starts_with("(fail)") {
        let previous = before.iter().rfind(|line| !line.text.is_empty())?;
        let has_error = previous.text.starts_with("at ") || previous.kind == LineKind::Error;
        return before.iter().rposition(|line| line.kind == LineKind::Error).filter(|_| has_error);
    }
    // Assertions, panics and compilers have labels of their own. A plain `error:` may be any test's noise.
    let is_plain = |line: &ClassifiedLine| {
        let labels = ["error: ", "Error: ", "failed to ", "Failed to "];
        let message = labels.iter().find_map(|label| line.text.strip_prefix(label));
        message.is_some_and(|message| !message.starts_with(' ') && !message.starts_with("expect("))
    };
    logged_by_failed_test(lines)
        .or_else(|| first(lines, verdict, REASONS))
        .or_else(|| before.iter().position(|line| REASONS.contains(&line.kind) && !is_plain(line)))
}

/// The position of the first failed test's verdict. A bare `FAIL` serves only if none says more.
fn failed_test(lines: &[ClassifiedLine]) -> Option<usize> {
    let named = lines.iter().position(|line| line.kind == LineKind::FailedTest && line.text != "FAIL");
    named.or_else(|| first(lines, 0, &[LineKind::FailedTest]))
}

fn first(lines: &[ClassifiedLine], from: usize, kinds: &[LineKind]) -> Option<usize> {
    (from..lines.len()).find(|position| kinds.contains(&lines[*position].kind))
}

/// The last line logged by the first Go test that failed and logged anything. Tests run in parallel,
/// so a line belongs to the test that the nearest heading above it names.
fn logged_by_failed_test(lines: &[ClassifiedLine]) -> Option<usize> {
    let failed_tests = lines.iter().filter(|line| line.kind == LineKind::FailedTest);
    let failed_tests: HashSet<_> = failed_tests.filter_map(test_name).collect();
    let mut current_test = None;
    let mut found = None;
    for (position, line) in lines.iter().enumerate() {
        current_test = test_name(line).or(current_test);
        // Where a filter has cut the heading off, the test is not known to have passed.
        let has_failed = current_test.is_none_or(|test| failed_tests.contains(test));
        let is_same_test = found.is_none_or(|(test, _)| test == current_test);
        if line.kind == LineKind::TestLog && has_failed && is_same_test {
            found = Some((current_test, position));
        }
    }
    found.map(|(_, position)| position)
}

/// The test that a heading such as `=== RUN TestSum` or `--- FAIL: TestSum` names.
fn test_name<'a>(line: &ClassifiedLine<'a>) -> Option<&'a str> {
    line.text.strip_prefix("=== ").or(line.text.strip_prefix("--- "))?.split_whitespace().nth(1)
}

/// The error whose main line is at `position`.
fn around(lines: &[ClassifiedLine], mut position: usize) -> ErrorLines {
    let start = block_start(lines, position);
    // A Rust panic has its place on one line, and its message on the next.
    let text = lines[position].text;
    if text.contains("panicked at ") && text.ends_with(':') && position + 1 < lines.len() {
        position += 1;
    }
    let line = lines[position].span.clone();
    let block = span_of(&lines[start..block_end(lines, position).min(start + BLOCK_LINES)]);
    // Only a panic with a blank message can leave its line outside the block.
    let end = if lines[position].text.ends_with(':') { block.end.max(line.end) } else { line.end };
    ErrorLines { statement: line.start..end, line, block }
}

/// Where the lines that lead up to `lines[position]` start: at its traceback or its test's name.
fn block_start(lines: &[ClassifiedLine], position: usize) -> usize {
    let earliest = position.saturating_sub(BLOCK_LINES - 3);
    if lines[position].kind == LineKind::FailedRun {
        // The end of a run gives no reason, so that is in the lines before it.
        return earliest;
    }
    let opens = |line: &ClassifiedLine| {
        line.kind == LineKind::FailedTest
            || line.text.starts_with("Traceback (")
            || line.text.starts_with("File \"")
    };
    (earliest..position).find(|earlier| opens(&lines[*earlier])).unwrap_or(position)
}

/// Where the lines that continue `lines[position]` end: those indented further, those with a margin as
/// in a compiler's `12 | code`, and the few that a final colon announces.
fn block_end(lines: &[ClassifiedLine], position: usize) -> usize {
    if lines[position].text.ends_with(':') {
        return lines.len().min(position + 1 + ANNOUNCED_LINES);
    }
    let indent = |line: &ClassifiedLine| line.prefix.len() - line.prefix.trim_end().len();
    let continues = |line: &&ClassifiedLine| {
        let has_margin = line.text.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(" |");
        !line.text.is_empty() && (indent(line) > indent(&lines[position]) || has_margin)
    };
    position + 1 + lines[position + 1..].iter().take_while(continues).count()
}

/// The span of some whole lines, less any blank ones at either end.
fn span_of(lines: &[ClassifiedLine]) -> Span {
    let mut filled = lines.iter().filter(|line| !line.text.is_empty());
    let Some(first) = filled.next() else { return 0..0 };
    first.span.start - first.prefix.len()..filled.next_back().unwrap_or(first).span.end
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The output of a failed run, and the line that states its error.
    #[rustfmt::skip]
    const FAILURES: &[(&str, &str)] = &[
        ("--- FAIL: TestSum (0.00s)\n    sum_test.go:9: got 3\nFAIL", "sum_test.go:9: got 3"),
        ("=== RUN   TestSum\n    sum_test.go:5: adding\n    sum_test.go:9: got 3\n--- FAIL: TestSum\nERROR task failed", "sum_test.go:9: got 3"),
        ("=== CONT  TestA\n    a_test.go:9: got 3\n=== CONT  TestB\n    b_test.go:2: adding\n--- PASS: TestB\n--- FAIL: TestA", "a_test.go:9: got 3"),
        ("Error: expected noise\na.go:3:1: undefined: b\nFAIL\tshop [build failed]", "a.go:3:1: undefined: b"),
        ("[lint] ERROR task failed\n[lint] a.go:3:1: exported without a comment\n[lint] 1 issues:", "a.go:3:1: exported without a comment"),
        ("error: expected noise\nerror: expect(a).toBe(b)\n  at sum.ts:3\n(fail) sums\nerror: more noise\n 1 fail", "error: expect(a).toBe(b)"),
        ("test a ... FAILED\nthread 'a' panicked at src/a.rs:3:5:\nno such key\ntest result: FAILED. 0 passed; 1 failed;", "no such key"),
        ("error[E0308]: mismatched types\n --> a.rs:1:1\nerror: could not compile `a`", "error[E0308]: mismatched types"),
        ("Traceback (most recent call last):\n  File \"a.py\", line 1\n    raise KeyError(k)\nKeyError: 'id'", "KeyError: 'id'"),
        ("ERROR: test_a (tests.T)\nTraceback (most recent call last):\nKeyError: 'k'\nFAILED (errors=1)", "KeyError: 'k'"),
        ("Error: expected noise\nFAIL\nFAIL\tshop\t0.1s", "FAIL\tshop\t0.1s"),
        ("error: expected noise\n 9 pass\n  × This import is unused.\nFound 1 error.", "× This import is unused."),
        ("sh: 1: cmake: not found", "sh: 1: cmake: not found"),
        ("zsh: parse error near `)'", "zsh: parse error near `)'"),
        ("npm error Missing script: \"lint\"", "npm error Missing script: \"lint\""),
        ("E   assert 1 == 2\n=== 1 failed, 4 passed in 0.12s ===", "E   assert 1 == 2"),
        ("Error: expected noise\n  4 passing\n  1 failing\n  TypeError: x is null", "TypeError: x is null"),
        ("a.ts(3,1): error TS2304: Cannot find name 'b'.", "a.ts(3,1): error TS2304: Cannot find name 'b'."),
        ("a.c:3:1: warning: unused\na.c:9:2: error: expected ';'", "a.c:9:2: error: expected ';'"),
        ("a.js\n  3:1  error  'b' is unused\n✖ 1 problem (1 error, 0 warnings)", "3:1  error  'b' is unused"),
        ("Tests:       1 failed, 7 passed, 8 total", "Tests:       1 failed, 7 passed, 8 total"),
        ("ci\tTest\t2026-01-02T03:04:05.678Z FAIL slow disk", "FAIL slow disk"),
    ];

    #[test]
    fn the_line_that_says_why_is_the_error() {
        for (output, line) in FAILURES {
            let error = reported_error(output).unwrap();
            assert_eq!(&output[error.line.clone()], *line);
            assert_eq!(error_of_failure(&classify(output)), Some(error));
        }
    }

    #[test]
    fn a_word_of_trouble_explains_a_failure_and_reports_none() {
        let output = "unknown flag: --stat\nUsage: diff [flags]";
        assert_eq!(&output[error_of_failure(&classify(output)).unwrap().line], "unknown flag: --stat");
        assert_eq!(reported_error(output), None);
        assert_eq!(reported_error("=== RUN   TestSum\n    sum_test.go:5: adding\n--- PASS: TestSum"), None);
    }

    #[test]
    fn a_short_output_says_more_than_its_summary() {
        let output = "go.mod needs an update\n[test] ERROR task failed";
        assert_eq!(&output[error_of_failure(&classify(output)).unwrap().statement], "go.mod needs an update");
    }

    #[test]
    fn a_block_holds_one_error() {
        let error = "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'id'";
        let output = format!("starting\n{error}\nstopping");
        assert_eq!(&output[reported_error(&output).unwrap().block], error);
    }

    #[test]
    fn a_sentence_quotes_an_error_after_a_label_or_in_backticks() {
        let text = "It ends in KeyError: 'id'\nNo error here.\nThe error is `bad checksum in segment` again.";
        assert_eq!(Vec::from_iter(in_prose(text)), ["KeyError: 'id'", "bad checksum in segment"]);
    }
}
