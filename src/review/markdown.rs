//! A review as a comment on a pull request.
//!
//! Every word that comes from a case, a log or a file's name is inside a fenced block, where no mention,
//! link or markup comes alive.

use jiff::tz::TimeZone;

use super::text::{self, TextLine};
use super::{Entry, Reviewed, Standing};
use crate::base::display;
use crate::content::verdicts::Judgement;
use crate::markdown;
use crate::text::excerpt;

/// GitHub takes 65,536 characters in a comment. The rest is room for a workflow's own words.
pub const COMMENT_BYTES: usize = 60_000;
/// A fenced block does not wrap, and a comment is about this many columns wide.
const COLUMNS: usize = 96;
/// The most lines shown of one sentence or block.
const MOST_LINES: usize = 20;
const LONGEST_LINE: usize = 1200;

/// The entries that fit in `most_bytes`, and a line that counts the others.
pub fn render(Reviewed { entries, zone }: &Reviewed, most_bytes: usize) -> String {
    const LAST_LINE_BYTES: usize = 200;
    if entries.is_empty() {
        return "## Review\n\nThere is no cited sentence to review.\n".to_owned();
    }
    let mut counts = Vec::new();
    for standing in Standing::ALL {
        let count = entries.iter().filter(|entry| entry.verdict == standing).count();
        counts.push(format!("{} {}", display::thousands(count), standing.name()));
    }
    let mut text =
        format!("## Review\n\n{}: {}.\n", display::count(entries.len(), "cited sentence"), counts.join(", "));

    for (position, entry) in entries.iter().enumerate() {
        let starts_group = position == 0 || entries[position - 1].verdict != entry.verdict;
        let heading = if starts_group { heading(entry.verdict) } else { "" };
        let part = format!("{heading}\n{}\n", markdown::fenced("text", &lines(entry, zone)));
        if text.len() + part.len() + LAST_LINE_BYTES > most_bytes {
            let rest = display::thousands(entries.len() - position);
            text += &format!("\nThe last {rest} did not fit. Review fewer files, or use `--format json`.\n");
            break;
        }
        text += &part;
    }
    text
}

fn heading(standing: Standing) -> &'static str {
    match standing {
        Standing::Contradicted => "\n### Contradicted\n",
        Standing::NotShown => "\n### Not shown\n",
        Standing::NotVerified => "\n### Not verified\n\nOnly a reader can judge these.\n",
        Standing::Supported => "\n### Supported\n\nA reader found that the cited messages say so.\n",
    }
}

pub fn lines(entry: &Entry, zone: &TimeZone) -> String {
    let mut text = String::new();
    push_wrapped(&mut text, "", &format!("{}:{}", entry.file, entry.line));
    for line in entry.text.lines().take(MOST_LINES) {
        push_wrapped(&mut text, "  ", line);
    }
    if entry.text.lines().count() > MOST_LINES {
        text += "  …\n";
    }

    let mut findings = Vec::new();
    if let Some(given) = &entry.reader {
        let sign = if given.judgement == Judgement::Supported { '✓' } else { '✗' };
        findings.push(format!("{sign} {}", given.describe()));
    }
    for claim in &entry.claims {
        match (claim.verdict, &claim.reason) {
            (Standing::Contradicted, Some(reason)) => findings.push(format!("✗ {reason}")),
            (_, Some(reason)) => findings.push(format!("“{}”: {reason}", excerpt::clip(&claim.text, 40))),
            (_, None) => {}
        }
    }
    text += if findings.is_empty() { "" } else { "\n" };
    for finding in findings.iter().take(MOST_LINES) {
        push_wrapped(&mut text, "  ", finding);
    }

    for evidence in &entry.evidence {
        text.push('\n');
        for TextLine { margin, text: line } in text::lines(evidence, zone) {
            push_wrapped(&mut text, margin, &line);
        }
    }
    text
}

/// Adds one line, as several if it is long, with `margin` before each.
fn push_wrapped(text: &mut String, margin: &str, line: &str) {
    let line =
        line[..line.floor_char_boundary(LONGEST_LINE)].replace('\t', "  ").replace(char::is_control, " ");
    let mut rest = line.trim_end();
    while !rest.is_empty() {
        let length = match rest.char_indices().nth(COLUMNS) {
            Some((end, _)) => rest[..end].rfind(' ').filter(|space| *space > end / 2).unwrap_or(end),
            None => rest.len(),
        };
        text.extend([margin, &rest[..length], "\n"]);
        rest = rest[length..].trim_start();
    }
}
