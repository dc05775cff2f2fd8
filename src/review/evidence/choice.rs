//! Which messages and lines bear most on a sentence. That only decides what is shown where not all fits, and is
//! never a finding.

use std::collections::{BTreeMap, BTreeSet};

use super::TextKind;
use super::layout::MessageLayout;
use crate::text::english;

/// The stems of a text's words, and its runs of digits.
pub fn terms(text: &str) -> BTreeSet<String> {
    let mut terms = BTreeSet::from_iter(english::stems(text));
    // An author may write `55,006` for `55006`.
    for text in [text, &text.replace(',', "")] {
        terms.extend(
            text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).map(str::to_owned),
        );
    }
    terms
}

/// The terms of a sentence, without those of its labels.
pub fn terms_of_sentence(sentence: &str) -> Vec<String> {
    let mut stretches = sentence.split("[msg ");
    let mut all = terms(stretches.next().unwrap_or_default());
    for stretch in stretches {
        all.extend(terms(stretch.split_once(']').map_or(stretch, |(_, rest)| rest)));
    }
    // What a case calls a failure, a program calls an error.
    if all.contains("fail") {
        all.insert("error".to_owned());
    }
    all.into_iter().collect()
}

/// The positions of `messages`, those with the rarest of the `terms` first.
pub fn by_bearing(messages: &[&MessageLayout], terms: &[String]) -> Vec<usize> {
    let holders = |term: &String| -> Vec<usize> {
        (0..messages.len()).filter(|at| !messages[*at].lines_with(term).is_empty()).collect()
    };
    let holders: Vec<_> = terms.iter().map(holders).collect();
    let mut order = best_holders(holders.iter().map(Vec::as_slice), messages.len(), messages.len().min(100));
    let best = BTreeSet::from_iter(order.iter().copied());
    order.extend((0..messages.len()).filter(|at| !best.contains(at)));
    order
}

/// The lines to show of a message in about `room` bytes: those that hold the `pinned` words, what came of each
/// call, those with most of the `terms`, and then the lines nearest to these and to the ends of each
/// text.
pub fn lines(message: &MessageLayout, pinned: &[String], terms: &[String], room: usize) -> BTreeSet<usize> {
    /// What a line takes beside its text, for its margin and its share of the headings.
    const OVERHEAD: usize = 12;
    let cost = |line: usize| message.length_of(line) + OVERHEAD;
    let count = message.line_count();
    if (0..count).map(cost).sum::<usize>() <= room {
        return (0..count).collect();
    }

    let mut anchors = lines_holding(message, pinned);
    anchors.extend(&message.outcomes);
    // About a third of the room goes to matching lines, and the rest to what is around them.
    anchors.extend(matching_lines(message, terms, room.div_ceil(300)));
    let subjects =
        message.texts.iter().filter(|text| matches!(text.kind, TextKind::Command | TextKind::File));
    let mut order = anchors.clone();
    order.extend(subjects.map(|text| text.lines.start));
    order.extend(by_nearness(message, &anchors));

    let (mut chosen, mut used) = (BTreeSet::new(), 0);
    for line in order {
        // No line of a call is shown without the command or the file that the call is about.
        for line in [Some(line), subject_of(message, line)].into_iter().flatten() {
            if chosen.insert(line) {
                used += cost(line);
            }
        }
        if used >= room {
            break;
        }
    }
    chosen
}

/// About `most` lines that have the `terms`. A model's talk has more of a sentence's words than what it did, so
/// the best lines of its calls come before those of its words, and its reasoning comes last.
fn matching_lines(message: &MessageLayout, terms: &[String], most: usize) -> Vec<usize> {
    let rank_of = |line: &usize| match message.text_with(*line).kind {
        TextKind::Reasoning | TextKind::Inserted => 2,
        TextKind::Prose | TextKind::Answer => 1,
        _ => 0,
    };
    let mut ranked = Vec::new();
    for rank in 0..=2 {
        let own = |term: &String| {
            message.lines_with(term).iter().copied().filter(|line| rank_of(line) == rank).collect()
        };
        let holders: Vec<Vec<usize>> = terms.iter().map(own).collect();
        let best = best_holders(holders.iter().map(Vec::as_slice), message.line_count(), most);
        ranked.extend(best.into_iter().enumerate().map(|(place, line)| (place + rank, rank, line)));
    }
    ranked.sort_unstable();
    ranked.into_iter().take(most + 2).map(|(.., line)| line).collect()
}

/// The lines that hold the `pinned` words.
pub fn lines_holding(message: &MessageLayout, pinned: &[String]) -> Vec<usize> {
    let lines = pinned.iter().flat_map(|words| words.lines()).map(str::trim).filter(|line| !line.is_empty());
    lines.flat_map(|words| message.lines_holding(words)).collect()
}

/// The first line of the call that has `line`, if that is a command or a file.
pub fn subject_of(message: &MessageLayout, line: usize) -> Option<usize> {
    let part = message.text_with(line).part;
    let first = &message.texts[message.texts.partition_point(|text| text.part < part)];
    if matches!(first.kind, TextKind::Command | TextKind::File) { Some(first.lines.start) } else { None }
}

/// Up to `most` of `count` items, the best first. `holders` has, for each term, the items that hold it. A rare
/// term weighs more, and less each time that an item with it is taken, so that all parts of a sentence get some.
fn best_holders<'a>(holders: impl Iterator<Item = &'a [usize]>, count: usize, most: usize) -> Vec<usize> {
    let mut terms: Vec<(&[usize], u32)> = Vec::new();
    for items in holders.filter(|items| !items.is_empty()) {
        terms.push((items, 64 * (1 + (count / items.len()).ilog2())));
    }
    let mut scores = BTreeMap::<usize, u32>::new();
    for (items, weight) in &terms {
        for item in *items {
            *scores.entry(*item).or_default() += weight;
        }
    }

    let mut best = Vec::new();
    while best.len() < most
        && let Some((&item, _)) = scores.iter().min_by_key(|(_, score)| std::cmp::Reverse(**score))
    {
        scores.remove(&item);
        best.push(item);
        for (items, weight) in terms.iter_mut().filter(|(items, _)| items.binary_search(&item).is_ok()) {
            let lost = *weight / 2;
            *weight -= lost;
            for other in *items {
                scores.entry(*other).and_modify(|score| *score -= lost);
            }
        }
    }
    best
}

/// Every line, the nearest to an anchor or to an end of its text first. Distance counts for more in output than
/// in prose, so that output is what gets cut.
fn by_nearness(message: &MessageLayout, anchors: &[usize]) -> Vec<usize> {
    let anchors = BTreeSet::from_iter(anchors.iter().copied());
    let mut ranked = Vec::with_capacity(message.line_count());
    for text in &message.texts {
        let stretch = match text.kind {
            TextKind::Prose | TextKind::Answer | TextKind::Error | TextKind::Command | TextKind::File => 1,
            TextKind::Diff | TextKind::Argument(_) => 2,
            TextKind::Reasoning | TextKind::Output => 4,
            TextKind::Inserted => 8,
        };
        let (first, last) = (text.lines.start, text.lines.end - 1);
        for line in first..=last {
            let before = anchors.range(first..=line).next_back().unwrap_or(&first);
            let after = anchors.range(line..=last).next().unwrap_or(&last);
            ranked.push((stretch * (1 + (line - before).min(after - line)), line));
        }
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, line)| line).collect()
}
