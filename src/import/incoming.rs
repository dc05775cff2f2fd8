//! A conversation on its way in: redacted, and with the keys by which its messages are known.

use super::conversation::Conversation;
use crate::logs::ledger::comparable::ComparableText;
use crate::logs::ledger::{MessageKey, TextKey, first_release};
use crate::redact::{KnownSecrets, Redacted, Redactor};
use crate::transcript::formats::Numbering;
use crate::transcript::{Header, Message, Transcript};

pub struct IncomingTranscript {
    pub header: Header,
    pub log: Vec<LoggedMessage>,
    pub numbering: Numbering,
    pub children: Vec<Self>,
}

/// One message of the log, redacted.
pub struct LoggedMessage {
    pub message: Message,
    pub comparable: ComparableText,
    pub key: MessageKey,
    /// What a header of the first release has in place of `key.text`. It is never written.
    pub old_key: TextKey,
}

impl LoggedMessage {
    /// Whether its source says that its author has changed it.
    pub fn is_edited_at_source(&self) -> bool {
        self.message.badges.iter().any(|badge| badge == "edited")
    }
}

/// A conversation in which each transcript is redacted, but may still hold a secret that only another names.
struct RedactedConversation {
    transcript: Redacted<Transcript>,
    keys: Vec<MessageKey>,
    numbering: Numbering,
    children: Vec<Self>,
}

impl IncomingTranscript {
    /// Also gives the secrets that were found. Each is taken out of every transcript.
    pub fn new(conversation: Conversation, redactor: &Redactor) -> (Self, KnownSecrets) {
        let mut secrets = KnownSecrets::default();
        let redacted = RedactedConversation::new(conversation, redactor, &mut secrets);
        (redacted.without(&secrets), secrets)
    }
}

impl RedactedConversation {
    fn new(conversation: Conversation, redactor: &Redactor, secrets: &mut KnownSecrets) -> Self {
        let Conversation { transcript, numbering, children } = conversation;
        let keys = transcript.messages.iter().map(first_release::key).collect();
        let (transcript, found) = redactor.transcript_and_secrets(transcript);
        secrets.extend(&found);
        let children = children.into_iter().map(|child| Self::new(child, redactor, secrets)).collect();
        Self { transcript, keys, numbering, children }
    }

    fn without(mut self, secrets: &KnownSecrets) -> IncomingTranscript {
        secrets.redact(&mut self.transcript);
        let Transcript { header, messages } = self.transcript.into_inner();
        let mut log = Vec::with_capacity(messages.len());
        for (message, key) in messages.into_iter().zip(self.keys) {
            let comparable = ComparableText::of(&message);
            let text = TextKey::of(&comparable);
            log.push(LoggedMessage {
                message,
                comparable,
                key: MessageKey { text, ..key },
                old_key: key.text,
            });
        }
        let children = self.children.into_iter().map(|child| child.without(secrets)).collect();
        IncomingTranscript { header, log, numbering: self.numbering, children }
    }
}
