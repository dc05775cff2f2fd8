//! Whether a log's file is named with words from the log, which may be words that are not published.

use crate::base::slug;
use crate::redact::placeholder;
use crate::text::excerpt;
use crate::transcript::formats::{NameSource, Reading};

/// Whether `name` may be made from the log's title or a prompt. `reading` is not redacted yet, so no setting
/// changes the answer.
pub fn may_quote_log(name: &str, reading: &Reading) -> bool {
    match reading.name_source {
        NameSource::Declared => false,
        // The title or the prompt may have been edited since, so a comparison would prove nothing.
        NameSource::Import | NameSource::Tool => true,
        NameSource::Unknown => {
            let transcript = &reading.transcript;
            let prompts = transcript.messages.iter().filter(|message| message.is_prompt());
            let title = transcript.header.title.as_deref().filter(|_| transcript.header.source.is_some());
            prompts.flat_map(|prompt| prompt.texts()).chain(title).any(|text| is_made_from(name, text))
        }
    }
}

/// Whether `name` is the first words of `text`, cut as the names of some stored transcripts were.
pub fn is_made_from(name: &str, text: &str) -> bool {
    const NAME_BYTES: usize = 48;
    /// Far more than a name is made from, so that a long prompt is not read whole.
    const OPENING_BYTES: usize = 2048;
    let opening = placeholder::replace(&text[..text.floor_char_boundary(OPENING_BYTES)], |_| " ".into());
    name == slug::segment(&excerpt::clip(&opening, NAME_BYTES))
}
