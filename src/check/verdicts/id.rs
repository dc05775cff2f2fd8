//! Works out the ID of a cited sentence.
//!
//! Stored verdicts hold these IDs, so what goes into one must never change. That is what the log recorded, and
//! nothing that casebook decides about it, such as a message's kind or a call's outcome.

use foldhash::HashMap;

use crate::archive::{Article, TranscriptId};
use crate::base::ansi;
use crate::base::diagnostic::Diagnostic;
use crate::content::body::claims::Statement;
use crate::content::verdicts::{self, SentenceId};
use crate::store::Transcripts;
use crate::transcript::{Message, Number, Part, Status, ToolCall};

/// Gives the IDs of one article's sentences, and reads each message once.
pub struct SentenceIds<'a> {
    transcripts: &'a Transcripts,
    article: &'a Article,
    digests: HashMap<(TranscriptId, Number), u32>,
}

impl<'a> SentenceIds<'a> {
    pub fn new(transcripts: &'a Transcripts, article: &'a Article) -> Self {
        Self { transcripts, article, digests: HashMap::default() }
    }

    /// `None` unless the statement is a cited sentence.
    pub fn of(&mut self, statement: &Statement) -> Result<Option<SentenceId>, Diagnostic> {
        if !self.article.is_cited(statement) {
            return Ok(None);
        }
        let mut messages = Vec::new();
        for (_, transcript, range) in self.article.ranges(&statement.sources) {
            for outline in self.transcripts.all[transcript.position()].outline.within(range) {
                messages.push((outline.number, self.digest(transcript, outline.number)?));
            }
        }
        // The order of transcripts depends on their names, which may change.
        messages.sort_unstable();
        messages.dedup();
        let all: Vec<_> = messages.iter().map(|(number, digest)| format!("{number}:{digest}")).collect();
        Ok(Some(SentenceId { words: statement.digest, messages: verdicts::digest(&all.join(" ")) }))
    }

    fn digest(&mut self, transcript: TranscriptId, number: Number) -> Result<u32, Diagnostic> {
        if let Some(digest) = self.digests.get(&(transcript, number)) {
            return Ok(*digest);
        }
        let message = self.transcripts.all[transcript.position()].read_original(number)?;
        let digest = verdicts::digest(&message.as_ref().map(as_recorded).unwrap_or_default());
        self.digests.insert((transcript, number), digest);
        Ok(digest)
    }
}

fn as_recorded(message: &Message) -> String {
    let mut fields = vec![message.role.name().to_owned()];
    fields.extend(message.author_name().map(str::to_owned));
    fields.extend(message.time.map(|time| time.as_second().to_string()));
    for part in &message.parts {
        match part {
            Part::Text { text }
            | Part::Reasoning { text }
            | Part::Injected { text, .. }
            | Part::Interjection { text } => fields.push(ansi::plain(text).into_owned()),
            Part::Tool(call) => push_call(&mut fields, call),
            Part::File(file) => fields.extend(file.name.clone()),
            Part::Unknown { data, .. } => fields.push(in_key_order(data)),
        }
    }
    fields.extend(message.error.clone());
    fields.join(" ")
}

fn push_call(fields: &mut Vec<String>, call: &ToolCall) {
    let status = match call.status {
        Status::Completed => "completed",
        Status::Error => "error",
        Status::Declined => "declined",
        Status::Running | Status::Unrecorded => "unknown",
    };
    fields.extend([call.name.clone(), in_key_order(&call.input), status.to_owned()]);
    fields.extend(call.exit.map(|exit| exit.to_string()));
    fields.push(ansi::plain(&call.output).into_owned());
    fields.extend(call.diff.clone());
    fields.extend(call.answers.concat());
}

fn in_key_order(value: &serde_json::Value) -> String {
    let mut value = value.clone();
    value.sort_all_objects();
    value.to_string()
}
