//! The name that an imported conversation gets, and the other files that it may clash with.

use std::path::PathBuf;

use anyhow::{Result, bail};
use jiff::tz::TimeZone;

use super::folder::{Folder, ImportedHeader};
use super::session::{Location, Session};
use crate::base::slug;
use crate::logs::ledger::Ledger;
use crate::redact::placeholder;
use crate::transcript::Transcript;
use crate::transcript::formats::SCRUBBED;

/// The name for a conversation from a list: the one that it has in the site, or else one such as
/// `codex-2026-03-09-019cd241`. A name goes out in addresses, so it takes no words from the log.
pub fn from_session(
    imported: &[ImportedHeader],
    session: &Session,
    transcript: &Transcript,
    zone: &TimeZone,
) -> String {
    let header = &transcript.header;
    if let Some(earlier) = imported.iter().find(|other| other.id.as_ref() == Some(&session.id)) {
        return earlier.name.clone();
    }
    let tool = header.source.as_deref().unwrap_or("log");
    let started = transcript.messages.iter().find_map(|message| message.time);
    let date = started.map(|time| zone.to_datetime(time).date().to_string()).unwrap_or_default();
    let first_choice = slug::segment(&format!("{tool} {date} {}", short_id(session)));

    // Some tools' IDs start with the time, so two conversations may share their first characters.
    // An ID that was redacted tells nothing, so the merge has to judge by the messages.
    let is_other = |other: &ImportedHeader| {
        other.id != header.id && !other.id.as_deref().is_some_and(placeholder::has_secret)
    };
    let is_taken = |name: &str| imported.iter().any(|other| other.name == name && is_other(other));
    let (mut name, mut count) = (first_choice.clone(), 1);
    while is_taken(&name) {
        count += 1;
        name = format!("{first_choice}-{count}");
    }
    name
}

/// The start of an ID, past any prefix such as `ses_`. An ID that is made of words, as a channel's or
/// a file's name is, gives a hash instead.
pub fn short_id(session: &Session) -> String {
    const LENGTH: usize = 8;
    let hash = |text: &str| format!("{:08x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()) >> 32);
    let id = &session.id;
    let unprefixed = id.split_once('_').map_or(id.as_str(), |(_, rest)| rest);
    match (unprefixed.get(..LENGTH), &session.location) {
        (Some(start), _) if start.bytes().all(|byte| byte.is_ascii_hexdigit()) => start.to_owned(),
        // A log with no ID goes by its file's name, which logs in other folders may have too.
        (_, Location::File(path)) if path.file_stem().is_some_and(|stem| stem == id.as_str()) => {
            match session.started {
                Some(started) => hash(&format!("{id} {started}")),
                None => hash(&path.iter().rev().take(2).collect::<PathBuf>().to_string_lossy()),
            }
        }
        _ => hash(id),
    }
}

/// Another file that would have the same name. It is allowed only if it is the log being imported.
pub fn raw_namesake(folder: &Folder, name: &str, session: &Session) -> Result<Option<String>> {
    let own = folder.stored_path(name);
    let Some(file) = folder.named(name).iter().find(|file| Some(&file.path) != own.as_ref()) else {
        return Ok(None);
    };
    match &session.location {
        Location::File(source) if same_file::is_same_file(source, &file.location).unwrap_or(false) => {
            Ok(Some(file.path.clone()))
        }
        _ => bail!(
            "`{}` is the transcript `{name}` already; remove it, or choose another name with `--name`",
            file.path
        ),
    }
}

/// Another name under which the conversation that is stored as `name` is in the site.
pub fn second_name(imported: &[ImportedHeader], name: &str) -> Option<String> {
    let own = imported.iter().find(|own| own.name == name)?;
    let is_twin = |other: &&ImportedHeader| {
        other.name != name && is_same_conversation(own, other) && overlap(own, other)
    };
    Some(imported.iter().find(is_twin)?.name.clone())
}

/// Two threads of one channel may well be two transcripts.
fn overlap(one: &ImportedHeader, other: &ImportedHeader) -> bool {
    let mut joined = [&one.ranges[..], &other.ranges].concat();
    joined.sort_unstable();
    one.ranges.is_empty()
        || other.ranges.is_empty()
        || joined.windows(2).any(|pair| pair[0].overlaps(pair[1]))
}

fn is_same_conversation(one: &ImportedHeader, other: &ImportedHeader) -> bool {
    /// Two conversations may well share a system prompt and a greeting.
    const FEWEST_SHARED: usize = 3;
    if one.id != other.id {
        return false;
    } else if one.id.as_ref().is_some_and(|id| id != SCRUBBED) {
        return true;
    }
    let [one, other] = [one, other].map(|imported| imported.numbers.parse::<Ledger>().unwrap_or_default().0);
    let shared = one.values().zip(other.values()).take_while(|(one, other)| one == other).count();
    // The last message of the shorter one may have grown since.
    let is_copy = shared > 0 && shared == one.len().min(other.len());
    is_copy || (shared >= FEWEST_SHARED && shared + 1 == one.len().min(other.len()))
}
