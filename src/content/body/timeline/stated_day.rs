//! The day on which a text says that its incident happened. The text itself may be dated later.

use borsh::{BorshDeserialize, BorshSerialize};

use super::{names_plan, names_timeline};
use crate::content::body::fields::{self, FieldName};
use crate::content::body::{Body, Passage, opening};
use crate::text::state::has_word;
use crate::text::time::Day;

#[derive(Debug, Default, BorshSerialize, BorshDeserialize)]
pub struct StatedDays {
    /// From a line such as `Incident date: 2026-03-09`, or from the title.
    pub outright: Option<Day>,
    /// The days on which the opening says that something happened: "On 3 March, the queue stalled".
    pub told: Vec<Day>,
    /// The other days that the opening mentions.
    pub mentioned: Vec<Day>,
}

impl StatedDays {
    pub(super) fn find(body: &Body, title: &str, has_date: bool, passages: &[Passage]) -> Self {
        let mut lines = Vec::new();
        for section in passages.chunk_by(|_, next| next.heading.is_none()) {
            // A `Start date:` among the action items is that of work still to be done.
            if section[0].heading.is_none() || !names_plan(&section[0].text) {
                let prose = section.iter().filter(|passage| !passage.is_code);
                lines.extend(prose.flat_map(|passage| passage.text.lines()).filter_map(fields::in_line));
            }
        }
        let day_of = |wanted| {
            lines.iter().filter(|(name, _)| *name == wanted).find_map(|(_, value)| Day::in_value(value))
        };
        // With no `date` beside it, a `Date:` line that can be read is the text's own date.
        let in_date_line = day_of(FieldName::Date).filter(|day| has_date || day.date().is_err());
        let outright = day_of(FieldName::IncidentDate).or_else(|| Day::first_in(title)).or(in_date_line);

        let mut stated =
            Self { outright, told: Vec::new(), mentioned: Vec::from_iter(day_of(FieldName::Date)) };
        for passage in opening_paragraphs(passages) {
            for sentence in passage.sentences() {
                stated.add(&passage.without_labels(body, sentence));
            }
        }
        stated
    }

    fn add(&mut self, sentence: &str) {
        if let Some(day) = told_in(sentence) {
            self.told.push(day);
            return;
        }
        self.mentioned.extend(Day::first_in(sentence));
        if has_word(sentence, "yesterday")
            || sentence.starts_with("Last night")
            || sentence.starts_with("Last week")
        {
            self.mentioned.push(Day::Unknown);
        }
    }
}

/// The day on which a sentence says that something happened. The day opens the sentence, or follows words such
/// as "the outage began on".
pub(super) fn told_in(sentence: &str) -> Option<Day> {
    const OPENERS: &str = "on at in around between from starting beginning during early late last";
    const HAPPENINGS: &str = "incident outage happened occurred place began started down events";
    const MOST_WORDS_BEFORE: usize = 8;
    let (day, start) = Day::all_in(sentence).next()?;
    let before = &sentence[..start];
    let first_word = before.split(' ').next().unwrap_or_default();
    let opens = before.is_empty()
        || (has_word(first_word, OPENERS)
            && !before.contains(',')
            && before.split(' ').count() <= MOST_WORDS_BEFORE);
    let is_deadline =
        ["until ", "by ", "since ", "before ", "after "].iter().any(|word| before.ends_with(word));
    ((opens || has_word(before, HAPPENINGS)) && !is_deadline).then_some(day)
}

/// The prose before the first heading and in a summary, or else in the first section.
fn opening_paragraphs(passages: &[Passage]) -> Vec<&Passage> {
    let mut paragraphs = Vec::new();
    for passage in passages {
        if passage.heading.is_some() {
            if names_timeline(&passage.text)
                || (!paragraphs.is_empty() && !opening::names_summary(&passage.text))
            {
                break;
            }
        } else if !passage.is_code
            && !passage.is_row
            && passage.list_depth == 0
            && !opening::is_filing(&passage.text)
        {
            paragraphs.push(passage);
        }
    }
    paragraphs
}
