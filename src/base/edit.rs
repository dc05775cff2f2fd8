//! Replacing parts of a text, and carrying spans between the text before and the text after.

use crate::base::diagnostic::Span;

/// Bytes of a text, and what is to take their place.
#[derive(Clone, Debug)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn removal(span: Span) -> Self {
        Self { span, text: String::new() }
    }
}

/// `text` with `edits` made. They are in order and do not overlap.
pub fn apply(text: &str, edits: &[Edit]) -> String {
    let mut edited = String::with_capacity(text.len());
    let mut from = 0;
    for edit in edits {
        edited.extend([&text[from..edit.span.start], &edit.text]);
        from = edit.span.end;
    }
    edited + &text[from..]
}

/// How a text's offsets have moved, over any number of rounds of edits.
#[derive(Clone, Debug, Default)]
pub struct Offsets {
    rounds: Vec<Round>,
}

/// Where each edit of one round stood before it was made, and after.
#[derive(Clone, Debug, Default)]
struct Round {
    before: Vec<Span>,
    after: Vec<Span>,
}

impl Offsets {
    /// Makes `edits` as [`apply`] does, and remembers them.
    pub fn apply(&mut self, text: &str, edits: &[Edit]) -> String {
        let mut round = Round::default();
        let (mut old_end, mut new_end) = (0, 0);
        for edit in edits {
            let start = new_end + edit.span.start - old_end;
            (old_end, new_end) = (edit.span.end, start + edit.text.len());
            round.before.push(edit.span.clone());
            round.after.push(start..new_end);
        }
        if !edits.is_empty() {
            self.rounds.push(round);
        }
        apply(text, edits)
    }

    pub fn is_empty(&self) -> bool {
        self.rounds.is_empty()
    }

    /// Where a span of the edited text was in the original.
    pub fn in_original(&self, mut span: Span) -> Span {
        for round in self.rounds.iter().rev() {
            span = carry(span, &round.after, &round.before);
        }
        span
    }

    /// Where a span of the original is in the edited text.
    pub fn in_edited(&self, mut span: Span) -> Span {
        for round in &self.rounds {
            span = carry(span, &round.before, &round.after);
        }
        span
    }
}

/// Moves a span across one round of edits, which stand at `from` on its side and at `to` on the other.
/// A span that starts or ends inside an edit takes in the whole edit. Text that was removed right
/// beside a span stays outside it.
fn carry(span: Span, from: &[Span], to: &[Span]) -> Span {
    let past_edits = |offset: usize, passed: usize| match passed.checked_sub(1) {
        Some(last) => to[last].end + offset - from[last].end,
        None => offset,
    };
    let next = from.partition_point(|edit| edit.end <= span.start);
    let start = match from.get(next) {
        Some(edit) if edit.start <= span.start => to[next].start,
        _ => past_edits(span.start, next),
    };
    let next = from.partition_point(|edit| edit.end < span.end);
    let end = match from.get(next) {
        Some(edit) if edit.start < span.end => to[next].end,
        _ => past_edits(span.end, next),
    };
    start..end.max(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spans_are_carried_both_ways_over_several_rounds() {
        let original = "<a>one</a> 12345 two";
        let mut offsets = Offsets::default();
        let text = offsets.apply(original, &[Edit::removal(0..3), Edit::removal(6..10)]);
        let text = offsets.apply(&text, &[Edit { span: 4..9, text: "N".into() }]);
        assert_eq!(text, "one N two");
        assert_eq!(
            [0..3, 4..5, 6..9].map(|span| &original[offsets.in_original(span)]),
            ["one", "12345", "two"]
        );
        assert_eq!([3..6, 12..14, 17..20].map(|span| &text[offsets.in_edited(span)]), ["one", "N", "two"]);
    }
}
