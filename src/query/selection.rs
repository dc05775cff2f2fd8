//! The messages that an argument such as `gpu-hang:6190-6210` or `gpu-hang:61,97` names.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail};

use crate::archive::{Archive, DefaultTranscript, Failure, Names, TranscriptId};
use crate::base::diagnostic::{self, Diagnostic};
use crate::content::{Reference, Target};
use crate::skim::Selection;
use crate::store::{NamedTranscript, Transcripts};
use crate::transcript::{Message, Range};
use crate::workspace::LogSnapshot;

/// Reads `NAME[:LIST]`, published or not. Problems elsewhere in the site do not matter. Those of
/// this transcript are added to `problems`, and if they are in the way there is no selection.
pub fn select(
    logs: &LogSnapshot,
    argument: &str,
    problems: &mut Vec<Diagnostic>,
) -> Result<Option<Selection>> {
    let LogSnapshot { config, transcripts } = logs;
    let found = find(transcripts, argument)?;
    let is_relevant = |problem: &&Diagnostic| match &found {
        Some((transcript, _)) => problem.file == transcript.path,
        None => problem.is_error(),
    };
    problems.extend(transcripts.problems.iter().filter(is_relevant).cloned());
    diagnostic::sort(problems);
    let Some((transcript, ranges)) = found else { return Ok(None) };

    let mut messages = Vec::new();
    for range in ranges {
        match transcript.read(range) {
            Ok(mut more) => messages.append(&mut more),
            Err(problem) => {
                problems.push(problem);
                return Ok(None);
            }
        }
    }
    let mut subagents = BTreeMap::new();
    for other in &transcripts.all {
        // Take siblings too, since a subagent's own subagents may be named after the topmost conversation.
        if let (Some(parent), Some(id)) = (&other.parent, &other.outline.header.id)
            && (*parent == transcript.name || other.parent == transcript.parent)
        {
            subagents.insert(id.clone(), other.name.clone());
        }
    }
    let (name, header) = (transcript.name.clone(), transcript.outline.header.clone());
    Ok(Some(Selection { name, header, messages, subagents, zone: config.timezone.clone() }))
}

/// Some messages of a transcript that have been read already, ready to be printed whole.
pub fn selection_of(archive: &Archive, transcript: TranscriptId, messages: Vec<Message>) -> Selection {
    let transcript = &archive[transcript];
    Selection {
        name: transcript.citation_name.clone(),
        header: transcript.outline.header.clone(),
        messages,
        subagents: BTreeMap::new(),
        zone: archive.config.timezone.clone(),
    }
}

/// The transcript and its ranges, in order and apart. Gives nothing if its log could not be read.
fn find<'a>(
    transcripts: &'a Transcripts,
    argument: &str,
) -> Result<Option<(&'a NamedTranscript, Vec<Range>)>> {
    let names = Names::new(transcripts);
    let explain = |failure: Failure| anyhow!("{}; {}", failure.message, failure.hint);
    // Accept a whole citation such as `[msg pool:61]`, so that one can be pasted from `show --outline`.
    let argument = argument.strip_prefix("[msg ").and_then(|rest| rest.strip_suffix(']')).unwrap_or(argument);
    let (name, list) = match argument.rsplit_once(':') {
        Some((name, list)) => (name, Some(list)),
        None => (argument, None),
    };
    if name.split_once(':').is_some_and(|(_, rest)| rest.contains(',')) {
        bail!("`{argument}` names a transcript twice; write one name and then its list, as in `pool:61,97`");
    }
    let default = names.default_transcript(name).map_err(explain)?;
    let DefaultTranscript::Found(id) = default else { return Ok(None) };
    let transcript = names.transcript(id);
    let Some(list) = list else { return Ok(Some((transcript, vec![Range::ALL]))) };

    let mut ranges = Vec::new();
    for item in list.split([',', ';']).map(str::trim) {
        if item.is_empty() {
            bail!("`{argument}` lacks a number; write a list such as `{name}:61,97,160-180`");
        }
        let Reference { target, .. } = Reference::parse(item)
            .ok_or_else(|| anyhow!("`{item}` is not a number, a range such as `160-180`, or an ID"))?;
        // Unlike a citation, a range here may run past the transcript's last message.
        if let Target::Numbers(range) = target
            && !transcript.outline.within(range).is_empty()
        {
            ranges.push(range);
            continue;
        }
        let reference = Reference { transcript: Some(transcript.name.clone()), target };
        let Some(cited) = names.resolve(&reference, default).map_err(explain)? else { return Ok(None) };
        ranges.push(cited.range);
    }
    Range::join(&mut ranges);
    Ok(Some((transcript, ranges)))
}
