//! Checks a pasted block against the cited messages, line by line.
//!
//! The author may leave lines out, and drop what tools put before a line: a number, a time, a sign. A block
//! that has little in common with the messages is taken for the author's own text, and is not checked.

mod line;

use std::cell::OnceCell;
use std::ptr;

use foldhash::HashSet;

use self::line::{before_any, elided_parts, is_copy, is_elision, like_end, squeezed, without_margin};
use super::evidence::CitedMessage;
use super::{ClaimCheck, Presence, contradiction};
use crate::archive::claim_result::{Contradiction, Remedy};
use crate::base::diagnostic::{Code, Span};
use crate::content::body::claims::{BlockClaim, CitationScope};
use crate::redact::{may_hide_kept_value, placeholder};
use crate::text::excerpt;

/// Longer blocks are not checked, since every line is compared with every line of the messages.
const MOST_LINES: usize = 500;

/// A line of a message.
struct CitedLine<'a> {
    source: &'a CitedMessage,
    piece: usize,
    /// Where the line is in its piece.
    span: Span,
    /// The line with single spaces, and none at either end.
    text: String,
}

/// How the lines of a block lie among those of the messages.
struct Alignment<'a> {
    lines: Vec<CitedLine<'a>>,
    /// Each line of the block that says something, as written, and where it is among `lines`.
    claimed: Vec<(&'a str, Option<usize>)>,
    /// All of `lines`, with no space in or between them.
    run_together: OnceCell<String>,
}

pub fn look_for(block: &BlockClaim, messages: &[CitedMessage]) -> Presence {
    let Some(alignment) = Alignment::new(block, messages) else { return Presence::Loose };
    let Some(found) = alignment.claimed.iter().map(|(_, line)| *line).collect::<Option<Vec<_>>>() else {
        let is_loose = alignment.missing().all(|(_, written)| alignment.has_loosely(written));
        return if is_loose && alignment.displaced().is_none() { Presence::Loose } else { Presence::Absent };
    };
    let lines: Vec<_> = found.iter().map(|line| &alignment.lines[*line]).collect();
    // Show the piece of the last line. If the block is a command and its output, that is the output.
    let Some(last) = lines.last() else { return Presence::Loose };
    let is_in_one_message = lines.iter().all(|line| ptr::eq(line.source, last.source));
    // A block with a placeholder gets no mark, since two secrets of one kind look alike once they are
    // redacted.
    if placeholder::find(&block.text).next().is_some() || !is_in_one_message {
        return Presence::Loose;
    }
    const MOST_SHOWN: usize = 12;
    let shown = lines.iter().filter(|line| line.piece == last.piece).take(MOST_SHOWN);
    Presence::Exact(Some(last.source.place(last.piece, shown.map(|line| line.span.clone()))))
}

pub fn contradict(block: &BlockClaim, check: &ClaimCheck) -> Option<Contradiction> {
    let alignment = Alignment::new(block, check.cited)?;
    let missing: Vec<_> =
        alignment.missing().filter(|(_, written)| !alignment.has_loosely(written)).collect();
    let weight = |written: &str| written.chars().filter(|c| c.is_alphanumeric()).count();
    let whole: usize = alignment.claimed.iter().map(|(written, _)| weight(written)).sum();

    let mut unlike = 0;
    let mut first_altered = alignment.displaced();
    for &(position, written) in &missing {
        match alignment.original(position, &alignment.lines) {
            Some(line) => first_altered = first_altered.or(Some((written, line))),
            None => unlike += weight(written),
        }
    }
    // A block that has less than this in common with the messages is the author's own.
    let least_share = if check.scope == CitationScope::Borrowed { 0.9 } else { 0.6 };
    if ((whole - unlike) as f64) < least_share * whole as f64 {
        return None;
    }

    let Some((written, line)) = first_altered else {
        let (_, written) = missing.first()?;
        let message = format!("this line of the block is not in {}", check.label());
        let wrong_text = Some(written.trim().to_owned());
        return Some(Contradiction {
            wrong_text,
            ..contradiction(
                Code::BlockDiffers,
                message,
                "copy the lines exactly, with `…` for what you leave out",
                None,
            )
        });
    };
    let actual = like_end(&line.text, &squeezed(written));
    let message = format!("this line of the block differs from {}", check.evidence.label(line.source));
    let hint = format!("the line there is `{}`", excerpt::clip(actual, 200));
    let place = line.source.place(line.piece, [line.span.clone()]);
    Some(Contradiction {
        wrong_text: Some(written.trim().to_owned()),
        remedy: Some(Remedy::Write(actual.to_owned())),
        ..contradiction(Code::BlockDiffers, message, hint, Some(place))
    })
}

