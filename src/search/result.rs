//! One result of a search, and what the terminal and an agent are told about it.

use serde::{Serialize, Serializer};

use super::spelling::Respelling;
use crate::transcript::Number;

/// These fields are the output of `casebook search --json`.
#[derive(Serialize)]
pub struct SearchResult {
    /// Relative to the site's root.
    pub url: String,
    /// The case, incident or log that holds it, relative to the site's root.
    pub file: String,
    pub title: String,
    pub transcript: Option<String>,
    pub number: Option<Number>,
    pub r#type: &'static str,
    /// It lacks some word of the query as that was typed, and is only among the closest.
    pub partial: bool,
    /// For a write-up that owes its place to a message that it cites, that message.
    #[serde(serialize_with = "url")]
    pub through: Option<MessageLink>,
    /// Stretches of text, and whether each is a match.
    #[serde(serialize_with = "joined")]
    pub snippet: Vec<(String, bool)>,
    /// The words of the query that matched nothing, and what was searched for instead.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub respelt: Vec<Respelling>,
}

#[derive(Clone, Serialize, borsh::BorshSerialize, borsh::BorshDeserialize)]
pub struct MessageLink {
    /// `NAME:NUMBER`, as a citation or `casebook show` takes it.
    pub citation: String,
    pub url: String,
}

impl SearchResult {
    /// `[msg NAME:NUMBER]`, if it is a message.
    pub fn citation(&self) -> Option<String> {
        Some(format!("[msg {}:{}]", self.transcript.as_ref()?, self.number?))
    }

    /// A sentence that names the cited message, if the result was found through one.
    pub fn through_note(&self) -> Option<String> {
        let how = if self.partial { "has some of the words" } else { "matches" };
        Some(format!("Cites [msg {}], which {how}.", self.through.as_ref()?.citation))
    }

    /// Why it is a result, in plain text.
    pub fn reason(&self) -> String {
        self.through_note().unwrap_or_else(|| plain(&self.snippet))
    }
}

/// What a reader must know before these results, if they are not quite what was asked for.
pub fn caveat(results: &[SearchResult]) -> Option<String> {
    let mut sentences = Vec::new();
    for Respelling { typed, searched } in &results.first()?.respelt {
        sentences.push(format!("Nothing has `{typed}`, so these are for `{searched}`."));
    }
    if sentences.is_empty() && results.iter().all(|found| found.partial) {
        sentences.push("None of these has all of those words. They are the closest partial matches.".into());
    }
    if sentences.is_empty() { None } else { Some(sentences.join(" ")) }
}

fn plain(pieces: &[(String, bool)]) -> String {
    pieces.iter().map(|(piece, _)| piece.as_str()).collect()
}

fn joined<S: Serializer>(pieces: &[(String, bool)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&plain(pieces))
}

fn url<S: Serializer>(message: &Option<MessageLink>, serializer: S) -> Result<S::Ok, S::Error> {
    message.as_ref().map(|message| &message.url).serialize(serializer)
}
