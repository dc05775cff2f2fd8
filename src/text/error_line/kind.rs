//! What one line of a program's output reports.
//!
//! A program reports on its run in lines of a few fixed shapes, most of them known by how the line
//! *starts*: an error has a label, and a result has a verdict or a count.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;

use super::grammar::{SharedPattern, any_case, exact};
use crate::base::diagnostic::Span;

/// How many characters of a line are looked at. `static/recall-engine.js` has the same limit.
const LONGEST: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum LineKind {
    /// A result: something passed.
    Passed,
    /// A result: a test, or some number of them, failed.
    FailedTest,
    /// A result that ends a run: a count of errors, or an exit status other than 0.
    FailedRun,
    /// A warning, or word that something else failed. It neither proves a failure nor explains one.
    Aside,
    /// A line with a label such as `error:`, or a complaint of the shell or the system.
    Error,
    /// A compiler's or a linter's remark on a line and column of a file.
    Remark,
    /// A line that a Go test logged. Only a failed test's says what went wrong.
    TestLog,
    /// A line with no label, which has a word such as "cannot" or names a line of a file.
    Trouble,
    Plain,
}

/// What a logger or a CI service puts before a line: columns up to a time, and tags in brackets.
pub(super) const PREFIX: SharedPattern =
    exact(r"^(?:(?:[^\t]*\t){0,2}[\d-]{10}[T ][\d:.,]{8,}Z? )?\s*(?:(?:##)?\[[^\]]*\]\s*)*");

/// A count in a result, after any label and other counts. What must follow it rules out `3 failed logins`.
macro_rules! count {
    ($count:literal) => {
        exact(concat!(
            r"^[^\w]*(?:Found |Tests? +(?:Files +)?|[\w ]{1,16}: +(?:\w+\. )?)?(?:\d+ \w+(?: [|(]|[,;]) ?)*",
            $count,
            r"(?: *$|[,;.:)]| [(|=]| in \d| generated)",
        ))
    };
}

/// The first shape that fits a line, without its prefix, gives its kind.
#[rustfmt::skip]
pub(super) const SHAPES: &[(LineKind, SharedPattern)] = &[
    // pytest's list of failed tests gives the reason beside each name.
    (LineKind::Error, exact(r"^(?:FAILED|ERROR) \S+ - \S")),
    (LineKind::FailedTest, exact(r"^(?:--- |\()?(?:FAIL|FAILED|not ok|fail\))(?::|\s|$)|^test \S+ \.\.\. FAILED")),
    (LineKind::FailedTest, exact(r"^ERROR: \w+ \([\w.]+\)$")),
    (LineKind::FailedTest, count!(r"[1-9]\d* (?:tests? )?(?:fail|failed|failing|failures?)")),
    (LineKind::FailedTest, exact(r"^(?:# |ℹ )fail [1-9]|^(?:Tests run|Failed!).*(?:Failures|Failed|Errors): +[1-9]")),
    (LineKind::FailedRun, count!(r"[1-9]\d* (?:errors?|issues?)")),
    (LineKind::FailedRun, exact(r"^BUILD FAIL|^make(?:\[\d+\])?: \*\*\* .*Error \d|^ERROR task failed|^error: could not compile ")),
    (LineKind::TestLog, exact(r"^\w+_test\.go:\d+: +\S")),
    (LineKind::FailedRun, any_case(r"^(?:exit|.{0,60}\b(?:exited|failed|completed) with(?: exit)?)(?: code| status)?[ :=]+[1-9]\d*\.?$")),
    (LineKind::Passed, exact(r"^(?:--- )?(?:ok|OK|PASS|PASSED)(?::|\s|$)|^BUILD SUCCESS|^All (?:checks|tests) passed")),
    (LineKind::Passed, count!(r"(?:[1-9]\d* (?:tests? )?(?:pass|passed|passing)|0 (?:fail|failed|failures))")),
    (LineKind::Aside, any_case(concat!(
        r"\bexit(?:ed)? (?:with )?(?:code|status)(?::? -?\d+)?[.)]?$|\bnon-zero\b|\bprevious errors?\b|\bto rerun\b",
        r"|\bcomplete log\b|\b(?:command|build|job) failed[.:]?$|\bwere emitted\b|(?:^| )\d+ (?:errors?|problems?)(?:$|[.,)]| \()",
        r"|^(?:\S+ ){0,3}\w*warn(?:ing)?:|: (?:warning|note|help)\b|^hint:",
    ))),
    (LineKind::Error, any_case(r"^(?:\S+: ){0,2}(?:(?:fatal |syntax |parse )?error|fatal|panic)(?: ?\[?[a-z]+\d+\]?)?: *\S")),
    (LineKind::Error, exact(r"^(?:(?:\S+:\d+ )?Uncaught |Caused by: |Exception in thread \S+ )?[\w.$]*[a-zA-Z](?:Error|Exception)(?: \[\w+\])?(?:: |$)")),
    (LineKind::Error, exact(r"^thread '.*panicked at |^E {3}\S|^\d+:\d+ +error |^[×✖✗✘] [^\d]|^npm error |^(?:npm )?ERR(?:!|_[A-Z_]+)\s")),
    (LineKind::Error, exact(r"^(?:ERROR|FATAL) |^[Ff]ailed to |^CONFLICT \(|^! \[rejected\]|^make(?:\[\d+\])?: \*\*\* |^Segmentation fault")),
    (LineKind::Error, exact(r"^(?:\(eval\)|(?:/[\w/]*/)?(?:ba|z|da)?sh)(?::\w+)*: \S")),
    (LineKind::Error, exact(r"^[\w./-]+:(?:\d+:)? .*(?:command not found|: not found$|undefined reference to|No such file or directory|Permission denied)")),
    (LineKind::Remark, exact(r"^(?:vet: )?\S+\.\w+:\d+:\d+: +\S")),
    (LineKind::Trouble, any_case(concat!(
        r"(?:^|[^\w.-])(?:errors?|fail(?:s|ed|ure)?|cannot|can't|could not|couldn't|unable|no such|not found|denied|refused",
        r"|invalid|undefined|unknown|unrecognized|missing|(?:un)?expected|assert|timed out|killed|fault|fatal|panic)(?:$|[^\w(-])",
        r"|\w(?:error|exception): |\w:\d+:\d+: |^\S+\.\w+:\d+: ",
    ))),
];

