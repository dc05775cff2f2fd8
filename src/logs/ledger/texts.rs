//! The texts of a message by their places in it, so that two versions of it can be laid side by side.
//!
//! These are the texts that a message's key covers. A change to them changes the stored keys.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::transcript::{Message, Part};

/// The position of a part, and of a text among those of [`of_part`].
pub type TextPlace = (usize, usize);

/// The place of a step's error, which comes after every part.
const ERROR: TextPlace = (usize::MAX, 0);

/// The texts that are not blank.
pub fn of_message(message: &Message) -> BTreeMap<TextPlace, Cow<'_, str>> {
    let mut texts = BTreeMap::new();
    for (position, part) in message.parts.iter().enumerate() {
        texts.extend(of_part(part).into_iter().enumerate().map(|(slot, text)| ((position, slot), text)));
    }
    texts.extend(message.error.as_deref().map(|error| (ERROR, error.into())));
    texts.retain(|_, text| !text.trim().is_empty());
    texts
}

/// A call has its input, its output and its diff, any of which may be empty, and then its answers.
pub fn of_part(part: &Part) -> Vec<Cow<'_, str>> {
    match part {
        Part::Text { text }
        | Part::Reasoning { text }
        | Part::Injected { text, .. }
        | Part::Interjection { text } => {
            vec![text.into()]
        }
        Part::Tool(call) => {
            let input =
                if call.input.is_null() { String::new() } else { format!("{} {}", call.name, call.input) };
            let mut texts =
                vec![input.into(), Cow::from(&call.output), call.diff.as_deref().unwrap_or_default().into()];
            texts.extend(call.answers.iter().flatten().map(Cow::from));
            texts
        }
        Part::File(file) => vec![format!("file {}", file.name.as_deref().unwrap_or_default()).into()],
        Part::Unknown { data, .. } => vec![data.to_string().into()],
    }
}

/// Replaces the text that [`of_message`] gives at `place`. JSON stays as it is if `new` is not valid.
pub fn set(message: &mut Message, place: TextPlace, new: String) {
    if place == ERROR {
        message.error = Some(new);
        return;
    }
    let (position, slot) = place;
    match &mut message.parts[position] {
        Part::Text { text }
        | Part::Reasoning { text }
        | Part::Injected { text, .. }
        | Part::Interjection { text } => {
            *text = new;
        }
        Part::Tool(call) => match slot {
            0 => {
                if let Some(Ok(input)) = new.strip_prefix(&call.name).map(serde_json::from_str) {
                    call.input = input;
                }
            }
            1 => call.output = new,
            2 => call.diff = Some(new),
            _ => {
                if let Some(answer) = call.answers.iter_mut().flatten().nth(slot - 3) {
                    *answer = new;
                }
            }
        },
        Part::File(file) => file.name = new.strip_prefix("file ").map(str::to_owned),
        Part::Unknown { data, .. } => {
            if let Ok(parsed) = serde_json::from_str(&new) {
                *data = parsed;
            }
        }
    }
}
