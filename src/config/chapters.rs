//! `[[transcripts.named.NAME.chapters]]`.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use crate::transcript::Number;

#[derive(Clone, Debug, Deserialize)]
pub struct ChapterSetting {
    /// The number of its first message.
    pub from: Number,
    #[serde(deserialize_with = "title")]
    pub title: String,
}

/// Reads chapters in any order, and gives them in rising order of `from`.
pub fn in_order<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<ChapterSetting>, D::Error> {
    let mut chapters = Vec::<ChapterSetting>::deserialize(deserializer)?;
    chapters.sort_by_key(|chapter| chapter.from);
    match chapters.windows(2).find(|pair| pair[0].from == pair[1].from) {
        Some(pair) => Err(D::Error::custom(format!("two chapters have `from = {}`", pair[0].from))),
        None => Ok(chapters),
    }
}

fn title<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let title = String::deserialize(deserializer)?;
    if title.trim().is_empty() { Err(D::Error::custom("a chapter's `title` is empty")) } else { Ok(title) }
}