static COMPILED_PREFIX: LazyLock<Regex> = LazyLock::new(|| PREFIX.compile());
/// A `RegexSet` would take three times as long, since most shapes alone rule a line out at its first bytes.
static COMPILED_SHAPES: LazyLock<Vec<(LineKind, Regex)>> =
    LazyLock::new(|| SHAPES.iter().map(|(kind, shape)| (*kind, shape.compile())).collect());

impl LineKind {
    pub fn of(line: &str) -> Self {
        ClassifiedLine::new(line, 0).kind
    }

    /// Whether it is a result that says that something failed.
    pub fn is_failed_result(self) -> bool {
        matches!(self, Self::FailedTest | Self::FailedRun)
    }

    /// Whether it says how a run went, or warns, and so does not tell one error from another.
    pub fn is_summary(self) -> bool {
        self.is_failed_result() || self == Self::Aside
    }

    /// Whether it may say what went wrong.
    pub fn is_reason(self) -> bool {
        matches!(self, Self::Error | Self::Remark | Self::TestLog | Self::Trouble)
    }
}

pub struct ClassifiedLine<'a> {
    pub kind: LineKind,
    /// The line without a logger's prefix and without the spaces around it.
    pub text: &'a str,
    /// Where `text` is in the output.
    pub span: Span,
    /// What stands before `text` on its line.
    pub(super) prefix: &'a str,
}

/// Each line of an output that has no escape codes.
pub fn classify(output: &str) -> Vec<ClassifiedLine<'_>> {
    classify_part(output, 0..output.len())
}

/// Each line in one part of an output.
pub fn classify_part(output: &str, part: Span) -> Vec<ClassifiedLine<'_>> {
    let mut lines = Vec::new();
    let mut start = part.start;
    for line in output[part].split_inclusive('\n') {
        lines.push(ClassifiedLine::new(line, start));
        start += line.len();
    }
    lines
}

impl<'a> ClassifiedLine<'a> {
    /// `start` is where `line` is in its output.
    fn new(line: &'a str, start: usize) -> Self {
        let line = line.trim_end();
        let mut head = line;
        if line.len() > LONGEST {
            head = line.char_indices().nth(LONGEST).map_or(line, |(end, _)| &line[..end]);
        }
        let (prefix, text) = line.split_at(COMPILED_PREFIX.find(head).map_or(0, |prefix| prefix.end()));
        let fitting = COMPILED_SHAPES.iter().find(|(_, shape)| shape.is_match(&head[prefix.len()..]));
        let kind = fitting.map_or(LineKind::Plain, |(kind, _)| *kind);
        Self { kind, text, span: start + prefix.len()..start + line.len(), prefix }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The browser's tests hold `static/recall-engine.js` to the same table.
    #[test]
    fn the_shared_lines_have_their_kinds() {
        let cases = std::fs::read_to_string("tests/recall-cases.json").unwrap();
        let cases: serde_json::Value = serde_json::from_str(&cases).unwrap();
        for (line, kind) in cases["kinds"].as_object().unwrap() {
            assert_eq!(serde_json::json!(LineKind::of(line)), *kind, "{line}");
        }
    }
}
