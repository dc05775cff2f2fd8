//! The record of every number that an import has given, kept in the transcript's header.
//!
//! It outlives the messages themselves, which is how one that the user deleted stays deleted, and
//! how a wider `--range` finds the numbers that were frozen the first time. It is a stored format:
//! the hashes must never change.

pub mod comparable;
pub mod first_release;
pub mod texts;

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use xxhash_rust::xxh3::xxh3_64;

use self::comparable::ComparableText;
use self::first_release::WordsKey;
use crate::transcript::formats::Reading;
use crate::transcript::{Message, Number};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ledger(pub BTreeMap<Number, MessageKey>);

/// Short hashes by which a message is known again. Zeros stand for no ID or no time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MessageKey {
    pub id: [u8; 6],
    pub time: [u8; 3],
    pub text: TextKey,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextKey {
    /// The length of the redacted text, and one byte of its hash. That shows nearly every change, but
    /// is too little to confirm a guess at what its owner has since taken out.
    Size([u8; 4]),
    /// What the first release wrote. Only [`first_release`] looks inside it.
    Words(WordsKey),
}

/// Whether the owner of an imported transcript has edited a prompt that its title may have been made from.
/// `reading` is not redacted yet, so it says what the file says.
pub fn has_edited_prompt(reading: &Reading) -> bool {
    if reading.transcript.header.title.is_none() {
        return false;
    }
    let Ledger(keys) = reading.ledger.parse().unwrap_or_default();
    let is_edited = |prompt: &Message| match keys.get(&prompt.number).map(|key| key.text) {
        Some(key @ TextKey::Size(_)) => key != TextKey::of(&ComparableText::of(prompt)),
        Some(key @ TextKey::Words(_)) => key != first_release::key(prompt).text,
        None => false,
    };
    reading.transcript.messages.iter().filter(|message| message.is_prompt()).any(is_edited)
}

fn short_hash<const N: usize>(text: &str) -> [u8; N] {
    let hash = xxh3_64(text.as_bytes()).to_le_bytes();
    std::array::from_fn(|index| hash[index])
}

impl MessageKey {
    /// The key of a number that two sides of a merge gave to different messages. No message has it.
    pub const RETIRED: Self = Self { id: [0; 6], time: [0; 3], text: TextKey::NONE };

    /// `message` is not redacted, so that its ID has the same hash under any settings.
    pub fn new(message: &Message, text: TextKey) -> Self {
        let role = message.role.name();
        Self {
            id: message.id.as_deref().map_or([0; 6], short_hash),
            time: message
                .time
                .map_or([0; 3], |time| short_hash(&format!("{role} {}", time.as_millisecond()))),
            text,
        }
    }

    pub fn has_id(self) -> bool {
        self.id != [0; 6]
    }

    pub fn has_time(self) -> bool {
        self.time != [0; 3]
    }
}

impl TextKey {
    /// No text has this key, since even an empty message's length includes its role.
    pub const NONE: Self = Self::Size([0; 4]);

    pub fn of(comparable: &ComparableText) -> Self {
        let text = format!("{}\0{}", comparable.role.name(), comparable.pieces.join("\0"));
        let [low, middle, high, ..] = (text.len() as u64).to_le_bytes();
        let [check] = short_hash(&text);
        Self::Size([low, middle, high, check])
    }

    /// Whether this is the kind of key that an import writes today.
    pub fn is_current(self) -> bool {
        matches!(self, Self::Size(_))
    }

    fn bytes(&self) -> &[u8] {
        match self {
            Self::Size(bytes) => bytes,
            Self::Words(key) => key.bytes(),
        }
    }
}

impl Ledger {
    pub fn highest(&self) -> Option<Number> {
        self.0.keys().next_back().copied()
    }
}

/// Keys in base64 with spaces between. One whose number does not follow the last has `N:` before it.
impl fmt::Display for Ledger {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut previous = None;
        for (&number, key) in &self.0 {
            f.write_str(if previous.is_some() { " " } else { "" })?;
            if previous.is_none() || previous != number.checked_sub(1) {
                write!(f, "{number}:")?;
            }
            f.write_str(&URL_SAFE_NO_PAD.encode([&key.id, &key.time[..], key.text.bytes()].concat()))?;
            previous = Some(number);
        }
        Ok(())
    }
}

impl FromStr for Ledger {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let mut ledger = Self::default();
        for entry in text.split_whitespace() {
            let (number, key) = match entry.split_once(':') {
                Some((number, key)) => (number.parse().ok(), key),
                None => (ledger.highest().and_then(|highest| highest.checked_add(1)), entry),
            };
            let bytes = URL_SAFE_NO_PAD.decode(key).map_err(drop)?;
            let (&id, rest) = bytes.split_first_chunk().ok_or(())?;
            let (&time, text) = rest.split_first_chunk().ok_or(())?;
            let text = match text.try_into() {
                Ok(bytes) => TextKey::Size(bytes),
                Err(_) => TextKey::Words(WordsKey::from_bytes(text).ok_or(())?),
            };
            ledger.0.insert(number.ok_or(())?, MessageKey { id, time, text });
        }
        Ok(ledger)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::{Part, Role};

    #[test]
    fn the_stored_form_never_changes() {
        let message = Message {
            id: Some("msg_1".into()),
            time: "2026-03-09T11:02:07Z".parse().ok(),
            parts: Vec::from_iter(Part::text("It hangs.")),
            ..Message::new(Role::User)
        };
        let by_words = first_release::key(&message);
        let by_size = MessageKey { text: TextKey::of(&ComparableText::of(&message)), ..by_words };
        let ledger = Ledger([(0, by_words), (1, by_words), (7, by_size)].into());
        assert_eq!(ledger.to_string(), "0:bGrXpz7Dzd9K4ssh bGrXpz7Dzd9K4ssh 7:bGrXpz7Dzd9KDgAAdg");
        assert_eq!(ledger.to_string().parse(), Ok(ledger));
    }
}