impl<'a> Alignment<'a> {
    fn new(block: &'a BlockClaim, messages: &'a [CitedMessage]) -> Option<Self> {
        let written: Vec<_> = block.text.lines().filter(|line| !is_elision(line)).collect();
        if written.len() > MOST_LINES || !written.iter().any(|line| line.contains(char::is_alphanumeric)) {
            return None;
        }
        let mut lines = Vec::new();
        for source in messages {
            for (piece, text) in source.pieces.iter().enumerate() {
                let mut start = 0;
                for line in text.text.split_inclusive('\n') {
                    if !line.trim().is_empty() {
                        let span =
                            start + line.len() - line.trim_start().len()..start + line.trim_end().len();
                        lines.push(CitedLine { source, piece, span, text: squeezed(line) });
                    }
                    start += line.len();
                }
            }
        }

        // The longest run of the block's lines that the messages have in order: `ends[n]` is the run of
        // n + 1 lines that ends earliest, as a position in `steps`.
        let mut steps: Vec<(usize, usize, Option<usize>)> = Vec::new();
        let mut ends: Vec<usize> = Vec::new();
        for (position, claimed) in written.iter().map(|line| squeezed(line)).enumerate() {
            for line in (0..lines.len()).rev().filter(|line| is_copy(&claimed, &lines[*line].text)) {
                let length = ends.partition_point(|step| steps[*step].1 < line);
                if ends.get(length).is_none_or(|step| line < steps[*step].1) {
                    steps.push((position, line, length.checked_sub(1).map(|shorter| ends[shorter])));
                    if length == ends.len() {
                        ends.push(0);
                    }
                    ends[length] = steps.len() - 1;
                }
            }
        }
        let mut claimed: Vec<_> = written.into_iter().map(|line| (line, None)).collect();
        let mut step = ends.last().copied();
        while let Some((position, line, before)) = step.map(|step| steps[step]) {
            claimed[position].1 = Some(line);
            step = before;
        }
        Some(Self { lines, claimed, run_together: OnceCell::new() })
    }

    /// The block's lines that are not there, or not in that order, with their positions.
    fn missing(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let numbered = self.claimed.iter().enumerate();
        numbered.filter(|(_, (_, line))| line.is_none()).map(|(position, (written, _))| (position, *written))
    }

    /// Whether a line is there out of order, cut short or wrapped differently, is the author's comment,
    /// or may differ only by redaction.
    fn has_loosely(&self, written: &str) -> bool {
        if may_hide_kept_value(written) {
            return true;
        }
        let line = without_margin(before_any(written, &["←", "⟵", "<--"]).trim());
        if !line.contains(char::is_alphanumeric) || elided_parts(line).all(|part| self.has_anywhere(part)) {
            return true;
        }
        let code = squeezed(before_any(line, &[" // ", " # "]));
        if code != squeezed(line) && self.lines.iter().any(|other| is_copy(&code, &other.text)) {
            return true;
        }
        let is_comment = ["//", "# ", "/*", "-- "].iter().any(|mark| line.starts_with(mark));
        is_comment && most_like(line, &self.lines).is_none()
    }

    fn has_anywhere(&self, part: &str) -> bool {
        let bare = |text: &str| placeholder::without_counters(text).replace([' ', '\t', '\\'], "");
        let all = self.run_together.get_or_init(|| self.lines.iter().map(|line| bare(&line.text)).collect());
        let part = bare(part);
        // A match must not end inside a number: `10` is not in `100`.
        let is_digit = |c: char| c.is_ascii_digit();
        let cuts_number = |end: usize| part.ends_with(is_digit) && all[end..].starts_with(is_digit);
        all.match_indices(&part).any(|(at, _)| !cuts_number(at + part.len()))
    }

    /// A line of the block that is out of place, with the similar line that the messages have between its two
    /// neighbours.
    fn displaced(&self) -> Option<(&'a str, &CitedLine<'a>)> {
        self.missing().find_map(|(position, written)| {
            let before = self.claimed.get(position.checked_sub(1)?)?.1?;
            let after = self.claimed.get(position + 1)?.1?;
            let between = &self.lines[before + 1..after];
            let is_cut_or_wrapped =
                between.iter().any(|line| line.text.contains(without_margin(&squeezed(written))));
            if between.len() == 1 && !is_cut_or_wrapped && !may_hide_kept_value(written) {
                Some((written, self.original(position, between)?))
            } else {
                None
            }
        })
    }

    /// The line that the block's line at `position` was most likely copied from.
    fn original<'lines>(
        &self,
        position: usize,
        among: &'lines [CitedLine<'a>],
    ) -> Option<&'lines CitedLine<'a>> {
        // Leave out the lines that the block already has a copy of.
        let taken: HashSet<_> =
            self.claimed.iter().filter_map(|(_, line)| Some(ptr::from_ref(&self.lines[(*line)?]))).collect();
        most_like(
            self.claimed[position].0,
            among.iter().filter(|line| !taken.contains(&ptr::from_ref(*line))),
        )
    }
}

fn most_like<'a, 'b>(
    written: &str,
    among: impl IntoIterator<Item = &'b CitedLine<'a>>,
) -> Option<&'b CitedLine<'a>> {
    const LEAST: f64 = 0.6;
    let claimed = squeezed(written);
    let claimed = without_margin(&claimed);
    let mut best = None;
    for line in among {
        let likeness = strsim::sorensen_dice(claimed, like_end(&line.text, claimed));
        if likeness >= LEAST && best.is_none_or(|(most, _)| likeness > most) {
            best = Some((likeness, line));
        }
    }
    best.map(|(_, line)| line)
}
